"""Link a column to those that hold its values.

The index files every hash of every sketch. A column looks up its own smallest hashes, which are a
random sample of its values, so a few codes find a large key. Counting integers are filed under
what their column's name is about, since any two counters overlap.
"""

import numpy as np
from numpy.typing import NDArray

from .best import FULL_SCORE, TIE_BITS, Best, places_in_runs
from .index import Index
from .postings import LOW, Positions, Tokens, columns_of, distinct, holds, pack, spans
from .records import PROBES, TYPES

_KEY_UNIQUENESS = 0.9
# A few probes find candidates, more pick the finalists, and all of them measure those.
_SEEDS, _SCREENING, _FINALISTS = 4, 24, 16
# Of the many columns that may hold a value, the largest and those of about this one's size.
_WINDOW = np.arange(-16, 16)
_KEY = 1 << 62
_COLUMNS_AT_ONCE = 1024


def link_overlaps(
    best: Best, index: Index, least: int, is_new: NDArray[np.bool_], changed: Tokens
) -> None:
    """Link the new columns, and again those whose candidates may differ by the changed values."""
    is_due = is_new.copy()
    if not is_new.all():
        askers, seeds, counts = _probes(index, np.arange(len(index)), _SEEDS)
        rows, slots = np.nonzero(holds(distinct(changed), seeds))
        is_due[askers[rows[slots < counts[rows]]]] = True
    best.clear(is_due)
    search = _Search(index, np.flatnonzero(is_due))
    for first in range(0, len(search.askers), _COLUMNS_AT_ONCE):
        rows, targets = search.candidates(slice(first, first + _COLUMNS_AT_ONCE))
        rough = search.shares(rows, targets, _SCREENING)
        order = np.lexsort((-_preference(index, search.askers[rows], targets), -rough, rows))
        order = order[places_in_runs(rows[order]) < _FINALISTS]
        rows, targets = rows[order], targets[order]
        shares = search.shares(rows, targets, PROBES)
        keep = shares >= max(least, 1)
        sources, targets = search.askers[rows[keep]], targets[keep]
        best.offer(
            sources, targets, shares[keep] << TIE_BITS | _preference(index, sources, targets)
        )


def _probes(index: Index, columns: Positions, count: int) -> tuple[Positions, Tokens, Positions]:
    """Return what each column asks for: its hashes, and for integers those under its subject."""
    plain = columns[index["probe_count"][columns] > 0]
    named = plain[(index["type"][plain] == TYPES.index("int")) & (index["subject"][plain] > 0)]
    askers = np.concatenate([plain, named])
    tokens = index["probes"][askers, :count]
    tokens[len(plain) :] ^= index["subject"][named, None]
    return askers, tokens, index["probe_count"][askers].astype(np.int64)


class _Search:
    """The columns that hold what some columns ask for. A row is one of `askers`."""

    def __init__(self, index: Index, columns: Positions) -> None:
        self._index = index
        self.askers, self._tokens, self._counts = _probes(index, columns, PROBES)
        wanted = distinct(self._tokens[np.arange(PROBES) < self._counts[:, None]])
        places, holders = index.find("values", wanted)
        # Keys stand apart from other columns, so that those cannot crowd them out of a window.
        sizes = index["distinct"] << 24 | np.arange(len(index))
        standing = sizes | (index["uniqueness"] >= _KEY_UNIQUENESS) * _KEY
        self._by_size = np.argsort(standing)
        ranks = np.empty_like(self._by_size)
        ranks[self._by_size] = np.arange(len(index))
        self._by_token = np.sort(pack(wanted[places], ranks[holders]))
        # Probing one holder for many tokens stays within the processor's cache.
        self._by_holder = np.sort(pack(holders, wanted[places]))
        stops = sizes[self.askers, None] | np.array([0, _KEY - 1, _KEY, 2 * _KEY - 1])
        self._anchors = standing[self._by_size].searchsorted(stops)

    def candidates(self, part: slice) -> tuple[Positions, Positions]:
        """Return distinct pairs of a row and a column of another table that holds a seed."""
        rows, slots = np.nonzero(np.arange(_SEEDS) < self._counts[part, None])
        if not len(self._by_token):
            return rows[:0], rows[:0]
        rows += part.start
        seeds = self._tokens[rows, slots][:, None]
        places = self._by_token.searchsorted(pack(seeds, self._anchors[rows]))[:, :, None] + _WINDOW
        near = self._by_token.take(places.reshape(len(rows), -1), mode="clip")
        pairs = distinct(pack(near & LOW, rows[:, None])[near >> 32 == seeds])
        rows, targets = columns_of(pairs), self._by_size[pairs >> 32]
        is_other = self._index.table_of[self.askers[rows]] != self._index.table_of[targets]
        return rows[is_other], targets[is_other]

    def shares(self, rows: Positions, targets: Positions, probes: int) -> Positions:
        """Return the thousandths of a row's first probes that a target holds; one alone is none."""
        counts = np.minimum(self._counts[rows], probes)
        pairs, slots = np.repeat(np.arange(len(rows)), counts), spans(0 * counts, counts)
        rows, targets = rows[pairs], targets[pairs]
        hits = np.bincount(pairs, holds(self._by_holder, pack(targets, self._tokens[rows, slots])))
        # A sketch says nothing about the hashes above its limit.
        is_known = self._index["probes"][self.askers[rows], slots] <= self._index["limit"][targets]
        shares = FULL_SCORE * hits / np.maximum(np.bincount(pairs, is_known), np.maximum(hits, 1))
        return np.rint(shares * (hits >= 2)).astype(np.int64)


def _preference(index: Index, sources: Positions, targets: Positions) -> Positions:
    """Of equal overlaps prefer a key, and then the column that the values cover best."""
    coverage = np.minimum(index["distinct"][sources] / index["distinct"][targets], 1)
    return (index["uniqueness"][targets] >= _KEY_UNIQUENESS) * 8 + (coverage * 7).astype(np.int64)
