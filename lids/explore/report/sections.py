"""Turn an exploration into sections of text, code and output, for a notebook and a page alike."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ...wording import counted, listed
from ..agent.history import Step
from ..exploration import Exploration
from ..sentences import name, share
from . import captions, code
from .expressions import rows_name

CHARTS = (Path(__file__).parent / "templates" / "charts.py.txt").read_text("utf-8")

_LEARNING = """\
view = pd.DataFrame({{"steps": {steps}, "reward": {rewards}}})
ax = axes()
ax.plot(view["steps"], view["reward"], color=BLUE)
ax.set(xlabel="steps of training", ylabel="mean reward for a step")
view"""


@dataclass(frozen=True)
class Section:
    """Its texts are marked, as wording.py does."""

    title: str
    remarks: str = ""
    code: str = ""  # none for a step back
    table: pd.DataFrame | None = None
    table_html: str = ""
    table_text: str = ""
    chart: bytes | None = None  # PNG
    step: Step | None = None


@dataclass(frozen=True)
class Sections:
    opening: Section
    steps: list[Section]
    findings: Section
    learning: Section | None


def tell(exploration: Exploration) -> Sections:
    """Run the code that the notebook will hold, so that its outputs cannot differ from a rerun."""
    import matplotlib

    subject, steps, findings = exploration.subject, exploration.steps, exploration.findings
    kernel = _Kernel(subject.source.frame)
    options = [part for pair in kernel.names["DISPLAY"].items() for part in pair]
    with (
        matplotlib.rc_context(kernel.names["STYLE"]),
        pd.option_context(*options),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # glyphs that fonts lack
    ):
        outputs = kernel.run("view = df.head()\nview")
        opening = Section("The table", _introduction(exploration), **outputs)
        sections = []
        for step in steps:
            remarks, outputs = "", {}
            if step.move:
                outputs = kernel.run(code.step_code(step, steps, subject))
                rows = kernel.names[rows_name(steps, step.view.filters)]
                is_weak = step.number in findings.weak_steps
                remarks = captions.remarks(step, subject, outputs["table"], rows, is_weak)
            sections.append(Section(captions.title(step, subject), remarks, step=step, **outputs))
        outputs = kernel.run(code.findings_code(findings.found, steps)) if findings.found else {}
        closing, learning = Section("Findings", exploration.verdict, **outputs), None
        if curve := exploration.learning_curve:
            done, rewards = [each[0] for each in curve], [round(each[1], 3) for each in curve]
            outputs = kernel.run(_LEARNING.format(steps=done, rewards=rewards))
            learning = Section("Training", "The agent first practised on this table.", **outputs)
    return Sections(opening, sections, closing, learning)


class _Kernel:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._figures: list[Any] = []
        self.names: dict[str, Any] = {"df": frame, "axes": self._axes}
        exec(CHARTS, self.names)

    def run(self, source: str) -> dict[str, Any]:
        """Only code.py writes what is run here."""
        exec(source, self.names)
        view, chart = self.names["view"], io.BytesIO()
        if self._figures:
            self._figures.pop().savefig(chart, format="png", dpi=140, metadata={"Software": None})
        shown = {"table": view, "table_html": view._repr_html_(), "table_text": repr(view)}
        return shown | {"code": source, "chart": chart.getvalue() or None}

    def _axes(self) -> Any:
        from matplotlib.figure import Figure  # pyplot would show it, and keep it

        self._figures.append(Figure())
        return self._figures[-1].subplots()


def _introduction(exploration: Exploration) -> str:
    subject = exploration.subject
    frame = subject.source.frame
    said = [f"It has {counted(len(frame))} and {counted(frame.shape[1], 'column')}."]
    missing = frame.isna().mean().sort_values(ascending=False, kind="stable")
    if incomplete := [
        f"{name(str(column))} ({share(part)})" for column, part in missing.items() if part
    ]:
        many = f"{len(incomplete)} columns, above all in " if len(incomplete) > 3 else ""
        said.append(f"Values are missing in {many}{listed(incomplete[:3])}.")
    else:
        said.append("No cell is missing.")
    if any(each.format.offset for each in subject.source.columns):
        said.append("Times are local, as they were written.")
    if withheld := [name(each.name) for each in subject.source.columns if each.sensitivity]:
        said.append(
            f"Stand-ins replace {listed(withheld)}, as secret or personal; --show lifts that."
        )
    focus = listed(name(column.name) for column in subject.focus)
    if subject.is_focus_given:
        return " ".join([*said, f"The focus is {focus}."])
    return " ".join([*said, f"No focus was given, so the steps follow {focus}."])
