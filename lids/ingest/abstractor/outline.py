"""List every statement of a notebook in source order, with its cell and control context."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .model import Control, Operation, Selection
from .parsing import Magic, as_magic, parse, top_level_blocks
from .source import MaskedCode

_MAX_MAGIC_NESTING = 3
_CONTEXTS: dict[type, Control] = {
    ast.For: "loop",
    ast.AsyncFor: "loop",
    ast.While: "loop",
    ast.If: "conditional",
    ast.Match: "conditional",
    ast.ExceptHandler: "conditional",
    ast.FunctionDef: "userDefinedFunction",
    ast.AsyncFunctionDef: "userDefinedFunction",
    ast.Import: "import",
    ast.ImportFrom: "import",
}
_SIMPLE = frozenset({ast.Assign, ast.Expr, ast.Import, ast.ImportFrom, ast.Return})

Node = ast.stmt | ast.ExceptHandler | ast.match_case


@dataclass(slots=True)
class CallSite:
    name: str
    parameters: Sequence[tuple[str, ast.expr]] = ()
    f_string: ast.expr | None = None  # the one around the call, inside which offsets are unreliable


@dataclass(slots=True, eq=False)
class Step:
    """A statement, and what the analysis has found out about it so far."""

    index: int
    node: Node
    source: MaskedCode
    cell: int
    control: tuple[Control, ...]
    magic: Magic | None = None
    magic_body: Sequence[ast.stmt] = ()
    visited: bool = False
    calls: dict[object, CallSite] = field(default_factory=dict)
    flows_from: set[int] = field(default_factory=set)
    # Dictionaries serve as sets that keep their order.
    reads: dict[int, None] = field(default_factory=dict)
    columns: dict[tuple[int, str], None] = field(default_factory=dict)
    operations: dict[Operation, None] = field(default_factory=dict)
    targets: dict[Selection, None] = field(default_factory=dict)


class Outline:
    def __init__(self, cells: dict[int, str], *, is_script: bool) -> None:
        self.steps: dict[Node, Step] = {}
        self.top_level: list[ast.stmt] = []
        self.unparsed: set[int] = set()
        self.size = sum(map(len, cells.values()))
        if is_script and len(cells) > 1 and not all(map(parse, cells.values())):
            # A cell mark may stand inside a function or a string.
            whole = "".join(cells.values())
            cells = {0: whole} if parse(whole) else cells
        for cell, code in cells.items():
            readings = [parse(code)]
            if is_script and readings[0] is None:
                readings = [parse(block) for block in top_level_blocks(code)]
            for parsed in readings:
                self.top_level += self._add(parsed, cell, (), 0)

    def _add(
        self,
        parsed: tuple[MaskedCode, list[ast.stmt]] | None,
        cell: int,
        outer: tuple[Control, ...],
        nesting: int,
    ) -> list[ast.stmt]:
        if parsed is None:
            self.unparsed.add(cell)
            return []
        source, body = parsed
        pending: list[tuple[Node, tuple[Control, ...]]] = [(n, outer) for n in reversed(body)]
        while pending:
            node, control = pending.pop()
            context = _CONTEXTS.get(type(node))
            if context and context not in control:
                control = (*control, context)
            step = self.steps[node] = Step(len(self.steps), node, source, cell, control)
            if isinstance(node, ast.Expr) and (magic := as_magic(node)):
                step.magic = magic
                if magic.python and nesting < _MAX_MAGIC_NESTING:
                    step.magic_body = self._add(parse(magic.python), cell, control, nesting + 1)
            elif type(node) not in _SIMPLE:
                pending += [(child, control) for child in reversed(list(inner_statements(node)))]
        return body


def inner_statements(node: Node) -> Iterator[Node]:
    for name in ("body", "cases", "handlers", "orelse", "finalbody"):
        yield from getattr(node, name, ())
