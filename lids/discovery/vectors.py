"""The cosines that union search and column matching share."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..profiler.encoders.arrays import Floats, unit
from ..profiler.encoders.word_vectors import WordVectors
from ..profiler.meaning import hash_word
from .links.postings import Positions, Tokens, distinct, holds
from .links.records import IN_CELLS, word_tokens


def cosines(some: NDArray[Any], others: NDArray[Any]) -> Floats:
    """Compare rows with rows. Opposite is no worse than unrelated."""
    return (unit(some.astype(np.float32)) @ unit(others.astype(np.float32)).T).clip(0, 1)


class Bags:
    """TF-IDF over sets of tokens. A token may be given for a row several times."""

    def __init__(self, tokens: Tokens, rows: Positions, size: int) -> None:
        self._known = distinct(tokens)
        counts = self._count(tokens, rows, size)
        holders = np.bincount(counts.indices, minlength=len(self._known))
        self._rarity = (np.log((size + 1) / (holders + 1)) + 1).astype(np.float32)
        self.rows = self._weigh(counts)

    def encode(self, tokens: Tokens, rows: Positions, size: int) -> sparse.csr_array:
        """Return unit rows for other sets. A token that no set here has is ignored."""
        is_known = holds(self._known, tokens)
        return self._weigh(self._count(tokens[is_known], rows[is_known], size))

    def rarity(self, tokens: Tokens) -> Floats:
        """Return the inverse document frequencies. An unknown token is as rare as any."""
        found, is_known = (
            np.full(len(tokens), self._rarity.max(initial=1)),
            holds(self._known, tokens),
        )
        found[is_known] = self._rarity[self._known.searchsorted(tokens[is_known])]
        return found

    def cosines(self, tokens: Tokens, rows: Positions, size: int) -> Floats:
        return (self.encode(tokens, rows, size) @ self.rows.T).toarray()

    def containments(self, tokens: Tokens, rows: Positions, size: int) -> Floats:
        """Return the share of each other set, by weight, that each set here holds."""
        is_known = holds(self._known, tokens)
        weights = self._count(tokens[is_known], rows[is_known], size).sign() * self._rarity
        unknown = np.bincount(rows[~is_known], minlength=size) * self._rarity.max(initial=1)
        totals = np.maximum(weights.sum(axis=1) + unknown, 1)
        return (weights @ self.rows.sign().T).toarray() / totals[:, None]

    def _count(self, tokens: Tokens, rows: Positions, size: int) -> sparse.csr_array:
        places = (rows, self._known.searchsorted(tokens))
        return sparse.csr_array((np.ones(len(rows), np.float32), places), (size, len(self._known)))

    def _weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        counts.data = (1 + np.log(counts.data)) * self._rarity[counts.indices]
        lengths = np.sqrt(counts.power(2).sum(axis=1))
        counts.data /= np.repeat(lengths, np.diff(counts.indptr))
        return counts


class Topics:
    """Turn hashed words back into word vectors, as far as the model's vocabulary has them."""

    def __init__(self, model: WordVectors) -> None:
        self._model = model
        hashes = np.fromiter(map(hash_word.__wrapped__, model.vocabulary.words), np.uint32)
        self._tokens, self._rows = np.unique(word_tokens(hashes, IN_CELLS), return_index=True)

    def embed(self, tokens: Tokens, rows: Positions, size: int, weights: Floats) -> Floats:
        """Return the direction of each set of tokens of cells, or zeros."""
        is_known = holds(self._tokens, tokens)
        used, places = np.unique(self._tokens.searchsorted(tokens[is_known]), return_inverse=True)
        sets = sparse.csr_array((weights[is_known], (rows[is_known], places)), (size, len(used)))
        return unit(sets @ self._model.rows(self._rows[used].tolist()))


load_topics = cache(Topics)
