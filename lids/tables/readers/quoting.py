"""Check the quotes of a whole block at once, since Arrow reads misplaced ones without complaint."""

import numpy as np
from numpy.typing import NDArray

from .dialect import Dialect


def count_of(block: bytes, character: str) -> int:
    """The same as `bytes.count`, and several times as fast."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(character)))


class Quotes:
    def __init__(self, block: bytes, dialect: Dialect) -> None:
        self._data = np.frombuffer(block, np.uint8)
        self._quote, self._separator = ord(dialect.quote), dialect.separator
        self._places = np.flatnonzero(self._data == self._quote)
        self._is_edge = np.zeros(256, bool)
        self._is_edge[[*b"\r\n", ord(dialect.separator), self._quote]] = True

    def are_in_place(self) -> bool:
        """Whether each opens a cell, closes one or is doubled, as RFC 4180 has it."""
        opening, closing = self._places[::2], self._places[1::2]
        return bool(self._touch_edge(opening - 1).all() and self._touch_edge(closing + 1).all())

    def close_early(self) -> bool:
        """Whether some cell may go on after its closing quote, as in `"Weird Al" Yankovic`."""
        return bool(
            self._touch_edge(self._places - 1).sum() > self._touch_edge(self._places + 1).sum()
        )

    def end_of_records(self) -> int:
        """Return the offset after the last line end that lies outside quotes."""
        if len(self._places) % 2 == 0:
            return len(self._data)
        ends = np.flatnonzero(self._data[: self._places[-1]] == ord("\n"))
        outside = ends[self._places.searchsorted(ends) % 2 == 0]
        return int(outside[-1]) + 1 if len(outside) else 0

    def may_enclose_rows(self, width: int) -> bool:
        """Whether some quoted cell has just the separators and line ends of whole rows."""
        pairs = self._places[: len(self._places) // 2 * 2]
        lines, marks = (
            np.diff(np.flatnonzero(self._data == ord(mark)).searchsorted(pairs))[::2]
            for mark in ("\n", self._separator)
        )
        return bool(((lines > 1) & (marks >= (lines - 1) * (width - 1)) & (width > 1)).any())

    def _touch_edge(self, places: NDArray[np.intp]) -> NDArray[np.bool_]:
        return self._is_edge[self._data.take(places, mode="clip")]
