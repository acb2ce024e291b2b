"""Estimate each small integer's expected count from typos, where one edit often gives another.

A number is real if it has clearly more rows than typos of all the others would put on it, or if
its neighbours are real and it has as many as they.
"""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...profiler.hashing import hash_numbers, hash_texts
from ...profiler.sketch import Sketch
from ..arrays import EPSILON, Floats, Indices, find, shorten

_DIGITS = 4  # a table of every edit of every such number takes a few megabytes
SMALL = 10**_DIGITS
_EDITS = (0.6, 0.3, 0.1)  # the shares of typos with one, two and three edits
# The rest were set by hand, on the relational databases with typos in every column.
_DISPERSION = 6  # the shape of the negative binomial for the rows that typos put on a number
_NEIGHBOURS = np.array([1, 1, 2, 3, 4, 0, 4, 3, 2, 1, 1]) / 22
# Numbers of the same length and first digit share a band.
_BANDS = np.repeat(np.arange(1 + 9 * _DIGITS), [1, *np.repeat(10 ** np.arange(_DIGITS), 9)])
_ALONE = 0.01  # the chance of a real number with no real neighbour
_STRAY = 2e-5  # of all rows, which typos may put on any number
_RARE_ROWS, _MOSTLY = 3, 0.2  # a column is mostly rare if such numbers have this share of its rows
# At first, a number is real if it has so many times its typos, standard deviations and rows more.
_TIMES_TYPOS, _DEVIATIONS, _EXTRA_ROWS = 2.5, 2, 4
_ROUNDS = 4  # after which the chances no longer move
_LEAST_USUAL, _ROOM_FOR_TYPOS, _LEAST_TYPOS = 1.1, 1.02, 0.2  # these keep divisors above zero
_FIRST_RATE, _LOWEST_RATE, _HIGHEST_RATE = 0.08, 1e-7, 0.25
_PRIOR_HITS, _PRIOR_ROWS = 1e-4, 1e-3  # where no row could show a typo, the bound is a tenth
_LOW_QUANTILE = 0.25  # of the real numbers' rows; a number with fewer is out of keeping
LIKELY_REAL = 0.5  # likelier than not
TOO_NOISY = 0.2  # an estimate above this shows rare values, and no typos
_FAR_ABOVE = 1 / 6  # the least share of typos that add a digit
_SOURCE = 0.01  # of the commonest number's rows; a rarer one is no source of typos
# The chance of each edit at a place: one of ten new digits, a deletion, one of ten insertions.
_CHANGE, _DELETION, _INSERTION = 0.1, 1.0, 0.08


def sketch_hashes(integers: Indices) -> NDArray[np.uint32]:
    return shorten(hash_numbers(integers.astype(np.int64)))


def small_integers(sketch: Sketch) -> Indices:
    """Return the number behind each hash, or SMALL for any other value."""
    hashes, numbers = _small_hashes()
    places = find(hashes, sketch.hashes)
    return np.where(places >= 0, numbers[places], SMALL)


class IntegerTypos:
    """One column's small integers. Each array has an entry for each of those in `numbers`."""

    def __init__(self, values: Indices, counts: Indices) -> None:
        rows = np.bincount(values, counts, SMALL + 1)[:SMALL]
        once = _after_one_edit(rows)
        twice = _after_one_edit(once[: SMALL // 10])
        reached = np.array(_EDITS) @ [once, twice, _after_one_edit(twice[: SMALL // 10])]
        self.numbers = np.flatnonzero(rows)
        self._rows, self._all_reached = rows[self.numbers], reached.sum()
        self._reached = reached[self.numbers] + counts.sum() * _STRAY
        self._total = counts.sum()
        # Closing up empty stretches leaves each number its neighbours, and shortens the arrays.
        self._places = np.cumsum(np.diff(self.numbers, prepend=-SMALL).clip(max=len(_NEIGHBOURS)))

    def real(self, rate: float) -> Floats:
        """Return the chance that each number is real, if `rate` of the rows are typos."""
        rows, typos = self._rows, rate * self._reached
        own = np.maximum(rows - typos, 1)
        if_typo = np.exp(_log_chance(rows, typos))
        if_alone = _ALONE / (rows + 1) / (2 + np.log(rows))
        is_mostly_rare = rows[rows <= _RARE_ROWS].sum() > _MOSTLY * rows.sum()
        margin = _DEVIATIONS * np.sqrt(typos) + (0 if is_mostly_rare else _EXTRA_ROWS)
        real = 1.0 * (rows > _TIMES_TYPOS * typos + margin)
        # Where nearly all real numbers are common, a rare one is all the less likely to be real.
        low = np.quantile(rows[real > 0], _LOW_QUANTILE) if real.any() else 1
        is_in_keeping = np.minimum(rows / low, 1)
        for _ in range(_ROUNDS):
            density = self._around(real)
            usual = np.maximum(
                (self._around(real * own) + EPSILON) / (density + EPSILON) + typos, _LEAST_USUAL
            )
            if_usual = np.exp((rows - 1) * np.log1p(-1 / usual)) / usual
            if_real = (density * if_usual + if_alone) * is_in_keeping
            real = if_real / (if_real + (_ROOM_FOR_TYPOS - density) * if_typo)
            # More typos than the rate allows mean that real numbers here do stand alone.
            if_alone *= max((1 - real) @ rows / (rate * rows.sum() + _LEAST_TYPOS), 1) ** 2
        return real

    def estimate_rate(self) -> tuple[float, float]:
        """Return the share of rows with a typo, and how many rows could have shown one."""
        rate, exposed = _FIRST_RATE, 0.0
        for _ in range(2):
            real = self.real(rate)
            exposed = max(self._all_reached - real @ self._reached, 0)
            rate = max((1 - real) @ self._rows / (exposed + 1), _LOWEST_RATE)
            # Good and Turing: the numbers that typos missed weigh as much as those they hit once.
            hit_once, once = (1 - real) @ (self._rows == 1), self._typos_from(real)
            unreached = once.sum() - once[self.numbers].sum()
            rate = min(
                rate, (2 * hit_once + _PRIOR_HITS) / (unreached + _PRIOR_ROWS), _HIGHEST_RATE
            )
        return float(rate), exposed * (rate < TOO_NOISY)

    def highest_plausible(self, rate: float) -> float:
        """Bound an estimate by the marks that so many typos would have left.

        Added digits put rows far above the real numbers, and typos scatter where ids that are
        really absent keep together.
        """
        real = self.real(rate)
        greatest = self.numbers[real > LIKELY_REAL].max(initial=0)
        far_above = 1 - self._rows[self.numbers <= 2 * greatest].sum() / self._total
        by_band = np.bincount(_BANDS, self._typos_from(real))
        is_empty = np.bincount(_BANDS[self.numbers], minlength=len(by_band)) == 0
        unhit = (2 + np.count_nonzero(by_band[is_empty]) / 2) / (by_band @ is_empty + 1)
        return float(min(rate, far_above / _FAR_ABOVE, unhit))

    def _typos_from(self, real: Floats) -> Floats:
        """Where one edit takes the real numbers. A typo need not have been mistyped again."""
        is_sure = (real > LIKELY_REAL) & (self._rows > _SOURCE * self._rows.max())
        return _after_one_edit(np.bincount(self.numbers, self._rows * is_sure, SMALL))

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


def _after_one_edit(rows: Floats) -> Floats:
    """Return the rows that each small number would get if every row had one edit."""
    targets, chances = _single_edits()
    held = np.flatnonzero(rows)
    moved = chances[held] * rows[held, None]
    return np.bincount(targets[held].ravel(), moved.ravel(), SMALL + 1)[:SMALL]


@cache
def _single_edits() -> tuple[Indices, Floats]:
    """For each small number, what one changed, dropped or added digit makes of it, how likely."""
    numbers, digits = np.arange(SMALL, dtype=np.int32)[:, None], np.arange(10, dtype=np.int32)
    length = 1 + (numbers >= 10 ** np.arange(1, _DIGITS)).sum(axis=1, keepdims=True)
    targets, chances = [], []
    for place in range(_DIGITS + 1):
        unit = 10**place
        above, below = numbers // (10 * unit), numbers % unit
        for target, size, weight in (
            ((above * 10 + digits) * unit + below, length, _CHANGE * (place < length)),
            (above * unit + below, length - 1, _DELETION * (place < length)),
            (
                (numbers // unit * 10 + digits) * unit + below,
                length + 1,
                _INSERTION * (place <= length),
            ),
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
