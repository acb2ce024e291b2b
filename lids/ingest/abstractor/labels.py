"""Follow choices of columns that name none: `frame.columns`, and filters on type or gaps."""

import ast

from .indexing import narrow, passing, positions, remove
from .trace import Invocation, Trace
from .values import Api, ColumnFacts, Labels, Marker, Value, leaves
from .views import Kind, View

_NUMERIC = ("int", "uint", "float", "number", "double", "f", "i", "<f", "<i")
_TEXT = ("object", "o", "str", "categor", "utf8")
_SAME_LABELS = frozenset(
    {"tolist", "to_list", "copy", "to_numpy", "unique", "astype", "sort_values", "to_series"}
    | {"strip", "lower", "upper", "replace"}
)
_SAME_FACTS = frozenset({"any", "sum", "mean", "sort_values", "abs", "astype"})
_OPPOSITES = {"numeric": "text", "text": "numeric"}


def dtype_kind(dtypes: Value) -> Kind | None:
    """Tell whether the types that a notebook names are all numeric or all textual."""
    kinds: set[Kind] = set()
    for dtype in leaves(dtypes):
        name = dtype.name.rpartition(".")[2] if isinstance(dtype, Api) else dtype
        if isinstance(name, str) and name.lower().startswith(_NUMERIC):
            kinds.add("numeric")
        elif isinstance(name, str) and name.lower().startswith(_TEXT):
            kinds.add("text")
    return kinds.pop() if len(kinds) == 1 else None


def by_dtype(views: tuple[View, ...], include: Value, exclude: Value) -> tuple[View, ...]:
    fact = dtype_kind(include) or _OPPOSITES.get(dtype_kind(exclude) or "")
    return passing(views, fact or ("unknown" if include is not None else "gaps"))


def negate(facts: ColumnFacts) -> ColumnFacts:
    fact = _OPPOSITES.get(facts.fact, "gaps" if facts.fact == "gaps" else "unknown")
    return ColumnFacts(facts.views, fact)


def among(names: Labels, others: Value, trace: Trace, *, negated: bool = False) -> Labels:
    """Split `names` by whether they are among `others`."""
    inside, outside = narrow(names.views, others, trace), remove(names.views, others, trace)
    return Labels(outside, rest=inside) if negated else Labels(inside, rest=outside)


def compare(facts: ColumnFacts, operator: ast.cmpop, other: Value) -> ColumnFacts:
    if facts.fact != "dtype":
        return facts
    test = ColumnFacts(facts.views, dtype_kind(other) or "unknown")
    return negate(test) if isinstance(operator, ast.NotEq | ast.NotIn | ast.IsNot) else test


def attribute(value: Labels | ColumnFacts, name: str) -> Value:
    if isinstance(value, ColumnFacts) and name == "index":
        return Labels(value.views)
    return value if name in ("values", "str", "loc", "name", "kind") else None


def item(value: Labels | ColumnFacts, key: Value, trace: Trace) -> Value:
    if isinstance(key, ColumnFacts):
        views = passing(value.views, key.fact)
    elif isinstance(key, Labels) and not key.single:
        views = key.views
    elif positions(key) is not None or isinstance(value, ColumnFacts):
        views = narrow(value.views, key, trace)
    else:
        views = passing(value.views, "unknown")
    if isinstance(value, ColumnFacts):
        return ColumnFacts(views, value.fact)
    return Labels(views, single=isinstance(key, int))


def method(value: Labels | ColumnFacts, call: Invocation) -> Value:
    first = call.get(0)
    if isinstance(value, ColumnFacts):
        if call.name == "keys":
            return Labels(value.views)
        if call.name in ("items", "iteritems"):
            return [[Labels(value.views, single=True), value]]
        return ColumnFacts(value.views, value.fact) if call.name in _SAME_FACTS else None
    match call.name:
        case "drop" | "difference" | "delete":
            return Labels(remove(value.views, first, call.trace))
        case "remove" | "pop" | "discard":
            value.views = remove(value.views, first if call.args else -1, call.trace)
            return Marker.NONE
        case "append" | "extend" | "union":
            return [value, first]
        case "isin":
            return among(value, first, call.trace)
        case "intersection":
            return first
    return Labels(value.views, value.single) if call.name in _SAME_LABELS else None
