"""Give a library call its result: from a model of what it does, else from the index."""

from . import api_index, containers, estimators, frames, labels, readers, strings
from .indexing import REMOVED_METHODS, type_name
from .pieces import concatenate
from .trace import Invocation
from .values import (
    ARRAY,
    AXES,
    FRAME,
    INDEX,
    SERIES,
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

_SPARK_SESSION = "pyspark.sql.SparkSession"
_SPARK_READER = "pyspark.sql.DataFrameReader"
_POLARS_EXPRESSION = "polars.Expr"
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
    name, first = call.name, call.get(0)
    if name in readers.READERS and (result := readers.read(full_name, None, call)) is not None:
        return result
    if name in estimators.VALIDATORS:
        return estimators.validate(call)
    if full_name.startswith(("statsmodels.", "patsy.")) and (matrices := estimators.formula(call)):
        return matrices
    if name in estimators.TARGET_TAKERS:
        call.trace.predict(call.get(*estimators.TARGET_TAKERS[name]))
    if name in _SAME_OBJECT and isinstance(first, Instance):
        return first
    if full_name.startswith(f"{_SPARK_SESSION}.builder"):
        return Instance(_SPARK_SESSION)
    if full_name in ("polars.col", "polars.all"):
        return Instance(_POLARS_EXPRESSION, call.args)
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
    result: Value = None
    match receiver:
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
    if instance.type == _POLARS_EXPRESSION:
        return Instance(_POLARS_EXPRESSION, keywords={"<on>": instance, "<call>": call.name})
    if instance.type == "zipfile.ZipFile" and call.name == "open":
        return call.get(0, "name")
    if instance.type == _SPARK_SESSION and call.name == "createDataFrame":
        return as_table(call.get(0), readers.SPARK_FRAME)
    if instance.type in (_SPARK_SESSION, _SPARK_READER) or call.name in _SAME_OBJECT:
        return None if call.name in ("sql", "table", "stop") else instance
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
