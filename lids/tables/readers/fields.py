"""Split a block of regular records into columns, without copying a cell more than once.

Arrow's and polars' parsers take twice as long, and read misplaced quotes without complaint.
Whatever is not regular is left to `Dialect.records`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..views import INLINE_BYTES, LENGTH, OFFSET, Views, from_views
from .dialect import Dialect

Bytes, Places = NDArray[np.uint8], NDArray[np.intp]

CHUNK_BYTES = 1 << 19  # keeps the temporaries in the processor's cache
_BYTES_A_COLUMN = 512  # but each column of a wide table needs a run of cells
_HEADROOM = 1.2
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


@dataclass(frozen=True)
class _Splitter:
    block: bytes
    dialect: Dialect
    width: int
    line_end: int

    def split(self, kept: Places) -> tuple[list[pa.Array], int]:
        views, rows, done = _allocate(len(kept), 0), 0, 0
        has_doubled_quotes = np.zeros(self.width, bool)
        quote = self.dialect.quote.encode()
        while (records := self._next_records(done)) is not None:
            chunk, starts, stops, quotes = records
            if len(quotes):
                self._check_quotes(chunk, quotes, len(starts) // self.width)
                doubled = quotes[1::2][chunk[quotes[1::2] + 1] == ord(quote)]
                has_doubled_quotes[stops.searchsorted(doubled) % self.width] = True
            starts, stops = (each.reshape(-1, self.width).T[kept] for each in (starts, stops))
            if len(quotes):
                is_quoted = chunk.take(starts) == ord(quote)
                starts += is_quoted
                stops -= is_quoted
            stops -= starts
            if (filled := rows + starts.shape[1]) > views.shape[1]:
                expected = filled * len(self.block) / (done + len(chunk))
                views, earlier = _allocate(len(kept), int(_HEADROOM * expected)), views
                views[:, :rows] = earlier[:, :rows]
            _fill(views[:, rows:filled], chunk, done, starts, stops)
            rows, done = filled, done + len(chunk)
        buffers = [pa.py_buffer(self.block)]
        columns = [from_views(each[:rows], buffers) for each in views]
        for at in np.flatnonzero(has_doubled_quotes[kept]):
            single = pc.replace_substring(columns[at].cast(pa.string()), 2 * quote, quote)
            columns[at] = single.cast(pa.string_view())
        return columns, done

    def _next_records(self, offset: int) -> tuple[Bytes, Places, Places, Places] | None:
        """Return some whole records: their bytes, their cells' starts and stops, their quotes."""
        size = max(CHUNK_BYTES, _BYTES_A_COLUMN * self.width)
        while True:
            end = self.block.find(self.line_end, offset + size) + 1 or len(self.block)
            chunk = np.frombuffer(self.block, np.uint8, end - offset, offset)
            has_quotes = self.block.find(self.dialect.quote.encode(), offset, end) >= 0
            stops, quotes, lines = self._find_stops(chunk, has_quotes=has_quotes)
            if lines:
                break
            if end == len(self.block):
                return None
            size = 2 * len(chunk)
        chunk, starts = chunk[: stops[-1] + 1], np.empty_like(stops)
        starts[0] = 0
        np.add(stops[:-1], 1, out=starts[1:])
        lasts = np.arange(self.width - 1, len(stops), self.width)
        is_even = lines * self.width == len(stops) and (chunk[stops[lasts]] == self.line_end).all()
        if not is_even:
            lasts = np.flatnonzero(chunk[stops] == self.line_end)
        if self.line_end == _LF and self.block.find(_CR, offset, end) >= 0:
            stops[lasts] -= _ends_in_return(chunk, stops[lasts], quotes)
        if not is_even:
            starts, stops = _widen_empty_lines(starts, stops, lasts, self.width)
        return chunk, starts, stops, quotes

    def _find_stops(self, chunk: Bytes, *, has_quotes: bool) -> tuple[Places, Places, int]:
        """Return the marks after the cells of whole records, their quotes, and their number."""
        is_mark = chunk == self.line_end
        lines = int(np.count_nonzero(is_mark))
        is_mark |= chunk == ord(self.dialect.separator)
        if not has_quotes:
            return np.flatnonzero(is_mark), np.zeros(0, np.intp), lines
        is_mark |= chunk == ord(self.dialect.quote)
        marks = np.flatnonzero(is_mark)
        characters = chunk.take(marks)
        is_text = characters == ord(self.dialect.quote)
        found = np.flatnonzero(is_text)
        quotes = marks.take(found)
        if quotes[0] and not self._is_edge(chunk.take(quotes - 1)).any():
            return marks[~is_text], quotes[:0], lines  # none starts a cell, as in 5'10"
        if len(found) % 2 or (found[1::2] - found[::2] > 1).any():
            is_text |= np.bitwise_xor.accumulate(is_text.view(np.uint8)).view(bool)
        ends = np.flatnonzero((characters == self.line_end) & ~is_text)
        whole = ends[-1] + 1 if len(ends) else 0
        return marks[:whole][~is_text[:whole]], quotes[: found.searchsorted(whole)], len(ends)

    def _check_quotes(self, chunk: Bytes, quotes: Places, rows: int) -> None:
        """Each opens a cell, closes one or is doubled, as RFC 4180 has it."""
        beside = chunk[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
        if not (self._is_edge(beside) | (beside == ord(self.dialect.quote))).all():
            raise _IrregularError
        is_break = chunk == self.line_end
        if self.width > 1 and np.count_nonzero(is_break) > rows + 1:
            places = quotes.searchsorted(np.flatnonzero(is_break))
            enclosing, lines = np.unique(places[places % 2 == 1], return_counts=True)
            # A cell with just the separators and line ends of whole rows may be two stray quotes.
            separators = np.flatnonzero(chunk == ord(self.dialect.separator))
            marks = np.diff(separators.searchsorted([quotes[enclosing - 1], quotes[enclosing]]).T)
            if ((lines > 1) & (marks.ravel() >= (lines - 1) * (self.width - 1))).any():
                raise _IrregularError

    def _is_edge(self, characters: Bytes) -> NDArray[np.bool_]:
        separator = ord(self.dialect.separator)
        return (characters == separator) | (characters == _LF) | (characters == _CR)


def _ends_in_return(chunk: Bytes, line_ends: Places, quotes: Places) -> NDArray[np.bool_]:
    """Elsewhere, and outside quotes, a carriage return would end a line itself."""
    is_pair, is_return = chunk[line_ends - 1] == _CR, chunk == _CR
    if np.count_nonzero(is_return) > is_pair.sum():
        is_outside = quotes.searchsorted(np.flatnonzero(is_return)) % 2 == 0
        if is_outside.sum() > is_pair.sum():
            raise _IrregularError
    return is_pair


def _widen_empty_lines(
    starts: Places, stops: Places, lasts: Places, width: int
) -> tuple[Places, Places]:
    """Make each a row of empty cells. `lasts` numbers the cells that end a line."""
    widths = np.diff(lasts, prepend=-1)
    odd = lasts[widths != width]
    if (widths[widths != width] > 1).any() or (starts[odd] < stops[odd]).any():
        raise _IrregularError
    if len(odd) * width > 2 * len(stops):  # most lines are empty
        raise _IrregularError
    repeats = np.ones(len(stops), np.intp)
    repeats[odd] = width
    return starts.repeat(repeats), stops.repeat(repeats)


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
