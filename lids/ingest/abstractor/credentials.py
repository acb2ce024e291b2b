"""Find the literals that the code uses as credentials, wherever they were first written."""

import ast
import re

from .cells import printable
from .masking import MASK, is_secret, looks_generated, mask, secrecy
from .source import MaskedCode
from .values import HOLE, Text, Value, leaves

_MIN_REPEATED = 6  # a shorter secret, replaced everywhere, would take ordinary words with it
_MAX_REPEATED = 200
_AUTH_SCHEMES = frozenset({"", "bearer", "basic", "token"})
# The first argument of these names a secret, or asks for it.
_LOOKUPS = re.compile(r"get|input|open|read|load|environ|encode|decode|split|strip|join|Path|find")


class Credentials:
    def __init__(self) -> None:
        self._values: dict[str, None] = {}
        self._repeats: re.Pattern[str] | None = None
        self._concealed: dict[str, str] = {}

    def notice(self, name: str, value: Value, source: MaskedCode, node: ast.expr | None) -> None:
        """Hide `value`, which `node` spells, if giving it to `name` makes it a credential."""
        level = secrecy(name)
        if not level:
            return
        for text in leaves(value):
            if isinstance(text, Text) and is_secret(name, text.replace(HOLE, "")):
                for origin, literal, content in text.origins:
                    if len(content) <= len(text) or " " not in content:  # not a word of a sentence
                        self._hide(origin, literal, content)
        if level == 2 and node is not None:
            self._hide_literals(name, source, node)

    def notice_assembled(self, text: Value) -> None:
        """Hide the pieces that only show as credentials in the string built from them."""
        if isinstance(text, Text) and len(text.origins) > 1 and (masked := mask(text)) != text:
            for source, literal, content in text.origins:
                is_lost = len(content) > 2 and content in text and content not in masked
                if is_lost and mask(content) == content:
                    self._hide(source, literal, content)

    def conceal(self, text: str) -> str:
        """Mask `text`, and any copy in it of a credential that was noticed elsewhere."""
        if (known := self._concealed.get(text)) is None:
            known = text
            if self._values:
                self._repeats = self._repeats or re.compile(
                    "|".join(map(re.escape, sorted(self._values, key=len, reverse=True)))
                )
                known = self._repeats.sub(MASK, known)
            known = self._concealed[text] = mask(printable(known))
        return known

    def _hide(self, source: MaskedCode, node: ast.expr, content: str) -> None:
        if content.replace(HOLE, "").strip().lower() in _AUTH_SCHEMES:
            return
        source.hide(node)
        if len(content) >= _MIN_REPEATED and len(self._values) < _MAX_REPEATED:
            self._values[content] = None

    def _hide_literals(self, name: str, source: MaskedCode, root: ast.expr) -> None:
        """Cover what evaluation loses: numbers, and strings that pass through unknown calls."""
        if isinstance(root, ast.Constant) and type(root.value) is int and root.value > 999:
            source.hide(root)
        pending = [root]
        while pending:
            match node := pending.pop():
                case ast.Constant(str(content)) if is_secret(name, content):
                    if name != "token" or looks_generated(content):  # else text is being processed
                        self._hide(source, node, content)
                case ast.Constant(bytes(data)):
                    self._hide(source, node, data.decode("latin-1"))
                case ast.Call(ast.Attribute(receiver, called), args):
                    pending += [receiver, *args[bool(_LOOKUPS.match(called)) :]]
                case ast.Call(ast.Name(called), args):
                    pending += args[bool(_LOOKUPS.match(called)) :]
                case ast.BoolOp(values=options):
                    pending += options
                case ast.IfExp(_, first, second) | ast.BinOp(first, _, second):
                    pending += [first, second]
