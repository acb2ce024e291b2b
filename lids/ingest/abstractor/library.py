"""Give a library call its result: from a model of what it does, else from the index."""

from dataclasses import replace

from . import (
    api_index,
    built_in_datasets,
    column_expressions,
    containers,
    embedded_sql,
    estimators,
    fitted_models,
    frame_lineage,
    frames,
    labels,
    readers,
    strings,
    writers,
)
from .column_expressions import ColumnExpression
from .indexing import REMOVED_METHODS, type_name
from .pieces import concatenate
from .trace import Invocation
from .values import (
    ARRAY,
    AXES,
    FRAME,
    INDEX,
    SERIES,
    SPARK_FRAME,
    Api,
    ColumnFacts,
    FrameValue,
    Instance,
    Labels,
    Marker,
    Text,
    Value,
    as_table,
)

SPARK_SESSION = "pyspark.sql.SparkSession"
_SPARK_READER = "pyspark.sql.DataFrameReader"
# `make_pipeline(a, b)` is `Pipeline([a, b])`.
_FACTORIES = {
    "make_pipeline": "sklearn.pipeline.Pipeline",
    "make_union": "sklearn.pipeline.FeatureUnion",
    "make_column_transformer": "sklearn.compose.ColumnTransformer",
}
# These keep their arguments, which say where the data is.
_CONNECTORS = {
    "builtin.open": "io.TextIOWrapper",
    "sqlite3.connect": "sqlite3.Connection",
    "sqlalchemy.create_engine": "sqlalchemy.Engine",
    "duckdb.connect": "duckdb.DuckDBPyConnection",
}
_FITS_GIVE_RESULTS = ("statsmodels.", "keras.", "tensorflow.")
_SAME_OBJECT = frozenset({"clone", "deepcopy", "set_params", "set_output", "connect", "begin"})


def method_name(receiver: Value, name: str) -> str | None:
    """Return a method's full name, where the receiver's class is known."""
    owner = _class_name(receiver)
    if owner is None:
        return None
    full_name = f"{owner}.{name}"
    # A column also stands for one of its cells, and a list for a set: these may lack the method.
    is_sure = isinstance(receiver, Instance) and owner != AXES
    is_indexed = api_index.lookup(owner) is not None
    was_removed = isinstance(receiver, FrameValue) and name in REMOVED_METHODS
    return (
        full_name
        if is_sure or was_removed or not is_indexed or api_index.lookup(full_name)
        else None
    )


def _class_name(receiver: Value) -> str | None:
    """Name the class of a value, as the prefix of its methods' names."""
    match receiver:
        case FrameValue():
            return type_name(receiver)
        case Instance() | ColumnFacts():
            return receiver.type
        case Text():
            return "pathlib.Path" if receiver.is_path else "builtin.str"
        case list() | dict():
            return f"builtin.{type(receiver).__name__}"
        case Labels(single=True):
            return "builtin.str"
        case Labels():
            return INDEX
    return None


def instance_attribute(instance: Instance, name: str) -> Value:
    """Return the attribute, or None if it is a method."""
    if name in ("best_estimator_", "builder"):
        return instance
    if isinstance(instance, ColumnExpression) and name in ("str", "dt", "list", "struct"):
        return instance
    if (member := built_in_datasets.member(instance, name)) is not None:
        return member
    if name == "read" and instance.type.startswith("pyspark."):
        return Instance(_SPARK_READER)
    entry = api_index.lookup(f"{instance.type}.{name}")
    if entry and entry.kind == "property" and entry.result:
        return made(entry.result)
    return None


def made(type: str, call: Invocation | None = None) -> Value:
    """Return an object of a class, of which no more is known."""
    if type in (FRAME, SERIES, ARRAY):
        return FrameValue((), type)
    if type == "builtin.str":
        return concatenate([None])
    return Instance(type, call.args, call.keywords) if call else Instance(type)


def call_function(full_name: str, call: Invocation) -> Value:
    if full_name == "builtin.print":  # the commonest call of all, and no model has a use for it
        return None
    result = _function(full_name, call)
    if call.trace.follows_columns:
        return frame_lineage.after_function(full_name, call, result)
    return result


def _function(full_name: str, call: Invocation) -> Value:
    name, first = call.name, call.get(0)
    if full_name.startswith("matplotlib.pyplot.") and "data" not in call.keywords:
        return (
            made(full_name, call)
            if api_index.is_class(full_name)
            else _indexed_result(full_name, None)
        )
    if name in embedded_sql.READERS or name in embedded_sql.RUNNERS:
        connection = embedded_sql.IN_MEMORY if full_name.startswith("duckdb.") else None
        if table := embedded_sql.call_result(full_name, connection, call):
            return table
    if (dataset := built_in_datasets.load(full_name, call)) is not None:
        return dataset
    if expression := column_expressions.from_function(full_name, call):
        return expression
    if name in readers.READERS and (result := readers.read(full_name, None, call)) is not None:
        return result
    if name in estimators.VALIDATORS:
        return estimators.validate(call)
    if full_name.startswith(("statsmodels.", "patsy.")) and (matrices := estimators.formula(call)):
        return matrices
    if by_formula := fitted_models.from_formula(full_name):
        return by_formula
    fitted_models.record_booster(full_name, call)
    if name in estimators.TARGET_TAKERS:
        call.trace.predict(call.get(*estimators.TARGET_TAKERS[name]))
    if name in _SAME_OBJECT and isinstance(first, Instance):
        return first
    if full_name.startswith(f"{SPARK_SESSION}.builder"):
        return Instance(SPARK_SESSION)
    if full_name in _CONNECTORS:
        return Instance(_CONNECTORS[full_name], call.args, call.keywords)
    if name in ("range", "xrange") and (numbers := containers.numbers(call)):
        return numbers
    for model in (strings.function, containers.function, frames.function):
        if (result := model(full_name, call)) is not None:
            return result
    if name in _FACTORIES:
        return Instance(_FACTORIES[name], [call.args], call.keywords)
    if api_index.is_class(full_name):
        return made(full_name, call)
    return _indexed_result(full_name, None)


def call_method(full_name: str | None, receiver: Value, call: Invocation) -> Value:
    result = _method(full_name, receiver, call)
    if isinstance(receiver, FrameValue) and call.trace.follows_columns:
        return frame_lineage.after_method(receiver, call, result)
    return result


def _method(full_name: str | None, receiver: Value, call: Invocation) -> Value:
    result: Value = None
    is_writer = isinstance(receiver, FrameValue) and receiver.accessor == "write"
    if call.name in writers.WRITERS or (is_writer and call.name in writers.SPARK_WRITERS):
        writers.write(receiver, call)
        return _indexed_result(full_name, receiver) if full_name else None
    if call.name in embedded_sql.RUNNERS and not isinstance(receiver, FrameValue):
        result = embedded_sql.call_result(full_name or call.name, receiver, call)
    match receiver:
        case _ if result is not None:
            pass
        case FrameValue() if is_writer:
            result = replace(receiver, appends=receiver.appends or call.get(0) == "append")
        case ColumnExpression():
            result = column_expressions.method(receiver, call)
        case FrameValue():
            result = frames.method(receiver, call)
        case Text():
            result = strings.method(receiver, call)
        case list() | dict():
            result = containers.method(receiver, call)
        case Labels() | ColumnFacts():
            result = labels.method(receiver, call)
        case Marker.PREDICTION:
            result = receiver
        case _ if call.name in estimators.METHODS:
            result = estimators.method(receiver, call)
            if call.name == "fit" and full_name and full_name.startswith(_FITS_GIVE_RESULTS):
                result = None
        case Instance():
            result = _instance_method(receiver, call)
    if result is None and full_name:
        return _indexed_result(full_name, receiver)
    return result


def _instance_method(instance: Instance, call: Invocation) -> Value:
    full_name = f"{instance.type}.{call.name}"
    if call.name in readers.READERS and (table := readers.read(full_name, instance, call)):
        return table
    if call.name == "table" and instance.type.startswith(("pyspark.", "duckdb.")):
        return embedded_sql.call_result(full_name, instance, call)
    if call.name == "register" and isinstance(frame := call.get(1), FrameValue):
        call.trace.sql_frames[str(call.get(0)).lower()] = frame
    if call.name == "cursor" and instance.type.startswith(("sqlite3.", "duckdb.")):
        is_own = instance.type.startswith("duckdb.")
        return instance if is_own else Instance("sqlite3.Cursor", [instance])
    if instance.type == _SPARK_READER and call.name == "option" and call.get(0) == "path":
        return Instance(_SPARK_READER, keywords={"path": call.get(1)})
    if instance.type == "zipfile.ZipFile" and call.name == "open":
        return call.get(0, "name")
    if instance.type == SPARK_SESSION and call.name == "createDataFrame":
        return as_table(call.get(0), SPARK_FRAME)
    if instance.type in (SPARK_SESSION, _SPARK_READER) or call.name in _SAME_OBJECT:
        return None if call.name in ("sql", "stop") else instance
    return None


def _indexed_result(full_name: str, receiver: Value) -> Value:
    entry = api_index.lookup(full_name)
    if entry is None or not entry.result or entry.kind == "class":
        return None
    if entry.result == api_index.SELF:
        if isinstance(receiver, Instance):
            return receiver
        return made(_class_name(receiver) or full_name.rpartition(".")[0])
    if "," in entry.result:
        return [made(type) if type else None for type in entry.result.split(",")]
    return made(entry.result)


def api_attribute(api: Api, name: str) -> Value:
    return Api(api_index.public_name(f"{api.name}.{name}"))
