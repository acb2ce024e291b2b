"""Judge from the sketches alone how many typos a database has, and which values they are.

A typo is rare beside the value that it came from, and no other column repeats it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Mask, find
from ..schema import Column
from .integer_typos import SMALL, Slips, small_integers

NOISY = 0.01  # a lower share of typos cannot be told from rare values
_ENOUGH_ROWS, _LONG = 20, 150


@dataclass(frozen=True)
class Noise:
    """Each array has an entry for each hash of the column's sketch."""

    real: Floats  # the chance that it is no typo
    is_shared: Mask  # whether another column holds it too
    rate: float  # the share of the column's rows with a typo
    span: tuple[int, int] | None  # of its real values, if they are integers


def estimate_noise(columns: Sequence[Column]) -> tuple[float, list[Noise]]:
    """Return the share of typos in the typical column, and the noise of each."""
    hashes = np.sort(np.concatenate([column.sketch.hashes for column in columns]))
    shared = hashes[1:][hashes[1:] == hashes[:-1]]
    readings = [_Reading(column, shared) for column in columns]
    rates = [reading.rate for reading in readings if reading.exposed >= _ENOUGH_ROWS]
    # Rare real values can only raise an estimate, and one or two columns do not speak for all.
    typical = float(np.quantile(rates, 0.4, method="lower")) if len(rates) > 2 else 0.0
    return typical, [reading.conclude(typical) for reading in readings]


class _Reading:
    """What one column shows by itself: `rate`, as seen in `exposed` rows."""

    def __init__(self, column: Column, shared: NDArray[np.uint32]) -> None:
        self._column, sketch = column, column.sketch
        self._counts, self._is_shared = sketch.counts, find(shared, sketch.hashes) >= 0
        self._slips, rows = None, max(int(sketch.counts.sum()), 1)
        if column.type != "date" and sketch.is_complete:
            self._values = small_integers(sketch)
            if sketch.counts[self._values < SMALL].sum() > 0.8 * rows:
                self._slips = Slips(self._values, sketch.counts)
        if self._slips:
            self.rate, self.exposed = self._slips.estimate_rate()
            self._most = self._slips.highest_plausible(self.rate)
            # The bound is loose for a short column, so it only overrules what it rules out.
            if self._most < self.rate / 2 and rows >= _LONG:
                self.rate, self._most = self._most, 0.0
        else:
            self.rate, self._most = self._rates_by_counts()
            self.exposed = rows if self.rate < 0.2 else 0

    def _rates_by_counts(self) -> tuple[float, float]:
        """Return the least and the most that the share of typos can be."""
        counts = self._counts
        rows, top = max(counts.sum(), 1), counts.max(initial=0)
        is_rare, is_common = counts <= 1 + top / 40, counts >= max(top / 8, 4)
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
        if self.exposed * max(rate, self.rate) >= 5:
            if (self.rate if self._slips else self._most) < rate / 4:
                rate = self.rate  # typos would have shown
            elif self._slips and self.rate > 2 * rate + NOISY:
                rate = self._most if self._most > 2 * rate + NOISY else rate
            elif rate and self.exposed * rate >= 30:
                rate = min(max(rate, self.rate), 1.1 * rate)
        real, span = self._by_counts(rate), self._span(rate)
        if self._slips:
            chances = np.zeros(SMALL + 1)
            chances[self._slips.numbers] = self._slips.real(rate) if rate > 1e-3 else 1
            is_small = self._values < SMALL
            if rate > 1e-3:  # a number with a digit too many
                is_common = self._counts > 2 + rate * self._counts.max() / 40
                real = real * (is_common | (self._is_shared & self._column.is_text))
            real = np.where(is_small, chances[self._values], real)
            sure = np.flatnonzero(chances > 0.5)
            if len(sure) and rate > 1e-3 and self._column.type in ("int", "boolean"):
                span = int(sure[0]), int(sure[-1])
        return Noise(real, self._is_shared, rate, span)

    def _by_counts(self, rate: float) -> Floats:
        counts = self._counts
        if not rate:
            return np.ones(len(counts))
        # Typos take their share of the rows from the rarest values, and last from shared ones.
        rarity, level = np.unique(counts * np.where(self._is_shared, 3.5, 1), return_inverse=True)
        rows = np.bincount(level, counts, len(rarity))
        surest = 1 - 1 / max(counts.max(initial=0), 100)
        is_typo = np.clip((1.1 * rate * counts.sum() - np.cumsum(rows) + rows) / rows, 0, surest)
        # Only the commonest values are mistyped the same way twice.
        return 1 - is_typo[level] * (counts <= 1 + rate * counts.max(initial=0) / 3)

    def _span(self, rate: float) -> tuple[int, int] | None:
        column = self._column
        low, high = column.minimum, column.maximum
        if column.type == "int" and column.sensitivity and not column.is_run:
            return 0, 2**53 - 1  # its extremes are withheld; what counts is that it is sparse
        if column.type != "int" or None in (low, high, column.median, column.iqr):
            return None
        if rate > 1e-3:  # one added digit would stretch the range tenfold
            reach = 1.1 * (column.iqr or 0)
            low, high = max(low, column.median - reach), min(high, column.median + reach)
        return (int(low), int(high)) if -(2**53) < low <= high < 2**53 else None
