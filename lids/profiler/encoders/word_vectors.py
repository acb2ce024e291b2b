"""The fastText model at run time: a memory-mapped matrix of four-bit numbers."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, unit
from .vocabulary import Vocabulary, lookup_words

# The sixteen levels that round a standard normal variable with the least error (Lloyd-Max).
_POSITIVE_LEVELS = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
_LEVELS = np.concatenate([-_POSITIVE_LEVELS[::-1], _POSITIVE_LEVELS])
_PAIR_OF_BYTE = np.stack([np.repeat(_LEVELS, 16), np.tile(_LEVELS, 16)], axis=1)


class WordVectors:
    """A text's vector is the sum of its words' vectors, whose lengths are their weights."""

    def __init__(self, folder: Path) -> None:
        self._codes = np.asarray(np.load(folder / "codes.npy", mmap_mode="r"))
        self._scales = np.load(folder / "scales.npy").astype(np.float32)
        # True for words that a dictionary writes in lower case, unlike names and abbreviations.
        self.is_common: NDArray[np.bool_] = np.load(folder / "common.npy")
        words = (folder / "vocabulary.txt").read_text(encoding="utf-8").split()
        self.vocabulary = Vocabulary(words, buckets=len(self._codes) - len(words))
        self.dimensions: int = 2 * self._codes.shape[1]
        self._word_vector = lru_cache(maxsize=1 << 14)(self._compute_word_vector)

    def embed(self, text: str) -> Floats:
        """Return the unit vector of a name or a short text."""
        # A name without words, such as "%", is still equal to itself.
        words = lookup_words(text) or [text.strip() or "_"]
        total = self._word_vector(words[0])
        for word in words[1:]:
            total = total + self._word_vector(word)
        return unit(total)

    def embed_all(self, texts: Sequence[str]) -> Floats:
        """Return one unit row per text."""
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for position, text in enumerate(texts):
            vectors[position] = self.embed(text)
        return vectors

    def rows(self, rows: Sequence[int]) -> Floats:
        """Return rows of the matrix, unpacked."""
        levels = _PAIR_OF_BYTE.take(self._codes.take(rows, axis=0), axis=0)
        return levels.reshape(len(rows), self.dimensions) * self._scales.take(rows)[:, None]

    def _compute_word_vector(self, word: str) -> Floats:
        rows, weight = self.vocabulary.weighted_rows(word)
        return self.rows(rows).sum(axis=0) * np.float32(weight)


def save_word_vectors(
    folder: Path, words: Sequence[str], is_common: Sequence[bool], matrix: Floats
) -> None:
    """Write what `WordVectors` reads. `matrix` has a row per word, and then the buckets."""
    scales = np.maximum(np.sqrt((matrix * matrix).mean(axis=1)), 1e-4)
    boundaries = (_LEVELS[1:] + _LEVELS[:-1]) / 2
    levels = np.searchsorted(boundaries, matrix / scales[:, None]).astype(np.uint8)
    np.save(folder / "codes.npy", levels[:, ::2] << 4 | levels[:, 1::2])
    np.save(folder / "scales.npy", scales.astype(np.float16))
    np.save(folder / "common.npy", np.array(is_common, np.bool_))
    (folder / "vocabulary.txt").write_text("\n".join(words) + "\n", "utf-8", newline="\n")
