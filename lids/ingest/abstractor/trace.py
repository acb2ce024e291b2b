"""Collect what the analysis finds, against the statement that it is looking at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from .credentials import Credentials
from .model import UNKNOWN, Derivation, Family, Input, Join, Operation, Origin, Output, Selection
from .outline import Step
from .relations import Relation, computed, stacked_by_name, united, values_of
from .values import HOLE, FrameValue, Marker, Value, as_table
from .views import View

MAX_INPUTS = 1_000
_MAX_OUTPUTS = 200  # of one statement, in loops and calls
FAMILIES: dict[str, Family] = {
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
    "OneHotEncoder": "encoding",
    "OrdinalEncoder": "encoding",
    "TargetEncoder": "encoding",
    "DropColumns": "dropping",
    "DropMissing": "dropping",
    "DropDuplicates": "dropping",
    "Replace": "replacing",
}


class Trace:
    step: Step
    # The interpreter sets these: to call a function, and to look a variable up.
    apply: Callable[[Value, list[Value], dict[str, Value]], Value]
    variable: Callable[[str], Value]

    def __init__(self, steps: list[Step], *, follows_columns: bool) -> None:
        self.follows_columns = follows_columns
        self.mentioned: list[Relation] = []  # the columns that the present statement has named
        self.equalities: list[Join] = []  # and those that it has compared
        self.sql_frames: dict[str, FrameValue] = {}  # those that were given a name for SQL
        self.magic_database = UNKNOWN
        self.inputs: dict[Input, int] = {}
        self.imported_modules: set[str] = set()
        self.called: set[str] = set()
        self.credentials = Credentials(steps)
        # In code that never runs, operations count only for the inputs that it reads itself.
        self.only_inputs: set[int] | None = None
        self.in_metric = False

    def read(self, path: str, member: str | None = None) -> View | None:
        index = self.read_input(Input(path, member))
        return None if index is None else View(Selection(index))

    def read_input(self, source: Input) -> int | None:
        source = _without_holes(source)
        if source not in self.inputs and len(self.inputs) >= MAX_INPUTS:
            return None
        index = self.inputs.setdefault(source, len(self.inputs))
        self.step.reads[index] = None
        if self.only_inputs is not None:
            self.only_inputs.add(index)
        return index

    def write(self, output: Output, rows: Relation) -> None:
        if len(self.step.outputs) < _MAX_OUTPUTS:
            inputs = tuple(sorted(rows.inputs))
            output = replace(output, target=_without_holes(output.target), inputs=inputs)
            self.step.outputs[output] = rows.unfollowed

    def frame_of(self, views: Sequence[View], type: str) -> FrameValue:
        """Return a frame that has just been read."""
        if not (self.follows_columns and views):
            return FrameValue(tuple(views), type)
        relation = stacked_by_name(list(map(_relation_of_view, views)))
        return FrameValue(tuple(views), type, relation=relation)

    def frame(self, name: str, sees_variables: bool) -> Relation | None:
        """Return the frame that SQL knows by this name."""
        found = self.sql_frames.get(name.lower()) or (sees_variables and self.variable(name))
        return self.relation_of(found) if isinstance(found, FrameValue) else None

    def relation_of(self, value: Value) -> Relation:
        if isinstance(value, FrameValue) and value.relation:
            return value.relation
        if isinstance(value, str | int | float) or value is Marker.NONE or value is Marker.ROWS:
            return Relation(())
        if isinstance(value, FrameValue) and value.views:
            return Relation(inputs=frozenset(view.base.input for view in value.views))
        return Relation(unfollowed=frozenset([self.step.index]))

    def with_mentions(self, value: Relation) -> Relation:
        """Return one column, computed from `value` and from all that the statement names."""
        origins = computed(united(map(values_of, [value, *self.mentioned])))
        return value.using(*self.mentioned).having([Derivation("", origins)])

    def name_columns(self, views: Iterable[View], names: list[str]) -> None:
        for view in views:
            for selection in view.pick(names).selections():
                for name in selection.names or ():
                    self.step.columns[selection.input, name] = None

    def operate(self, name: str, data: Value) -> None:
        family = FAMILIES[name]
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


def _without_holes(source: Input) -> Input:
    member = source.member and source.member.replace(HOLE, UNKNOWN)
    return Input(source.path.replace(HOLE, UNKNOWN), member, source.schema)


def _relation_of_view(view: View) -> Relation:
    def column(name: str, selection: Selection) -> Derivation:
        return Derivation(None if name.startswith("<") else name, (Origin((selection,)),))

    inputs = frozenset([view.base.input])
    index = tuple(column(*level) for level in view.index)
    if view.vague:
        return Relation(inputs=inputs)
    if view.names is None:
        base, whole = view.base, Selection(view.base.input)
        star = base if replace(base, excluded=()) == whole else replace(whole, within=base)
        return Relation((Derivation(None, (Origin((star,)),)),), inputs, index)
    columns = (column(name, view.pick([name]).selections()[0]) for name in view.names)
    return Relation(tuple(columns), inputs, index)


@dataclass(slots=True)
class Invocation:
    """A library call with its evaluated arguments, as the models of libraries see it."""

    name: str  # the last part of the full name
    args: list[Value]
    keywords: dict[str, Value]
    trace: Trace

    def apply(self, function: Value, args: list[Value], /, **keywords: Value) -> Value:
        """Call a function that was passed as a value."""
        return self.trace.apply(function, args, keywords)

    def get(self, position: int | None, *names: str) -> Value:
        if position is not None and position < len(self.args):
            return self.args[position]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    def bare(self, name: str) -> "Invocation":
        """Return a call of `name` without arguments."""
        return Invocation(name, [], {}, self.trace)

    def table(self, position: int, *names: str) -> FrameValue | None:
        return as_table(self.get(position, *names))
