"""Expressions such as `pl.col("age").fill_null(0)`, which wait for their frame."""

from dataclasses import dataclass, replace

from .trace import Invocation
from .values import SPARK_COLUMN, FrameValue, Instance, Value, as_names, leaves

_TYPES = {
    "polars": "polars.Expr",
    "pyspark": SPARK_COLUMN,
    "pandas": "pandas.api.typing.Expression",
}
_COLUMN_MAKERS = frozenset({"col", "column", "all"})
_POLARS_FUNCTIONS = frozenset(
    {"sum", "mean", "median", "min", "max", "first", "last", "count", "len", "n_unique", "lit"}
    | {"when", "coalesce", "concat_str", "sum_horizontal", "mean_horizontal"}
)
# Of other functions, only the first string names a column; the rest are formats and patterns.
_TAKE_COLUMNS = frozenset(
    {"concat", "coalesce", "greatest", "least", "datediff", "struct", "array", "concat_str", "over"}
    | {"sum_horizontal", "mean_horizontal"}
)
_TAKE_VALUES = frozenset({"lit", "expr", "when", "concat_ws"})
_SAME_VALUES = frozenset({"alias", "name", "cast", "astype"})
_MAX_PARTS = 100


@dataclass(slots=True, eq=False)
class ColumnExpression(Instance):
    # Each choice of columns in it, with the methods applied to that choice alone.
    parts: tuple[tuple[Value, tuple[Invocation, ...]], ...] = ()
    alias: str | None = None
    is_copy: bool = True

    @property
    def names(self) -> list[str]:
        return [name for key, _ in self.parts for name in as_names(key) or ()]


def from_function(full_name: str, call: Invocation) -> ColumnExpression | None:
    """Return the expression that a library's function makes, if it makes one."""
    library, name = full_name.partition(".")[0], call.name
    if library not in _TYPES and library != "numpy":
        return None
    given = [each for each in call.args if isinstance(each, ColumnExpression)]
    is_spark = full_name.startswith("pyspark.sql.functions.")
    if name in _COLUMN_MAKERS and (is_spark or full_name in (f"polars.{name}", "pandas.col")):
        key = list(leaves(call.args)) or slice(None)
        return ColumnExpression(_TYPES[library], parts=((key, ()),))
    if given:
        first = given[0]
    elif is_spark or (library == "polars" and name in _POLARS_FUNCTIONS):
        if not all(isinstance(each, str | int | float | list) for each in call.args):
            return None
        names = [] if name in _TAKE_VALUES else as_names(call.args[:1]) or []
        first = ColumnExpression(_TYPES[library], parts=tuple(([n], ()) for n in names))
    else:
        return None
    step = "fillna" if name == "coalesce" else name
    applied = method(first, replace(call, name=step, args=call.args[1:]))
    return _with_named(applied, call) if name in _TAKE_COLUMNS else applied


def method(expression: ColumnExpression, call: Invocation) -> ColumnExpression:
    if call.name in ("alias", "name"):
        return replace(expression, alias=next(iter(as_names(call.get(0)) or ()), None))
    parts = expression.parts
    if len(parts) == 1:
        parts = ((parts[0][0], (*parts[0][1], call)[:_MAX_PARTS]),)
    is_copy = expression.is_copy and call.name in _SAME_VALUES
    result = replace(expression, parts=parts, is_copy=is_copy)
    for other in leaves([call.args, call.keywords]):
        result = combined(result, other) if isinstance(other, ColumnExpression) else result
    return _with_named(result, call) if call.name == "over" else result


def combined(left: Value, right: Value) -> ColumnExpression:
    """Return the result of an operator, one of whose operands is an expression."""
    both = [each for each in (left, right) if isinstance(each, ColumnExpression)]
    parts = tuple(part for each in (left, right) for part in _parts(each))[:_MAX_PARTS]
    return replace(both[0], parts=parts, is_copy=False)


def _parts(operand: Value) -> tuple[tuple[Value, tuple[Invocation, ...]], ...]:
    if isinstance(operand, FrameValue) and operand.relation:  # Spark's `frame.age`
        return tuple(([each.name], ()) for each in operand.relation.columns if each.name)
    return operand.parts if isinstance(operand, ColumnExpression) else ()


def _with_named(expression: ColumnExpression, call: Invocation) -> ColumnExpression:
    names = (each for each in leaves(call.args) if isinstance(each, str))
    more = (([name], ()) for name in names if name not in expression.names)
    return replace(expression, parts=(*expression.parts, *more)[:_MAX_PARTS])
