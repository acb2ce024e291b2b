"""Compare a measure in each subgroup of the rows with the same measure in the other rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..agent.terms import CONTAINS, common_words, containing
from ..variables import CONTINUOUS, RARE, TEXT, Floats, Ints, Mask, Variable, plain_value

FEWEST_ROWS = 8  # on either side of a comparison
_MOST_CLASSES, _MOST_SPIKES = 24, 100
_LEAST_DEVIATION = 0.2


class Measure(NamedTuple):
    """A column's number, or whether a row has one of its values."""

    column: Variable
    level: int | None = None

    @property
    def name(self) -> str:
        if self.level is None:
            return f"mean {self.column.name}"
        return f"share with {self.column.name} = {self.column.value(self.level)}"

    def values(self) -> Floats:
        """Return one for each row, with NaN for a missing value."""
        if self.level is None and self.column.numbers is not None:
            return self.column.numbers
        return np.where(self.column.codes < 0, np.nan, self.column.codes == self.level)


@dataclass(frozen=True, eq=False)
class Partition:
    """Subgroups that do not overlap. Code -1 is for the rows in none of them."""

    column: Variable
    codes: Ints
    size: int
    word: str | None = None  # there is one subgroup: the cells that contain this
    values: Floats | None = None  # the subgroups are single numbers of a binned column

    @property
    def is_by_level(self) -> bool:
        return self.word is None and self.values is None

    def test(self, at: int) -> tuple[str, Any]:
        """Return the operator and the term that select a subgroup."""
        if self.word is not None:
            return CONTAINS, self.word
        if self.values is not None:
            return "==", plain_value(self.values[at])
        if at < 0:
            return "missing", None
        return "in" if self.column.is_binned else "==", self.column.value(at)


class Contrasts(NamedTuple):
    """One entry for each subgroup, that of the missing values first."""

    sizes: Ints
    effects: Floats  # in standard deviations, less what chance might add
    chances: Floats  # a bound on the probability of so large a difference by luck; 1 if untested
    tests: int


class Scores:
    """A measure in some rows, ready to be compared between their subgroups."""

    def __init__(self, measure: Measure, among: Mask | None = None) -> None:
        values = measure.values()
        is_known = ~np.isnan(values) if among is None else among & ~np.isnan(values)
        self.measure = measure
        self.rows: slice | Ints = slice(None) if is_known.all() else np.flatnonzero(is_known)
        self.values = values[self.rows]

    @cached_property
    def standard(self) -> Floats:
        """The values in standard deviations, once the wildest have been reined in."""
        values = self.values
        if self.measure.level is None:
            ends = np.quantile(values[:: len(values) // 50_000 + 1], [0.002, 0.05, 0.95, 0.998])
            least, low, high, most = ends.tolist()
            if low < high:
                least, most = low - 2 * (high - low), high + 2 * (high - low)
            values = values.clip(least, most) if least < most else values
        values = values / (np.abs(values).max() or 1)  # squares must not overflow
        # A rare class would make a few points of its rate look like a great deal.
        least = 0 if self.measure.level is None else _LEAST_DEVIATION
        return (values - values.mean()) / (max(values.std(), least) or 1)

    @cached_property
    def _deviation(self) -> float:
        return float(self.standard.std())

    @cached_property
    def _ranks(self) -> tuple[Floats, float, float, float]:
        """Centred ranks, which no outlier can sway, with their variance and their ends."""
        ranks = self.standard
        if self.measure.level is None:
            _, places, counts = np.unique(self.values, return_inverse=True, return_counts=True)
            ranks = (np.cumsum(counts) - counts / 2)[places] / len(places) - 0.5
        return ranks, float(ranks.var()), float(ranks.min()), float(ranks.max())

    def compare(self, partition: Partition) -> Contrasts:
        codes = np.add(partition.codes[self.rows], 1, dtype=np.intp)
        sizes, rows = np.bincount(codes, minlength=partition.size + 1), len(codes)
        is_tested = (sizes >= FEWEST_ROWS) & (rows - sizes >= FEWEST_ROWS)
        is_tested[0] &= partition.is_by_level
        if not is_tested.any() or not self._ranks[1]:
            return Contrasts(sizes, np.zeros(len(sizes)), np.ones(len(sizes)), 0)
        ranks, variance, lowest, highest = self._ranks
        sums = np.bincount(codes, self.standard, len(sizes))
        rank_sums = sums if ranks is self.standard else np.bincount(codes, ranks, len(sizes))
        spread = np.maximum(sizes * (rows - sizes) / rows, 1e-9)
        differences: Floats = sums / spread
        if partition.values is not None:
            differences = _above_neighbours(sums / np.maximum(sizes, 1), sizes, differences)
        noise = 2 * self._deviation / np.sqrt(spread)
        effects = np.sign(differences) * np.maximum(np.abs(differences) - noise, 0)
        # Bennett's inequality stays true for rare values, where the normal curve does not.
        reach = np.where((rank_sums > 0) == (sizes < rows / 2), highest, -lowest)
        ratio = reach * np.abs(rank_sums) / (spread * variance)
        exponent = spread * variance / reach**2 * ((1 + ratio) * np.log1p(ratio) - ratio)
        is_telling = is_tested & (rank_sums * effects > 0)
        chances = np.where(is_telling, 2 * np.exp(-exponent), 1)
        return Contrasts(sizes, effects * is_telling, chances, int(is_tested.sum()))


def measures_of(column: Variable) -> list[Measure]:
    if column.is_quantity:
        return [Measure(column)]
    levels = (
        [column.notable_level]
        if len(column.levels) == 2
        else np.argsort(-column.sizes, kind="stable")
    )
    return [Measure(column, int(at)) for at in levels[:_MOST_CLASSES] if column.sizes[at] >= RARE]


def partitions_of(column: Variable) -> Iterator[Partition]:
    yield Partition(column, column.codes, len(column.levels))
    if column.kind == TEXT:
        for word in common_words(column):
            yield Partition(column, containing(column, word).astype(np.int8) - 1, 1, word)
    is_coarse = column.kind == CONTINUOUS and column.profile.distinct <= _MOST_SPIKES
    if is_coarse and column.profile.type == "int" and column.numbers is not None:
        values = np.unique(column.numbers[column.codes >= 0])
        codes = np.where(column.codes < 0, -1, values.searchsorted(column.numbers))
        yield Partition(column, codes.astype(np.int32), len(values), values=values)


def _above_neighbours(means: Floats, sizes: Ints, differences: Floats) -> Floats:
    """One value of a continuous column is news only so far as it differs from those around it."""
    sums, counts = means[1:] * sizes[1:], sizes[1:]
    excesses = []
    for side in ([0, 0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0, 0]):
        total, rows = (np.convolve(each, side)[3:-3] for each in (sums, counts))
        excesses.append(np.where(rows >= FEWEST_ROWS, means[1:] - total / np.maximum(rows, 1), 0))
    agreed = np.min(np.array([*excesses, differences[1:]]) * np.sign(differences[1:]), axis=0)
    return np.append(0, np.sign(differences[1:]) * np.maximum(agreed, 0))
