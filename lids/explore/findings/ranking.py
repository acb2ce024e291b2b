"""Of many true findings, choose those that do not repeat each other."""

import heapq
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..variables import Floats, Ints, Mask
from .contrasts import Measure, Scores
from .subgroup import Finding

_MOST_CANDIDATES = 400
_AGAIN = 0.85  # of a finding's weight is left, for each earlier one about the same column
_LEAST_UNEXPLAINED, _LARGE_EFFECT = 0.3, 0.4
_SAME_MEASURE = 0.95  # a correlation
_RESTATEMENT = 0.5  # of a measure's variance; a column that explains more is much the same thing


def most_distinct(candidates: list[Finding], most: int, most_a_pair: int) -> list[Finding]:
    """Pick findings in turn, each by what those before it leave unexplained.

    A weight can only fall, so only the best in the queue is ever worked out again.
    """
    candidates = sorted(candidates, key=lambda each: -each.weight)[:_MOST_CANDIDATES]
    queue = [(-each.weight, at, 0) for at, each in enumerate(candidates)]
    scores_of = lru_cache(maxsize=4)(Scores)
    found: list[Finding] = []
    restatements: list[Finding] = []
    sweeping: list[Finding] = []  # those that speak for their whole column

    @lru_cache(maxsize=4)
    def residuals(measure: Measure, earlier: tuple[Finding, ...]) -> Floats:
        scores = scores_of(measure)
        if not earlier:
            return scores.standard
        left, last = residuals(measure, earlier[:-1]), earlier[-1]
        codes = last.partition.codes[scores.rows]
        return left - _fitted(left, codes + 1 if last in sweeping else codes == last.at)

    while queue and len(found) < most:
        _, at, known = heapq.heappop(queue)
        each = candidates[at]
        columns = {each.column, each.measure.column}
        of_pair = [other for other in found if {other.column, other.measure.column} == columns]
        if len(of_pair) >= most_a_pair or any(
            other.partition is each.partition and (other in sweeping or _overlap(each, other))
            for other in of_pair
        ):
            continue
        if known == len(found):
            if any(_has_copied_measure(each, other, scores_of) for other in found):
                continue
            scores = scores_of(each.measure)
            explained = _fitted(scores.standard, each.partition.codes[scores.rows] + 1)
            # A near copy of the measure is worth a mention, but would explain all else away.
            variance = scores.standard.var()
            if explained.var() > _RESTATEMENT * variance:
                # That two numbers rise together is said once, however many such pairs there are.
                if most_a_pair == 1 and restatements and each.test[0] == "in":
                    continue
                restatements.append(each)
            if each.test[0] == "in" or each.trend(scores) or explained.var() > 0.9 * variance:
                sweeping.append(each)
            found.append(each)
            continue
        alike = [other for other in found if other.measure.column is each.measure.column]
        left = 1.0
        if earlier := tuple(other for other in alike if other not in restatements):
            scores = scores_of(each.measure)
            inside = each.partition.codes[scores.rows] == each.at
            rest = residuals(each.measure, earlier)
            noise = rest.std() * (each.size * each.others / len(rest)) ** 0.5
            is_clear = abs(rest[inside].sum()) > 2.5 * noise
            left = is_clear * rest[inside].sum() / scores.standard[inside].sum()
        repeats = sum(other.column in columns for other in found)
        if most_a_pair == 1:
            repeats += sum(other.measure.column in columns for other in found)
        if each.test[0] == "==" and abs(each.effect) > _LARGE_EFFECT:
            left = max(left, _LEAST_UNEXPLAINED)  # which column is the cause is not known
        if left >= _LEAST_UNEXPLAINED:
            heapq.heappush(queue, (-each.weight * min(left, 1) * _AGAIN**repeats, at, len(found)))
    return found


def _fitted(values: Floats, codes: Ints | Mask) -> Floats:
    """Replace each value with the mean of its group."""
    places = codes.astype(np.intp)
    return (np.bincount(places, values) / np.maximum(np.bincount(places), 1))[places]


def _has_copied_measure(
    one: Finding, other: Finding, scores_of: Callable[[Measure], Scores]
) -> bool:
    """Whether two findings are about one subgroup, in columns that are nearly the same."""
    if (one.partition, one.at) != (other.partition, other.at) or one.measure == other.measure:
        return False
    both = np.zeros((2, len(one.partition.codes)))
    for row, scores in zip(both, map(scores_of, (one.measure, other.measure)), strict=True):
        row[scores.rows] = scores.standard
    return bool(abs(np.corrcoef(both).flat[1]) > _SAME_MEASURE)


def _overlap(one: Finding, other: Finding) -> bool:
    """Whether two subgroups of a column are the same, or one is mostly what the other is not."""
    is_pair = one.partition.size == 2 and min(one.at, other.at) >= 0
    return one.at == other.at or is_pair or one.is_bulk
