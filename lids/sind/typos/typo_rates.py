"""Judge from the sketches alone how many typos a database has, and which values they are.

A typo is rare beside the value that it came from, and no other column repeats it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...profiler.sketch import Sketch
from ..arrays import Floats, Mask, find
from ..schema import Column
from .integer_typos import LIKELY_REAL, SMALL, TOO_NOISY, IntegerTypos, small_integers

NOISY = 0.01  # a lower share of typos cannot be told from rare values
_TRACE = 1e-3  # and a lower one than this is taken for none
# The rest were set by hand, on the relational databases with typos in all columns or in some.
ENOUGH_ROWS, _LONG = 20, 150  # for a column to speak for the database, and to overrule its rate
_TYPICAL_QUANTILE = 0.4
_MOSTLY_SMALL = 0.8  # of the rows, for a column to be judged as one of small integers
# A typo has at most a fortieth of the commonest value's rows, and a common value an eighth.
_RARE, _COMMON, _LEAST_COMMON = 1 / 40, 1 / 8, 4
_TYPOS_TO_JUDGE, _TYPOS_TO_ADJUST = 5, 30  # expected in a column, for its own rate to count
_FAR_BELOW, _FAR_ABOVE = 1 / 4, 2  # times the typical rate
_MARGIN = 1.1  # times a rate or an interquartile range
_SHARED_WEIGHT = 3.5  # a value that another column holds counts as this many times as common
_SAME_TYPO = 1 / 3  # the greatest share of a value's typos that are alike
_LEAST_DOUBT = 100  # no value is a typo at better odds than this, in a short column
EXACT_FLOATS = 2**53  # a float holds every integer below this
_NO_SKETCH = Sketch(np.zeros(0, np.uint32), np.zeros(0, np.int64))


@dataclass(frozen=True)
class Noise:
    """Each array has an entry for each hash of the column's sketch."""

    real: Floats  # the chance that it is no typo
    is_shared: Mask  # whether another column holds it too
    rate: float  # the share of the column's rows with a typo
    span: tuple[int, int] | None  # of its real values, if they are integers


def sketch_of(column: Column) -> Sketch:
    """Empty, nested and binary columns have no values to compare."""
    return column.sketch if column.is_comparable else _NO_SKETCH


def estimate_noise(columns: Sequence[Column]) -> tuple[float, list[Noise]]:
    """Return the share of typos in the typical column, and the noise of each."""
    hashes = np.sort(np.concatenate([sketch_of(column).hashes for column in columns]))
    shared = hashes[1:][hashes[1:] == hashes[:-1]]
    readings = [_Reading(column, shared) for column in columns]
    rates = [reading.rate for reading in readings if reading.exposed >= ENOUGH_ROWS]
    # Rare real values can only raise an estimate, and one or two columns do not speak for all.
    typical = (
        float(np.quantile(rates, _TYPICAL_QUANTILE, method="lower")) if len(rates) > 2 else 0.0
    )
    return typical, [reading.conclude(typical) for reading in readings]


class _Reading:
    """What one column shows by itself: `rate`, as seen in `exposed` rows."""

    def __init__(self, column: Column, shared: NDArray[np.uint32]) -> None:
        self._column, sketch = column, sketch_of(column)
        self._counts, self._is_shared = sketch.counts, find(shared, sketch.hashes) >= 0
        self._integers, rows = None, max(int(sketch.counts.sum()), 1)
        if column.type != "date" and sketch.is_complete:
            self._values = small_integers(sketch)
            if sketch.counts[self._values < SMALL].sum() > _MOSTLY_SMALL * rows:
                self._integers = IntegerTypos(self._values, sketch.counts)
        if self._integers:
            self.rate, self.exposed = self._integers.estimate_rate()
            self._most = self._integers.highest_plausible(self.rate)
            # The bound is loose for a short column, so it only overrules what it rules out.
            if self._most < self.rate / 2 and rows >= _LONG:
                self.rate, self._most = self._most, 0.0
        else:
            self.rate, self._most = self._rates_by_counts()
            self.exposed = rows if self.rate < TOO_NOISY else 0

    def _rates_by_counts(self) -> tuple[float, float]:
        """Return the least and the most that the share of typos can be."""
        counts = self._counts
        rows, top = max(counts.sum(), 1), counts.max(initial=0)
        is_rare, is_common = counts <= 1 + _RARE * top, counts >= max(_COMMON * top, _LEAST_COMMON)
        most = float(counts[is_rare].sum() / rows)
        # A few common values, a crowd of rare ones and little between: the rare ones are typos.
        if (
            counts[~is_rare & ~is_common].sum() < rows * most / 2
            and is_rare.sum() > is_common.sum()
        ):
            return most, most
        return float(counts[is_rare & ~self._is_shared].sum() / rows), most

    def conclude(self, typical: float) -> Noise:
        rate = typical if typical >= NOISY else 0.0
        if self.exposed * max(rate, self.rate) >= _TYPOS_TO_JUDGE:
            if (self.rate if self._integers else self._most) < _FAR_BELOW * rate:
                rate = self.rate  # typos would have shown
            elif self._integers and self.rate > _FAR_ABOVE * rate + NOISY:
                rate = self._most if self._most > _FAR_ABOVE * rate + NOISY else rate
            elif rate and self.exposed * rate >= _TYPOS_TO_ADJUST:
                rate = min(max(rate, self.rate), _MARGIN * rate)
        real, span = self._by_counts(rate), self._span(rate)
        if self._integers:
            chances = np.zeros(SMALL + 1)
            chances[self._integers.numbers] = self._integers.real(rate) if rate > _TRACE else 1
            is_small = self._values < SMALL
            if rate > _TRACE:  # a number with a digit too many
                is_common = self._counts > 2 + rate * _RARE * self._counts.max()
                real = real * (is_common | (self._is_shared & self._column.is_text))
            real = np.where(is_small, chances[self._values], real)
            sure = np.flatnonzero(chances > LIKELY_REAL)
            if len(sure) and rate > _TRACE and self._column.type in ("int", "boolean"):
                span = int(sure[0]), int(sure[-1])
        return Noise(real, self._is_shared, rate, span)

    def _by_counts(self, rate: float) -> Floats:
        counts = self._counts
        if not rate:
            return np.ones(len(counts))
        # Typos take their share of the rows from the rarest values, and last from shared ones.
        rarity, level = np.unique(
            counts * np.where(self._is_shared, _SHARED_WEIGHT, 1), return_inverse=True
        )
        rows = np.bincount(level, counts, len(rarity))
        surest = 1 - 1 / max(counts.max(initial=0), _LEAST_DOUBT)
        is_typo = np.clip(
            (_MARGIN * rate * counts.sum() - np.cumsum(rows) + rows) / rows, 0, surest
        )
        # Only the commonest values are mistyped the same way twice.
        return 1 - is_typo[level] * (counts <= 1 + rate * _SAME_TYPO * counts.max(initial=0))

    def _span(self, rate: float) -> tuple[int, int] | None:
        column = self._column
        low, high = column.minimum, column.maximum
        if column.type == "int" and column.sensitivity and not column.is_run:
            return 0, EXACT_FLOATS - 1  # the extremes are withheld; it only has to be sparse
        if column.type != "int" or None in (low, high, column.median, column.iqr):
            return None
        if rate > _TRACE:  # one added digit would stretch the range tenfold
            reach = _MARGIN * (column.iqr or 0)
            low, high = max(low, column.median - reach), min(high, column.median + reach)
        return (int(low), int(high)) if -EXACT_FLOATS < low <= high < EXACT_FLOATS else None
