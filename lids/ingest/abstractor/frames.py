"""What the methods of frames and arrays, and the functions on them, do to a table."""

import ast

from msgspec.structs import replace

from . import api_index, labels
from .column_expressions import ColumnExpression
from .indexing import columns, combine, drop_columns, narrow, passing, remove, reshape, set_index
from .trace import Invocation
from .values import (
    ARRAY,
    FRAME,
    SERIES,
    Api,
    ColumnFacts,
    FrameValue,
    Labels,
    Marker,
    Value,
    as_names,
    as_table,
    leaves,
)
from .views import View


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


_KEEP_COLUMNS = _names(
    """copy clone head tail sample take query
    sort_values sort_index sort orderBy reindex reindex_like astype convert_dtypes
    convert_objects infer_objects clip clip_lower clip_upper round abs where mask shift diff
    pct_change cumsum add sub mul div truediv divide multiply subtract pow squeeze reshape ravel
    flatten transpose tolist to_list asfreq tz_localize tz_convert to_period to_timestamp truncate
    nlargest nsmallest explode lazy collect compute cache persist limit rename_axis cast alias
    combine_first get_group to_frame to_pandas toPandas toarray float unsqueeze view distinct
    repartition between_time swaplevel droplevel df fetchdf to_df pl DataFrame coalesce"""
)
_TO_FRAME = _names("to_frame to_pandas toPandas df fetchdf to_df DataFrame")
_ROW_DROPS = {
    **dict.fromkeys(("dropna", "drop_nulls", "drop_nans"), "DropMissing"),
    **dict.fromkeys(("drop_duplicates", "dropDuplicates"), "DropDuplicates"),
}
_TO_ARRAY = _names("to_numpy as_matrix get_values")
_AGGREGATES = _names("mean sum median min max first last agg aggregate")
_FILLS = _names(
    "fillna ffill bfill pad backfill fill_null fill_nan fill forward_fill backward_fill"
)
_MAPS = _names("apply map applymap transform progress_apply progress_map parallel_apply pipe")
_JOINS = _names("merge join append _append union unionByName vstack hstack")
_COLUMN_STATISTICS = _names("skew kurt kurtosis nunique mean std var min max count median")
_ROW_TESTS = _names("isin between duplicated contains startswith endswith eq ne gt lt ge le")
UNARY = {
    **dict.fromkeys(("log", "log1p", "log2", "log10"), "Log"),
    "sqrt": "Sqrt",
}
_FUNCTION_OPERATIONS = {
    **UNARY,
    "nan_to_num": "Fillna",
    "scale": "StandardScaler",
    "minmax_scale": "MinMaxScaler",
    "robust_scale": "RobustScaler",
    "factorize": "OrdinalEncoder",
    "to_categorical": "OneHotEncoder",
    "label_binarize": "OneHotEncoder",
}
_NUMERIC_LIBRARIES = _names(
    "numpy math scipy sklearn torch tensorflow keras jax cupy pylab pyspark polars pandas"
)
_PASS_THROUGH = _names(
    """array asarray asanyarray asmatrix matrix copy deepcopy reshape ravel squeeze expand_dims
    transpose atleast_2d abs absolute round around clip float32 float64 int32 int64 float int
    to_numeric to_datetime add_constant shuffle resample tensor Tensor FloatTensor
    from_numpy as_tensor convert_to_tensor from_pandas csr_matrix normalize winsorize diff
    maximum minimum"""
)
_CONCATENATIONS = _names("concat concatenate hstack vstack column_stack stack append")
_STACKS = _CONCATENATIONS - {"hstack", "column_stack"} | {"union", "unionByName", "_append"}
_MERGES = _names("merge merge_asof merge_ordered")


def method(table: FrameValue, call: Invocation) -> Value:
    result = _method(table, call)
    if call.keywords.get("inplace") is True and isinstance(result, FrameValue):
        table.views = result.views
        return Marker.NONE
    return result


def _method(table: FrameValue, call: Invocation) -> Value:
    name, trace, first = call.name, call.trace, call.get(0)
    if name in _ROW_TESTS:
        return Marker.ROWS
    if name in _FILLS:
        return _fill(table, call)
    if name in ("get_dummies", "to_dummies"):
        return _one_hot(table, call.get(0, "columns") if name == "to_dummies" else None, call)
    if table.accessor in ("str", "dt", "cat"):
        return table.derive(combine if name in ("len", "count") else None)
    if name in _MAPS:
        return _map(table, call)
    if table.accessor and name in _AGGREGATES:
        return table.derive()
    if name in _ROW_DROPS or (name == "drop" and table.accessor == "na"):
        is_first = name != "dropna" and name != "drop"
        subset = call.get(0 if is_first else None, "subset")
        views = table.views if subset is None else narrow(table.views, subset, trace)
        trace.operate(_ROW_DROPS.get(name, "DropMissing"), FrameValue(views))
        return table.derive()
    if name in _KEEP_COLUMNS:
        _mention(table, call, call.get(0 if name == "sort_values" else None, "by", "subset"))
        return table.derive(type=FRAME if name in _TO_FRAME else "")
    if name in _TO_ARRAY:
        return table.derive(type=ARRAY)
    if name in _JOINS:
        return _merge([table, call.get(0, "right", "other")], call)
    match name:
        case "interpolate":
            trace.operate("Interpolate", table)
            return table.derive()
        case "log" | "log1p" | "log10" | "sqrt":
            trace.operate(UNARY[name], table)
            return table.derive()
        case "factorize":
            trace.operate("OrdinalEncoder", table)
            return [table.derive(), None]
        case "replace" | "replace_strict":
            _replace(table, call)
            return table.derive()
        case "drop":
            key = call.get(None, "columns")
            if not table.type.startswith("pandas."):
                key = call.args
            elif key is None and call.get(1, "axis") in (1, "columns"):
                key = call.get(0, "labels")
            return FrameValue(drop_columns(table, key, trace), table.type)
        case "set_index":
            drops = call.keywords.get("drop") is not False
            return FrameValue(set_index(table.views, call.get(0, "keys"), trace, drops=drops))
        case "reset_index":
            if call.get(1, "drop") is True:
                return table.derive(lambda view: view.indexed_by(()))
            return table.derive(View.reset_index, FRAME)
        case "pop":
            popped = columns(table, first, trace)
            table.views = remove(table.views, first, trace)
            table.relation = table.relation and table.relation.drop(as_names(first) or ())
            return popped
        case "get" | "get_column":
            return columns(table, first, trace)
        case "select" | "with_columns" | "withColumn" | "withColumns":
            _apply_expressions(table, call)
            wanted = as_names(list(leaves(call.args))) if name == "select" else None
            return columns(table, wanted, trace) if wanted else table.derive()
        case "filter" if table.type == FRAME and not table.accessor:
            return columns(table, call.get(0, "items"), trace)
        case "filter":
            return table.derive()
        case "select_dtypes":
            return FrameValue(
                labels.by_dtype(table.views, call.get(0, "include"), call.get(1, "exclude"))
            )
        case "_get_numeric_data":
            return FrameValue(passing(table.views, "numeric"))
        case "rename" | "withColumnRenamed":
            return _rename(table, call)
        case "assign":
            _apply_expressions(table, call)
            for value in call.keywords.values():
                call.apply(value, [table])
            return table.derive(lambda view: view.add(list(call.keywords)))
        case "insert":
            place, added = call.get(0, "loc"), as_names(call.get(1, "column")) or []
            if type(place) is int and added:
                table.views = tuple(v.insert(place, [v.new_column(added[0])]) for v in table.views)
            return Marker.NONE
        case "pivot" | "pivot_table" | "melt" | "stack" | "unstack":
            _mention(table, call, list(call.keywords.values()))
            values = call.get(None, "values")
            return (columns(table, values, trace) if values else table).derive(reshape, FRAME)
        case "groupby" | "groupBy" | "group_by":
            keys = as_names(call.get(0, "by")) or []
            views = set_index(table.views, keys, trace, drops=False)
            keeps_index = call.keywords.get("as_index") is not False
            return FrameValue(views, table.type, "groupby", keeps_index=keeps_index)
        case "resample" | "rolling":
            return FrameValue(table.views, table.type, name, relation=table.relation)
        case "createOrReplaceTempView" | "createTempView" | "registerTempTable" if as_names(first):
            trace.sql_frames[str(first).lower()] = table
            return Marker.NONE
        case "isnull" | "isna" | "notnull" | "notna":
            return ColumnFacts(table.views, "gaps", table.type)
        case "keys":
            return Labels(table.views)
        case "iterrows" | "itertuples":
            return [[None, table.derive()] if name == "iterrows" else table.derive()]
        case "items" | "iteritems" if table.type == FRAME:
            return [[Labels(table.views, single=True), table.derive(type=SERIES)]]
        case "randomSplit":
            return [table.derive(), table.derive()]
    _mention(table, call, [call.get(None, "x", "y", "by", "column", "values", "index", "columns")])
    if name in _COLUMN_STATISTICS and table.type == FRAME and not table.accessor:
        return ColumnFacts(table.views, "unknown")
    return None


def _mention(table: FrameValue, call: Invocation, key: Value) -> None:
    if key is not None and (names := as_names(list(leaves(key)))):
        call.trace.name_columns(table.views, names)


def _fill(table: FrameValue, call: Invocation) -> FrameValue:
    value, views = call.get(0, "value"), table.views
    if isinstance(value, dict) and value and table.type != SERIES:
        views = narrow(views, list(value), call.trace)
    elif isinstance(value, ColumnFacts) and value.views and table.type == FRAME:
        views = narrow(views, Labels(value.views), call.trace)  # one mean, say, per column
    elif (subset := call.get(None, "subset")) is not None:
        views = narrow(views, subset, call.trace)
    call.trace.operate("Fillna", FrameValue(views))
    return table.derive()


def _is_nan(value: Value) -> bool:
    return isinstance(value, Api) and value.name.rpartition(".")[2].lower() in ("nan", "na", "nat")


def _replace(table: FrameValue, call: Invocation) -> None:
    """To replace NaN by a value is to fill missing values."""
    old, new = call.get(0, "to_replace", "old"), call.get(1, "value", "new")
    by_column = isinstance(old, dict) and table.type == FRAME and as_names(list(old))
    if not isinstance(old, dict):
        subset = call.get(None, "subset")
        chosen = table if subset is None else columns(table, subset, call.trace)
        _record_mapping(chosen, {None: new}, call, list(leaves(old)))
    elif by_column and (new is not None or all(isinstance(v, dict) for v in old.values())):
        for name, inner in old.items():
            chosen = columns(table, name, call.trace)
            mapping = inner if isinstance(inner, dict) else {None: new}
            _record_mapping(chosen, mapping, call, None if mapping is inner else [inner])
    else:
        _record_mapping(table, old, call)


def _record_mapping(
    table: FrameValue, mapping: dict[Value, Value], call: Invocation, old: list[Value] | None = None
) -> None:
    """`old` has the values that are replaced, where they are not the keys of `mapping`."""
    names: dict[str, None] = {}
    for key, new in mapping.items():
        for value in [key] if old is None else old:
            is_fill = _is_nan(value) and not _is_nan(new) and new is not Marker.NONE
            is_code = isinstance(value, str) and type(new) is int and len(mapping) > 1
            name = "Fillna" if is_fill else "OrdinalEncoder" if is_code else "Replace"
            names[name] = None
    for name in names:
        call.trace.operate(name, table)


def _one_hot(table: FrameValue, key: Value, call: Invocation) -> FrameValue:
    """Unless told which, pandas encodes the columns that hold text."""
    views = table.views
    if key is not None:
        views = narrow(views, key, call.trace)
    elif table.type == FRAME:
        views = passing(views, "text")
    call.trace.operate("OneHotEncoder", FrameValue(views))
    encoded, result = as_names(key), table.derive()
    if encoded:  # the new columns come after all others
        result.views = tuple(view.with_last(encoded) for view in table.views)
    return result


def _map(table: FrameValue, call: Invocation) -> Value:
    function = call.get(0, "func", "arg")
    if isinstance(function, dict) and function:
        _record_mapping(table, function, call)
    if isinstance(function, str):
        return _method(table, call.bare(function)) or table.derive()
    by_row = call.name == "pipe" or call.get(1, "axis") in (1, "columns")
    whole = by_row or (table.accessor and call.name == "apply") or table.type != FRAME
    argument = table.derive(type="" if whole else SERIES)
    extra = call.args[1:] if call.name == "pipe" else list(leaves(call.get(None, "args") or []))
    result = call.apply(function, [argument, *extra], **call.keywords)
    if isinstance(result, ColumnFacts) or (by_row and isinstance(result, FrameValue)):
        return result
    return table.derive(reshape if by_row and call.name != "pipe" else None)


def _rename(table: FrameValue, call: Invocation) -> FrameValue:
    mapping = call.get(None, "columns")
    if call.name == "withColumnRenamed":
        mapping = dict(zip(as_names(call.get(0)) or (), call.args[1:], strict=False))
    if mapping is None and (call.get(None, "axis") in (1, "columns") or "polars" in table.type):
        mapping = call.get(0, "mapper")
    if not isinstance(mapping, dict):
        return table.derive()
    names = {str(a): str(b) for a, b in mapping.items() if as_names([a, b])}
    call.trace.name_columns(table.views, list(names))
    return table.derive(lambda view: view.rename(names))


def _merge(tables: list[Value], call: Invocation) -> FrameValue | None:
    merged = as_table(tables)
    if merged:
        _mention(merged, call, call.get(None, "on"))
        for side, name in zip(tables, ("left_on", "right_on"), strict=True):
            if isinstance(side, FrameValue):
                _mention(side, call, call.get(None, name))
        is_stacked = call.name in _STACKS and call.get(None, "axis") not in (1, "columns")
        if not is_stacked and len({view.base.input for view in merged.views}) > 1:
            first = merged.views[0].base.input
            merged.views = tuple(
                replace(view, beside=view.beside or "first")
                if view.base.input == first
                else replace(view, beside="later")
                for view in merged.views
            )
    return merged


def _apply_expressions(table: FrameValue, call: Invocation) -> None:
    for expression in leaves([call.args, call.keywords]):
        for key, steps in expression.parts if isinstance(expression, ColumnExpression) else ():
            chosen = FrameValue(narrow(table.views, key, call.trace), SERIES)
            for step in steps:
                _method(chosen, step)


def function(full_name: str, call: Invocation) -> Value:
    """Model a library function that is given a table."""
    name, first = call.name, call.get(0, "data", "X", "a", "x", "objs", "left")
    library = full_name.partition(".")[0]
    if first is Marker.PREDICTION:
        return first if name in _PASS_THROUGH or name in UNARY or name.startswith("exp") else None
    if name == "train_test_split":
        return [as_table(data) for data in call.args for _ in range(2)]
    if name == "shuffle" and len(call.args) > 1:
        return [as_table(data) for data in call.args]
    if name in _CONCATENATIONS or name in _MERGES:
        parts = [first, call.get(1, "right")]
        return _merge(parts, call) if library != "pandas" else as_table(_merge(parts, call), FRAME)
    if name == "where" and library == "numpy":
        return as_table(call.args[1:])
    if name == "is_numeric_dtype" or name in ("is_object_dtype", "is_string_dtype"):
        return ColumnFacts((), "numeric" if name == "is_numeric_dtype" else "text")
    if isinstance(first, ColumnFacts) and name in ("issubdtype", "str", "abs"):
        return labels.compare(first, ast.Eq(), call.get(1)) if name == "issubdtype" else first
    table = as_table(first)
    if table is None or not table.views:
        return None
    if name == "get_dummies":
        return _one_hot(table, call.get(None, "columns"), call)
    if name in ("DataFrame", "Series") and library in ("pandas", "polars"):
        return _frame(table, f"{library}.{name}", call)
    if name == "power" and call.get(1) == 0.5:
        name = "sqrt"
    if name in _FUNCTION_OPERATIONS and library in _NUMERIC_LIBRARIES:
        call.trace.operate(_FUNCTION_OPERATIONS[name], table)
        return [table, None] if name == "factorize" else table
    if name == "delete" and call.get(2, "axis") == 1:
        return FrameValue(drop_columns(table, call.get(1, "obj"), call.trace), ARRAY)
    if name in _PASS_THROUGH or name == "delete":
        return table.derive(type=ARRAY if "array" in name or "ensor" in name else "")
    if "split" in name and not api_index.lookup(full_name):
        return table.derive(reshape)
    # Plots and formulas name the columns of the frame that they are given.
    _mention(table, call, [v for k, v in call.keywords.items() if k in ("x", "y", "hue", "color")])
    return None


def _frame(table: FrameValue, type: str, call: Invocation) -> FrameValue:
    """Follow `DataFrame(array, columns=...)`, which gives an array its names back."""
    given, data = call.get(2, "columns"), call.get(0, "data")
    names = as_names(given)
    if names and isinstance(data, FrameValue) and data.type == FRAME:
        return columns(table, given, call.trace)

    def named(view: View) -> View:
        return (
            view.relabel(names) if names and view.names and len(view.names) == len(names) else view
        )

    return table.derive(named, type)
