"""Judge from a column's sketch alone which of its values are real, and which are typos.

A typo is rare beside the value that it came from. Among small integers it is also likely to spell
another number, so there the rows that slips would put on each number are worked out.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..profiler.hashing import hash_numbers
from .arrays import Floats, Indices, find
from .catalogue import Column

_DIGITS = 4
_SMALL = 10**_DIGITS
_SECOND_SLIP = 0.3  # the share of typos with more than one slip
_DISPERSION = 8  # the shape of the negative binomial for the rows that typos put on a number
_WINDOW = np.ones(11) / 11
_ENOUGH_ROWS = 20


@dataclass(frozen=True)
class Noise:
    real: Floats  # for each hash of the sketch, the chance that it is no typo
    rate: float | None  # the share of rows with a typo, if the column can show it
    span: tuple[int, int] | None = None  # of its real values, if they are integers


def estimate_noise(column: Column) -> Noise:
    sketch = column.sketch
    if column.is_number and sketch.is_complete:
        hashes, numbers = _small_hashes()
        places = find(hashes, sketch.hashes)
        if sketch.counts[places >= 0].sum() > 0.8 * sketch.counts.sum():
            return _among_integers(column, np.where(places >= 0, numbers[places], _SMALL))
    real, rate = _by_counts(sketch.counts)
    return Noise(real, rate, _span_from_statistics(column))


def sketch_hashes(integers: Indices) -> NDArray[np.uint32]:
    return (hash_numbers(integers.astype(np.int64)) >> np.uint64(32)).astype(np.uint32)


def _by_counts(counts: Indices) -> tuple[Floats, float | None]:
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    rows = int(counts.sum())
    if once > 0.3 * rows or rows < _ENOUGH_ROWS:
        return np.ones(len(counts)), None
    # Real values that occur once are seldom more than twice as many as those that occur twice.
    real = np.where(counts == 1, min(1, (2 * twice + 0.5) / max(once, 1)), 1.0)
    likeliest_typo = once / rows * counts.max() / 4
    real = np.minimum(real, np.clip(counts / max(likeliest_typo, 1), 0, 1) ** 2)
    return real, float((1 - real) @ counts / rows)


def _span_from_statistics(column: Column) -> tuple[int, int] | None:
    if column.type != "int" or None in (column.minimum, column.maximum, column.median, column.iqr):
        return None
    reach = 1.5 * (column.iqr or 0)  # one inserted digit would stretch the range tenfold
    low = int(max(column.minimum, column.median - reach))
    high = int(min(column.maximum, column.median + reach))
    return (low, high) if -(2**53) < low <= high < 2**53 else None


def _among_integers(column: Column, values: Indices) -> Noise:
    """`values` has the number behind each hash, or _SMALL for any other value."""
    counts = column.sketch.counts
    rows = np.bincount(values, counts, _SMALL + 1)[:_SMALL]
    once = _slip(rows)
    reached = (1 - _SECOND_SLIP) * once + _SECOND_SLIP * _slip(once[: _SMALL // 10])
    reached += counts.sum() * 1e-6
    held = np.flatnonzero(rows)
    seen = rows[held]
    density = np.convolve(rows > 0, _WINDOW, "same")[held]
    usual = np.maximum(np.convolve(rows, _WINDOW, "same")[held] / density, 1.05)
    if_real = -np.log(usual) + (seen - 1) * np.log1p(-1 / usual)
    if_real = np.maximum(if_real, -2 * np.log(seen + 3))  # a real value may stand out from the rest
    around = reached[np.clip(held[:, None] + np.arange(-5, 6), 0, _SMALL - 1)].mean(axis=1)
    rate = 0.08
    for _ in range(4):  # expectation and maximisation
        by_chance = 1 - np.exp(-rate * around)
        prior = np.clip((density - 1 / 11 - by_chance) / (1.05 - by_chance), 0.02, 0.95)
        odds = np.log(prior / (1 - prior)) + if_real - _log_chance(seen, rate * reached[held])
        real = 1 / (1 + np.exp(-np.clip(odds, -30, 30)))
        exposed = reached.sum() - real @ reached[held]
        rate = float(np.clip((1 - real) @ seen / (exposed + 1), 1e-7, 0.25))
    chances = np.zeros(_SMALL + 1)
    chances[held] = real
    others = np.where(counts > 1 + rate * counts.max() / 50, 1.0, np.exp(-100 * rate))
    sure = held[real > 0.5]
    is_whole = len(sure) > 0 and (column.type != "float" or bool((values < _SMALL).all()))
    return Noise(
        np.where(values < _SMALL, chances[values], others),
        rate if exposed >= _ENOUGH_ROWS else None,
        (int(sure[0]), int(sure[-1])) if is_whole else None,
    )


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
    return np.bincount(targets[held].ravel(), moved.ravel(), _SMALL + 1)[:_SMALL]


@cache
def _slips() -> tuple[Indices, Floats]:
    """For each small number, what one changed, dropped or added digit makes of it, how likely."""
    numbers, digits = np.arange(_SMALL, dtype=np.int32)[:, None], np.arange(10, dtype=np.int32)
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
            targets.append(np.minimum(target, _SMALL))
            chances.append(weight * (has_no_leading_zero & (size > 0) & (target != numbers)))
    weights = np.hstack(chances)
    return np.hstack(targets), weights / weights.sum(axis=1, keepdims=True)


@cache
def _small_hashes() -> tuple[NDArray[np.uint32], Indices]:
    hashes = sketch_hashes(np.arange(_SMALL))
    order = np.argsort(hashes)
    return hashes[order], order
