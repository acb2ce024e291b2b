"""The fastText model at run time: a memory-mapped matrix of four-bit numbers."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, unit
from .vocabulary import Vocabulary, lookup_words

# The sixteen levels that round a standard normal variable with the least error (Lloyd-Max).
_POSITIVE_LEVELS = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
_LEVELS = np.concatenate([-_POSITIVE_LEVELS[::-1], _POSITIVE_LEVELS])
# Both levels of a byte are one 64-bit item, which is quicker to look up than a row.
_PAIR_OF_BYTE = np.stack([np.repeat(_LEVELS, 16), np.tile(_LEVELS, 16)], axis=1).view(np.uint64)
_ROWS_SCALED_TOGETHER = 256  # they fit the processor's cache, and a million rows are not copied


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
        return unit(self._sum_words(text, lookup_words(text)))

    def embed_all(self, texts: Sequence[str]) -> Floats:
        """Return one unit row per text."""
        return self.embed_split(texts, map(lookup_words, texts))

    def embed_split(self, texts: Sequence[str], words: Iterable[list[str]]) -> Floats:
        """As `embed_all`, for a caller that has the `lookup_words` of each text."""
        row: np.dtype[Any] = np.dtype((np.float32, self.dimensions))
        vectors: Floats = np.fromiter(map(self._sum_words, texts, words), row, len(texts))
        for start in range(0, len(texts), _ROWS_SCALED_TOGETHER):
            block = vectors[start : start + _ROWS_SCALED_TOGETHER]
            block[:] = unit(block)
        return vectors

    def rows(self, rows: Sequence[int]) -> Floats:
        """Return rows of the matrix, unpacked."""
        places = np.asarray(rows, np.intp)
        levels = _PAIR_OF_BYTE.take(self._codes.take(places, axis=0)).view(np.float32)
        return levels * self._scales.take(places)[:, None]

    def _sum_words(self, text: str, words: list[str]) -> Floats:
        # A name without words, such as "%", is still equal to itself.
        first, *others = map(self._word_vector, words or [text.strip() or "_"])
        return sum(others, first)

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
