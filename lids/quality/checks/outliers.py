"""Values that lie beyond an empty stretch which the column's own tail cannot account for.

In a tail, the steps between the logarithms of the largest values are about exponential, and their
scale is Hill's estimate. A long tail has large steps throughout; an error has one alone. A value
in the wrong unit also keeps its digits, so it ends in more zeros than its neighbours do.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...tables.format import TIME_OF_DAY
from ..arrays import Floats, Integers, last_digit, quantile, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import NOTE, WARNING
from ..table import CheckedTable
from ..writing import write_number
from .context import is_explained

_FEWEST_ROWS = 20
_MOST_BEYOND = 0.05  # of the rows; more are a group of their own
_TAIL = 40  # rows below a step, from which the tail's scale is estimated
_FAR, _APART = 3, 1.8  # times the largest of the other values
_FAR_BELOW = 5  # times smaller than the least; sizes often begin abruptly
_SURE, _ODD = 9, 7  # minus the logarithm of a chance: one in 8,000, one in 1,000
_SURE_IF_NEAR = 11  # as where the values end abruptly, and one lies at twice the largest
_FACTORS = (10, 100, 1000, 10_000, 1_000_000)
_DIGITS_OF_A_MEASUREMENT = 9  # a number with more was computed, and its last digits say nothing
_YEAR = 365


@dataclass(frozen=True)
class _Step:
    first: int  # the place of the first value beyond it
    ratio: float
    surprise: float
    digit_surprise: float

    @property
    def is_sure(self) -> bool:
        needed = _SURE if self.ratio >= _FAR else _SURE_IF_NEAR
        return self.digit_surprise >= _ODD or self.surprise >= needed


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_amount and column.format.notation != TIME_OF_DAY:
            yield from far_values(table, column)


def far_values(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    numbers, counts = column.tally
    if len(numbers) < 4 or counts.sum() < _FEWEST_ROWS:
        return
    for sign in (1, -1):
        ordered, weights = sign * numbers[::sign], counts[::sign]
        # How far out each value lies: from the other end, from zero, and as a fraction.
        scales = [ordered - quantile(ordered, weights, _MOST_BEYOND)]
        if column.is_amount and ordered[-1] > 0:
            scales.insert(0, ordered)
        elif column.is_amount and ordered[-1] < 0:
            scales.append(-1 / ordered)
        steps = [_find_step(each, weights, has_digits=each is ordered) for each in scales]
        found = [step for step in steps if step]
        if len(scales) > 1 and ordered[-1] < 0 and steps[-1] and steps[-1].ratio < _FAR_BELOW:
            found.pop()
        if not found:
            continue
        step = min(found, key=lambda s: (s.digit_surprise < _ODD, not s.is_sure, s.first))
        low, high = (quantile(ordered, weights, share) for share in (0.25, 0.75))
        least = 5 * _YEAR if column.is_date else high - low if ordered[0] < 0 < ordered[-1] else 0
        if ordered[step.first] - ordered[step.first - 1] < least:
            continue
        rows = column.rows_of(sign * column.values >= ordered[step.first])
        yield _issue(table, column, rows, step, sign * ordered[: step.first], weights[: step.first])


def _find_step(sizes: Floats, counts: Integers, *, has_digits: bool) -> _Step | None:
    """Return the lowest step that is sure, or else the most surprising one."""
    beyond = counts[::-1].cumsum()[::-1]
    most = max(_MOST_BEYOND * counts.sum(), 1)
    start = max(int(np.argmax(beyond <= most)), int(np.argmax(sizes > 0)) + 3)
    if beyond[-1] > most or start >= len(sizes) or sizes[start - 1] <= 0:
        return None
    ratios, steps = sizes[start:] / sizes[start - 1 : -1], []
    for first in (start + np.flatnonzero(ratios >= _APART)).tolist():
        below = slice(max(first - _TAIL, int(np.argmax(sizes > 0))), first)
        tail = np.log(np.repeat(sizes[below], np.minimum(counts[below], _TAIL))[-_TAIL:])
        # Among whole numbers the steps cannot be smaller than one.
        scale = max(np.mean(tail - tail[0]), np.log(sizes[first - 1] / sizes[first - 2]) / 2, 1e-9)
        ratio, outside = sizes[first] / sizes[first - 1], len(sizes) - first
        surprise = len(tail) * np.log1p(min(outside, 10) * np.log(ratio) / scale / len(tail))
        digit_surprise = 0.0
        if has_digits:
            own, theirs = last_digit(sizes[first:]).min(), last_digit(sizes[below])
            is_rounded = np.median(np.log10(sizes[below]) - theirs) < _DIGITS_OF_A_MEASUREMENT
            # Counts such as "2K" are rounded from some size on, and the first of those is common.
            is_cut = theirs[-1] >= own and counts[first - 1] > 2 * np.median(counts[below])
            if is_rounded and not is_cut and own >= np.quantile(theirs, 0.2) + 2:
                chance = (np.count_nonzero(theirs >= own) + 1) / (len(theirs) + 2)
                digit_surprise = -outside * np.log(chance)
        steps.append(_Step(first, ratio, surprise, digit_surprise))
    odd = [step for step in steps if step.ratio >= _FAR and step.surprise >= _ODD]
    # Values in another unit make every step below them look surprising too.
    sure = [s for s in steps if s.digit_surprise >= _ODD] or [s for s in steps if s.is_sure]
    return sure[0] if sure else max(odd, key=lambda step: step.surprise, default=None)


def _issue(
    table: CheckedTable,
    column: CheckedColumn,
    rows: Integers,
    step: _Step,
    others: Floats,
    counts: Integers,
) -> Issue:
    rule, values = Rule("no outliers", (column.name,)), column.row_values(rows)
    what = "Lies far from all other values"
    has_digits = step.digit_surprise >= _ODD
    is_sparse = counts.max() > 0.8 * counts.sum() and step.ratio < 10
    is_repeated = step.ratio < 10 and len(rows) > _TAIL * len(np.unique(values))
    is_group = is_repeated or (step.ratio < _FAR and len(rows) > _TAIL)
    is_natural = not has_digits and (is_sparse or is_group or is_explained(table, column, rows))
    if not step.is_sure or is_natural:
        return Issue(Kind.OUTLIER, NOTE, rule, column, what, "It may well be real.", rows)
    is_tight = np.abs(others).min() * 10 > np.abs(others).max()
    power = find_power(values, others, counts) if column.is_amount else None
    if power and abs(power) >= 2 and (has_digits or is_tight) and not column.format.notation:
        size = "large" if power > 0 else "small"
        what = f"Is {10 ** abs(power):,} times too {size}, as if in another unit"
        texts = [write_number(column, value / 10.0**power) for value in values.tolist()]
        return Issue(Kind.OUTLIER, WARNING, rule, column, what, "Convert them.", rows, texts)
    advice = f"Check them at the source, and their {'year' if column.is_date else 'unit'}."
    return Issue(Kind.OUTLIER, WARNING, rule, column, what, advice, rows)


def find_power(values: Floats, others: Floats, counts: Integers) -> int | None:
    """Return the one power of ten that gives the values both the others' size and their digits."""
    usual = np.abs(sample(np.repeat(others, counts), 2000))
    usual, values = usual[usual > 0], np.abs(sample(values, 200))
    if not len(usual) or not values.all():
        return None
    sizes, digits, own_digits = np.log10(usual), last_digit(usual), last_digit(values)
    width, fits = max(sizes.std() / 3, 0.02), {}
    for power in (int(sign * np.log10(factor)) for factor in _FACTORS for sign in (1, -1)):
        near = np.exp(-0.5 * ((np.log10(values)[:, None] - power - sizes) / width) ** 2)
        fits[power] = (near * (own_digits[:, None] - power == digits)).mean(axis=1)
    scores = {power: np.log(fit + 1e-4 / len(usual)).sum() for power, fit in fits.items()}
    best, second = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    restored = values / 10.0**best
    are_inside = (restored >= usual.min() / 2) & (restored <= 2 * np.abs(others).max())
    return best if scores[best] - scores[second] >= 5 and are_inside.all() else None
