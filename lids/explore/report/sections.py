"""Turn an exploration into sections of text, code and output, for a notebook and a page alike."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..agent.history import Step
from ..exploration import Exploration
from ..findings.evidence import Evidence
from ..findings.finding import Statement
from . import captions, code, overview

CHARTS = "".join(
    (Path(__file__).parent / "templates" / f"{name}.py.txt").read_text("utf-8")
    for name in ("charts", "findings", "overview")
)

_LEARNING = """\
view = pd.DataFrame({{"steps": {steps}, "reward": {rewards}}})
ax = axes()
ax.plot(view["steps"], view["reward"], color=BLUE)
ax.set(xlabel="steps of training", ylabel="mean reward for a step")
view"""


@dataclass(frozen=True)
class Section:
    """Its texts are marked, as sentences.py does."""

    title: str
    remarks: str = ""
    items: Sequence[str] = ()
    code: str = ""
    table: pd.DataFrame | None = None
    table_html: str = ""
    table_text: str = ""
    chart: bytes | None = None  # PNG
    number: int = 0  # of a finding or a step
    step: Step | None = None
    see: int = 0  # the step that shows a finding's columns
    is_folded: bool = False


@dataclass(frozen=True)
class Sections:
    opening: Section
    overview: list[Section]
    verdict: str
    findings: list[Section]
    steps: list[Section]  # without the steps back
    learning: Section | None


def tell(exploration: Exploration) -> Sections:
    """Run the code that the notebook will hold, so that its outputs cannot differ from a rerun."""
    with _styled_kernel(exploration.subject.source.frame) as kernel:
        introduction = overview.introduction(exploration.findings.evidence)
        return Sections(
            Section("The table", introduction, **kernel.run("view = df.head()\nview")),
            list(_overview(exploration.findings.evidence, kernel)),
            exploration.verdict,
            list(_findings(exploration, kernel)),
            list(_steps(exploration, kernel)),
            _learning(exploration, kernel),
        )


def draw_findings(frame: pd.DataFrame, found: Sequence[Statement]) -> list[bytes | None]:
    """Return the chart of each finding, as a PNG."""
    with _styled_kernel(frame) as kernel:
        return [kernel.run(each.finding.chart(), each.numbers)["chart"] for each in found]


@contextmanager
def _styled_kernel(frame: pd.DataFrame) -> Iterator["_Kernel"]:
    import matplotlib

    kernel = _Kernel(frame)
    options = [part for pair in kernel.names["DISPLAY"].items() for part in pair]
    with (
        matplotlib.rc_context(kernel.names["STYLE"]),
        pd.option_context(*options),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # glyphs that fonts lack
    ):
        yield kernel


class _Kernel:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._figures: list[Any] = []
        self.names: dict[str, Any] = {"df": frame, "axes": self._axes}
        exec(CHARTS, self.names)

    def run(self, source: str, variables: dict[str, Any] | None = None) -> dict[str, Any]:
        """Only code that is put together from expressions.py is run here."""
        names = self.names | variables if variables else self.names
        exec(source, names)
        view, chart = names["view"], io.BytesIO()
        if self._figures:
            # `savefig` would lay the figure out and draw it twice.
            self._figures.pop().canvas.print_png(chart, metadata={"Software": None})
        shown = {"table": view, "table_html": view._repr_html_(), "table_text": repr(view)}
        return shown | {"code": source, "chart": chart.getvalue() or None}

    def _axes(self) -> Any:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure  # pyplot would show it, and keep it

        self._figures.append(FigureCanvasAgg(Figure()).figure)
        return self._figures[-1].subplots()


def _overview(evidence: Evidence, kernel: _Kernel) -> Iterator[Section]:
    subject = evidence.subject
    for at, (title, source) in enumerate(overview.distributions(subject)):
        remarks = "" if at else overview.sampling_remark(subject)
        yield Section(title, remarks, is_folded=at > 0, **kernel.run(source))
    if relations := overview.relations(subject):
        yield Section("How they relate", overview.RELATIONS, **kernel.run(relations))
    for title, source in overview.over_time(evidence):
        yield Section(title, **kernel.run(source))
    yield Section("What may be wrong", *overview.issues(subject))


def _findings(exploration: Exploration, kernel: _Kernel) -> Iterator[Section]:
    for number, each in enumerate(exploration.findings.found, 1):
        drawing = f"{each.finding.chart()}\nview"  # the rest has been run
        outputs = kernel.run(drawing, each.numbers)
        outputs["code"] = f"{each.code}\n{drawing}"
        step = exploration.step_showing(each.finding)
        see = code.view_number(step) if step else 0
        yield Section(each.finding.kind, each.text, number=number, see=see, **outputs)


def _steps(exploration: Exploration, kernel: _Kernel) -> Iterator[Section]:
    subject, steps = exploration.subject, exploration.steps
    for step in (step for step in steps if step.move):
        outputs = kernel.run(code.step_code(step, steps, subject))
        rows = kernel.names[code.rows_name(steps, step.view.filters)]
        title = captions.title(step, subject)
        remarks = captions.remarks(step, subject, outputs["table"], rows)
        yield Section(title, remarks, number=code.view_number(step), step=step, **outputs)


def _learning(exploration: Exploration, kernel: _Kernel) -> Section | None:
    if not (curve := exploration.learning_curve):
        return None
    done, rewards = [each[0] for each in curve], [round(each[1], 3) for each in curve]
    outputs = kernel.run(_LEARNING.format(steps=done, rewards=rewards))
    return Section("Training", "The agent first practised on this table.", **outputs)
