"""Mask the stored statements of a notebook again, as far as they tell what its code was."""

import re
from collections.abc import Iterator

import msgspec
from pyoxigraph import Literal, Quad

from ...ontology import iris
from ...ontology.terms import DATA, PIPELINE
from ..abstractor.interpreter import Interpreter
from ..abstractor.outline import Outline
from ..abstractor.parsing import parse
from ..abstractor.report import settle_credentials, without_magic_comments
from ..abstractor.source import STRING_OR_COMMENT, rewrite_strings

_IN_FUNCTION = iris.resource("userDefinedFunction")
_CODE = (PIPELINE.hasText, PIPELINE.withParameterValue)
_TEXTS = (PIPELINE.hasInputPath, PIPELINE.hasSourceURL, DATA.hasMemberName)
_DEFINITION = re.compile(r"^[ \t]*+((?:async )?def \w++\(\s*+(self\b)?|class \w)", re.MULTILINE)
_LITERAL = re.compile(
    rf"(?:\b[rbfuRBFU]{{1,2}})?(?:{STRING_OR_COMMENT.pattern})|\b\d++\b", re.X | re.S
)


def scrub_notebook(quads: list[Quad]) -> list[Quad]:
    outline = Outline(dict(enumerate(_cells(quads))), is_script=False)
    conceal = settle_credentials(outline, Interpreter(outline).run())
    sources = {step.source for step in outline.steps.values()}
    hidden = {
        literal: new
        for source in sources
        for old, new in source.replacements()
        for literal in _LITERAL.findall(old)
    }

    def scrub_code(text: str) -> str:
        if text.startswith(("!", "%")):
            return without_magic_comments(conceal(text))
        text = _LITERAL.sub(lambda found: hidden.get(found[0], found[0]), text)
        return rewrite_strings(text, conceal)

    def scrub_json(value: object) -> object:
        if isinstance(value, dict):
            return {key: scrub_json(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(scrub_json, value))
        return conceal(value) if isinstance(value, str) else value

    def scrubbed(quad: Quad) -> Quad:
        if not isinstance(quad.object, Literal):
            return quad
        text = quad.object.value
        if quad.predicate in _CODE:
            text = scrub_code(text)
        elif quad.predicate in _TEXTS:
            text = conceal(text)
        elif quad.predicate == PIPELINE.hasSelector:
            text = msgspec.json.encode(scrub_json(msgspec.json.decode(text))).decode()
        if text == quad.object.value:
            return quad
        return Quad(quad.subject, quad.predicate, Literal(text), quad.graph_name)

    return list(map(scrubbed, quads))


def _cells(quads: list[Quad]) -> Iterator[str]:
    """Put the statements back into their functions and classes, so that values can be followed."""
    in_function = {quad.subject for quad in quads if quad.object == _IN_FUNCTION}
    statements = [quad for quad in quads if quad.predicate == PIPELINE.hasText]
    statements.sort(key=lambda quad: (len(str(quad.subject)), str(quad.subject)))  # s1, s2, s10
    lines: list[str] = []
    depth, is_in_class = 0, False
    for quad in statements:
        text = re.sub(r"^el(?=if\b)", "", str(getattr(quad.object, "value", "")))
        is_head = text.endswith(":")
        definition = _DEFINITION.search(text) if is_head else None
        if definition:
            text = text[definition.start(1) :]
        if not parse(text + " pass" * is_head):
            continue
        if definition:
            depth = int(is_in_class and bool(definition[2]))
        elif quad.subject not in in_function:
            depth = int(is_in_class and len(lines) == 2)
        if not depth and lines:
            yield "\n".join(lines)
            lines, is_in_class = [], False
        lines.append(" " * depth + text + " pass" * (is_head and not definition))
        if definition:
            is_in_class = is_in_class or text.startswith("class ")
            depth += 1
            lines.append(" " * depth + "pass")
    yield "\n".join(lines)
