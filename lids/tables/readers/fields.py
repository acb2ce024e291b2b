"""Split a block of regular records into columns, without copying a cell more than once.

Arrow's parser gives no string views, takes twice as long on wide tables, and reads misplaced quotes
without complaint. Whatever is not regular is left to `Dialect.records`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..views import INLINE_BYTES, LENGTH, OFFSET, Views, from_views
from .dialect import Dialect

Bytes = NDArray[np.uint8]
Places = NDArray[np.intp]

CHUNK_BYTES = 1 << 19  # keeps the temporaries in the processor's cache
_BYTES_A_COLUMN = 512  # but each column of a wide table needs a run of cells
_HEADROOM = 1.2
_NOWHERE = np.zeros(0, np.intp)
_CR, _LF = b"\r\n"
_LEAD = 4  # a view has its length before its text
# By a cell's length, the bytes of its view that are text. Of a long cell that is only the prefix.
_TEXT_BYTES = np.array(
    [[255 * (_LEAD <= at < _LEAD + size) for at in range(16)] for size in (*range(13), 4)], np.uint8
).view(np.uint32)


class _IrregularError(Exception):
    pass


def split_fields(
    block: bytes, dialect: Dialect, width: int, kept: Sequence[int]
) -> tuple[list[pa.Array], bytes] | None:
    """Return the `kept` columns, and the start of a record whose quote is still open at the end.

    None says that some record has another width, or that some quote is out of its place.
    """
    if dialect.skips_spaces or dialect.escape or len(dialect.separator.encode()) > 1:
        return None
    line_end = _LF if b"\n" in block or b"\r" not in block else _CR
    ended = block + bytes([line_end]) if block and block[-1] != line_end else block
    try:
        columns, done = _Splitter(ended, dialect, width, line_end).split(np.array(kept, np.intp))
    except _IrregularError:
        return None
    return columns, block[done:]


class _Records(NamedTuple):
    """Some whole records. Their cells are numbered row by row."""

    chunk: Bytes
    starts: Places
    stops: Places
    escaped: Places  # the cells that hold a doubled quote


@dataclass(frozen=True)
class _Splitter:
    block: bytes
    dialect: Dialect
    width: int
    line_end: int

    def split(self, kept: Places) -> tuple[list[pa.Array], int]:
        views, rows, done = _allocate(len(kept), 0), 0, 0
        is_escaped = np.zeros(self.width, bool)
        while records := self._next_records(done):
            chunk, starts, stops, escaped = records
            is_escaped[escaped % self.width] = True
            starts, lengths = (self._by_column(each, kept) for each in (starts, stops))
            lengths -= starts
            if (filled := rows + starts.shape[1]) > views.shape[1]:
                expected = filled * len(self.block) / (done + len(chunk))
                views, earlier = _allocate(len(kept), int(_HEADROOM * expected)), views
                views[:, :rows] = earlier[:, :rows]
            _fill(views[:, rows:filled], chunk, done, starts, lengths)
            rows, done = filled, done + len(chunk)
        buffers, quote = [pa.py_buffer(self.block)], self.dialect.quote
        columns = [from_views(each[:rows], buffers) for each in views]
        for at in np.flatnonzero(is_escaped[kept]):
            single = pc.replace_substring(columns[at].cast(pa.string()), 2 * quote, quote)
            columns[at] = single.cast(pa.string_view())
        return columns, done

    def _by_column(self, places: Places, kept: Places) -> Places:
        columns = places.reshape(-1, self.width).T
        return columns.copy() if len(kept) == self.width else columns[kept]

    def _next_records(self, offset: int) -> _Records | None:
        size, end, lines = max(CHUNK_BYTES, _BYTES_A_COLUMN * self.width), offset, 0
        while not lines:
            is_never_closed = end > offset and self.block.find(self.dialect.quote.encode(), end) < 0
            if end == len(self.block) or is_never_closed:
                return None
            end = self.block.find(self.line_end, end + size) + 1 or len(self.block)
            chunk, size = np.frombuffer(self.block, np.uint8, end - offset, offset), 2 * size
            is_mark = chunk == self.line_end
            lines = int(np.count_nonzero(is_mark))
            is_mark |= chunk == ord(self.dialect.separator)
            stops, quotes, quoted = np.flatnonzero(is_mark), _NOWHERE, _NOWHERE
            if self.block.find(self.dialect.quote.encode(), offset, end) >= 0:
                stops, quotes, quoted, lines = self._mind_quotes(chunk, stops, lines)
        chunk, starts = chunk[: stops[-1] + 1], np.empty_like(stops)
        starts[0] = 0
        np.add(stops[:-1], 1, out=starts[1:])
        lasts = np.arange(self.width - 1, len(stops), self.width)
        is_even = lines * self.width == len(stops) and (chunk[stops[lasts]] == self.line_end).all()
        if not is_even:
            lasts = np.flatnonzero(chunk[stops] == self.line_end)
        if self.line_end == _LF and self.block.find(_CR, offset, end) >= 0:
            stops[lasts] -= _ends_in_return(chunk, stops[lasts], quotes)
        repeats = None if is_even else _widen_empty_lines(starts, stops, lasts, self.width)
        escaped = _take_quotes_off(starts, stops, quotes, quoted)
        if repeats is not None:
            starts, stops = starts.repeat(repeats), stops.repeat(repeats)
            escaped = repeats.cumsum()[escaped] - 1
        return _Records(chunk, starts, stops, escaped)

    def _mind_quotes(
        self, chunk: Bytes, marks: Places, lines: int
    ) -> tuple[Places, Places, Places, int]:
        """Return the marks outside quotes, the quotes, the cell of each pair, and the lines left.

        A last record whose quote is still open is left out.
        """
        quotes = np.flatnonzero(chunk == ord(self.dialect.quote))
        before = chunk.take(quotes - 1)
        if not ((before == ord(self.dialect.separator)) | (before == _LF) | (before == _CR)).any():
            return marks, _NOWHERE, _NOWHERE, lines  # none starts a cell, as in 5'10"
        passed = marks.searchsorted(quotes)
        firsts, lasts = passed[::2], np.append(passed, len(marks))[1::2]
        counts = lasts - firsts
        cells = lasts - counts.cumsum()
        if not counts.any():
            return marks, quotes, cells, lines
        pairs = np.flatnonzero(counts).repeat(counts[counts > 0])
        enclosed = cells[pairs] + np.arange(len(pairs))
        is_break = chunk[marks[enclosed]] == self.line_end
        marks = np.delete(marks, enclosed)
        if is_break.any():
            breaks = np.bincount(pairs[is_break], minlength=len(counts))[: len(quotes) // 2]
            # A cell with just the separators and line ends of whole rows may be two stray quotes.
            has_rows = counts[: len(breaks)] - breaks >= (breaks - 1) * (self.width - 1)
            if self.width > 1 and (has_rows & (breaks > 1)).any():
                raise _IrregularError
            ends = np.flatnonzero(chunk[marks] == self.line_end)
            marks, lines = marks[: ends[-1] + 1 if len(ends) else 0], len(ends)
            cells = cells[cells < len(marks)]
        return marks, quotes[: 2 * len(cells)], cells, lines


def _take_quotes_off(starts: Places, stops: Places, quotes: Places, cells: Places) -> Places:
    """Each must open a cell, close one or be doubled. Return the cells where one is doubled."""
    opening, closing = quotes[::2], quotes[1::2]
    opens, closes = starts[cells] == opening, stops[cells] == closing + 1
    is_doubled = closing[:-1] + 1 == opening[1:]
    opens[1:] |= is_doubled
    closes[:-1] |= is_doubled
    if not (opens & closes).all():
        raise _IrregularError
    starts[cells] += 1  # which counts once for a cell that is named twice
    stops[cells] -= 1
    return cells[1:][is_doubled]


def _ends_in_return(chunk: Bytes, line_ends: Places, quotes: Places) -> NDArray[np.bool_]:
    """Elsewhere, and outside quotes, a carriage return would end a line itself."""
    is_pair, is_return = chunk[line_ends - 1] == _CR, chunk == _CR
    if np.count_nonzero(is_return) > is_pair.sum():
        is_outside = quotes.searchsorted(np.flatnonzero(is_return)) % 2 == 0
        if is_outside.sum() > is_pair.sum():
            raise _IrregularError
    return is_pair


def _widen_empty_lines(starts: Places, stops: Places, lasts: Places, width: int) -> Places:
    """Return how often to repeat each cell, so that an empty line is a row of empty cells."""
    widths = np.diff(lasts, prepend=-1)
    odd = lasts[widths != width]
    if (widths[widths != width] > 1).any() or (starts[odd] < stops[odd]).any():
        raise _IrregularError
    if len(odd) * width > 2 * len(stops):  # most lines are empty
        raise _IrregularError
    repeats = np.ones(len(stops), np.intp)
    repeats[odd] = width
    return repeats


def _allocate(columns: int, rows: int) -> Views:
    """Arrow's allocator keeps the pages of the last block, which the system would clear anew."""
    memory = pa.allocate_buffer(16 * columns * rows)
    return np.frombuffer(memory, np.uint32).reshape(columns, rows, 4)


def _fill(views: Views, chunk: Bytes, offset: int, starts: Places, lengths: Places) -> None:
    """Write the views of some cells of `chunk`, which lies at `offset` in its block."""
    padded = np.empty(_LEAD + len(chunk) + INLINE_BYTES, np.uint8)
    padded[_LEAD : _LEAD + len(chunk)] = chunk
    windows: Bytes = np.ndarray(len(chunk), "V16", padded, strides=(1,))
    found = windows[starts.ravel()].view(np.uint32).reshape(*starts.shape, 4)
    np.bitwise_and(found, _TEXT_BYTES.take(lengths, axis=0, mode="clip"), out=views)
    views[..., LENGTH] = lengths
    if (long := np.flatnonzero(lengths.max(axis=1) > INLINE_BYTES)).size:
        is_long = lengths[long] > INLINE_BYTES
        views[long, :, OFFSET] |= ((starts[long] + offset) * is_long).astype(np.uint32)
