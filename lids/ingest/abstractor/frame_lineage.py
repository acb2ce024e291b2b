"""What the methods of frames do to the lineage of their columns.

A method that is not modelled here or in `frames` leaves the columns unknown and the tables known.
"""

from collections.abc import Sequence
from dataclasses import replace

from . import frame_joins
from .column_expressions import ColumnExpression
from .model import Derivation, Origin, Selection
from .relations import (
    UNKNOWN_COLUMNS,
    Relation,
    computed,
    origins_of,
    stacked_by_name,
    united,
    values_of,
)
from .trace import Invocation, Trace
from .values import ARRAY, FRAME, FrameValue, Function, Labels, Value, as_names, leaves

_AGGREGATES = frozenset(
    {"mean", "sum", "median", "min", "max", "first", "last", "std", "var", "count", "nunique"}
)
_NEW_COLUMNS = frozenset({"transpose", "add_prefix", "add_suffix", "reindex_like", "to_dummies"})
_FILTERS = frozenset({"filter", "where", "head", "tail"})


def after_method(table: FrameValue, call: Invocation, result: Value) -> Value:
    """Give `result` its relation, or `table` itself if the method changes it in place."""
    relation = _method(table, call.trace.relation_of(table), call)
    if call.keywords.get("inplace") is True or call.name in ("insert", "pop"):
        if call.name != "pop" and relation:
            table.relation = relation
        return result
    if isinstance(result, FrameValue):
        relation = relation or result.relation or call.trace.relation_of(table).blur()
        return replace(result, relation=relation)
    if relation and result is None:
        kind = table.type if table.type.endswith("DataFrame") or table.accessor else FRAME
        return FrameValue(tuple(view.blur() for view in table.views), kind, relation=relation)
    return result


def _method(table: FrameValue, rows: Relation, call: Invocation) -> Relation | None:
    name, trace, first = call.name, call.trace, call.get(0)
    is_pandas = table.type.startswith("pandas.")
    if table.accessor == "groupby":
        return _grouped(table, rows, call)
    if name in frame_joins.METHODS and table.accessor != "str":
        return frame_joins.method(table, rows, call)
    if name in _NEW_COLUMNS:
        return rows.blur()
    match name:
        case "drop":
            key = call.get(None, "columns") if is_pandas else list(leaves(call.args))
            if key is None and call.get(1, "axis") in (1, "columns"):
                key = call.get(0, "labels")
            elif key is None and "columns" not in call.keywords:
                return rows
            return rows.drop(names) if (names := as_names(key)) is not None else rows.blur()
        case "rename" | "withColumnRenamed" | "withColumnsRenamed":
            return _renamed(table, rows, call)
        case "alias" | "to_frame" if len(rows.columns) == 1 and not table.type.endswith("Frame"):
            return rows.relabel(names) if (names := as_names(call.get(0, "name"))) else rows
        case "toDF" | "set_axis" if names := as_names(
            list(leaves(call.args[: 1 if is_pandas else None]))
        ):
            is_columns = not is_pandas or call.get(1, "axis") in (1, "columns")
            return rows.relabel(names) if is_columns else rows
        case "reindex" if names := as_names(call.get(None, "columns")):
            return rows.pick(names)
        case "set_index":
            return with_index(rows, call.get(0, "keys"), call.keywords.get("drop") is not False)
        case "reset_index":
            named = rows.relabel(names) if (names := as_names(call.get(None, "name"))) else rows
            index = () if call.get(1, "drop") is True else rows.index
            return replace(named.having([*index, *named.columns]), index=())
        case "groupby" | "groupBy" | "group_by":
            keys = call.get(0, "by") if is_pandas else call.args
            groups = _items(rows, list(leaves(keys)), {}, trace)
            trace.mentioned.append(groups)
            return replace(rows.drop(_names(groups.columns)), index=groups.columns)
        case "value_counts" if len(rows.columns) == 1 and not rows.stars:
            return replace(rows.having([Derivation("count")]), index=rows.columns)
        case "select" | "agg" if not is_pandas:
            return _items(rows, list(leaves(call.args)), call.keywords, trace)
        case "assign" | "with_columns" | "withColumns" | "withColumn" | "insert":
            given = first if isinstance(first, dict) else call.keywords
            if name in ("withColumn", "insert"):
                at = int(name == "insert")
                given = {call.get(at, "column", "colName"): call.get(at + 1, "value", "col")}
            for items in [{k: v} for k, v in given.items()] if is_pandas else [given]:
                unnamed = list(leaves(call.args)) if name == "with_columns" else []
                new = _items(rows, unnamed, items, trace, table)
                rows = rows.assign([c for c in new.columns if c.name]).using(new)
            return rows
        case "pivot" | "pivot_table" if names := as_names(call.get(None, "index")):
            return replace(rows.blur(), index=rows.pick(names).columns)
    return None


def with_index(rows: Relation, key: Value, drops: bool = True) -> Relation:
    if names := as_names(key):
        return replace(rows.drop(names) if drops else rows, index=rows.pick(names).columns)
    return replace(rows, index=(UNKNOWN_COLUMNS,))


def _renamed(table: FrameValue, rows: Relation, call: Invocation) -> Relation:
    mapping = call.get(0, "mapper")
    if call.name == "withColumnRenamed":
        mapping = {call.get(0, "existing"): call.get(1, "new")}
    elif not table.type.endswith("Frame"):
        return rows.relabel(names) if (names := as_names(mapping)) else rows
    elif table.type == FRAME and call.get(None, "axis") not in (1, "columns"):
        mapping = call.keywords.get("columns", {})
    if not isinstance(mapping, dict) or as_names([*mapping, *mapping.values()]) is None:
        return rows if getattr(mapping, "name", "").endswith(("lower", "strip")) else rows.blur()
    return rows.rename({str(old): str(new) for old, new in mapping.items()})


def _grouped(table: FrameValue, rows: Relation, call: Invocation) -> Relation | None:
    """The keys of the groups are the index of `rows`."""
    first, is_pandas = call.get(0, "func"), table.type.startswith("pandas.")
    if call.name in ("size", "len") or (call.name == "count" and "pyspark" in table.type):
        result = rows.having([Derivation("count" if call.name == "count" else call.name)])
    elif call.name in ("agg", "aggregate") and not isinstance(first, str):
        result = _aggregated(table, rows, call)
    elif call.name in _AGGREGATES or call.name in ("agg", "aggregate"):
        result = _all_computed(rows) if "pyspark" not in table.type else rows.blur()
    elif call.name in _FILTERS:
        return replace(rows.having([*rows.index, *rows.columns]), index=())
    else:
        return replace(rows if table.type != FRAME else rows.blur(), index=())
    if is_pandas and table.keeps_index:
        return replace(result, index=rows.index)
    return replace(result.having([*rows.index, *result.columns]), index=())


def _aggregated(table: FrameValue, rows: Relation, call: Invocation) -> Relation:
    first, whole = call.get(0, "func"), rows.having([*rows.index, *rows.columns])
    if not table.type.startswith("pandas."):
        return _items(whole, list(leaves(call.args)), call.keywords, call.trace)
    if isinstance(first, dict):
        is_flat = not any(isinstance(each, list) for each in first.values())
        names = as_names(list(first))
        return _all_computed(whole.pick(names)) if names and is_flat else rows.blur()
    if table.type != FRAME:  # of one column, each result goes by its keyword or its function
        names = as_names(first) or list(call.keywords) or _names(rows.columns)
        return rows.having(Derivation(name, computed(origins_of(rows.columns))) for name in names)
    columns = []
    for name, value in call.keywords.items():
        parts = [*getattr(value, "args", ()), *getattr(value, "keywords", {}).values()]
        source = next(iter(value if isinstance(value, list) else parts), None)
        columns.append(Derivation(name, computed(united(map(whole.find, as_names(source) or ())))))
    return rows.having(columns) if columns else rows.blur()


def _all_computed(rows: Relation) -> Relation:
    return rows.having(
        Derivation(c.name, computed(c.origins)) if c.name is not None else c for c in rows.columns
    )


def _names(columns: Sequence[Derivation]) -> list[str]:
    return [column.name for column in columns if column.name]


def _items(
    rows: Relation,
    unnamed: list[Value],
    named: dict[Value, Value] | dict[str, Value],
    trace: Trace,
    table: FrameValue | None = None,
) -> Relation:
    """Return the columns that some names, expressions, series or functions of `table` stand for."""
    columns: list[Derivation] = []
    for key, value in [*((None, each) for each in unnamed), *named.items()]:
        name = key if isinstance(key, str) and as_names(key) else None
        if isinstance(value, str) and not (table and table.type == FRAME):
            part = rows if value == "*" else rows.pick(as_names(value) or ())
        elif isinstance(value, ColumnExpression):
            part = _expression(rows, value, name or value.alias)
        else:
            part = _value(value, replace(table, relation=rows) if table else None, trace)
        rows = rows.using(part)
        columns += [Derivation(name, values_of(part))] if name else part.columns
    return rows.having(columns)


def _value(value: Value, table: FrameValue | None, trace: Trace) -> Relation:
    if not (isinstance(value, Function) and table):
        return trace.relation_of(value)
    outer, trace.mentioned = trace.mentioned, []
    result = trace.with_mentions(trace.relation_of(trace.apply(value, [table], {})))
    trace.mentioned = outer
    return result


def _expression(rows: Relation, expression: ColumnExpression, name: str | None) -> Relation:
    names = expression.names
    if len(expression.parts) == 1 and not name:  # it applies to each of its columns
        picked = rows.pick(names) if names and names != ["*"] else rows
        return picked if expression.is_copy else _all_computed(picked)
    origins = united(map(rows.find, names))
    name = name or (names[0] if names and expression.type.startswith("polars") else "")
    return rows.having([Derivation(name, origins if expression.is_copy else computed(origins))])


def after_function(full_name: str, call: Invocation, result: Value) -> Value:
    name, trace = call.name, call.trace
    first = call.get(0, "data", "objs", "left", "items")
    relation: Relation | None = None
    if full_name.startswith("pyspark.sql.functions."):
        if given := [each for each in call.args if isinstance(each, FrameValue)]:
            parts = [trace.relation_of(each) for each in given]
            column = Derivation("", computed(united(map(values_of, parts))))
            relation = parts[0].using(*parts).having([column])
            return FrameValue(given[0].views, given[0].type, relation=relation)
        return result
    if not isinstance(result, FrameValue):
        return result
    if name in frame_joins.FUNCTIONS and isinstance(first, FrameValue):
        relation = frame_joins.method(
            first, trace.relation_of(first), replace(call, args=call.args[1:])
        )
    elif name == "concat" and isinstance(first, list):
        parts = [trace.relation_of(each) for each in first] or [Relation()]
        if call.get(1, "axis") in (1, "columns") or call.get(None, "how") == "horizontal":
            relation = parts[0].using(*parts).having(c for part in parts for c in part.columns)
        else:
            relation = stacked_by_name(parts)
    elif name == "DataFrame":
        relation = _constructed(first, call)
    elif name == "get_dummies" and result.relation:
        encoded = as_names(call.get(None, "columns"))
        rows = result.relation.drop(encoded) if encoded else _numbers_of(result.relation)
        relation = rows.having([*rows.columns, UNKNOWN_COLUMNS])
    elif result.relation is None and isinstance(first, FrameValue) and first.relation:
        relation = first.relation.blur()
        if first.type != FRAME and len(first.relation.columns) == 1:  # as from `pd.cut`
            relation = _all_computed(first.relation)
    return replace(result, relation=relation) if relation else result


def _numbers_of(rows: Relation) -> Relation:
    """Keep the columns that are copies of numbers, which only the tables will tell."""
    columns: list[Derivation] = []
    for column in rows.columns:
        inner = [each for origin in column.origins for each in origin.candidates]
        numbers = [Selection(each.input, kind="numeric", within=each) for each in inner]
        if column.name is None:
            columns += rows.narrowed(numbers).columns
        elif all(origin.is_copy for origin in column.origins):
            columns.append(Derivation(column.name, tuple(Origin((each,)) for each in numbers)))
    return rows.having(columns)


def _constructed(data: Value, call: Invocation) -> Relation:
    given, rows = call.get(2, "columns"), call.trace.relation_of(data)
    if isinstance(data, dict):
        return _items(
            Relation(()),
            [],
            {k: v for k, v in data.items() if as_names(k)},
            call.trace,
            FrameValue(()),
        )
    if data is None and not call.args and "data" not in call.keywords:
        return Relation(())
    is_array = isinstance(data, FrameValue) and data.type == ARRAY
    if names := as_names(given):
        if not is_array:
            return rows.pick(names) if isinstance(data, FrameValue) else rows.blur()
        return rows.relabel(names) if rows.stars or len(names) == len(rows.columns) else rows.blur()
    keeps_names = isinstance(data, FrameValue) and (not is_array or isinstance(given, Labels))
    return rows if keeps_names else rows.blur()


def store(table: FrameValue, key: Value, value: Value, is_copy: bool, trace: Trace) -> None:
    """Follow `table[key] = value`. The value comes from every column that its statement names."""
    is_partial = bool(table.accessor)
    if is_partial:
        key = key[1] if isinstance(key, tuple) and len(key) == 2 else None
        table = table.owner or table
    if not (names := as_names(key)) or not table.type.endswith("Frame"):
        return
    rows, given = trace.relation_of(table), trace.relation_of(value)
    if (
        isinstance(value, FrameValue)
        and value.type == FRAME
        and len(given.stars) == len(names) == 1
    ):
        given = given.relabel(names)  # the frame has one column
    if len(names) > 1 and len(given.columns) == len(names) and not given.stars:
        origins = [computed(column.origins) for column in given.columns]
    elif is_copy and len(names) == 1 and values_of(given):
        origins = [values_of(given)]
    else:
        given = trace.with_mentions(given)
        origins = [values_of(given)] * len(names)
    if is_partial:
        origins = [united([rows.find(name), new]) for name, new in zip(names, origins, strict=True)]
    table.relation = rows.assign(list(map(Derivation, names, origins))).using(given)
