"""Find the literals that an expression's value may come from, without evaluating it."""

import ast
import re
from collections.abc import Iterator, Sequence

from .outline import Step

_MAX_NODES = 500
# The first argument of these names a secret, or asks for it.
_LOOKUPS = re.compile(
    r"get(?!attr)|input|raw_input|ask|prompt|open|read|load|fetch|environ|config"
    r"|r?split|[lr]?strip|replace|Path|find|text_input"
)
_STRING_METHODS = re.compile(
    r"(?:en|de)code$|[lr]?strip|r?split|replace|format|lower|upper|.*digest"
)
_VALUE_KEYWORDS = frozenset({"default", "default_factory", "fallback", "value", "s", "data"})
_SMALLEST_PIN = 1000  # smaller numbers are sizes and switches


def sources(
    step: Step, root: ast.expr, steps: Sequence[Step]
) -> Iterator[tuple[Step, ast.expr, str]]:
    """Yield each literal with its statement and text, through calls and earlier assignments.

    This covers what evaluation loses: numbers, and strings that pass through unknown calls.
    """
    pending = [(step, root)]
    seen: set[ast.expr] = set()
    while pending and len(seen) < _MAX_NODES:
        step, node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        parts: Sequence[ast.expr] = ()
        match node:
            case ast.Constant(str(content)):
                yield step, node, content
            case ast.Constant(bytes(data)):
                yield step, node, data.decode("latin-1")
            case ast.Constant(int(number)) if _SMALLEST_PIN <= number < 10**100:
                yield step, node, str(number)
            case ast.Name(name):
                writers = (steps[index] for index in sorted(step.flows_from))
                pending += [(each, value) for each in writers for value in _assigned(each, name)]
            case ast.Call(ast.Attribute(ast.Constant(), "join"), args):
                parts = args
            case ast.Call(ast.Attribute(receiver, called), args):
                parts = args[bool(_LOOKUPS.match(called)) :]
                if _STRING_METHODS.match(called):
                    parts = [receiver, *parts]
            case ast.Call(ast.Name(called), args):
                parts = args[bool(_LOOKUPS.match(called)) :]
            case ast.BoolOp(values=parts) | ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                pass
            case ast.Dict(values=parts):
                pass
            case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
                parts = [first, second]
            case ast.Subscript(inner, ast.Slice()) | ast.Starred(inner) | ast.Lambda(_, inner):
                parts = [inner]
        given = [k.value for k in getattr(node, "keywords", ()) if k.arg in _VALUE_KEYWORDS]
        pending += [(step, part) for part in (*parts, *given)]


def _assigned(step: Step, name: str) -> Iterator[ast.expr]:
    match step.node:
        case ast.Assign(targets, value):
            pass
        case ast.AnnAssign(target, _, ast.expr() as value) | ast.AugAssign(target, _, value):
            targets = [target]
        case _:
            return
    for each in targets:
        names, values = getattr(each, "elts", [each]), [value]
        if len(names) > 1:
            values = getattr(value, "elts", values * len(names))
        yield from (v for n, v in zip(names, values, strict=False) if getattr(n, "id", "") == name)


def spelled_names(node: ast.expr) -> Iterator[str]:
    """Yield what an expression is called: `a.b`, `a["b"]` and `find("b")` are all called b."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))):
            yield name
        case ast.Call(function, args, keywords):
            texts = (getattr(each, "value", None) for each in (*args, *(k.value for k in keywords)))
            yield from (text for text in texts if isinstance(text, str))
            if isinstance(function, ast.Attribute) and not args:  # as in `password.strip()`
                yield from spelled_names(function.value)
            yield from spelled_names(function) if not isinstance(function, ast.Call) else ()
