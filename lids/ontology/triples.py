"""Collect the triples of one named graph, as N-Quads that any process can send to the writer."""

from base64 import b64encode
from collections.abc import Iterable
from datetime import datetime

from pyoxigraph import Literal, NamedNode

from .terms import RDF, XSD

Object = NamedNode | Literal | str | bool | int | float | datetime | bytes


def to_term(value: Object) -> NamedNode | Literal:
    if isinstance(value, NamedNode | Literal):
        return value
    if isinstance(value, str):
        return Literal(value if value.isascii() else storable(value))
    if isinstance(value, datetime):
        return Literal(value.isoformat(), datatype=XSD.dateTime)
    if isinstance(value, bytes):
        return Literal(b64encode(value).decode(), datatype=XSD.base64Binary)
    if isinstance(value, int) and not isinstance(value, bool):
        return Literal(str(value), datatype=XSD.integer)
    return Literal(value)


def storable(text: str) -> str:
    """Spell out the bytes of a file name that is not valid Unicode."""
    return text.encode(errors="backslashreplace").decode()


class Triples:
    def __init__(self, graph: NamedNode) -> None:
        self.graph = graph
        self._ending = f" {graph} .\n"
        self._lines: list[str] = []

    def add(self, subject: NamedNode, predicate: NamedNode, value: Object | None) -> None:
        """Add one triple. None stands for a fact that is not known, and adds nothing."""
        if value is not None:
            self._lines.append(f"{subject} {predicate} {to_term(value)}{self._ending}")

    def add_all(self, subject: NamedNode, predicate: NamedNode, values: Iterable[Object]) -> None:
        for value in values:
            self.add(subject, predicate, value)

    def add_type(self, subject: NamedNode, kind: NamedNode) -> None:
        self.add(subject, RDF.type, kind)

    def __len__(self) -> int:
        return len(self._lines)

    def __bytes__(self) -> bytes:
        return "".join(self._lines).encode()
