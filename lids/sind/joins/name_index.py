"""Find the most similar of many names, by TF-IDF of their words and character trigrams."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array, hstack

from ..arrays import Floats, Indices
from .name_words import Words

# A search follows a name's rarest terms until they have led to this many rows. That keeps its
# cost the same however long the list is.
POSTINGS_PER_SEARCH = 4_000
_SHORTLIST = 24  # rows of those whose whole similarity is then worked out
_NAMES_AT_ONCE = 1_000  # bounds the memory of a search


class NameIndex:
    """The similarity of two names is the mean of two cosines: of words, and of trigrams."""

    def __init__(self, left: Sequence[Words], right: Sequence[Words]) -> None:
        names = [*left, *right]
        words, terms = _count_terms(names)
        trigrams, _ = _count_terms(map(_trigrams, names))
        in_left, in_right = words[: len(left)], words[len(left) :]
        # For each word, the names on either side that have it.
        self.left_uses = dict(zip(terms, _uses(in_left).tolist(), strict=True))
        self.right_uses = dict(zip(terms, _uses(in_right).tolist(), strict=True))
        self.idf = dict(zip(terms, _idf(words).tolist(), strict=True))
        vectors = hstack([_weigh(words), _weigh(trigrams)], format="csr") * np.float32(0.5**0.5)
        self.left, self.right = vectors[: len(left)], vectors[len(left) :]
        self._postings = self.right.T.tocsr()

    def search(self, vectors: csr_array, size: int) -> tuple[Indices, Floats]:
        """Return the `size` most similar right names of each, best first, padded with -1 and 0."""
        rows = np.full((vectors.shape[0], size), -1)
        similarities = np.zeros(rows.shape, np.float32)
        for start in range(0, len(rows), _NAMES_AT_ONCE):
            some = vectors[start : start + _NAMES_AT_ONCE]
            asked, found = _shortlist(self._rarest_terms(some) @ self._postings)
            whole = some[asked].multiply(self.right[found]).sum(axis=1)
            order = np.lexsort((found, -whole, asked))
            rank = np.arange(len(order)) - asked.searchsorted(asked)
            kept, rank = order[rank < size], rank[rank < size]
            rows[start + asked[kept], rank] = found[kept]
            similarities[start + asked[kept], rank] = whole[kept]
        return rows, similarities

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


def _trigrams(words: Words) -> Iterator[str]:
    text = f" {' '.join(words)} "
    return (text[at : at + 3] for at in range(len(text) - 2))


def _count_terms(names: Iterable[Iterable[str]]) -> tuple[csr_array, list[str]]:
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


def _uses(matrix: csr_array) -> Indices:
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def _idf(matrix: csr_array) -> Floats:
    return np.log((1 + matrix.shape[0]) / (1 + _uses(matrix))).astype(np.float32) + 1


def _weigh(matrix: csr_array) -> csr_array:
    """Return rows of unit length."""
    weighted = matrix.copy()
    weighted.data = _idf(matrix)[matrix.indices]
    lengths = np.sqrt(weighted.power(2).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return weighted
