"""What the analysis knows about a value without running anything.

`None` is a value about which nothing is known. Known lists, tuples and sets are lists; known
dictionaries, numbers, booleans and slices are themselves.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING

from .model import Derivation
from .relations import Relation, computed, stacked_by_name, united, values_of
from .scope import Scope
from .source import MaskedCode
from .views import View

if TYPE_CHECKING:
    from .outline import Step

Value = object

HOLE = "\0"  # an unknown piece of a string
MAX_ITEMS = 2_000
MAX_VIEWS = 64
_MAX_ANCESTORS = 32

FRAME = "pandas.DataFrame"
SERIES = "pandas.Series"
ARRAY = "numpy.ndarray"
AXES = "matplotlib.axes.Axes"
INDEX = "pandas.Index"
SPARK_FRAME = "pyspark.sql.DataFrame"
SPARK_COLUMN = "pyspark.sql.Column"
DUCKDB_RELATION = "duckdb.DuckDBPyRelation"


class Marker(Enum):
    NONE = auto()  # Python's own None
    ROWS = auto()  # a mask or an index that picks rows
    PREDICTION = auto()  # a model's output, and whatever is computed from it


class Text(str):
    """A string, with the literals that it was built from."""

    origins: tuple[tuple[MaskedCode, ast.expr, str], ...] = ()
    is_path = False


@dataclass(frozen=True, slots=True)
class Api:
    """A library's module, class, function or constant."""

    name: str


@dataclass(slots=True, eq=False)
class Instance:
    """An object of a library's class, with the arguments that it was made from."""

    type: str
    args: list[Value] = field(default_factory=list)
    keywords: dict[str, Value] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class FrameValue:
    """Data from the inputs: a frame, a column or an array. Aliases share one object."""

    views: tuple[View, ...]
    type: str = FRAME
    # Set on `frame.loc`, `frame.groupby(...)` and the like.
    accessor: str = ""
    owner: "FrameValue | None" = None
    keeps_index: bool = True  # on `frame.groupby(...)`: whether its keys become the index
    appends: bool = False  # on Spark's `frame.write`
    relation: Relation | None = None  # the lineage of its columns, where that is followed

    def derive(self, change: Callable[[View], View] | None = None, type: str = "") -> "FrameValue":
        if change is None:
            return FrameValue(self.views, type or self.type, relation=self.relation)
        relation = self.relation and self.relation.blur()
        return FrameValue(tuple(map(change, self.views)), type or self.type, relation=relation)


@dataclass(slots=True, eq=False)
class Labels:
    """Column names known only as a choice, such as `frame.columns`, or any one of them."""

    views: tuple[View, ...]
    single: bool = False
    rest: tuple[View, ...] | None = None  # where this is a test of names, those that fail it


@dataclass(slots=True, eq=False)
class ColumnFacts:
    """One value per column, such as `frame.dtypes`, or a test of those values."""

    views: tuple[View, ...]
    fact: str  # "dtype", "numeric", "text", "gaps" or "unknown"
    type: str = SERIES


@dataclass(slots=True, eq=False)
class Function:
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    step: "Step"
    scope: Scope
    defaults: dict[str, Value]
    owner: "Object | None" = None  # the class that defines it
    escaped: bool = False  # handed to a library, which may call it


@dataclass(slots=True, eq=False)
class Object:
    """A class that the notebook defines, or an instance of one."""

    attributes: dict[str, Value]
    bases: list[Value]
    is_class: bool = False

    def lineage(self) -> list[Value]:
        """List this object and its ancestors, nearest first."""
        found: list[Value] = [self]
        for ancestor in found:
            if isinstance(ancestor, Object) and len(found) < _MAX_ANCESTORS:
                found += ancestor.bases
        return found

    def find(self, name: str) -> Value:
        """Look up an attribute that the notebook defines."""
        for ancestor in self.lineage():
            if isinstance(ancestor, Object) and name in ancestor.attributes:
                value = ancestor.attributes[name]
                if isinstance(value, Function) and ancestor.is_class:
                    return Method(self, name, value)
                return value
        return None


@dataclass(slots=True, eq=False)
class Method:
    receiver: Value
    name: str
    function: Function | None = None


def leaves(value: Value) -> Iterator[Value]:
    """Yield what nested lists and dictionaries hold, up to a limit, since they can loop."""
    pending = [value]
    for _ in range(MAX_ITEMS):
        if not pending:
            return
        item = pending.pop()
        if isinstance(item, dict):
            item = list(item.values())
        if not isinstance(item, list):
            yield item
        elif len(pending) < MAX_ITEMS:
            pending += reversed(item)


def as_table(value: Value, type: str = "") -> FrameValue | None:
    """Return a new table of all the data in `value`, which may be a list of tables."""
    if isinstance(value, FrameValue):
        return value.derive(type=type)
    if not isinstance(value, list | dict):
        return None
    tables = [item for item in leaves(value) if isinstance(item, FrameValue)]
    if not tables:
        return None
    views = dict.fromkeys(view for table in tables for view in table.views)
    relation = _mixed(tables) if all(table.relation for table in tables) else None
    return FrameValue(tuple(views)[:MAX_VIEWS], type or tables[0].type, relation=relation)


def _mixed(tables: list[FrameValue]) -> Relation:
    """Return the lineage of what is computed from all of the tables."""
    first, *others = (table.relation for table in tables if table.relation)
    if not others:
        return first
    if any(table.type.endswith("Frame") for table in tables):
        return first.using(*others).blur()
    origins = computed(united(map(values_of, [first, *others])))
    return first.using(*others).having([Derivation("", origins)])


def as_names(value: Value) -> list[str] | None:
    """Return the strings that `value` is or lists, if all of them are known."""
    items = value if isinstance(value, list) else [value]
    names = [str(item) for item in items if isinstance(item, str) and HOLE not in item]
    return names if len(names) == len(items) else None


def either(first: Value, second: Value) -> Value:
    """Join the values that two paths through the code may give."""
    if first is second or second is None or second is Marker.NONE:
        return None if first is Marker.NONE and second is None else first
    if first is None or first is Marker.NONE:
        return second
    match first, second:
        case FrameValue(), FrameValue():
            table = as_table([first, second])
            if table and first.relation and second.relation:
                is_same = first.relation is second.relation
                parts = [first.relation, second.relation]
                table.relation = first.relation if is_same else stacked_by_name(parts)
            return table
        case _, FrameValue():
            return second
        case Instance(), Instance():
            return Instance(first.type, first.args, {**first.keywords, "<or>": [first, second]})
        case int() | float(), _:
            return first if first == second else None
        case Text(), Text() if first != second:
            both = Text(first)
            both.origins, both.is_path = (first.origins + second.origins)[:50], first.is_path
            return both
    return first
