"""Find formulas of two columns that say more of the target than all single columns do together.

The target is first explained by a sum of step functions, one of each column. A formula counts if
what is left differs between its quantiles by more than the luckiest of all candidates would.
"""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from ..catalog.table import Column
from ..tables.roles import Role
from .cells import ARITHMETIC, DAYS_BETWEEN, GROUP_MEAN, GROUP_OFFSET
from .sample import BINS, Floats, Sample, bin_means

# The columns that are paired: those that say most of the target alone.
_MOST_NUMBERS, _MOST_DATES, _MOST_GROUPS, _MOST_GROUPED = 16, 6, 4, 8
_MOST_EXPLAINING, _PASSES, _PRIOR_ROWS = 40, 2, 5
_ROWS_A_GROUP, _ROWS_A_BIN, _FEWEST_ROWS = 4, 25, 100
_LEAST_SURPRISE = 4.5  # standard deviations; chance passes it once in 300,000 candidates
_LEAST_SHARE = 0.01  # of the target's variance
_SAME_ORDER = 0.97  # a formula with this rank correlation only repeats one of its columns
_SHORTLIST, _MOST_FORMULAS = 30, 6
_DATES_WITHOUT_TARGET = 4


class Formula(NamedTuple):
    operation: str
    left: Column
    right: Column
    share: float = 0.0  # of the target's variance, beyond single columns and earlier formulas


def date_differences(dates: list[Column]) -> tuple[Formula, ...]:
    pairs = combinations(dates[:_DATES_WITHOUT_TARGET], 2)
    return tuple(Formula(DAYS_BETWEEN, later, earlier) for earlier, later in pairs)


def find_formulas(sample: Sample) -> tuple[Formula, ...]:
    """Return the strongest first. Each is judged on what the earlier ones leave."""
    count = int(np.clip(len(sample.values) // _ROWS_A_BIN, 4, BINS))
    rows = len(sample.values) // count * count
    with np.errstate(all="ignore"):
        candidates = list(_candidates(sample)) if rows >= _FEWEST_ROWS else []
        if not candidates:
            return ()
        values = np.array([each[:rows] for *_, each in candidates], np.float32)
    # [candidates, bins, rows of a bin]; missing values come last.
    order = np.argsort(values, axis=1).reshape(len(values), count, -1)
    residual, found = _residual(sample)[:rows], list[Formula]()
    shortlist = np.argsort(-_measure(order, residual)[0], kind="stable")[:_SHORTLIST].tolist()
    while shortlist and len(found) < _MOST_FORMULAS:
        surprises, shares = _measure(order[shortlist], residual)
        best = int(surprises.argmax())
        if surprises[best] < _LEAST_SURPRISE:
            break
        at = shortlist.pop(best)
        operation, left, right, _ = candidates[at]
        ranks = np.argsort(order[at].ravel())
        repeats = (abs(_correlate(ranks, sample.scores[:rows, each])) for each in (left, right))
        if shares[best] >= _LEAST_SHARE and max(repeats) < _SAME_ORDER:
            columns = sample.columns[left], sample.columns[right]
            found.append(Formula(operation, *columns, round(float(shares[best]), 4)))
            residual = residual - bin_means(ranks * count // rows, residual)
    return tuple(found)


def _candidates(sample: Sample) -> Iterator[tuple[str, int, int, Floats]]:
    values, columns = sample.values, sample.columns
    useful = [at for at in np.argsort(-sample.explained, kind="stable") if columns[at].distinct > 2]
    numbers = [at for at in useful if columns[at].role == Role.QUANTITY][:_MOST_NUMBERS]
    dates = [at for at in useful if columns[at].role == Role.TIME][:_MOST_DATES]
    for earlier, later in combinations(sorted(dates), 2):
        yield DAYS_BETWEEN, later, earlier, values[:, later] - values[:, earlier]
    for (left, right), (sign, function) in product(
        combinations(sorted(numbers), 2), ARITHMETIC.items()
    ):
        # Divide by the column that is further from 0.
        if sign == "/" and (values[:, right] <= 0).sum() > (values[:, left] <= 0).sum():
            left, right = right, left
        yield sign, left, right, function(values[:, left], values[:, right])
    groups = [at for at in useful if not sample.is_ordered[at]]
    groups = [at for at in groups if columns[at].distinct * _ROWS_A_GROUP <= columns[at].filled]
    for group, number in product(groups[:_MOST_GROUPS], numbers[:_MOST_GROUPED]):
        levels = np.nan_to_num(values[:, group] + 1).astype(np.intp)
        known = np.isfinite(own := values[:, number])
        sums = np.bincount(levels, np.where(known, own, 0))
        means = (sums / np.bincount(levels, known))[levels]
        yield GROUP_MEAN, number, group, means
        yield GROUP_OFFSET, number, group, own - means


def _residual(sample: Sample) -> Floats:
    """Backfit a step function of each column."""
    residual, parts = sample.outcome.copy(), dict[int, Floats]()
    explaining = np.argsort(-sample.explained, kind="stable")[:_MOST_EXPLAINING].tolist()
    for at in [at for at in explaining if sample.explained[at] > 0] * _PASSES:
        residual += parts.get(at, 0)
        parts[at] = bin_means(sample.bins[:, at], residual, _PRIOR_ROWS)
        residual -= parts[at]
    return residual


def _measure(order: np.ndarray, residual: Floats) -> tuple[Floats, Floats]:
    """Return each candidate's chi-square as a normal score, and the variance that it explains."""
    statistic, shares = np.zeros((2, len(order)))
    _, count, size = order.shape
    for each in np.ascontiguousarray(residual.T, np.float32):
        grouped = each[order]
        squared_sums = np.square(grouped.sum(axis=2))
        # A bin's own spread is its measure, but it may not be much below that of all rows.
        spreads = np.einsum("cbr,cbr->cb", grouped, grouped).clip(each.var() * size / 2 + 1e-12)
        statistic += (squared_sums / spreads).sum(axis=1)
        shares += squared_sums.sum(axis=1) / size - count * each.var()
    variance = 2 / (9 * count * residual.shape[1])  # Wilson and Hilferty's approximation
    return (np.cbrt(statistic / count / residual.shape[1]) - 1 + variance) / variance**0.5, shares


def _correlate(some: np.ndarray, others: Floats) -> float:
    return float(np.corrcoef(some, others)[0, 1]) if others.std() else 0.0
