"""Clear a grid of text of what is not data: empty rows, repeated headers, totals and footnotes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..texts import flatten, in_one_piece
from ..views import PREFIX, take_texts, views_of
from .base import UNNAMED, Batch
from .footer import FOOTNOTES, end_of_data
from .kinds import Row

_SHORT = "rows with fewer cells than the header, filled with missing values"


def rows_to_table(rows: Iterable[Row], width: int, notes: Counter[str]) -> pa.Table:
    """Return `width` columns, and one more for whatever rows hold beyond those."""
    fitted = list(rows)
    if {*map(len, fitted)} != {width}:
        fitted = [*_fit(fitted, width, notes)]
    columns = list(zip_longest(*fitted, fillvalue=""))
    arrays = [pa.array(column, pa.string()) for column in columns]
    arrays += [pa.repeat("", len(fitted))] * (width + 1 - len(columns))
    return pa.table(arrays, names=[str(position) for position in range(width + 1)])


def _fit(rows: Iterable[Row], width: int, notes: Counter[str]) -> Iterator[Row]:
    for row in rows:
        if len(row) not in (0, width) and row[0].startswith("# "):
            notes["comment lines, left out"] += 1
            continue
        if len(row) > width:
            extra = " ".join(row[width:]).strip()
            row = [*row[:width], extra]
            notes["rows with more cells than the header, kept in one more column"] += bool(extra)
        elif len(row) < width and (len(row) > 1 or "".join(row).strip()):
            notes[_SHORT] += 1
        yield row


def to_batch(
    cells: pa.Table,
    names: Sequence[str],
    notes: Counter[str],
    source: bytes | None = None,
    *,
    is_first: bool,
    is_last: bool,
) -> Batch:
    """`source` is the text that the cells were parsed from."""
    suspects = _may_be_filler(cells.column(0), names[0])
    blank = _rows_equal_to(cells, [""] * cells.num_columns, suspects)
    if len(blank) and source is not None:
        # Other readers pass over an empty line too, but keep a row of empty cells.
        lines = source.splitlines()
        empty_lines = sum(not line.strip(b" ") for line in lines)
        if len(names) > 1:
            notes["rows with only empty cells, left out"] += len(blank) - empty_lines
        elif len(blank) > empty_lines:  # "" is how pandas writes a lone column's missing values
            return Batch(cells.num_rows, _named(cells, names), +notes)
        else:
            trailing = next((n for n, line in enumerate(reversed(lines)) if line), len(lines))
            notes["empty lines, which may be missing values, left out"] += empty_lines - trailing
    if is_last:
        cells = cells.slice(0, end_of_data(cells, notes, is_whole=is_first))
        notes[_SHORT] -= min(notes[_SHORT], notes[FOOTNOTES])  # those are told of once
        blank, suspects = blank[blank < cells.num_rows], suspects[suspects < cells.num_rows]
    repeats = _rows_equal_to(cells, names, suspects) if len(names) > 1 else blank[:0]
    notes["repeated header rows, left out"] += len(repeats)
    if len(blank) or len(repeats):
        kept = np.ones(cells.num_rows, bool)
        kept[blank] = kept[repeats] = False
        rows = np.flatnonzero(kept)
        cells = pa.table([_take(each, rows) for each in cells.columns], cells.schema.names)
    return Batch(cells.num_rows, _named(cells, names), +notes)


def _may_be_filler(column: pa.ChunkedArray, name: str) -> np.ndarray:
    """Return the rows whose cell may be blank or the column's name, to judge by its first byte."""
    first = views_of(in_one_piece(column).cast(pa.string_view()))[:, PREFIX].astype(np.uint8)
    return np.flatnonzero((first <= ord(" ")) | (first == name.encode()[0]))


def _named(cells: pa.Table, names: Sequence[str]) -> dict[str, pa.ChunkedArray]:
    return dict(zip([*names, f"{UNNAMED}{len(names)}+"], cells.columns, strict=False))


def may_hold_filler(cells: pa.Table, names: Sequence[str]) -> bool:
    """Whether, to judge by these columns, some row may be empty or a repeated header."""
    rows = _may_be_filler(cells.column(0), names[0])
    return any(len(_rows_equal_to(cells, texts, rows)) for texts in (names, [""] * len(names)))


def _rows_equal_to(cells: pa.Table, texts: Sequence[str], rows: np.ndarray) -> np.ndarray:
    for column, text in zip(cells.columns, texts, strict=False):
        if not len(rows):
            break
        candidates = flatten(_take(column, rows))
        wanted = "" if text.startswith(UNNAMED) else text
        rows = rows[pc.equal(pc.ascii_trim_whitespace(candidates), wanted).to_numpy(False)]
    return rows


def _take(column: pa.ChunkedArray, rows: np.ndarray) -> pa.Array | pa.ChunkedArray:
    is_view = pa.types.is_string_view(column.type)
    return take_texts(in_one_piece(column), rows) if is_view else column.take(rows)
