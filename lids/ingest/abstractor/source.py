"""The text of a parsed cell, and how a piece of it is written out."""

import ast
import re
import sys
from bisect import bisect_left
from collections.abc import Callable
from itertools import accumulate

from ...privacy.masking import MASK

MAX_LITERAL_CHARACTERS = 200
ELLIPSIS = "..."

# An unclosed string runs to the end of its line or text, so that no match is ever retried.
STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]*+
    |'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
    |\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?
    |'(?:[^'\\\n]++|\\.)*+'?
    |"(?:[^"\\\n]++|\\.)*+"?""",
    re.VERBOSE | re.DOTALL,
)
_CONTAINERS = (ast.List, ast.Tuple, ast.Set, ast.Dict)

Located = ast.stmt | ast.expr | ast.ExceptHandler | ast.pattern


class MaskedCode:
    """Code, with the stretches of it that must not be shown."""

    def __init__(self, code: str) -> None:
        self.has_magics = "get_ipython" in code
        self._bytes = code.encode()  # the parser counts columns in bytes
        self._lines = [0, 0, *accumulate(len(line) + 1 for line in self._bytes.split(b"\n"))]
        self._edits: dict[int, tuple[int, str]] = {}
        self._edit_starts: list[int] = []

    def start(self, node: Located) -> int:
        if decorators := getattr(node, "decorator_list", None):
            return self._bytes.rfind(b"@", 0, self.start(decorators[0]))
        return self._lines[node.lineno] + node.col_offset

    def end(self, node: Located) -> int:
        return self._lines[node.end_lineno or node.lineno] + (node.end_col_offset or 0)

    def hide(self, node: ast.expr, replacement: str = f"'{MASK}'") -> None:
        self._replace(self.start(node), self.end(node), replacement)

    def is_hidden(self, node: ast.expr) -> bool:
        return self.start(node) in self._edits

    def replacements(self) -> list[tuple[str, str]]:
        """List each hidden stretch of code, and what stands for it."""
        edits = self._edits.items()
        return [(self._bytes[start:end].decode(), new) for start, (end, new) in edits]

    def cut_data(self, root: ast.AST) -> None:
        """Shorten each long list or dictionary of literals in a statement or its head."""
        pending = [root]
        while pending:
            node = pending.pop()
            if not isinstance(node, _CONTAINERS):
                children = ast.iter_child_nodes(node)
                pending += [c for c in children if not isinstance(c, ast.stmt | ast.JoinedStr)]
            elif self.end(node) > (limit := self.start(node) + MAX_LITERAL_CHARACTERS):
                inside = list(ast.walk(node))
                literals = [self.start(n) for n in inside if isinstance(n, ast.Constant)]
                code = sum(isinstance(n, ast.Name | ast.JoinedStr) for n in inside)
                beyond = [start for start in literals if start > limit]
                if beyond and len(literals) > 3 * code:
                    end = self.end(node)
                    closed = self._bytes[end - 1] in b")]}"
                    self._replace(min(beyond), end - closed, ELLIPSIS)

    def text(
        self, start: int, end: int, conceal: Callable[[str], str], *, is_whole: bool = False
    ) -> str:
        """Return a stretch of code without comments, its strings concealed and shortened."""
        code = self._edited(start, end) if self._edits else self._bytes[start:end].decode()
        if "'" in code or '"' in code or "#" in code:
            limit = sys.maxsize if is_whole else MAX_LITERAL_CHARACTERS
            code = rewrite_strings(code, lambda text: shorten(conceal(text), limit))
        if "\n" in code:
            code = "\n".join(line.rstrip() for line in code.split("\n") if line.strip())
        return code.rstrip()

    def _replace(self, start: int, end: int, replacement: str) -> None:
        if end > self._edits.get(start, (0, ""))[0]:
            self._edits[start] = end, replacement

    def _edited(self, start: int, end: int) -> str:
        if len(self._edit_starts) != len(self._edits):
            self._edit_starts = sorted(self._edits)
        starts, pieces = self._edit_starts, []
        for place in starts[bisect_left(starts, start) : bisect_left(starts, end)]:
            if place >= start:
                pieces.append(self._bytes[start:place].decode())
                start, replacement = self._edits[place]
                pieces.append(replacement)
        return "".join([*pieces, self._bytes[start:end].decode()])


def rewrite_strings(code: str, change: Callable[[str], str]) -> str:
    """Change what stands between each pair of quotes, and drop the comments."""

    def rewrite(match: re.Match[str]) -> str:
        token = match[0]
        if token[0] == "#":
            return ""
        quote = token[:3] if token[:3] in ("'''", '"""') else token[0]
        content = token[len(quote) :]
        closing = quote * content.endswith(quote)  # a statement that was cut short has none
        return quote + change(content.removesuffix(closing)) + closing

    return STRING_OR_COMMENT.sub(rewrite, code)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + ELLIPSIS
