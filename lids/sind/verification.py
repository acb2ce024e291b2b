"""Check one candidate against all values of its two columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Floats, Indices, find
from .catalogue import Column
from .contents import Contents
from .typos import MOST_EDITS, Misses

# Beyond this many comparisons a sample of the lacked values is looked up, and not all of them.
_TEXT_COMPARISONS, _NUMBER_COMPARISONS = 1_000_000, 20_000
_SMALLEST_SAMPLE = 32
_EXAMPLES = 3
_NOISY = 0.01
_EARLY_ROWS = 100_000
_OF_MISSES = (
    *("far_rows", "far_values", "absent_rows", "absent_values", "absent_among_lacked"),
    *("unexplained_values", "commonest_absent", "mean_edits", "most_edits", "worst_edit_share"),
    *("tied_share", "orphan_share", "repeated_not_orphan"),
)


@dataclass(frozen=True)
class Check:
    exact: float  # shares of the dependent's filled rows
    approximate: float
    examples: list[tuple[int, int]]  # the row of a typo, and of the value that it stands for
    features: dict[str, float]


def verify(dependent: Column, referenced: Column, contents: Contents, typo_rate: float) -> Check:
    own, other = contents.values(dependent), contents.values(referenced)
    lacked = np.flatnonzero(find(other.hashes, own.hashes) < 0)
    rows, lacked_rows = max(int(own.counts.sum()), 1), int(own.counts[lacked].sum())
    exact = 1 - lacked_rows / rows
    features = dict.fromkeys(_OF_MISSES, 0.0) | {"exact_share": exact, "misses": len(lacked)}
    if not len(lacked) or not len(other.hashes):
        return Check(exact, 0.0, [], features)
    budget = _NUMBER_COMPARISONS if dependent.is_number else _TEXT_COMPARISONS
    places, stands_for = _sample(lacked, own.counts, budget // len(other.hashes))
    misses = Misses(own, other, places)
    nearest, counts = misses.nearest, misses.counts
    is_far, is_rare = nearest.distance > MOST_EDITS, misses.is_rare_enough()
    is_near = misses.is_near()
    if dependent.is_number:
        # Any number is near another, so a miss counts as a typo only where typos are about.
        is_near = ~is_far & (max(typo_rate, (nearest.runner_up > 2).mean()) >= _NOISY)
    is_typo = is_near & is_rare
    weights = counts * stands_for
    weights *= lacked_rows / rows / weights.sum()
    is_orphan = misses.match_uses == 0
    measured: dict[str, Any] = {
        "far_rows": weights @ is_far,
        "far_values": stands_for @ is_far,
        "absent_rows": weights @ ~is_typo,
        "absent_values": stands_for @ ~is_typo,
        "absent_among_lacked": (~is_typo).mean(),
        "unexplained_values": stands_for @ (is_far | ~is_rare),
        "commonest_absent": counts[is_far | ~is_rare].max(initial=0),
        "mean_edits": nearest.distance.mean(),
        "most_edits": nearest.distance.max(),
        "worst_edit_share": (nearest.distance / misses.lengths.clip(1)).max(),
        "tied_share": (nearest.runner_up == nearest.distance).mean(),
        "orphan_share": is_orphan.mean(),
        "repeated_not_orphan": stands_for @ ((counts > 1) & ~is_orphan),
    }
    shown = np.flatnonzero(is_typo & (nearest.runner_up > nearest.distance))
    where = np.stack([own.first_rows[places[shown]], other.first_rows[nearest.place[shown]]], 1)
    # Examples are not stored but read again, which is quick for early rows.
    order = np.lexsort((where[:, 0], -counts[shown], where.max(axis=1, initial=0) // _EARLY_ROWS))
    examples = [(row, match) for row, match in where[order[:_EXAMPLES]].tolist()]
    return Check(exact, float(weights @ is_typo), examples, features | measured)


def _sample(lacked: Indices, counts: Indices, size: int) -> tuple[Indices, Floats]:
    """Pick the commonest values and some of the rest, with how many values each stands for."""
    size = max(size, _SMALLEST_SAMPLE)
    if len(lacked) <= size:
        return lacked, np.ones(len(lacked))
    is_top = np.zeros(len(lacked), bool)
    is_top[np.argsort(-counts[lacked], kind="stable")[: size // 3]] = True
    top, rest = lacked[is_top], lacked[~is_top]
    drawn = rest[: size - len(top)]  # the order of hashes is a random one
    stands_for = np.append(np.ones(len(top)), np.full(len(drawn), len(rest) / len(drawn)))
    return np.append(top, drawn), stands_for
