"""Lists, dictionaries and the built-in functions and operators that work on known values."""

import ast

from . import strings
from .column_expressions import ColumnExpression, combined
from .indexing import combine, remove, reshape
from .pieces import concatenate, join_path
from .trace import Invocation, Trace
from .values import (
    HOLE,
    MAX_ITEMS,
    SERIES,
    Api,
    ColumnFacts,
    FrameValue,
    Instance,
    Labels,
    Marker,
    Text,
    Value,
    as_names,
    as_table,
    either,
)

_SAME_ITEMS = frozenset(
    {"list", "tuple", "set", "sorted", "reversed", "iter", "tqdm", "tqdm_notebook", "array"}
    | {"Index", "copy", "deepcopy", "dict"}
)
_MAX_RANGE = 200


def is_key(value: Value) -> bool:
    return isinstance(value, str | int | Api)


def elements(value: Value) -> list[Value]:
    """Return what a loop over `value` meets. One element may stand for many."""
    match value:
        case list() | dict():
            items = [Labels(v.views, single=True) if isinstance(v, Labels) else v for v in value]
            return [*items] or [None]
        case FrameValue(accessor="groupby"):
            return [[None, value.derive()]]
        case FrameValue(type="pandas.DataFrame") | Labels():
            return [Labels(value.views, single=True)]
        case FrameValue():
            return [value.derive()]
    return [None]


def item(container: list[Value] | dict[Value, Value], key: Value) -> Value:
    if isinstance(container, dict):
        if is_key(key) and key in container:
            return container[key]
        return None if as_names(key) and None not in container else any_of(list(container.values()))
    if isinstance(key, slice):
        known = all(type(b) is int or b is None for b in (key.start, key.stop, key.step))
        return container[key] if known and key.step != 0 else list(container)
    if isinstance(key, int) and -len(container) <= key < len(container):
        return container[key]
    return any_of(container)


def any_of(values: list[Value]) -> Value:
    """Stand for an item whose place is unknown."""
    if len(values) == 1:
        return values[0]
    result = None
    for value in values[:20]:
        if isinstance(value, FrameValue | Instance):
            result = either(result, value)
    return result


def method(container: list[Value] | dict[Value, Value], call: Invocation) -> Value:
    first = call.get(0)
    if call.name in ("copy", "tolist"):
        return container.copy()
    if isinstance(container, dict):
        match call.name:
            case "keys":
                return list(container)
            case "values":
                return list(container.values())
            case "items":
                return [list(pair) for pair in container.items()]
            case "get" | "pop":
                return item(container, first)
            case "update" if isinstance(first, dict) and len(container) < MAX_ITEMS:
                container.update(first)
        return None
    match call.name:
        case "append" | "add" | "insert" if call.args and len(container) < MAX_ITEMS:
            container.append(call.args[-1])
        case "extend":
            container += (first if isinstance(first, list) else [first])[
                : MAX_ITEMS - len(container)
            ]
        case "remove" | "discard":
            container[:] = _subtract(container, [first], call.trace)
        case "difference":
            return _subtract(container, first, call.trace)
        case "pop" if container:
            place = first if isinstance(first, int) and 0 <= first < len(container) else -1
            return container.pop(place)
    return None


def function(full_name: str, call: Invocation) -> Value:
    """Model the functions that build or reorder a collection."""
    first = call.get(0)
    match call.name:
        case "dict" if not call.args:
            return dict(call.keywords)
        case "list" | "set" if not call.args:
            return []
        case name if name in _SAME_ITEMS and isinstance(first, list | dict):
            if name == "array" and not as_names(first):
                return None
            return first.copy() if name in ("dict", "copy", "deepcopy") else list(first)
        case name if name in _SAME_ITEMS and isinstance(first, Labels):
            return Labels(first.views)
        case "list" | "tuple" | "set" | "sorted" | "tqdm" if isinstance(first, FrameValue):
            return first.derive() if first.type != "pandas.DataFrame" else Labels(first.views)
        case "len" if isinstance(first, list):
            return len(as_names(first) or ()) or None  # other items may each stand for many
        case "enumerate":
            return [[None, element] for element in elements(first)]
        case "zip" if call.args:
            columns = [elements(arg) for arg in call.args[:20]]
            return [
                [column[min(row, len(column) - 1)] for column in columns]
                for row in range(max(map(len, columns)))
            ]
        case "map" if full_name == "builtin.map":
            return [call.apply(first, [element]) for element in elements(call.get(1))[:_MAX_RANGE]]
        case "next" if isinstance(first, list) and first:
            return first[0]
    return None


def numbers(call: Invocation) -> list[Value] | None:
    """Return a short `range` as a list."""
    bounds = [arg for arg in call.args if type(arg) is int]
    if not 0 < len(bounds) == len(call.args) <= 3 or bounds[2:] == [0]:
        return None
    items = list(range(*bounds)[: _MAX_RANGE + 1])
    return [*items] if len(items) <= _MAX_RANGE else None


def operate(left: Value, operator: ast.operator, right: Value, trace: Trace) -> Value:
    """Return `left <operator> right`."""
    if left is Marker.PREDICTION or right is Marker.PREDICTION:
        return Marker.PREDICTION
    if isinstance(left, ColumnExpression) or isinstance(right, ColumnExpression):
        return combined(left, right)
    if isinstance(operator, ast.BitAnd | ast.BitOr):
        is_test = any(isinstance(v, FrameValue | ColumnFacts | Marker) for v in (left, right))
        return Marker.ROWS if is_test else None
    if isinstance(left, FrameValue) or isinstance(right, FrameValue):
        return _arithmetic(left, operator, right, trace)
    match left, operator, right:
        case Text(), ast.Mod(), _:
            return strings.percent_format(left, right)
        case (Text(), ast.Div(), _) | (_, ast.Div(), Text()):
            return join_path([left, right], is_path=True)
        case (Labels(single=True), ast.Add(), str()) | (str(), ast.Add(), Labels(single=True)):
            return concatenate([HOLE])
        case (str(), ast.Add(), _) | (_, ast.Add(), str()):
            return concatenate([left, right])
        case (list() | Labels(), ast.Add(), _) | (_, ast.Add(), list() | Labels()):
            parts = [part if isinstance(part, list) else [part] for part in (left, right)]
            return [*parts[0], *parts[1]][:MAX_ITEMS]
        case list(), ast.Sub(), _:
            return _subtract(left, right, trace)
        case Labels(), ast.Sub(), _:
            return Labels(remove(left.views, right, trace))
        case int(), ast.Add() | ast.Sub(), int():
            return left + right if isinstance(operator, ast.Add) else left - right
        case 1, ast.Div(), 2:
            return 0.5
        case ColumnFacts(), _, _:
            return left
    return None


def _arithmetic(left: Value, operator: ast.operator, right: Value, trace: Trace) -> Value:
    if isinstance(operator, ast.Pow) and right == 0.5:
        trace.operate("Sqrt", left)
    if not (isinstance(left, FrameValue) and isinstance(right, FrameValue)):
        table = as_table([left, right])
        # A square is half of a distance or an error, whose root is no transform of a column.
        return table and table.derive(combine if isinstance(operator, ast.Pow) else None)
    if left.views == right.views:
        return left.derive()
    both = as_table([left, right], SERIES if left.type == right.type == SERIES else "")
    if both:
        both.views = tuple(map(reshape, both.views))
    return both


def _subtract(items: list[Value], gone: Value, trace: Trace) -> list[Value]:
    names = set(as_names(gone) or ())
    return [
        Labels(remove(item.views, gone, trace)) if isinstance(item, Labels) else item
        for item in items
        if not (isinstance(item, str) and item in names)
    ]
