"""Collect what the analysis finds, against the statement that it is looking at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from .credentials import Credentials
from .model import Family, Input, Operation, Selection
from .outline import Step
from .values import HOLE, FrameValue, Value, as_table
from .views import View

MAX_INPUTS = 1_000
_FAMILIES: dict[str, Family] = {
    "Fillna": "cleaning",
    "Interpolate": "cleaning",
    "SimpleImputer": "cleaning",
    "KNNImputer": "cleaning",
    "IterativeImputer": "cleaning",
    "StandardScaler": "scaling",
    "MinMaxScaler": "scaling",
    "RobustScaler": "scaling",
    "Log": "unary",
    "Sqrt": "unary",
}


class Trace:
    step: Step

    def __init__(self, steps: list[Step]) -> None:
        self.inputs: dict[Input, int] = {}
        self.imported_modules: set[str] = set()
        self.called: set[str] = set()
        self.credentials = Credentials(steps)
        # In code that never runs, operations count only for the inputs that it reads itself.
        self.only_inputs: set[int] | None = None
        self.in_metric = False

    def read(self, path: str, member: str | None = None) -> View | None:
        source = Input(path.replace(HOLE, "*"), member and member.replace(HOLE, "*"))
        if source not in self.inputs and len(self.inputs) >= MAX_INPUTS:
            return None
        index = self.inputs.setdefault(source, len(self.inputs))
        self.step.reads[index] = None
        if self.only_inputs is not None:
            self.only_inputs.add(index)
        return View(Selection(index))

    def name_columns(self, views: Iterable[View], names: list[str]) -> None:
        for view in views:
            for selection in view.pick(names).selections():
                for name in selection.names or ():
                    self.step.columns[selection.input, name] = None

    def operate(self, name: str, data: Value) -> None:
        family = _FAMILIES[name]
        if family == "unary" and self.in_metric:
            return
        for view in self._live_views(data):
            if not (family == "unary" and view.combined):
                for selection in view.selections():
                    self.step.operations[Operation(name, family, selection)] = None

    def predict(self, target: Value) -> None:
        for view in self._live_views(target):
            if not view.vague:
                self.step.targets.update(dict.fromkeys(view.selections()))

    def _live_views(self, data: Value) -> list[View]:
        table = as_table(data)
        views, only = table.views if table else (), self.only_inputs
        # An input that has no column left in a merged frame takes no part in it.
        views = tuple(view for view in views if view.names != ()) or views
        return [view for view in views if only is None or view.base.input in only]


@dataclass(slots=True)
class Invocation:
    """A library call with its evaluated arguments, as the models of libraries see it."""

    name: str  # the last part of the full name
    args: list[Value]
    keywords: dict[str, Value]
    trace: Trace
    caller: Callable[[Value, list[Value], dict[str, Value]], Value]

    def apply(self, function: Value, args: list[Value], /, **keywords: Value) -> Value:
        """Call a function that was passed as a value."""
        return self.caller(function, args, keywords)

    def get(self, position: int | None, *names: str) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def bare(self, name: str) -> "Invocation":
        """Return a call of `name` without arguments."""
        return Invocation(name, [], {}, self.trace, self.caller)

    def table(self, position: int, *names: str) -> FrameValue | None:
        return as_table(self.get(position, *names))
