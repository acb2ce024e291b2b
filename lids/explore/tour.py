"""What `lids.explore_table` returns."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import LidsError
from ..tables.location import PathLike
from . import recording
from .exploration import Exploration, as_dict
from .report import page, saving
from .report.captions import title
from .report.sections import Sections, tell
from .sentences import plain

_FINDING = {"text": str, "step": int, "column": object, "value": object, "operator": str}
_FINDING |= {"measure": object, "rows": int, "there": float, "elsewhere": float, "p": float}


class Tour:
    """An exploration of one table. In Jupyter it shows itself, with its charts.

    `steps` are dicts, numbered from 1. `findings` has a row for each subgroup that stands out, best
    first: `column`, `operator` and `value` pick it from the rows of `step`, where 0 is the whole
    table. The mean or rate of `measure` is `there` in it, and `elsewhere` in the rest of those
    rows; `p` is corrected for all that was tried.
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
        self._findings = [
            (
                *(plain(each.text), each.step, labels[each.column.name], *each.test[::-1]),
                *(
                    labels[each.measure.column.name],
                    int(each.size),
                    *each.means,
                    float(each.chance),
                ),
            )
            for each in exploration.findings.found
        ]
        self.findings = pd.DataFrame(self._findings, columns=list(_FINDING), dtype=object).astype(
            _FINDING
        )

    @property
    def views(self) -> list[pd.DataFrame | None]:
        """The table that each step shows, computed on all rows; None for a step back."""
        return [section.table for section in self._sections.steps]

    def save(self, folder: PathLike, *, overwrite: bool = False) -> list[Path]:
        """Write NAME.ipynb, NAME.html, NAME.json and the notebook's data; return their paths.

        Files that an earlier save left are replaced, unless the notebook has been edited since.
        """
        source = Path(self._path) if self._path else None
        paths = saving.paths_in(
            Path(folder).expanduser(), self.name, source=source, overwrite=overwrite
        )
        saving.save(self._exploration, self._sections, self.to_dict(), paths)
        return paths

    def record(self, graph: str) -> str:
        """Save the steps and findings in the graph that holds the table; return their IRI."""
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
            "findings": [dict(zip(_FINDING, row, strict=True)) for row in self._findings],
            "summary": self.summary,
            "rewards": self.rewards,
            "learning_curve": self.learning_curve.to_dict("records"),
        }

    def __repr__(self) -> str:
        texts = [f"{rank}. {row[0]}" for rank, row in enumerate(self._findings, 1)]
        return "\n".join(
            [f"A tour of {self.name} in {len(self.steps)} steps.", *(texts or [self.summary])]
        )

    def _repr_html_(self) -> str:
        return page.write_page(self._exploration, self._sections, is_fragment=True)

    @cached_property
    def _sections(self) -> Sections:
        return tell(self._exploration)
