"""Find where a table's rows end: above its totals row and its notes."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..format import COMMA, POINT
from ..numbers import parse_numbers
from ..texts import flatten
from .consistency import STRAY_CELL, learn
from .kinds import NUMBER, TEXT, TRUTH, Row, filled, is_rule, is_value, kind_of

FOOTNOTES = "rows of notes under the table, left out"
_TAIL_ROWS, _PROBED_ROWS = 100, 20
_STRAY = 0.9 * STRAY_CELL  # a word in a column that has hardly any
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?:?|sum:?|summe:?|gesamt:?|totale:?|totaal:?|合計|合计|합계|итого:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(
    r"(source|notes?|quelle)\b.*:|.{1,30}:$|[*#]+ |©|```|\(\d+ rows?\b|\x1a", re.IGNORECASE
)


def end_of_data(cells: pa.Table, notes: Counter[str], *, is_whole: bool) -> int:
    """Return the number of rows before the totals row and the footnotes."""
    rows = cells.num_rows
    if not rows:
        return 0
    tail = _last_rows(cells, 1)
    if cells.num_columns == 1 or 2 * sum(map(is_value, tail[0][1:])) < max(filled(tail[0]) - 1, 1):
        tail = _last_rows(cells, _TAIL_ROWS)
    offset, end = rows - len(tail), _end_of_rows(tail)
    if not end or not any(any(row[1:]) for row in tail):
        return rows - (tail[-1][0] == "```")
    is_total = _is_total(cells, offset + end - 1, tail[end - 1], notes, is_whole=is_whole)
    end = end if is_total else _start_of_notes(tail, end)
    notes[FOOTNOTES] += sum(map(any, tail[end:]))
    return offset + end - is_total


def _last_rows(cells: pa.Table, count: int) -> list[Row]:
    columns = [c.to_pylist() for c in cells.slice(max(cells.num_rows - count, 0)).columns]
    return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def _end_of_rows(tail: Sequence[Row]) -> int:
    """Step back over the rows that could be notes: prose, or few cells and none of them a value."""
    most, end = max(map(filled, tail)), len(tail)
    valued = {at for row in tail[: len(tail) // 2 + 1] for at, c in enumerate(row) if is_value(c)}
    has_room = most > 2 or not all(map(any, tail))  # else a label and its detail are a full row
    for row in reversed(tail):
        values = sum(is_value(row[at]) for at in valued)
        is_short = filled(row) <= max(most / 2, 1) or bool(valued and filled(row) < most)
        is_labelled = filled(row) == 2 and has_room and _FOOTNOTE.match(row[0]) is not None
        texts = {row[at] for at in valued if kind_of(row[at]) in (TEXT, TRUTH)}
        numbers = sum(kind_of(row[at]) not in (None, TEXT, TRUTH) for at in valued)
        is_prose = len(" ".join(texts).split()) > 2 * numbers + 2 and values < len(texts)
        if not (is_prose or (not values and (is_short or is_labelled or is_rule(row)))):
            break
        end -= 1
    return end


def _start_of_notes(tail: Sequence[Row], end: int) -> int:
    """A name with nothing beside it may be data. A note is set apart, or says what it is."""
    if end == len(tail):
        return end
    data = [row for row in tail[:end] if any(row)][-_PROBED_ROWS:]
    columns = learn(data)
    fewest = min(map(filled, data))
    for at, row in enumerate(tail[end:], end):
        if not any(row) or (is_rule(row) and filled(row) != fewest):
            return at
        if filled(row) < min(fewest, 3) and _FOOTNOTE.match(row[0]):
            return at
        if filled(row) < fewest and columns.is_sparse(row) and columns.strays(row) > _STRAY:
            return at if any(map(columns.is_sparse, data)) else end
    return len(tail)


def _is_total(cells: pa.Table, at: int, row: Row, notes: Counter[str], *, is_whole: bool) -> bool:
    label = next((cell for cell in row if cell), "")
    if not _TOTAL.fullmatch(label) or NUMBER not in map(kind_of, row):
        return False
    # Total is also an oil company. Where the rows above are at hand, the sum has to agree.
    columns = (cells.column(p).slice(0, at + 1) for p, c in enumerate(row) if kind_of(c) == NUMBER)
    if is_whole and not any(map(_ends_in_its_sum, columns)):
        notes["last rows that are called a total and are not the sum, kept"] += 1
        return False
    notes["totals rows, left out"] += 1
    return True


def _ends_in_its_sum(column: pa.ChunkedArray) -> bool:
    texts = pc.utf8_trim_whitespace(flatten(column))
    for number_format in (POINT, COMMA):
        numbers, fits = parse_numbers(texts, number_format)
        amounts = numbers.astype(float)
        if fits[-1] and len(amounts) > 2 and np.isclose(amounts[:-1].sum(), amounts[-1], 1e-3):
            return True
    return False
