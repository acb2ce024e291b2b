"""Clear a grid of text of what is not data: empty rows, repeated headers, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..format import COMMA, POINT
from ..numbers import parse_numbers
from ..options import TextOptions
from .base import UNNAMED, Batch
from .layout import Layout, Row, kind_of

_TAIL_ROWS = 20
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?:?|sum:?|summe:?|gesamt:?|totale:?|totaal:?|合計|合计|합계|итого:?",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(source|notes?|quelle)\b.*:|[*#©]|```|\(\d+ rows?\b|\x1a", re.IGNORECASE)


def layout_warnings(layout: Layout, options: TextOptions) -> list[str]:
    warnings = [f"rows above the table, left out: {layout.skipped}"] if layout.skipped else []
    if layout.has_second_header:
        warnings.append("the row under the header holds units or more names, and is not data")
    if not (layout.has_header or options.header):
        warnings.append("no header found; the columns are numbered")
    return warnings


def rows_to_table(rows: Iterable[Row], width: int, notes: Counter[str]) -> pa.Table:
    """Return `width` columns, and one more for whatever rows hold beyond those."""
    fitted = []
    for row in rows:
        if 0 < len(row) < width and row[0].startswith("# "):
            notes["comment lines, left out"] += 1
            continue
        if len(row) > width:
            extra = " ".join(row[width:]).strip()
            row = [*row[:width], extra]
            notes["rows with more cells than the header, kept in one more column"] += bool(extra)
        elif len(row) < width and len(row) > 1:
            notes["rows with fewer cells than the header, filled with gaps"] += 1
        fitted.append(row)
    columns = list(zip_longest(*fitted, fillvalue=""))
    columns += [("",) * len(fitted)] * (width + 1 - len(columns))
    arrays = [pa.array(column, pa.string()) for column in columns]
    return pa.table(arrays, names=[str(position) for position in range(width + 1)])


def to_batch(
    cells: pa.Table, names: Sequence[str], notes: Counter[str], *, is_first: bool, is_last: bool
) -> Batch:
    if is_last:
        cells = cells.slice(0, _end_of_data(cells, notes, is_whole=is_first))
    blank = _rows_equal_to(cells, [""] * cells.num_columns)
    repeats = _rows_equal_to(cells, names) if len(names) > 1 else blank[:0]
    notes["repeated header rows, left out"] += len(repeats)
    if len(blank) or len(repeats):
        kept = np.ones(cells.num_rows, bool)
        kept[blank] = kept[repeats] = False
        cells = cells.filter(kept)
    labels = [*names, f"{UNNAMED}{len(names)}+"]
    return Batch(cells.num_rows, dict(zip(labels, cells.columns, strict=False)), +notes)


def may_hold_filler(cells: pa.Table, names: Sequence[str]) -> bool:
    """Whether, to judge by these columns, some row may be empty or a repeated header."""
    return any(len(_rows_equal_to(cells, texts)) for texts in (names, [""] * len(names)))


def _rows_equal_to(cells: pa.Table, texts: Sequence[str]) -> np.ndarray:
    rows = np.arange(cells.num_rows)
    for column, text in zip(cells.columns, texts, strict=False):
        if not len(rows):
            break
        candidates = column if len(rows) == cells.num_rows else column.take(rows)
        wanted = "" if text.startswith(UNNAMED) else text
        rows = rows[pc.equal(pc.ascii_trim_whitespace(candidates), wanted).to_numpy()]
    return rows


def _end_of_data(cells: pa.Table, notes: Counter[str], *, is_whole: bool) -> int:
    """Return the number of rows before the totals row and the footnotes."""
    offset = max(cells.num_rows - _TAIL_ROWS, 0)
    columns = [column.to_pylist() for column in cells.slice(offset).columns]
    tail = [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]
    lone = len(tail)
    while lone and not any(tail[lone - 1][1:]) and kind_of(tail[lone - 1][0]) in (None, "text"):
        lone -= 1
    if not lone:
        return cells.num_rows - (bool(tail) and tail[-1][0] == "```")
    is_total = _is_total(cells, offset + lone - 1, tail[lone - 1], notes, is_whole=is_whole)
    end = lone
    # A name with nothing beside it may be data. A footnote is set apart, or says what it is.
    while (
        end < len(tail)
        and not is_total
        and kind_of(tail[lone - 1][0]) == "text"
        and tail[end][0]
        and not _FOOTNOTE.match(tail[end][0])
    ):
        end += 1
    notes["rows of notes under the table, left out"] += sum(bool(row[0]) for row in tail[end:])
    return offset + end - is_total


def _is_total(cells: pa.Table, at: int, row: Row, notes: Counter[str], *, is_whole: bool) -> bool:
    label = next((cell for cell in row if cell), "")
    if not _TOTAL.fullmatch(label) or "number" not in map(kind_of, row):
        return False
    # Total is also an oil company. Where the rows above are at hand, the sum has to agree.
    columns = (
        cells.column(p).slice(0, at + 1) for p, c in enumerate(row) if kind_of(c) == "number"
    )
    if is_whole and not any(map(_ends_in_its_sum, columns)):
        notes["last rows that are called a total and are not the sum, kept"] += 1
        return False
    notes["totals rows, left out"] += 1
    return True


def _ends_in_its_sum(column: pa.ChunkedArray) -> bool:
    texts = pc.utf8_trim_whitespace(column.combine_chunks())
    for spelling in (POINT, COMMA):
        numbers, fits = parse_numbers(texts, spelling)
        amounts = numbers.astype(float)
        if fits[-1] and len(amounts) > 2 and np.isclose(amounts[:-1].sum(), amounts[-1], 1e-3):
            return True
    return False
