"""Typos among small integers, where one slip often spells another real number.

The rows that slips would put on each number are worked out from all the others. A number is real
if it has clearly more rows than that, or if its neighbours are real and it has as many as they.
"""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...profiler.hashing import hash_numbers, hash_texts
from ...profiler.sketch import Sketch
from ..arrays import Floats, Indices, find, shorten

_DIGITS = 4
SMALL = 10**_DIGITS
_SLIPS = (0.6, 0.3, 0.1)  # the shares of typos with one, two and three slips
_DISPERSION = 6  # the shape of the negative binomial for the rows that typos put on a number
_NEIGHBOURS = np.array([1, 1, 2, 3, 4, 0, 4, 3, 2, 1, 1]) / 22
# Numbers of the same length and first digit share a band.
_BANDS = np.repeat(np.arange(1 + 9 * _DIGITS), [1, *np.repeat(10 ** np.arange(_DIGITS), 9)])
_ALONE = 0.01  # the chance of a real number with no real neighbour


def sketch_hashes(integers: Indices) -> NDArray[np.uint32]:
    return shorten(hash_numbers(integers.astype(np.int64)))


def small_integers(sketch: Sketch) -> Indices:
    """Return the number behind each hash, or SMALL for any other value."""
    hashes, numbers = _small_hashes()
    places = find(hashes, sketch.hashes)
    return np.where(places >= 0, numbers[places], SMALL)


class Slips:
    """One column's small integers. Each array has an entry for each of those in `numbers`."""

    def __init__(self, values: Indices, counts: Indices) -> None:
        rows = np.bincount(values, counts, SMALL + 1)[:SMALL]
        once = _slip(rows)
        twice = _slip(once[: SMALL // 10])
        reached = np.array(_SLIPS) @ [once, twice, _slip(twice[: SMALL // 10])]
        self.numbers = np.flatnonzero(rows)
        self._rows, self._all_reached = rows[self.numbers], reached.sum()
        self._reached = reached[self.numbers] + counts.sum() * 2e-5
        self._total = counts.sum()
        # Closing up long gaps leaves each number its neighbours, and makes the arrays short.
        self._places = np.cumsum(np.diff(self.numbers, prepend=-SMALL).clip(max=len(_NEIGHBOURS)))

    def real(self, rate: float) -> Floats:
        """Return the chance that each number is real, if `rate` of the rows are typos."""
        rows, typos = self._rows, rate * self._reached
        own = np.maximum(rows - typos, 1)
        if_typo = np.exp(_log_chance(rows, typos))
        if_alone = _ALONE / (rows + 1) / (2 + np.log(rows))
        is_mostly_rare = rows[rows <= 3].sum() > 0.2 * rows.sum()
        real = 1.0 * (rows > 2.5 * typos + 2 * np.sqrt(typos) + (0 if is_mostly_rare else 4))
        # Where nearly all real numbers are common, a rare one is all the less likely to be real.
        low = np.quantile(rows[real > 0], 0.25) if real.any() else 1
        is_in_keeping = np.minimum(rows / low, 1)
        for _ in range(4):
            density = self._around(real)
            usual = np.maximum((self._around(real * own) + 1e-9) / (density + 1e-9) + typos, 1.1)
            if_usual = np.exp((rows - 1) * np.log1p(-1 / usual)) / usual
            if_real = (density * if_usual + if_alone) * is_in_keeping
            real = if_real / (if_real + (1.02 - density) * if_typo)
            # More typos than the rate allows mean that real numbers here do stand alone.
            if_alone *= max((1 - real) @ rows / (rate * rows.sum() + 0.2), 1) ** 2
        return real

    def estimate_rate(self) -> tuple[float, float]:
        """Return the share of rows with a typo, and how many rows could have shown one."""
        rate, exposed = 0.08, 0.0
        for _ in range(2):
            real = self.real(rate)
            exposed = max(self._all_reached - real @ self._reached, 0)
            rate = max((1 - real) @ self._rows / (exposed + 1), 1e-7)
            # Good and Turing: the numbers that typos missed weigh as much as those they hit once.
            hit_once, once = (1 - real) @ (self._rows == 1), self._slips_from(real)
            unreached = once.sum() - once[self.numbers].sum()
            rate = min(rate, (2 * hit_once + 1e-4) / (unreached + 1e-3), 0.25)
        return float(rate), exposed * (rate < 0.2)

    def highest_plausible(self, rate: float) -> float:
        """Bound an estimate by the marks that so many typos would have left.

        Added digits put rows far above the real numbers, and slips scatter where ids that are
        really absent keep together.
        """
        real = self.real(rate)
        greatest = self.numbers[real > 0.5].max(initial=0)
        far_above = 1 - self._rows[self.numbers <= 2 * greatest].sum() / self._total
        by_band = np.bincount(_BANDS, self._slips_from(real))
        is_empty = np.bincount(_BANDS[self.numbers], minlength=len(by_band)) == 0
        unhit = (2 + np.count_nonzero(by_band[is_empty]) / 2) / (by_band @ is_empty + 1)
        return float(min(rate, 6 * far_above, unhit))

    def _slips_from(self, real: Floats) -> Floats:
        """Where one slip takes the real numbers. A typo need not have been mistyped again."""
        is_sure = (real > 0.5) & (self._rows > self._rows.max() / 100)
        return _slip(np.bincount(self.numbers, self._rows * is_sure, SMALL))

    def _around(self, values: Floats) -> Floats:
        spread = np.zeros(self._places[-1] + len(_NEIGHBOURS))
        spread[self._places] = values
        return np.convolve(spread, _NEIGHBOURS, "same")[self._places]


def _log_chance(count: Floats, mean: Floats) -> Floats:
    """The negative binomial's log-probability."""
    steps = np.arange(1, _DISPERSION)
    ways = np.log1p(count[:, None] / steps).sum(axis=1)
    share = mean / (mean + _DISPERSION)
    return ways + count * np.log(share) + _DISPERSION * np.log1p(-share)


def _slip(rows: Floats) -> Floats:
    """Return the rows that each small number would get if every row had one slip."""
    targets, chances = _slips()
    held = np.flatnonzero(rows)
    moved = chances[held] * rows[held, None]
    return np.bincount(targets[held].ravel(), moved.ravel(), SMALL + 1)[:SMALL]


@cache
def _slips() -> tuple[Indices, Floats]:
    """For each small number, what one changed, dropped or added digit makes of it, how likely."""
    numbers, digits = np.arange(SMALL, dtype=np.int32)[:, None], np.arange(10, dtype=np.int32)
    length = 1 + (numbers >= 10 ** np.arange(1, _DIGITS)).sum(axis=1, keepdims=True)
    targets, chances = [], []
    for place in range(_DIGITS + 1):
        unit = 10**place
        above, below = numbers // (10 * unit), numbers % unit
        for target, size, weight in (
            ((above * 10 + digits) * unit + below, length, 0.1 * (place < length)),
            (above * unit + below, length - 1, 1.0 * (place < length)),
            ((numbers // unit * 10 + digits) * unit + below, length + 1, 0.08 * (place <= length)),
        ):
            has_no_leading_zero = (size == 1) | (target >= 10 ** np.maximum(size - 1, 0))
            targets.append(np.minimum(target, SMALL))
            chances.append(weight * (has_no_leading_zero & (size > 0) & (target != numbers)))
    weights = np.hstack(chances)
    return np.hstack(targets), weights / weights.sum(axis=1, keepdims=True)


@cache
def _small_hashes() -> tuple[NDArray[np.uint32], Indices]:
    """The hashes of the small numbers, plain and with leading zeros, and the number behind each."""
    widths = range(2, _DIGITS + 1)
    padded = [f"{number:0{width}}" for width in widths for number in range(10 ** (width - 1))]
    numbers = np.append(np.arange(SMALL), list(map(int, padded)))
    hashes = np.append(sketch_hashes(numbers[:SMALL]), shorten(hash_texts(pa.array(padded))))
    order = np.argsort(hashes)
    return hashes[order], numbers[order]
