"""Subgroups of several conditions. All pairs are scanned; the agent's scouts go deeper."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..dependence import totals
from ..variables import Floats, Mask
from .conditions import FEWEST_ROWS, Condition, Partition
from .evidence import Evidence
from .measures import Measure
from .significance import needed
from .subgroup import Subgroup

_MOST_CONDITIONS, _MOST_LEVELS = 160, 10
_MOST_ROWS, _MOST_WORK = 16_000, 6e9  # multiplications, for the measures beside the focus
_TRIED_A_MEASURE = 3
# Of a subgroup's difference, the least that its conditions' own effects must leave unexplained.
_INTERPLAY = 0.45


def find(evidence: Evidence) -> Iterator[Subgroup]:
    conditions = _coarse_conditions(evidence)
    if len(conditions) < 2:
        return
    some = slice(None, None, len(evidence.rows) // _MOST_ROWS + 1)
    masks = np.array([each.mask[some] for each in conditions], np.float32)
    counts = masks @ masks.T
    places = np.array([evidence.columns.index(each.column) for each in conditions])
    for measure in evidence.measures[: max(int(_MOST_WORK / masks.size / len(masks)), 12)]:
        known, scores = measure.known[some], measure.standard[some].astype(np.float32)
        sizes = counts if known.all() else (masks * known) @ masks.T
        clarity = _clarity(sizes, (masks * scores) @ masks.T, known.sum(), scores.sum())
        is_news = np.array([evidence.can_explain(c, measure.column) for c in evidence.columns])
        clarity *= np.outer(is_news[places], is_news[places]) * (places[:, None] < places)
        for _ in range(_TRIED_A_MEASURE):
            one, other = np.unravel_index(clarity.argmax(), clarity.shape)
            if clarity[one, other] ** 2 < 0.4 * needed(_tests(evidence, 2)):
                break
            clarity[np.ix_(places == places[one], places == places[other])] = 0
            if found := _polished(evidence, measure, [conditions[one], conditions[other]]):
                yield found


def complete(
    evidence: Evidence, measure: Measure, scores: Floats, leads: Iterable[Sequence[Condition]]
) -> Iterator[Subgroup]:
    """Add to each pair of filters the one condition under which `scores` stand out most."""
    for lead in leads:
        used = {each.column for each in lead}
        among = _all_of(lead) & measure.known
        sign = 1 if scores[among].sum() > 0 else -1
        partitions = [
            each
            for each in evidence.partitions
            if each.column not in used and evidence.can_explain(each.column, measure.column)
        ]
        last = _best(partitions, scores, among, sign)
        if not last or len(used) < len(lead):
            continue
        if found := _polished(evidence, measure, [*lead, last], scores):
            yield found


def _tests(evidence: Evidence, conditions: int) -> float:
    """A search that follows the data could have ended anywhere, so all combinations count."""
    singles = sum(min(each.size, each.tests) for each in evidence.partitions)
    return 2 * len(evidence.measures) * singles**conditions / math.factorial(conditions)


def _coarse_conditions(evidence: Evidence) -> list[Condition]:
    """Return common values, and the ends of quantities. With too many, quantities give fewer."""
    values, ends, halves, rows = [], [], [], len(evidence.rows)
    for each in (each for each in evidence.partitions if not each.word):
        if not each.starts or each.size <= 4:
            common = np.flatnonzero(each.sizes >= max(0.03 * rows, 2 * FEWEST_ROWS))
            values += [each.group(at) for at in common[:_MOST_LEVELS].tolist()]
            continue
        shares = np.cumsum(each.sizes[1:-1]) / each.sizes[1:].sum()
        low, middle, high = (int(np.abs(shares - q).argmin()) + 2 for q in (0.25, 0.5, 0.75))
        halves += [each.span(1, middle), each.span(middle, each.size)]
        ends += [each.span(1, low), each.span(high, each.size)]
    return [*values[: _MOST_CONDITIONS * 2 // 3], *halves, *ends][:_MOST_CONDITIONS]


def _clarity(sizes: Floats, sums: Floats, rows: int, total: float) -> Floats:
    """Return the z by which each pair's rows differ from those that pass just one of the two."""
    own_sizes, own_sums = sizes.diagonal()[:, None], sums.diagonal()[:, None]
    alone = own_sizes - sizes
    neither = rows - own_sizes - alone.T
    both_mean, alone_mean = sums / np.maximum(sizes, 1), (own_sums - sums) / np.maximum(alone, 1)
    neither_mean = (total - own_sums - own_sums.T + sums) / np.maximum(neither, 1)
    sign = np.sign(both_mean - neither_mean)
    z = sign * (both_mean - alone_mean) * np.sqrt(sizes * alone / np.maximum(own_sizes, 1))
    # Two effects that merely add up are two findings.
    interplay = sign * (both_mean - alone_mean - alone_mean.T + neither_mean)
    is_apt = interplay > (_INTERPLAY - 0.1) * np.abs(both_mean - neither_mean)
    z *= is_apt & (np.minimum(np.minimum(sizes, alone), neither) >= FEWEST_ROWS)
    counts = np.maximum([sizes, alone, alone.T, neither], 1)
    return np.minimum(np.minimum(z, z.T), 1.5 * interplay / np.sqrt((1 / counts).sum(axis=0))).clip(
        min=0
    )


def _polished(
    evidence: Evidence, measure: Measure, parts: list[Condition], scores: Floats | None = None
) -> Subgroup | None:
    """Move each condition to where it fits best, given the others. Each has to be needed."""
    scores = measure.standard if scores is None else scores
    sign = 1 if scores[_all_of(parts)].sum() > 0 else -1
    for at in [*range(len(parts))] * 2:
        among = _all_of(parts[:at] + parts[at + 1 :]) & measure.known
        own = [each for each in evidence.partitions if each.column is parts[at].column]
        parts[at] = _best(own, scores, among, sign) or parts[at]
    passed = np.sum([part.mask for part in parts], axis=0)
    inside, far = (measure.known & side for side in (passed == len(parts), passed < len(parts) - 1))
    if min(inside.sum(), far.sum()) < FEWEST_ROWS or inside.sum() > measure.size / 2:
        return None
    nears = [measure.known & (passed == len(parts) - 1) & ~part.mask for part in parts]
    if min(near.sum() for near in nears) < FEWEST_ROWS:
        return None
    whole, *own_effects = (
        sign * (scores[rows].mean() - scores[far].mean()) for rows in (inside, *nears)
    )
    if whole <= 0 or sum(own_effects) > (1 - _INTERPLAY) * whole:
        return None
    parts.sort(key=lambda part: evidence.columns.index(part.column))
    return Subgroup.of(measure, parts, _tests(evidence, len(parts)))


def _best(
    partitions: Iterable[Partition], scores: Floats, among: Mask, sign: int
) -> Condition | None:
    rows = np.flatnonzero(among)
    found: list[tuple[Condition, float]] = []
    for each in partitions:
        codes = each.codes[rows]
        sizes, sums = (totals(codes, w, each.size) for w in (np.ones(len(rows)), scores[rows]))
        found += filter(None, [each.best(sizes, sums, sign)])
    return max(found, key=lambda pair: pair[1])[0] if found else None


def _all_of(parts: Sequence[Condition]) -> Mask:
    return np.logical_and.reduce([part.mask for part in parts])
