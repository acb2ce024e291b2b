"""The few best links of each column."""

import numpy as np
from numpy.typing import NDArray

from ...profiler.sketch import run_lengths, run_starts
from .postings import Positions, distinct

LINKS_PER_COLUMN = 3
FULL_SCORE = 1000
# A score is a certainty in thousandths, above some bits that decide between equal certainties.
TIE_BITS = 4
_BITS = 24  # of a column's number, so an index holds 16 million columns
_KEY_BITS = 14 + _BITS


class Best:
    """Of equal scores, a column prefers the columns that follow it in the index, cyclically.

    If all preferred the first, a new table in first place would change every column called `id`.
    """

    def __init__(self, size: int) -> None:
        self.targets = np.full((size, LINKS_PER_COLUMN), -1, np.int64)
        self.scores = np.full((size, LINKS_PER_COLUMN), -1, np.int64)

    def offer(self, sources: Positions, targets: Positions, scores: NDArray[np.integer]) -> None:
        """Keep the best of these links and those held already. Repeats do no harm."""
        keys = self._keys(sources, targets, scores)
        floors = self._keys(sources, self.targets[sources, -1], self.scores[sources, -1])
        sources, keys = sources[keys > floors], keys[keys > floors]
        rows = distinct(sources)
        at, slots = np.nonzero(self.targets[rows] >= 0)
        old = rows[at]
        old_keys = self._keys(old, self.targets[old, slots], self.scores[old, slots])
        mask = (1 << _KEY_BITS) - 1
        packed = np.concatenate(
            [sources << _KEY_BITS | mask - keys, old << _KEY_BITS | mask - old_keys]
        )
        packed = distinct(packed)
        places = places_in_runs(packed >> _KEY_BITS)
        packed, places = packed[places < LINKS_PER_COLUMN], places[places < LINKS_PER_COLUMN]
        sources = packed >> _KEY_BITS
        self.targets[sources, places] = (sources + packed) & (1 << _BITS) - 1
        self.scores[sources, places] = (mask - (packed & mask)) >> _BITS

    def clear(self, rows: Positions | NDArray[np.bool_]) -> None:
        self.targets[rows] = self.scores[rows] = -1

    @staticmethod
    def _keys(sources: Positions, targets: Positions, scores: NDArray[np.integer]) -> Positions:
        return scores.astype(np.int64) << _BITS | ~(targets - sources) & (1 << _BITS) - 1


def least_score(threshold: float) -> int:
    """Return the least certainty, in thousandths, that is not below `threshold`."""
    return int(np.ceil(round(threshold * FULL_SCORE, 6)))


def places_in_runs(ordered: NDArray[np.integer]) -> Positions:
    """Number the items of each run of equal values from 0."""
    starts = run_starts(ordered)
    return np.arange(len(ordered)) - np.repeat(starts, run_lengths(starts, len(ordered)))
