"""Find the most similar of many names, by TF-IDF of their words and character trigrams."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from ..arrays import Floats, Indices
from ..term_index import TermIndex, count_terms, count_uses, idf, trigrams, weigh
from .name_words import Words


class NameIndex:
    """The similarity of two names is the mean of two cosines: of words, and of trigrams."""

    def __init__(self, left: Sequence[Words], right: Sequence[Words]) -> None:
        names = [*left, *right]
        words, terms = count_terms(names)
        letters, _ = count_terms(trigrams(" ".join(name)) for name in names)
        in_left, in_right = words[: len(left)], words[len(left) :]
        # For each word, the names on either side that have it.
        self.left_uses = dict(zip(terms, count_uses(in_left).tolist(), strict=True))
        self.right_uses = dict(zip(terms, count_uses(in_right).tolist(), strict=True))
        self.idf = dict(zip(terms, idf(words).tolist(), strict=True))
        vectors = hstack([weigh(words), weigh(letters)], format="csr") * np.float32(0.5**0.5)
        self.left, self.right = vectors[: len(left)], vectors[len(left) :]
        self._index = TermIndex(self.right)

    def search(self, vectors: csr_array, size: int) -> tuple[Indices, Floats]:
        """Return the `size` most similar right names of each, best first, padded with -1 and 0."""
        rows = np.full((vectors.shape[0], size), -1)
        similarities = np.zeros(rows.shape, np.float32)
        for asked, found in self._index.shortlists(vectors):
            whole = vectors[asked].multiply(self.right[found]).sum(axis=1)
            order = np.lexsort((found, -whole, asked))
            rank = np.arange(len(order)) - asked.searchsorted(asked)
            kept, rank = order[rank < size], rank[rank < size]
            rows[asked[kept], rank] = found[kept]
            similarities[asked[kept], rank] = whole[kept]
        return rows, similarities
