"""Shortlist the texts that share the most with another, by TF-IDF of their rarer terms."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array

from .arrays import Floats, Indices

# A search follows a text's rarest terms until they have led to this many rows. That keeps its
# cost the same however long the list is.
POSTINGS_PER_SEARCH = 4_000
_SHORTLIST = 24  # rows of those that are then compared in full
_TEXTS_AT_ONCE = 1_000  # bounds the memory of a search


class TermIndex:
    """Each matrix has a row for each text, and a column for each term."""

    def __init__(self, vectors: csr_array) -> None:
        self._postings = vectors.T.tocsr()

    def shortlists(self, vectors: csr_array) -> Iterator[tuple[Indices, Indices]]:
        """Yield pairs of a row of `vectors` and an indexed row, for some of the former at once."""
        for start in range(0, vectors.shape[0], _TEXTS_AT_ONCE):
            some = vectors[start : start + _TEXTS_AT_ONCE]
            asked, found = _shortlist(self._rarest_terms(some) @ self._postings)
            yield asked + start, found

    def _rarest_terms(self, vectors: csr_array) -> csr_array:
        lengths = np.diff(self._postings.indptr)[vectors.indices].astype(np.int64)
        owners = np.repeat(np.arange(vectors.shape[0]), np.diff(vectors.indptr))
        order = np.lexsort((lengths, owners))
        before = np.cumsum(lengths[order]) - lengths[order]
        kept = vectors.copy()
        kept.data[order[before - before[vectors.indptr[owners]] >= POSTINGS_PER_SEARCH]] = 0
        kept.eliminate_zeros()
        return kept


def _shortlist(partial: csr_array) -> tuple[Indices, Indices]:
    """Return the row and the column of each row's greatest entries."""
    places = [
        start + partial.data[start:end].argpartition(-_SHORTLIST)[-_SHORTLIST:]
        if end - start > _SHORTLIST
        else np.arange(start, end)
        for start, end in pairwise(partial.indptr.tolist())
    ]
    asked = np.repeat(np.arange(len(places)), list(map(len, places)))
    return asked, partial.indices[np.concatenate(places)]


def trigrams(text: str) -> list[str]:
    padded = f" {text} "
    return [padded[at : at + 3] for at in range(len(text))]


def count_terms(names: Iterable[Iterable[str]]) -> tuple[csr_array, list[str]]:
    """Return which name has which term, and the terms."""
    numbers = defaultdict[str, int](count().__next__)
    indices, ends = list[int](), [0]
    for terms in names:
        indices += map(numbers.__getitem__, dict.fromkeys(terms))
        ends.append(len(indices))
    arrays = (
        np.ones(len(indices), np.float32),
        np.array(indices, np.int32),
        np.array(ends, np.int32),
    )
    matrix = csr_array(arrays, shape=(len(ends) - 1, len(numbers)))
    matrix.sort_indices()
    return matrix, list(numbers)


def count_uses(matrix: csr_array) -> Indices:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def idf(matrix: csr_array) -> Floats:
    return np.log((1 + matrix.shape[0]) / (1 + count_uses(matrix))).astype(np.float32) + 1


def weigh(matrix: csr_array) -> csr_array:
    """Return rows of unit length."""
    weighted = matrix.copy()
    weighted.data = idf(matrix)[matrix.indices]
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return weighted
