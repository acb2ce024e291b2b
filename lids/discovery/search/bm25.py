"""Okapi BM25, in the two halves that searching several fields with several spellings needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The usual constants (Robertson and Zaragoza 2009).
_K1, _B = 1.2, 0.75


def rarity(holders: Any, documents: int) -> NDArray[np.float64]:
    """The inverse document frequency, as Lucene has it."""
    return np.log1p((documents - holders + 0.5) / (holders + 0.5))


def half_points(lengths: NDArray[Any]) -> NDArray[np.float64]:
    """Return the count at which a word gets half of the most, in a field of each length."""
    average = lengths.sum() / max(np.count_nonzero(lengths), 1)
    return _K1 * (1 - _B + _B * lengths / max(average, 1))


def saturate(counts: NDArray[Any], half: NDArray[Any]) -> NDArray[np.float64]:
    """Return how much these counts of a word say, from 0 to 1."""
    return counts / (counts + half)
