"""Bound the chance that a measure goes with a contrast by luck, when rows depend on each other."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..design import NEGLIGIBLE, Entity, Order
from ..variables import Floats, Ints, Mask, Variable
from .measures import Measure

RISK = 0.05  # of any false finding in a table
# Families of tests that share it: single conditions, combinations, time, reversals, and the rest.
# One share more is kept back, since design effects are estimates.
FAMILIES = 6
_FEWEST_ENTITIES = 3  # in a subgroup; or else it is about them, and not about its condition
_MOST_STATES = 12  # a column of so few names that settles the measure restates it
_LEAST_LEFT = 0.02  # of a contrast's variance, once the entities and the drift are taken out


def needed(tests: float) -> float:
    """Return the squared z under which no contrast can be significant among so many."""
    return 2 * math.log(max(tests, 1) * FAMILIES / RISK)


def bennett(contrast: Floats, scores: Floats, rows: int) -> float:
    """Return minus the log of a bound on the chance of so large a sum of products.

    Both are centred. Bennett's inequality stays true for rare values, where the normal curve fails.
    """
    total, variance = contrast @ scores, (contrast @ contrast) * (scores @ scores) / rows
    if total <= 0 or variance <= 0:
        return 0
    reach = max(contrast.max() * scores.max(), contrast.min() * scores.min())
    ratio = reach * total / variance
    return float(variance / reach**2 * ((1 + ratio) * math.log1p(ratio) - ratio))


def centred(values: Floats | Mask, known: Mask) -> Floats:
    return np.where(known, values - values[known].mean(), 0) if known.any() else 0.0 * known


def group_means(scores: Floats, groups: Ints, known: Mask) -> Floats:
    """Replace each known score with the mean of its group."""
    means = np.bincount(groups, scores) / np.maximum(np.bincount(groups, known), 1)
    return means[groups] * known


class Judge:
    def __init__(self, entities: Sequence[Entity], orders: Sequence[Order]) -> None:
        self.entities, self.orders = entities, orders
        self.dependences = cache(self._find_dependences)

    def chance(
        self,
        measure: Measure,
        contrast: Floats | Mask,
        *,
        by: Sequence[Variable] = (),
        groups: Ints | None = None,
        among: Mask | None = None,
        along: Variable | None = None,
    ) -> float:
        """Return a bound on the chance that the measure goes with `contrast` so much by luck.

        The contrast is made of the columns `by`, whose whole effect `groups` can express. The
        caller allows for drift `along` a time.
        """
        known = measure.known if among is None else measure.known & among
        weights, scores = centred(contrast, known), centred(measure.ranks, known)
        weights *= np.sign(weights @ scores)
        exponent = bennett(weights, scores, int(known.sum()))
        if not exponent or (
            contrast.dtype == bool and self._is_anecdote((contrast > 0) & known, by)
        ):
            return 1
        fitted = weights * (weights @ scores) / (weights @ weights)
        left = scores - (fitted if groups is None else group_means(scores, groups, known))
        bounds, hindering = [exponent], []
        for each in self.dependences(measure):
            if isinstance(each, Order):
                # A fit takes out some drift that is mere luck, so what it leaves counts twice.
                effect = each.effect(weights, left) ** 2 if along not in each.times else 1
                effect = min(effect, each.effect(weights, scores)) if effect > 1 else 1
                bounds.append(exponent / effect)
            elif each.is_constant(scores):
                sizes = np.bincount(each.codes, known)
                own, other = (
                    centred(np.bincount(each.codes, values) / np.maximum(sizes, 1), sizes > 0)
                    for values in (weights, scores)
                )
                bounds.append(bennett(own, other, int((sizes > 0).sum())))
                effect = exponent / max(bounds[-1], 1e-9)
            elif _is_named_by(each, by):
                continue
            else:
                effect = each.effect(weights, scores - fitted)
                bounds.append(_among_entities(exponent, effect, fitted, scores, len(each.sizes)))
            if effect > NEGLIGIBLE:
                hindering.append(each)
        if not hindering:
            return 2 * math.exp(-min(bounds))
        within = self._within(weights, scores, hindering)
        orders: list[Entity | Order] = [each for each in hindering if isinstance(each, Order)]
        if within and 0 < len(orders) < len(hindering):
            # The entities' means hold the drift too. Taking them out puts the same jumps in both
            # series, so the tie also has to show in their own changes.
            within = min(within, self._within(weights, scores, orders))
        best = max(min(bounds), within)
        return 4 * math.exp(-min(best, exponent))

    def _find_dependences(self, measure: Measure) -> list[Entity | Order]:
        """Return the entities and the orders in which the measure resembles itself."""
        scores, size = measure.ranks, len(measure.ranks)
        entities = [
            each
            for each in self.entities
            if each.column.name != measure.column.name
            and (
                each.is_anonymous or len(each.sizes) > _MOST_STATES or not each.is_constant(scores)
            )
            and each.correlation(scores) * (each.sizes @ each.sizes / size - 1) > NEGLIGIBLE - 1
        ]
        steady = np.ones(size)
        orders = (each for each in self.orders if measure.column.name not in each.blocks)
        return [*entities, *(o for o in orders if o.effect(steady, scores) > NEGLIGIBLE)]

    def _is_anecdote(self, inside: Mask, by: Sequence[Variable]) -> bool:
        ids = [each for each in self.entities if each.is_anonymous and not each.column.is_ordered]
        own = [each for each in ids if any(each.column.name == column.name for column in by)]
        least = max((len(each.sizes) for each in own), default=0)
        finer = [each for each in ids if len(each.sizes) > least] if by else []
        return any(len(np.unique(each.codes[inside])) < _FEWEST_ENTITIES for each in finer)

    def _within(self, weights: Floats, scores: Floats, hindering: list[Entity | Order]) -> float:
        """Test again on what varies within entities, and from one row to the next."""
        before = weights @ weights
        orders = [each for each in hindering if isinstance(each, Order)]
        for each in (*(each for each in hindering if each not in orders), *orders[:1]):
            weights, scores = each.remove(weights), each.remove(scores)
        products = weights * scores
        least = (1e-9 if orders else _LEAST_LEFT) * before
        if (
            weights @ weights <= least
            or scores @ scores < 1e-6
            or products.sum() <= 1e-9 * before**0.5
        ):
            return 0
        # Differences of independent values are correlated, which adds a half to the variance.
        effect = max([1.5 if orders else 1, *(each.effect(weights, scores) for each in orders)])
        spread = products @ products
        for entity in (each for each in hindering if isinstance(each, Entity)):
            sums = np.bincount(entity.codes, products - products.mean())
            spread = max(spread, sums @ sums / effect)
        return float(products.sum() ** 2 / spread / effect / 2)


def _is_named_by(entity: Entity, by: Sequence[Variable]) -> bool:
    """That towns differ is a finding about towns, though it is none that customers do."""
    return not entity.is_anonymous and any(entity.column.name == column.name for column in by)


def _among_entities(
    exponent: float, effect: float, fitted: Floats, scores: Floats, count: int
) -> float:
    """Allow for the design effect, and as Student's t does for its having been estimated."""
    if effect <= 1:
        return exponent
    left = max(1 - float(fitted @ fitted / (scores @ scores)), 0.05)
    freedom = (count - 2) / (1 - 1 / effect) ** 2
    return min(freedom / 2 * math.log1p(2 * exponent / effect / left / freedom), exponent)
