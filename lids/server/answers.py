"""Run a client's query in a worker. An answer is whole before its first byte is sent."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from pyoxigraph import NamedNode, QueryTriples

from ..errors import QueryError
from ..graph.guard import Result, start_query
from ..graph.view import tabulate, to_python
from ..queries.entailment import InferenceError, premises
from ..spreadsheet import for_spreadsheet
from .copies import Copy, entailment_of
from .formats import FOR_ROWS, FOR_TRIPLES, negotiate
from .limits import MEGABYTE, RefusedError

_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


@dataclass(frozen=True)
class Question:
    query: str
    base: str
    accept: str = ""
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    media_type: str
    body: bytes


class _Bounded(io.BytesIO):
    def __init__(self, limit_mb: float) -> None:
        super().__init__()
        self._limit_mb = limit_mb

    def write(self, chunk: Any) -> int:
        if self.tell() + len(chunk) > self._limit_mb * MEGABYTE:
            raise RefusedError(
                HTTPStatus.INSUFFICIENT_STORAGE,
                f"The query was stopped at the size limit of {self._limit_mb:g} MB for a result "
                "(--max-result). Ask for less, with LIMIT, or use `lids export`.",
            )
        return super().write(chunk)


def switch_to(copy: Copy) -> None:
    """Open a copy ahead of its first query, and let go of the files of the one before."""
    entailment_of(copy)
    premises()


def answer(copy: Copy, question: Question, limit_mb: float) -> Answer:
    with running(copy, question) as result:
        offers: dict[str, Any] = FOR_TRIPLES if isinstance(result, QueryTriples) else FOR_ROWS
        if (media_type := negotiate(question.accept, *offers)) is None:
            raise RefusedError(
                HTTPStatus.NOT_ACCEPTABLE, f"This query is answered as: {', '.join(offers)}."
            )
        result.serialize(output := _Bounded(limit_mb), offers[media_type])
    body = output.getvalue()
    if media_type.endswith("xml"):
        if _NOT_IN_XML.search(body):
            raise RefusedError(
                HTTPStatus.NOT_ACCEPTABLE,
                "The result holds a control character, which XML cannot. Ask for JSON or Turtle.",
            )
        body = body.replace(b"\r", b"&#13;")  # a parser would turn it into a line feed
    return Answer(media_type, body)


def spreadsheet(copy: Copy, question: Question, limit_mb: float) -> Answer:
    """Unlike the standard's CSV, this has a byte order mark, and no cell that is a formula."""
    stream = io.TextIOWrapper(output := _Bounded(limit_mb), "utf-8-sig", newline="")
    with running(copy, question) as result:
        columns, rows = tabulate(result)
        writer = csv.writer(stream)
        writer.writerow(columns)
        writer.writerows(map(_to_cell, row) for row in rows)
        stream.flush()
    return Answer("text/csv", output.getvalue())


@contextmanager
def running(copy: Copy, question: Question) -> Iterator[Result]:
    try:
        default_graphs = [NamedNode(iri) for iri in question.default_graphs]
        named_graphs = [NamedNode(iri) for iri in question.named_graphs]
    except ValueError as error:
        raise QueryError(f"A graph of the dataset is not named by an IRI: {error}.") from None
    try:
        store = entailment_of(copy).store_for(question.query)
    except InferenceError as error:
        raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from None
    result = start_query(
        store,
        question.query,
        default_graphs=default_graphs,
        named_graphs=named_graphs,
        base=question.base,
    )
    try:
        yield result
    except (OSError, RuntimeError) as error:
        raise RefusedError(HTTPStatus.INTERNAL_SERVER_ERROR, f"The query failed: {error}") from None


def _to_cell(term: Any) -> Any:
    value = to_python(term)
    if isinstance(value, int | float):
        return term.value  # with all its digits
    return for_spreadsheet(value if isinstance(value, str | None) else term.value)
