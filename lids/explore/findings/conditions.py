"""Conditions on one column, and the ways in which a column divides the rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..agent.terms import CONTAINS, common_words, containing, passing
from ..expressions import cells, literal, passes
from ..sentences import condition, name, written_value
from ..variables import TEXT, Floats, Ints, Mask, Variable, plain_value

FEWEST_ROWS = 8  # on either side of a comparison
MISSING, IN = "missing", "in"
_MOST_VALUES, _QUANTILES = 64, 24
_SECOND_EDGE = 12  # the squared z that a range has to gain over a threshold


class Condition(NamedTuple):
    column: Variable
    operator: str  # that of a filter, MISSING, or IN for (at least, under)
    term: Any = None

    @property
    def mask(self) -> Mask:
        if self.operator == MISSING:
            return self.column.codes < 0
        if self.operator == IN:
            return (self.column.values >= self.term[0]) & (self.column.values < self.term[1])
        if self.operator == "==" and self.column.is_binned:
            return self.column.values == self.term
        return passing(*self)

    @property
    def code(self) -> str:
        if self.operator == MISSING:
            return f"{cells('df', self.column)}.isna()"
        if self.operator == IN:
            low, high = map(literal, self.term)
            return f'{cells("df", self.column)}.between({low}, {high}, "left")'
        return passes("df", *self)

    @property
    def text(self) -> str:
        if self.operator == MISSING:
            return f"{name(self.column.name)} is missing"
        if self.operator == IN:
            low, high = self.term
            is_whole = self.column.profile.type == "int"
            first, last = (written_value(self.column, end) for end in (low, high - is_whole))
            span = f"{first} to {last}" if is_whole else f"{first} to under {last}"
            return f"{name(self.column.name)} is {span}"
        return condition(*self)


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups that do not overlap. Group 0 has the missing values, or the cells without `word`."""

    column: Variable
    codes: Ints
    size: int
    starts: tuple[Any, ...] = ()  # of an ordered column: the lower edge of each further group
    is_exact: bool = False  # whether each of those groups is one value
    word: str | None = None

    @cached_property
    def sizes(self) -> Floats:
        return np.bincount(self.codes, minlength=self.size).astype(float)

    @property
    def tests(self) -> int:
        """How many conditions it offers. Overlapping ranges count as a few for each edge."""
        return 3 * self.size if self.starts else int((self.sizes >= FEWEST_ROWS).sum())

    def group(self, at: int) -> Condition:
        if self.word:
            return Condition(self.column, CONTAINS, self.word)
        if at == 0:
            return Condition(self.column, MISSING)
        if self.starts:
            return self.span(at, at + 1)
        return Condition(self.column, "==", self.column.value(at - 1))

    def span(self, first: int, stop: int) -> Condition:
        """Return the condition for some neighbouring groups of an ordered column."""
        if self.is_exact and stop == first + 1:
            return Condition(self.column, "==", self.starts[first - 1])
        if stop == self.size:
            return Condition(self.column, ">=", self.starts[first - 1])
        if first == 1:
            return Condition(self.column, "<", self.starts[stop - 1])
        return Condition(self.column, IN, (self.starts[first - 1], self.starts[stop - 1]))

    def best(self, sizes: Floats, sums: Floats, sign: int = 0) -> tuple[Condition, float] | None:
        """Return the condition under which scores differ most, and the squares that it explains.

        With a `sign`, they have to be higher there, or lower. Otherwise the smaller side is named.
        """
        rows = sizes.sum()
        sums = sums - sizes * sums.sum() / max(rows, 1)

        def gains(inside: Floats, total: Floats) -> Floats:
            is_apt = (inside >= FEWEST_ROWS) & (rows - inside >= FEWEST_ROWS)
            is_apt &= sign * total > 0 if sign else True
            # Of a threshold's two sides, which explain the same, the smaller wins.
            lean = 1 - 1e-6 * inside / max(rows, 1)
            return is_apt * lean * total**2 * rows / np.maximum(inside * (rows - inside), 1)

        single = gains(sizes, sums)
        single[0] *= not self.word
        if not self.starts:
            at = int(single.argmax())
            return (self.group(at), single[at]) if single[at] else None
        below, under = np.cumsum(sizes), np.cumsum(sums)
        spans = gains(below - below[:, None], under - under[:, None])
        spans[0, -1] = 0  # that is every value
        judged = spans.copy()
        judged[1:, :-1] -= _SECOND_EDGE
        before, last = map(int, np.unravel_index(judged.argmax(), judged.shape))
        if single[0] >= judged[before, last]:
            return (self.group(0), single[0]) if single[0] else None
        return self.span(before + 1, last + 1), spans[before, last]


def partitions_of(column: Variable) -> Iterator[Partition]:
    if column.is_quantity:
        known = np.sort(column.values[column.codes >= 0])
        values = np.unique(known)
        is_exact = len(values) <= (_MOST_VALUES if column.profile.type == "int" else _QUANTILES)
        starts = values.tolist() if is_exact else [known[0], *round_quantiles(known, _QUANTILES)]
        if len(starts) > 1:
            codes = np.searchsorted(starts, column.values, "right") * (column.codes >= 0)
            edges = tuple(map(plain_value, starts))
            yield Partition(column, codes, len(starts) + 1, edges, is_exact)
        return
    yield Partition(column, column.codes.astype(np.intp) + 1, len(column.levels) + 1)
    for word in common_words(column) if column.kind == TEXT else ():
        yield Partition(column, containing(column, word).astype(np.intp), 2, word=word)


def round_quantiles(ordered: Floats, count: int) -> list[Any]:
    """Cut sorted numbers into about `count` equal parts, at the roundest numbers that do."""
    marks = ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)].tolist()
    spans = [(low, high) for low, high in pairwise(marks) if low < high]
    return [plain_value(_roundest(low, high)) for low, high in spans] or [plain_value(ordered[-1])]


def _roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits that is over `low` and at most `high`."""
    if not 1e-290 < high - low < math.inf:
        return high
    if low < 0 <= high:
        return 0
    power = math.floor(math.log10(max(abs(low), abs(high))))
    for step in (size * 10.0 ** (power - n) for n in range(15) for size in (1, 0.5)):
        middle = (low + high) / 2 / step
        for multiple in (round(middle), math.ceil(middle), math.floor(middle)):
            if low < (number := float(f"{multiple * step:.14g}")) <= high:
                return number
    return high
