"""Check one candidate against all values of its two columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from ...profiler.hashing import Hashes
from ..arrays import Floats, Indices, Mask, find, shorten
from ..contents import Contents
from ..keys.uniqueness import NEARLY_UNIQUE
from ..schema import Column
from ..typos.edit_distance import FAR, find_nearest
from ..typos.likelihood import MOST_EDITS, Misses
from ..typos.typo_rates import NOISY, Noise
from ..values import Values
from .proofs import common_keys, shows_common_keys

# Beyond this many comparisons a sample of the lacked values is looked up, and not all of them.
_TEXT_COMPARISONS, _NUMBER_COMPARISONS = 1_000_000, 20_000
_SMALLEST_SAMPLE = 32  # gives a share to within a tenth
_EXAMPLES = 3  # fit on a line
_EARLY_ROWS = 100_000  # an example among these is quick to read again
# Set by hand on the relational databases with typos.
_REAL, _SUSPECT, _UNKNOWN = 0.8, 0.7, 0.5  # chances that a value is no typo
_MISSHAPEN = 0.1  # of the lacked ids, on each side
_COMMONEST = 1 / 3  # of a sample
_OF_MISSES = (
    *("far_rows", "far_values", "absent_rows", "absent_values", "absent_among_lacked"),
    *("unexplained_values", "commonest_absent", "mean_edits", "most_edits", "worst_edit_share"),
    *("tied_share", "orphan_share", "repeated_not_orphan", "real_misses", "stranded"),
    *("stranded_share", "edits_to_suspect", "most_edits_to_suspect", "suspects"),
)


@dataclass(frozen=True)
class Check:
    exact: float  # shares of the dependent's filled rows
    approximate: float
    examples: list[tuple[int, int]]  # the row of a typo, and of the value that it stands for
    features: dict[str, float]


WHOLE = Check(1.0, 0.0, [], dict.fromkeys(_OF_MISSES, 0.0) | {"exact_share": 1.0, "misses": 0})


def count_misses(
    dependent: Column, referenced: Column, contents: Contents, noises: Sequence[Noise]
) -> Check:
    """Go by the dependent's noise alone for which of its misses are typos. That is much quicker."""
    own = contents.tally(dependent)
    if shows_common_keys(dependent, referenced):
        held = common_keys(dependent, referenced)
    else:
        held = contents.tally(referenced).hashes
    lacked = np.flatnonzero(find(held, own.hashes) < 0)
    shares, noise = own.counts[lacked] / max(own.counts.sum(), 1), noises[dependent.number]
    exact, real = float(1 - shares.sum()), _judge(dependent, noise, own.hashes[lacked])[0]
    features = WHOLE.features | {"exact_share": exact, "misses": len(lacked)}
    return Check(exact, float(shares @ (1 - real)) if noise.rate else 0.0, [], features)


def verify(
    dependent: Column, referenced: Column, contents: Contents, noises: Sequence[Noise]
) -> Check:
    own, other = contents.values(dependent), contents.values(referenced)
    lacked = np.flatnonzero(find(other.hashes, own.hashes) < 0)
    rows, lacked_rows = max(int(own.counts.sum()), 1), int(own.counts[lacked].sum())
    exact = 1 - lacked_rows / rows
    features = WHOLE.features | {"exact_share": exact, "misses": len(lacked)}
    noise, other_noise = noises[dependent.number], noises[referenced.number]
    is_noisy = max(noise.rate, other_noise.rate) >= NOISY
    is_noisy = is_noisy or (dependent.is_number and _are_misshapen(own, lacked))
    is_in_vain = dependent.is_number and not is_noisy and len(other.hashes) > _NUMBER_COMPARISONS
    if not len(lacked) or not len(other.hashes) or is_in_vain:
        return Check(exact, 0.0, [], features)
    budget = _NUMBER_COMPARISONS if dependent.is_number else _TEXT_COMPARISONS
    places, stands_for = _sample(lacked, own.counts, budget // len(other.hashes))
    misses = Misses(own, other, places)
    nearest, counts = misses.nearest, misses.counts
    is_far, is_rare = nearest.distance > MOST_EDITS, misses.is_rare_enough()
    # Among crowded codes every value is near several, so that counts only where typos are about.
    is_near = misses.is_near() & (is_noisy | (nearest.runner_up > nearest.distance))
    if dependent.is_number:
        is_near = ~is_far & is_noisy
    # A value that is real can only be lacked through a typo on the other side.
    real, is_shared = _judge(dependent, noise, own.hashes[places])
    is_real = real > _REAL if dependent.is_number else is_shared | ((counts > 1) & (real > _REAL))
    suspects = _suspects(referenced, other_noise, other, own)
    edits = np.full(len(places), FAR)
    if is_real.any() and len(suspects):
        asked = [text for text, wanted in zip(misses.texts, is_real, strict=True) if wanted]
        edits[is_real] = find_nearest(asked, [other.folded_texts[at] for at in suspects]).distance
    is_stranded = is_real & (edits > MOST_EDITS)
    is_typo = is_near & (is_rare | (edits <= nearest.distance + dependent.is_number))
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
        "real_misses": stands_for @ is_real,
        "stranded": stands_for @ is_stranded,
        "stranded_share": is_stranded.sum() / max(is_real.sum(), 1),
        "edits_to_suspect": edits[is_real].sum() / max(is_real.sum(), 1),
        "most_edits_to_suspect": edits[is_real].max(initial=0),
        "suspects": len(suspects) / (stands_for @ is_real + 1),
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


def _are_misshapen(values: Values, lacked: Indices) -> bool:
    """Whether some lacked ids are too short and some too long, as typos leave them."""
    if not 2 <= len(lacked) < len(values.hashes):
        return False
    lengths = pc.binary_length(values.texts).to_numpy()
    held, missed = np.delete(lengths, lacked), lengths[lacked]
    return bool(min((missed < held.min()).mean(), (missed > held.max()).mean()) >= _MISSHAPEN)


def _judge(column: Column, noise: Noise, hashes: Hashes) -> tuple[Floats, Mask]:
    """Whether each value is real, and whether it is shared, as far as the sketch shows it."""
    places = find(column.sketch.hashes, shorten(hashes))
    return np.append(noise.real, _UNKNOWN)[places], np.append(noise.is_shared, False)[places]


def _suspects(column: Column, noise: Noise, values: Values, dependent: Values) -> list[int]:
    """Return the places of the referenced values that may be typos."""
    rare = np.flatnonzero(values.counts <= 2)
    real, is_shared = _judge(column, noise, values.hashes[rare])
    if column.is_number:  # a mistyped id may also have become a second copy of another
        is_twice = (values.counts[rare] == 2) & (column.uniqueness > NEARLY_UNIQUE)
        return rare[(real < _SUSPECT) | is_twice].tolist()
    is_used = find(dependent.hashes, values.hashes[rare]) >= 0
    return rare[~is_used & (~is_shared | (real < _SUSPECT))].tolist()


def _sample(lacked: Indices, counts: Indices, size: int) -> tuple[Indices, Floats]:
    """Pick the commonest values and some of the rest, with how many values each stands for."""
    size = max(size, _SMALLEST_SAMPLE)
    if len(lacked) <= size:
        return lacked, np.ones(len(lacked))
    is_top = np.zeros(len(lacked), bool)
    is_top[np.argsort(-counts[lacked], kind="stable")[: int(size * _COMMONEST)]] = True
    top, rest = lacked[is_top], lacked[~is_top]
    drawn = rest[: size - len(top)]  # the order of hashes is a random one
    stands_for = np.append(np.ones(len(top)), np.full(len(drawn), len(rest) / len(drawn)))
    return np.append(top, drawn), stands_for
