"""Link a column to those that hold its values.

The index files every hash of every sketch. A column looks up its own smallest hashes, which are a
random sample of its values, so a few codes find a large key. Counting integers are filed under
what their column's name is about, since any two counters overlap.
"""

import numpy as np
from numpy.typing import NDArray

from .best import FULL_SCORE, TIE_BITS, Best, places_in_runs
from .index import Change, Index
from .postings import LOW, Positions, Tokens, columns_of, distinct, holds, pack, spans, tokens_of
from .quantities import may_join
from .records import PROBES, TYPES

_KEY_UNIQUENESS, _TELLING_VALUES = 0.9, 20
# A few probes find candidates, more pick the finalists, and all of them measure those.
_SEEDS, _SCREENING, _FINALISTS = 4, 24, 16
# Of the many columns that may hold a value, the largest and those of about this one's size.
_WINDOW = np.arange(-16, 16)
_KEY = 1 << 62
_COLUMNS_AT_ONCE = 1024


def link_overlaps(
    best: Best, index: Index, least: int, is_new: NDArray[np.bool_], before: Index, change: Change
) -> None:
    """Link the new columns, and again those that had or have a changed column in a window."""
    is_due = is_new.copy()
    changed = tokens_of(np.concatenate([change.came, change.went]))
    askers, seeds, counts = _probes(index, np.flatnonzero(~is_new), _SEEDS)
    rows, slots = np.nonzero(holds(distinct(changed), seeds))
    is_due[askers[rows[slots < counts[rows]]]] = True
    search = _Search(index, np.flatnonzero(is_due))
    if not is_new.all():
        # A column that has gone is placed right after the last one before it that stays.
        came, went = columns_of(change.came), columns_of(change.went)
        places = np.maximum.accumulate(change.moved).clip(0)[went]
        standings = np.concatenate([_standing(index, came, came), _standing(before, went, places)])
        is_due = is_new.copy()
        is_due[search.askers[search.rows_near(changed, standings)]] = True
    best.clear(is_due)
    due = np.flatnonzero(is_due[search.askers])
    for first in range(0, len(due), _COLUMNS_AT_ONCE):
        rows, targets = search.candidates(due[first : first + _COLUMNS_AT_ONCE])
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


def asks_by_value(index: Index, columns: Positions) -> NDArray[np.bool_]:
    """A row counter is no part of another one that a stray cell has turned into text.

    Nor do 0, 1 and 2 refer to every large column that happens to hold them.
    """
    is_telling = index["is_key_name"][columns] | (index["distinct"][columns] >= _TELLING_VALUES)
    return ~index["is_counting"][columns] | (is_telling & (index["uniqueness"][columns] < 1))


def _probes(index: Index, columns: Positions, count: int) -> tuple[Positions, Tokens, Positions]:
    """Return what each column asks for: its hashes, and for integers those under its subject."""
    plain = columns[index["probe_count"][columns] > 0]
    named = plain[(index["type"][plain] == TYPES.index("int")) & (index["subject"][plain] > 0)]
    plain = plain[asks_by_value(index, plain)]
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
        standing = _standing(index, np.arange(len(index)), np.arange(len(index)))
        self._by_size = np.argsort(standing)
        ranks = np.empty_like(self._by_size)
        ranks[self._by_size] = np.arange(len(index))
        self._by_token = np.sort(pack(wanted[places], ranks[holders]))
        # Probing one holder for many tokens stays within the processor's cache.
        self._by_holder = np.sort(pack(holders, wanted[places]))
        self._standings = standing[self._by_size]
        stops = standing[self.askers, None] & _KEY - 1 | np.array([0, _KEY - 1, _KEY, 2 * _KEY - 1])
        self._anchors = self._standings.searchsorted(stops)

    def _windows(self, rows: Positions) -> tuple[Positions, Tokens, Positions]:
        """Return each seed of these rows with its row, and the middles of its windows."""
        at, slots = np.nonzero(np.arange(_SEEDS) < self._counts[rows, None])
        seeds = self._tokens[rows[at], slots][:, None]
        return rows[at], seeds, self._by_token.searchsorted(pack(seeds, self._anchors[rows[at]]))

    def rows_near(self, tokens: Tokens, standings: Positions) -> Positions:
        """Return the rows with a window that reaches any of these holders of tokens."""
        rows, seeds, middles = self._windows(np.arange(len(self.askers)))
        marks = np.sort(pack(tokens, self._standings.searchsorted(standings)))
        bounded = np.concatenate([np.zeros(1, np.uint64), self._by_token, ~np.zeros(1, np.uint64)])
        # From the holder just before the window to the one just after it.
        low = np.maximum(bounded.take(middles + _WINDOW[0], mode="clip"), pack(seeds, 0))
        high = np.minimum(bounded.take(middles + _WINDOW[-1] + 2, mode="clip"), pack(seeds, LOW))
        return rows[(marks.searchsorted(low) < marks.searchsorted(high, "right")).any(axis=1)]

    def candidates(self, rows: Positions) -> tuple[Positions, Positions]:
        """Return distinct pairs of a row and a column of another table that holds a seed."""
        if not len(self._by_token):
            return rows[:0], rows[:0]
        rows, seeds, middles = self._windows(rows)
        places = middles[:, :, None] + _WINDOW
        near = self._by_token.take(places.reshape(len(rows), -1), mode="clip")
        pairs = distinct(pack(near & LOW, rows[:, None])[near >> 32 == seeds])
        rows, targets = columns_of(pairs), self._by_size[pairs >> 32]
        index, sources = self._index, self.askers[rows]
        keep = index.table_of[sources] != index.table_of[targets]
        keep &= may_join(index.fields(sources), index.fields(targets))
        return rows[keep], targets[keep]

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


def _standing(index: Index, columns: Positions, places: Positions) -> Positions:
    """Order columns by size. Keys stand apart, so that others cannot crowd them out of a window."""
    is_key = index["uniqueness"][columns] >= _KEY_UNIQUENESS
    return is_key * _KEY | index["distinct"][columns] << 24 | places


def _preference(index: Index, sources: Positions, targets: Positions) -> Positions:
    """Of equal overlaps prefer a key, and then the column that the values cover best."""
    coverage = np.minimum(index["distinct"][sources] / index["distinct"][targets], 1)
    return (index["uniqueness"][targets] >= _KEY_UNIQUENESS) * 8 + (coverage * 7).astype(np.int64)
