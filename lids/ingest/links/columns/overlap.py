"""Link a column to those that hold its values.

The index files every hash of every sketch. A column looks up its own smallest hashes, which are a
random sample of its values, so a few codes find a large key. Counting integers are filed under
what their column's name is about, since any two counters overlap.
"""

import numpy as np
from numpy.typing import NDArray

from .best import FULL_SCORE, TIE_BITS, Best
from .index import Index
from .postings import LOW, Positions, Postings, Tokens, columns_of, distinct, holds, pack, spans
from .records import PROBES, TYPES

KEY_UNIQUENESS = 0.9
_SEEDS = 4  # the probes that find candidates; all of them then measure the overlap
# Of the many columns that may hold a value, those about this one's size or a little larger.
_WINDOW = np.arange(-2, 8)
_COLUMNS_AT_ONCE = 2048


def link_overlaps(
    best: Best, index: Index, least: int, is_new: NDArray[np.bool_], changed: Tokens
) -> None:
    """Link the new columns, and again those whose candidates may differ by the changed values."""
    askers, tokens, counts = _probes(index)
    is_due = is_new.copy()
    if not is_new.all():
        is_due[askers[_any_held(tokens[:, :_SEEDS], counts, changed)]] = True
    best.clear(is_due)
    due = is_due[askers]
    askers, tokens, counts = askers[due], tokens[due], counts[due]
    wanted = distinct(tokens[np.arange(PROBES) < counts[:, None]])
    places, holders = index.find("values", wanted)
    # Keys stand apart from other columns, so that those cannot crowd them out of a window.
    sizes = index["distinct"] << 24 | np.arange(len(index))
    standing = sizes | (index["uniqueness"] >= KEY_UNIQUENESS).astype(np.int64) << 62
    by_size = np.argsort(standing)
    ranks = np.empty_like(by_size)
    ranks[by_size] = np.arange(len(index))
    held = np.sort(pack(wanted[places], ranks[holders]))
    own_ranks = standing[by_size].searchsorted(sizes[askers, None] | np.array([0, 1 << 62]))
    for first in range(0, len(askers) if len(held) else 0, _COLUMNS_AT_ONCE):
        part = slice(first, first + _COLUMNS_AT_ONCE)
        rows, found = _candidates(held, tokens[part], counts[part], own_ranks[part])
        rows += first
        is_other = index.table_of[askers[rows]] != index.table_of[by_size[found]]
        rows, found = rows[is_other], found[is_other]
        pairs = np.repeat(np.arange(len(rows)), counts[rows])
        slots = spans(np.zeros_like(rows), counts[rows])
        sources, targets = askers[rows], by_size[found]
        hits = np.bincount(pairs, holds(held, pack(tokens[rows[pairs], slots], found[pairs])))
        # A sketch says nothing about the hashes above its limit.
        is_known = index["probes"][sources[pairs], slots] <= index["limit"][targets[pairs]]
        shares = np.rint(FULL_SCORE * hits / np.maximum(np.bincount(pairs, is_known), hits))
        keep = (hits >= 2) & (shares >= least)
        sources, targets = sources[keep], targets[keep]
        scores = shares[keep].astype(np.int64) << TIE_BITS | _preference(index, sources, targets)
        best.offer(sources, targets, scores)


def _probes(index: Index) -> tuple[Positions, Tokens, Positions]:
    """Return what each column asks for: its hashes, and for integers those under its subject."""
    plain = np.flatnonzero(index["probe_count"])
    named = plain[(index["type"][plain] == TYPES.index("int")) & (index["subject"][plain] > 0)]
    askers = np.concatenate([plain, named])
    tokens = index["probes"][askers]
    tokens[len(plain) :] ^= index["subject"][named, None]
    return askers, tokens, index["probe_count"][askers].astype(np.int64)


def _any_held(tokens: Tokens, counts: Positions, changed: Tokens) -> NDArray[np.bool_]:
    is_held = holds(distinct(changed), tokens) & (np.arange(tokens.shape[1]) < counts[:, None])
    return np.logical_or.reduce(is_held, axis=1)


def _candidates(
    held: Postings, tokens: Tokens, counts: Positions, own_ranks: Positions
) -> tuple[Positions, Positions]:
    """Return distinct pairs of a row of `tokens` and the rank of a column that holds a seed."""
    rows, slots = np.nonzero(np.arange(_SEEDS) < counts[:, None])
    seeds = tokens[rows, slots][:, None]
    places = held.searchsorted(pack(seeds, own_ranks[rows]))[:, :, None] + _WINDOW
    near = held.take(places.reshape(len(rows), -1), mode="clip")
    pairs = distinct(pack(rows[:, None], near & LOW)[near >> 32 == seeds])
    return (pairs >> 32).view(np.int64), columns_of(pairs)


def _preference(index: Index, sources: Positions, targets: Positions) -> Positions:
    """Of equal overlaps prefer a key, and then the column that the values cover best."""
    coverage = np.minimum(index["distinct"][sources] / index["distinct"][targets], 1)
    return (index["uniqueness"][targets] >= KEY_UNIQUENESS) * 8 + (coverage * 7).astype(np.int64)
