"""An inverted index as one ascending array, with a token above a column's number in each item."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...profiler.sketch import run_starts

Tokens = NDArray[np.uint32]
Postings = NDArray[np.uint64]
Positions = NDArray[np.int64]

LOW = (1 << 32) - 1


def pack(tokens: NDArray[np.integer], columns: NDArray[np.integer] | int) -> Postings:
    return tokens.astype(np.uint64) << 32 | np.asarray(columns).astype(np.uint64)


def tokens_of(postings: Postings) -> Tokens:
    return (postings >> 32).astype(np.uint32)


def columns_of(postings: Postings) -> Positions:
    return (postings & LOW).view(np.int64)


def flatten(sets: Sequence[Tokens]) -> tuple[Tokens, Positions]:
    """Return all tokens in one array, and the number of the set that each is from."""
    tokens = np.concatenate([np.zeros(0, np.uint32), *sets])
    return tokens, np.repeat(np.arange(len(sets)), np.array([len(each) for each in sets], int))


def spans(starts: Positions, lengths: Positions) -> Positions:
    """Join `range(start, start + length)` for each pair."""
    ends = np.cumsum(lengths)
    return np.arange(ends[-1] if len(ends) else 0) + np.repeat(starts - ends + lengths, lengths)


def find(postings: Postings, tokens: Tokens) -> tuple[Positions, Positions]:
    """Return each match as the place of its token in `tokens`, and a column that holds it."""
    starts = postings.searchsorted(pack(tokens, 0))
    lengths = postings.searchsorted(pack(tokens, LOW)) - starts
    return np.repeat(np.arange(len(tokens)), lengths), columns_of(postings[spans(starts, lengths)])


def holds(ascending: NDArray[np.integer], wanted: NDArray[np.integer]) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(wanted.shape, bool)
    return ascending.take(ascending.searchsorted(wanted), mode="clip") == wanted


def distinct(values: NDArray[np.integer]) -> NDArray[Any]:
    """Return what `np.unique` does, by a sort, which is many times faster than its hash table."""
    ordered = np.sort(values, axis=None)
    return ordered[run_starts(ordered)]
