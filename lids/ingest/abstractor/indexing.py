"""Attributes and subscripts of tables and of their column labels."""

from msgspec.structs import replace

from . import api_index
from .relations import Relation
from .trace import Trace
from .values import (
    ARRAY,
    FRAME,
    MAX_VIEWS,
    SERIES,
    SPARK_COLUMN,
    SPARK_FRAME,
    ColumnFacts,
    FrameValue,
    Instance,
    Labels,
    Marker,
    Method,
    Value,
    as_names,
    leaves,
)
from .views import View

_INDEXERS = frozenset({"loc", "iloc", "ix", "at", "iat"})
_ACCESSORS = {
    "str": "pandas.Series.str",
    "dt": "pandas.Series.dt",
    "cat": "pandas.Series.cat",
    "resample": "pandas.api.typing.Resampler",
    "rolling": "pandas.api.typing.Rolling",
    "na": "pyspark.sql.DataFrameNaFunctions",
    "write": "pyspark.sql.DataFrameWriter",
}
# Methods that older releases of pandas had, or that other libraries add to its classes.
REMOVED_METHODS = frozenset(
    {"append", "as_matrix", "applymap", "iteritems", "sort", "pad", "backfill", "get_values"}
    | {"convert_objects", "reshape", "ravel", "mad", "lookup", "first", "last"}
    | {"progress_apply", "progress_map", "parallel_apply", "compute"}
)


def type_name(table: FrameValue) -> str:
    """Name the class whose methods `table` has."""
    if table.accessor == "groupby" and not table.type.startswith("pandas."):
        return "pyspark.sql.GroupedData" if table.type == SPARK_FRAME else "polars.GroupBy"
    if table.accessor == "groupby":
        return f"pandas.api.typing.{'Series' if table.type == SERIES else 'DataFrame'}GroupBy"
    return _ACCESSORS.get(table.accessor, table.type)


def attribute(table: FrameValue, name: str, trace: Trace) -> Value:
    if name in _INDEXERS or name == "na" or (name in ("str", "dt", "cat") and table.type == SERIES):
        return FrameValue(table.views, table.type, name, table, relation=table.relation)
    match name:
        case "write" if table.type == SPARK_FRAME:
            return FrameValue(table.views, table.type, name, relation=table.relation)
        case "codes" if table.accessor == "cat":
            trace.operate("OrdinalEncoder", table)
            return table.derive(combine)
        case "values":
            return table.derive(type=ARRAY)
        case "columns":
            return Labels(table.views)
        case "dtypes" | "dtype":
            return ColumnFacts(table.views, "dtype")
        case "index":
            return Marker.ROWS
        case "T":
            return table.derive(lambda view: view)
    owner = type_name(table)
    entry = api_index.lookup(f"{owner}.{name}")
    if entry is None and table.type == FRAME and name not in REMOVED_METHODS:
        return columns(table, name, trace)
    if entry and entry.kind == "property":
        if table.accessor == "dt":
            return table.derive(combine)
        return Instance(entry.result) if entry.result else None
    if name in ("plot", "style") and entry and entry.kind == "class":
        return Instance(f"{owner}.{name}")
    return Method(table, name)


def reshape(view: View) -> View:
    """The values are the input's, but the columns are no longer its own."""
    return replace(view, vague=True, combined=True)


def combine(view: View) -> View:
    return replace(view, combined=True)


def item(table: FrameValue, key: Value, trace: Trace) -> Value:
    """Return `table[key]`."""
    by_position = table.accessor in ("iloc", "iat") or table.type == ARRAY
    if table.accessor in _INDEXERS or by_position:
        if not isinstance(key, tuple) or len(key) != 2 or table.type == SERIES:
            return table.derive()
        return columns(table, key[1], trace)
    if (
        table.type == SERIES
        or isinstance(key, FrameValue | ColumnFacts | slice)
        or key is Marker.ROWS
    ):
        rows = table.derive()
        # As in `a[a.id.isin(b.id)]`, other tables may decide which rows stay.
        rows.relation = rows.relation and rows.relation.using(*trace.mentioned)
        return rows
    return columns(table, key, trace)


def columns(table: FrameValue, key: Value, trace: Trace) -> FrameValue:
    """Return the columns of `table` that `key` chooses."""
    single = isinstance(key, str | int) or (isinstance(key, Labels) and key.single)
    kind = SERIES if single and table.type == FRAME else table.type
    if table.type.startswith("polars.") and single:
        kind = "polars.Series"
    elif table.type == SPARK_FRAME and single:
        kind = SPARK_COLUMN
    accessor = table.accessor if table.accessor in ("groupby", "resample") else ""
    relation = table.relation and _chosen(table.relation, key, trace)
    views = narrow(table.views, key, trace)
    return FrameValue(views, kind, accessor, keeps_index=table.keeps_index, relation=relation)


def _chosen(rows: Relation, key: Value, trace: Trace) -> Relation:
    if key == slice(None):
        return rows
    if names := as_names(key):
        chosen = rows.pick(names)
    elif (places := positions(key)) is not None:
        chosen = rows.at_positions(places)
    else:
        return rows.blur()
    if len(trace.mentioned) < MAX_VIEWS:
        trace.mentioned.append(chosen)
    return chosen


def set_index(
    views: tuple[View, ...], key: Value, trace: Trace, *, drops: bool
) -> tuple[View, ...]:
    """Set aside the columns that `key` names or numbers."""
    keys = [each for each in leaves(key) if type(each) is int or as_names([each])]
    kept = remove(views, keys, trace) if drops and keys else views
    return tuple(
        rest.indexed_by([narrow((view,), each, trace)[0] for each in keys])
        for view, rest in zip(views, kept, strict=True)
    )


def drop_columns(table: FrameValue, key: Value, trace: Trace) -> tuple[View, ...]:
    """Record the operation, and return what is left."""
    if key is not None:
        trace.operate("DropColumns", FrameValue(narrow(table.views, key, trace)))
    return remove(table.views, key, trace)


def narrow(views: tuple[View, ...], key: Value, trace: Trace) -> tuple[View, ...]:
    if key == slice(None) or not views:
        return views
    if (places := positions(key)) is not None:
        return tuple(view.at(places) for view in views)
    if isinstance(key, slice) and as_names([b for b in (key.start, key.stop) if b is not None]):
        return tuple(view.between(key.start, key.stop) for view in views)
    if isinstance(key, ColumnFacts):
        return passing(views, key.fact)
    parts = list(leaves(key))
    names = [name for part in parts for name in as_names(part) or ()]
    labels = [view for part in parts if isinstance(part, Labels) for view in part.views]
    chosen: list[View] = []
    if names:
        trace.name_columns(views, names)
        picked = [view.pick(names) for view in views]
        # In a merged frame, a column belongs to the inputs that may hold it.
        chosen += [view for view in picked if view.names] or picked
    for view in views if labels else ():
        own = [label for label in labels if label.base.input == view.base.input]
        first = [label for label in labels if label.base.input == labels[0].base.input]
        chosen += own or [label.moved_to(view) for label in first]
    return tuple(dict.fromkeys(chosen))[:MAX_VIEWS] or tuple(view.blur() for view in views)


def passing(views: tuple[View, ...], fact: str) -> tuple[View, ...]:
    """Keep the columns of which a fact holds."""
    if fact == "numeric":
        return tuple(view.of_kind("numeric") for view in views)
    if fact == "text":
        return tuple(view.of_kind("text") for view in views)
    # To fill only the columns that have gaps is to fill them all.
    return views if fact == "gaps" else tuple(view.blur() for view in views)


def remove(views: tuple[View, ...], key: Value, trace: Trace) -> tuple[View, ...]:
    """Return what is left of `views` without the columns that `key` chooses."""
    if (places := positions(key)) is not None:
        return tuple(_minus(view, [view.at(places)]) for view in views)
    parts = list(leaves(key))
    if names := [name for part in parts for name in as_names(part) or ()]:
        trace.name_columns(views, names)
        views = tuple(view.drop(names) for view in views)
    if labels := [part for part in parts if isinstance(part, Labels) and not part.single]:
        views = tuple(_minus(view, list(narrow((view,), labels, trace))) for view in views)
    return views


def _minus(view: View, others: list[View]) -> View:
    for other in others:
        if other.vague or (other.base, other.names) == (view.base, view.names):
            continue  # a filter that the analysis could not follow
        view = view.drop(other.names) if other.names is not None else view.without([other.base])
    return view


def positions(key: Value) -> str | None:
    """Spell a number, a slice or a list of numbers as Selection.positions does."""
    if isinstance(key, slice):
        bounds = [key.start, key.stop, key.step] if key.step else [key.start, key.stop]
        if all(bound is None or type(bound) is int for bound in bounds):
            return ":".join("" if bound is None else str(bound) for bound in bounds)
        return None
    numbers = key if isinstance(key, list) else [key]
    if numbers and all(type(number) is int for number in numbers):
        return ",".join(map(str, numbers))
    return None


def store(table: FrameValue, key: Value, value: Value, copied: bool, trace: Trace) -> None:
    """Follow `table[key] = value`. A column that is `copied` still stands for its source."""
    if table.accessor in _INDEXERS:
        key = key[1] if isinstance(key, tuple) and len(key) == 2 else None
        table = table.owner or table
    source = value.views if isinstance(value, FrameValue) else ()
    names = as_names(key) if table.type != SERIES else None
    if not table.views:  # an empty frame, or an array made to be filled
        table.views = source
    if not names:
        return
    trace.name_columns(table.views, names)
    views = [view.add(names) for view in table.views]
    if copied and len(names) == 1:
        for origin in source:
            if origin.names and len(origin.names) == 1 and origin.names[0] != names[0]:
                alias = ((names[0], origin.selections()[0]),)
                views = [
                    replace(view, aliases=view.aliases[-500:] + alias)
                    if view.base.input == origin.base.input
                    else view
                    for view in views
                ]
    table.views = tuple(views)
