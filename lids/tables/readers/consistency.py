"""The one measure by which layouts are compared: what a row costs as data, names or a title.

A layout's cost is the sum over its rows, and the cheapest layout wins. The unit is the nat, so a
cost of 3 says that such a thing is about twenty times rarer than what is usual.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count, pairwise
from statistics import median_high

from .kinds import DATE, PROBED_COLUMNS, TEXT, TRUTH, Row, filled, key_shape, kind_of, pattern_of

STRAY_CELL = 3.0  # a word among numbers
BLANK_ROW = 4.0  # shared among the columns that other rows fill
RAGGED_ROW = 3.0  # it has another number of cells than the table
NEW_WORDS = 3.0  # at most, for words that columns of categories never hold

VALUE_AS_NAME = 5.0  # half of it above cells of another kind
RECURRING_NAME = 3.0  # a name that is also a cell of its column
NAME_LIKE_CELLS = 2.0  # `A1` under the header and above `A2`
DIGIT_IN_NAME = 1.5  # for each one, as in `C001` above `C002`
KEY_AS_NAME = 50.0  # a card number above others; nothing may outweigh it, since names are stored
ODD_NAME = 1.0  # `yes`, `Exported:`, or a series such as 2019, 2020, 2021
SENTENCE = 1.5  # for each word, where spaces have cut prose into just as many cells

TITLE_ROW, TITLE_CELL = 2.0, 1.5  # for leaving out a row that is as full as the data
SPARSE_TITLE = 4.5  # at most, for leaving out any other row
LEFT_OUT = 0.01  # so that a row that does as well as data is kept, unless it has a stray cell

_TITLE_CELLS = 8  # a title with more is no rarer
_OFTEN = 3
_USUAL = 0.2  # a number of cells that this share of the rows has is not ragged
_FUNCTION_WORDS = {
    "the",
    "of",
    "and",
    "are",
    "is",
    "was",
    "were",
    "for",
    "with",
    "by",
    "at",
    "that",
}
_LEAST_SERIES = 8  # so many numbers are not in order by chance, nor half as many in even steps
_UNIT = re.compile(r"[(\[].{0,30}[)\]]")
_YEAR = re.compile(r"(1[6-9]|2[01])\d\d(\.0)?")


class Columns:
    """What the columns of a table hold, learnt from the rows that are added."""

    def __init__(self, sample: Sequence[Row]) -> None:
        """`sample` has rows that are mostly data, and gives the table's width."""
        lengths = Counter(map(len, sample))
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self._lengths = {n for n, rows in lengths.items() if rows >= _USUAL * len(sample)}
        self._lengths.add(self.width)
        self._filled = median_high(filled(row) for row in sample if len(row) == self.width)
        self.used: set[int] = set()  # the positions of the columns that hold something
        self._rows = 0
        self._last: Row = ()
        self._kinds = defaultdict[int, Counter[str]](Counter)
        self._cells = defaultdict[int, Counter[str]](Counter)

    def add(self, row: Row) -> None:
        if self.is_sparse(row):
            return
        self._rows, self._last = self._rows + 1, row
        self.used.update(compress(count(), row))
        for at, cell in enumerate(row[:PROBED_COLUMNS]):
            if kind := kind_of(cell):
                self._kinds[at][kind] += 1
                self._cells[at][cell] += 1

    @property
    def extent(self) -> int:
        return max(self.used, default=-1) + 1

    def is_ragged(self, row: Row) -> bool:
        return len(row) not in self._lengths

    def is_sparse(self, row: Row) -> bool:
        return self.is_ragged(row) or 2 * filled(row) <= self._filled

    def strays(self, row: Row) -> float:
        """The cost of cells of the wrong kind. A word that repeats, such as TBD, counts once."""
        costs: dict[str | int, float] = {}
        for at, cell, kind in _cells_of(row):
            kinds = self._kinds[at]
            # A column of text may hold anything, and one of values hardly ever another kind.
            if (total := kinds.total()) > kinds[kind]:
                others = (total - kinds[kind] - kinds[TEXT] * (kind != TEXT)) / total
                is_key = at == 0 and len(set(row)) > 1
                key = at if is_key or _UNIT.fullmatch(cell) else cell
                costs[key] = max(costs.get(key, 0), STRAY_CELL * others**2)
        return sum(costs.values())

    def misfit(self, row: Row) -> float:
        """The cost, as data, of missing values where the columns have few, and of another width."""
        counts = {at: kinds.total() for at, kinds in self._kinds.items()}
        blank = sum(n * n for at, n in counts.items() if at >= len(row) or not kind_of(row[at]))
        share = blank / (sum(counts.values()) * self._rows or 1)
        return BLANK_ROW * share + RAGGED_ROW * self.is_ragged(row)

    def new_words(self, row: Row) -> float:
        """The cost, as data, of texts that are new to columns whose texts recur."""
        cost = 0.0
        for at, cell, kind in _cells_of(row):
            cells = self._cells[at]
            if kind == TEXT and cells and cell not in cells:
                cost += NEW_WORDS / 2 * (1 - len(cells) / cells.total())
        return min(cost, NEW_WORDS)

    def as_title(self, row: Row, strays: float) -> float:
        if self.is_sparse(row):
            return min(strays + self.misfit(row), SPARSE_TITLE) + LEFT_OUT * (-1 if strays else 1)
        is_comment = row[0].startswith("#") and row[0] != "#"
        cost = TITLE_ROW + TITLE_CELL * (1 if is_comment else min(filled(row), _TITLE_CELLS))
        # A full row is no title either if it holds a key, unless that is `label,detail`.
        return cost + (self.as_cells(row) if strays > cost and filled(row) > 2 else 0)

    def as_names(self, row: Row, *, is_repeated: bool = False) -> float:
        """`is_repeated` says that the whole row recurs, as a header does on each page."""
        cells = [*_cells_of(row)]
        values = _values_of(row)
        cost = ODD_NAME * (is_series := self.is_series(row))
        for at, cell, kind in cells:
            if at in values:
                cost += 0 if is_series else VALUE_AS_NAME / (1 if self._kinds[at][kind] else 2)
            else:
                cost += 0 if is_repeated else self._recurrence(at, cell, kind)
                cost += ODD_NAME * (kind == TRUTH or cell.endswith(":")) / len(cells) * 2
        words = sum(cell in _FUNCTION_WORDS for _, cell, _ in cells)
        cost += SENTENCE * len(cells) * (words > 0 and row[-1].endswith((".", ":")) + words > 1)
        return cost + RAGGED_ROW * self.is_ragged(row)

    def _recurrence(self, at: int, cell: str, kind: str) -> float:
        seen, kinds = self._cells[at], self._kinds[at]
        # A survey's column for one option holds the option's name, or nothing.
        is_option = len(seen) == 1 and seen[cell] < self._rows
        if is_option or cell not in seen or 2 * kinds[kind] <= kinds.total():
            return 0
        return RECURRING_NAME if seen[cell] < _OFTEN else VALUE_AS_NAME

    def likeness(self, row: Row) -> float:
        """The cost, as names, of texts that are written as the distinct cells below are."""
        cost = 0.0
        for at, cell, kind in _cells_of(row):
            cells = [*self._cells[at]][-8:]
            if kind == TEXT and 2 * len(self._cells[at]) > self._cells[at].total():
                alike = [*map(pattern_of, cells)].count(pattern_of(cell))
                cost = max(cost, NAME_LIKE_CELLS * alike / len(cells))
        return cost

    def as_cells(self, row: Row) -> float:
        """The cost, as names, of what has the digits or the shape of the cells below it."""
        cost = 0.0
        for at, cell, kind in _cells_of(row):
            if cell.isalpha():
                continue
            below = [*self._cells[at]][-8:]
            if shape := key_shape(cell):
                is_sure = shape == "@" or ("a" not in shape and not _YEAR.match(cell))
                if shape in map(key_shape, below) or (is_sure and not below):
                    return KEY_AS_NAME
            elif kind == TEXT and len(below) > 1:
                digits = sum(map(str.isdigit, _YEAR.sub("", cell)))
                if digits > 1 and {*map(pattern_of, below)} == {pattern_of(cell)}:
                    cost = max(cost, DIGIT_IN_NAME * digits)
        return cost

    def is_series(self, row: Row) -> bool:
        """Whether values name columns, as years, dates or 0, 1, 2 do above cells unlike them."""
        if not (values := _values_of(row)) or (self.used and self.used.isdisjoint(values)):
            return False
        cells = list(values.values())
        if all(map(_YEAR.fullmatch, cells)):
            seen = [cell for at in values for cell in self._cells[at]]
            return 2 * sum(bool(_YEAR.fullmatch(cell)) for cell in seen) < len(seen) or not seen
        if all(kind_of(cell) == DATE for cell in cells):
            return not any(self._kinds[at][DATE] for at in values)
        if not (numbers := _numbers(cells)):
            return False
        below = _numbers([self._last[at] for at in values if at < len(self._last)])
        steps = {b - a for a, b in pairwise(numbers)}
        # pandas numbers the columns that have no names, and leaves its index's blank.
        if cells[0] == "0" and steps == {1}:
            return not all(self._cells[at][cell] > self._rows / 4 for at, cell in values.items())
        if cells == ["0"]:
            (column,) = (self._cells[at] for at in values)
            return not row[0] or (len(row) == 1 and not any(map(str.isdigit, column)))
        is_long = len(numbers) >= (_LEAST_SERIES // 2 if len(steps) == 1 else _LEAST_SERIES)
        return is_long and _is_monotonic(numbers) and not _is_monotonic(below)


def _numbers(cells: Sequence[str]) -> list[float]:
    try:
        return [float(cell) for cell in cells]
    except ValueError:
        return []


def _is_monotonic(numbers: Sequence[float]) -> bool:
    steps = [b - a for a, b in pairwise(numbers)]
    return bool(steps) and (min(steps) > 0 or max(steps) < 0)


def learn(rows: Iterable[Row]) -> Columns:
    """Return the columns of some rows of data, of which there must be one."""
    columns = Columns(rows := list(rows))
    for row in rows:
        columns.add(row)
    return columns


def _values_of(row: Row) -> dict[int, str]:
    return {at: cell for at, cell, kind in _cells_of(row) if kind not in (TEXT, TRUTH)}


def _cells_of(row: Row) -> Iterable[tuple[int, str, str]]:
    cells = enumerate(row[:PROBED_COLUMNS])
    return [(at, cell, kind) for at, cell in cells if (kind := kind_of(cell))]
