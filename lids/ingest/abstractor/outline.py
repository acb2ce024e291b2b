"""List every statement of a notebook in source order, with its cell and control context."""

import ast
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .marimo import marimo_cells
from .model import Control, Join, Operation, Output, Selection
from .parsing import Magic, as_magic, parse, top_level_blocks
from .source import MaskedCode

_MAX_MAGIC_NESTING = 3
# Code without any of these neither writes nor joins tables, and its columns need no following.
_LINEAGE_WORDS = ("write", "sink_", "merge", "sql", "duckdb", "spark")
_LINEAGE_CALL = re.compile(
    r"\.(?:to_(?:csv|parquet|excel|json|feather|orc|stata|hdf|pickle|gbq)"
    r"|(?<!path\.)(?<!['\"]\.)join)\("
)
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
_BLOCKS = ("body", "cases", "handlers", "orelse", "finalbody")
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
    leading_text: str = ""
    visited: bool = False
    calls: dict[object, CallSite] = field(default_factory=dict)
    flows_from: set[int] = field(default_factory=set)
    # Dictionaries serve as sets that keep their order.
    reads: dict[int, None] = field(default_factory=dict)
    columns: dict[tuple[int, str], None] = field(default_factory=dict)
    operations: dict[Operation, None] = field(default_factory=dict)
    targets: dict[Selection, None] = field(default_factory=dict)
    joins: dict[Join, None] = field(default_factory=dict)
    models: dict[str, None] = field(default_factory=dict)
    # Each with the statements that made a part of it in ways that were not followed.
    outputs: dict[Output, frozenset[int]] = field(default_factory=dict)


class Outline:
    def __init__(self, cells: dict[int, str], *, is_script: bool) -> None:
        self.steps: dict[Node, Step] = {}
        self.top_level: list[ast.stmt] = []
        self.unparsed: set[int] = set()
        self.foreign: set[int] = set()
        whole = "".join(cells.values())
        self.has_lineage = any(w in whole for w in _LINEAGE_WORDS) or bool(
            _LINEAGE_CALL.search(whole)
        )
        self.size = len(whole)
        if is_script and len(cells) > 1 and not all(map(parse, cells.values())):
            # A cell mark may stand inside a function or a string.
            cells = {0: whole} if parse(whole) else cells
        if is_script and len(cells) == 1 and self._add_marimo(*cells.values()):
            return
        for cell, code in cells.items():
            readings = [parse(code)]
            if is_script and readings[0] is None:
                readings = [parse(block) for block in top_level_blocks(code)]
            for parsed in readings:
                self.top_level += self._add(parsed, cell, (), 0)

    def _add_marimo(self, code: str) -> bool:
        if "marimo.App(" not in code or not (parsed := parse(code)):
            return False
        for cell, body in marimo_cells(parsed[1]).items():
            self.top_level += self._add(None if body is None else (parsed[0], body), cell, (), 0)
        return True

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
        pending: list[tuple[Node, tuple[Control, ...], str]] = [(n, outer, "") for n in body[::-1]]
        while pending:
            node, control, leading_text = pending.pop()
            context = _CONTEXTS.get(type(node))
            if context and context not in control:
                control = (*control, context)
            step = self.steps[node] = Step(len(self.steps), node, source, cell, control)
            step.leading_text = leading_text
            if (
                source.has_magics
                and isinstance(node, ast.Expr | ast.Assign)
                and (magic := as_magic(node))
            ):
                step.magic = magic
                if magic.is_foreign:
                    self.foreign.add(cell)
                elif magic.python and nesting < _MAX_MAGIC_NESTING:
                    step.magic_body = self._add(parse(magic.python), cell, control, nesting + 1)
            elif type(node) not in _SIMPLE:
                inner = _indented(node, leading_text.rpartition("\n")[2])
                pending += [(child, control, text) for child, text in reversed(list(inner))]
        return body


def _indented(node: Node, indent: str) -> Iterator[tuple[Node, str]]:
    """Yield each inner statement with what leads it. `else:` and `finally:` are no statements."""
    first = next(inner_statements(node), None)
    # A body on the line of its head, or one indented by tabs, gets the usual four spaces.
    width = getattr(first, "col_offset", 0) - getattr(node, "col_offset", 0)
    is_below = getattr(first, "lineno", 0) > getattr(node, "lineno", sys.maxsize)
    deeper = indent + " " * (width if is_below and 2 <= width <= 8 else 4)
    clauses = {"orelse": f"{indent}else:\n", "finalbody": f"{indent}finally:\n"}
    for name in _BLOCKS:
        for place, child in enumerate(getattr(node, name, ())):
            is_elif = isinstance(child, ast.If) and child.col_offset == getattr(
                node, "col_offset", -1
            )
            if name == "handlers" or is_elif:
                yield child, indent
            else:
                yield child, clauses.get(name, "") * (place == 0) + deeper


def inner_statements(node: Node) -> Iterator[Node]:
    for name in _BLOCKS:
        yield from getattr(node, name, ())
