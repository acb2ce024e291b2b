"""The query editor: its examples, and the first rows of a result."""

import re
import time
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from pyoxigraph import NamedNode, QueryTriples, Triple

from ... import queries
from ...graph.view import tabulate, to_python
from ..answers import Question, running
from ..copies import Copy
from .wording import clip, link_of, short_name

DOWNLOADS = {
    "csv": "text/csv",
    "json": "application/json",
    "xml": "application/xml",
    "ttl": "text/turtle",
}
_MOST_ROWS, _MOST_CELLS, _LONGEST_CELL = 500, 5000, 500


@dataclass(frozen=True)
class Cell:
    text: str
    link: str | None = None
    is_number: bool = False


@dataclass(frozen=True)
class Preview:
    columns: list[str]
    rows: list[list[Cell]]
    is_partial: bool
    is_graph: bool
    seconds: float


@cache
def examples() -> list[str]:
    folder = Path(queries.__file__).with_name("pages") / "examples"
    return [path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.rq"))]


def link_to(query: str) -> str:
    return f"/query?{urlencode({'query': query})}"


def place_of(complaint: str) -> tuple[int, int] | None:
    """Return the line and the column that an error names."""
    found = re.match(r"The query is malformed [^(]*\((\d+):(\d+)\)", complaint)
    return (int(found[1]), int(found[2])) if found else None


def preview(copy: Copy, question: Question) -> Preview:
    started = time.perf_counter()
    with running(copy, question) as result:
        columns, found = tabulate(result)
        most = min(_MOST_ROWS, _MOST_CELLS // max(len(columns), 1))
        rows = [[*map(to_cell, row)] for row in islice(found, most + 1)]
    seconds = time.perf_counter() - started
    return Preview(columns, rows[:most], len(rows) > most, type(result) is QueryTriples, seconds)


def to_cell(term: Any) -> Cell:
    if term is None:
        return Cell("")
    if type(term) is NamedNode:
        is_short = len(term.value) < 4 * _LONGEST_CELL
        return Cell(
            clip(short_name(term.value), _LONGEST_CELL), link_of(term.value) if is_short else None
        )
    value = to_python(term)
    if isinstance(value, bytes):
        return Cell(f"({len(value):,} bytes)")
    text = value if type(term) is Triple else term.value
    return Cell(clip(text, _LONGEST_CELL), is_number=type(value) in (int, float))
