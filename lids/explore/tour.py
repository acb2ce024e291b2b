"""What `lids.explore_table` returns."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import LidsError
from ..tables.location import PathLike
from .exploration import Exploration, as_dict
from .findings.finding import Statement
from .report.captions import title
from .report.sections import Sections, tell
from .sentences import plain, revealed

_FINDING = {"text": str, "step": int, "column": object, "value": object, "operator": str}
_FINDING |= {"measure": object, "rows": int, "there": float, "elsewhere": float, "p": float}
_FINDING |= {"kind": str, "columns": object, "conditions": object, "code": str}


class Tour:
    """An exploration of one table. In Jupyter it shows itself, with its charts.

    Attributes
    ----------
    findings : DataFrame
        What stands out, best first: its `text`, its `kind`, the `columns` that it rests on, and
        `code` that works out `rows`, `there` and `elsewhere` from the table `df`.
    steps : list of dict
        The filters, groupings and steps back.
    focus : list
        The columns that the steps follow.
    summary : str
        What was searched, and how far the findings can be trusted.

    Examples
    --------
    >>> import lids
    >>> trips = pd.DataFrame({"by": ["bus", "train"] * 50, "minutes": [40, 21, 32, 30] * 25})
    >>> lids.explore_table(trips, focus="minutes", steps=2).findings["columns"][0]
    ['by', 'minutes']
    """

    def __init__(self, exploration: Exploration) -> None:
        self._exploration, self._path = exploration, exploration.subject.source.table.path
        subject = exploration.subject
        labels = subject.source.labels
        self.name = subject.source.name
        self.focus = [labels[column.name] for column in subject.focus]
        self.steps = [as_dict(step, subject) for step in exploration.steps]
        self.captions = [plain(title(step, subject)) for step in exploration.steps]
        self.summary = plain(exploration.verdict)
        self.rewards = exploration.rewards
        self.learning_curve = pd.DataFrame(
            [each[:2] for each in exploration.learning_curve], columns=["steps", "reward"]
        )
        rows = [self._row(each, for_caller=True) for each in exploration.findings.found]
        self.findings = pd.DataFrame(rows, columns=list(_FINDING), dtype=object).astype(_FINDING)

    @property
    def views(self) -> list[pd.DataFrame | None]:
        """The table that each step shows, computed on all rows; None for a step back."""
        tables = {section.step: section.table for section in self._sections.steps}
        return [tables.get(step) for step in self._exploration.steps]

    def save(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write NAME.ipynb, NAME.html, NAME.json and the notebook's data; return their paths.

        Files that an earlier save left are replaced, unless the notebook has been edited since.
        """
        from .report import saving

        source = Path(self._path) if self._path else None
        paths = saving.paths_in(
            Path(folder).expanduser(), self.name, source=source, overwrite=overwrite
        )
        saving.save(self._exploration, self._sections, self.to_dict(), paths)
        return paths

    def record(self, graph: str) -> str:
        """Save the steps and findings in the graph that holds the table; return their IRI."""
        from . import recording

        if not self._path:
            raise LidsError("A frame is in no graph. Save it as a file, and ingest that.")
        return recording.record(self._exploration, graph)

    def to_dict(self) -> dict[str, Any]:
        return {
            "table": self.name,
            "focus": self.focus,
            "seed": self._exploration.seed,
            "steps": self.steps,
            "captions": self.captions,
            "findings": [self._row(each) for each in self._exploration.findings.found],
            "summary": self.summary,
            "rewards": self.rewards,
            "learning_curve": self.learning_curve.to_dict("records"),
        }

    def __repr__(self) -> str:
        found = self._exploration.findings.found
        texts = [f"{rank}. {plain(each.text)}" for rank, each in enumerate(found, 1)]
        return "\n".join(
            [f"A tour of {self.name} in {len(self.steps)} steps.", *(texts or [self.summary])]
        )

    def _repr_html_(self) -> str:
        from .report import page

        return page.write_page(self._exploration, self._sections, is_fragment=True)

    def _row(self, statement: Statement, *, for_caller: bool = False) -> dict[str, Any]:
        """Only the caller's frame names people. Whatever is saved or shown has their stand-ins."""
        finding, labels = statement.finding, self._exploration.subject.source.labels
        conditions = [
            (
                labels.get(column.name, column.name),
                operator,
                column.real_names.get(term, term) if for_caller else term,
            )
            for column, operator, term in finding.conditions
        ]
        first = (finding.by or finding.variables)[0].name
        column, operator, value = next(iter(conditions), (labels.get(first, first), "", None))
        step = self._exploration.step_showing(finding)
        measured = finding.measure.column.name if finding.measure else None
        there, elsewhere = (float(statement.numbers[each]) for each in ("there", "elsewhere"))
        return {
            "text": (revealed if for_caller else plain)(statement.text),
            "step": step.number if step else 0,
            "column": column,
            "value": value,
            "operator": operator,
            "measure": measured and labels.get(measured, measured),
            "rows": int(statement.numbers["rows"]),
            "there": there,
            "elsewhere": None if math.isnan(elsewhere) else elsewhere,
            "p": float(statement.chance),
            "kind": finding.kind,
            "columns": [labels[name] for name in finding.columns],
            "conditions": conditions,
            "code": statement.code,
        }

    @cached_property
    def _sections(self) -> Sections:
        return tell(self._exploration)
