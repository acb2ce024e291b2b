"""Tell names, other natural language and codes apart."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

from ...tables.format import NAMED_ENTITY, NATURAL_LANGUAGE, STRING
from .arrays import Floats
from .entities import EntityFinder
from .vocabulary import lookup_words
from .word_vectors import WordVectors

TYPES_FILE, KINDS_FILE = "types.npz", "kinds.npz"
CELLS_READ = 24
_LONGEST_CELL = 80
_WORTH_READING_NAMES = 0.25  # below this chance, not even a unanimous recogniser wins the vote
# JSON objects, URLs and email addresses are made of words, and would pass for language.
_FOR_MACHINES = re.compile(r"""\[?\{\s*["']|\w+://\S+$|\S+@\S+\.\w+$""")
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"\d",
        r"^\W*\d",
        r"\s",
        r"[^\W\d_]{4}",
        r"[^\W\d_]{2,}[ _]+[^\W\d_]{2}",
        r"[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d",
        r"[a-z][A-Z]",
        r"://|www\.|\w@\w|^\S+\.[a-z]{2,4}$",
        r"[{<=]",
        r"^[\x00-\x7f]?$",
        r"^[A-Za-z]{2,3}$",
        r"^[A-Z]{2,5}$",
        r"^\S{20}",
        r"(\S+ ){7}",
        r"[\u0370-\u1fff\u3040-\ud7ff]",  # letters of scripts other than Latin
    )
]
# Cells of one shape match the same patterns, and a column has few shapes. `w` stays for `www.`.
_SHAPE = str.maketrans(
    ascii_uppercase + ascii_lowercase.replace("w", "") + digits, "A" * 26 + "a" * 25 + "0" * 10
)


class _LinearModel:
    def __init__(self, path: Path) -> None:
        with np.load(path) as saved:
            self._classes = saved["classes"].tolist()
            self._weights, self._bias = saved["weights"], saved["bias"]

    def chances(self, features: Floats) -> dict[str, float]:
        scores = self._weights @ features + self._bias
        odds = np.exp(scores - scores.max())
        return dict(zip(self._classes, (odds / odds.sum()).tolist(), strict=True))


class TextClassifier:
    """A linear model on fastText vectors proposes a type; a recogniser votes on names."""

    def __init__(self, folder: Path, words: WordVectors, finder: EntityFinder) -> None:
        self._types = _LinearModel(folder / TYPES_FILE)
        self._kinds = _LinearModel(folder / KINDS_FILE)
        self._words = words
        self._finder = finder

    def classify(self, label: str, values: Sequence[str]) -> tuple[str, str | None]:
        cells = first_cells(values)
        if not cells or 2 * sum(bool(_FOR_MACHINES.match(cell)) for cell in cells) > len(cells):
            return STRING, None
        features = describe_text(self._words, label, cells)
        chances = self._types.chances(features)
        if chances[NAMED_ENTITY] >= _WORTH_READING_NAMES:
            found = Counter(filter(None, self._finder.find_kinds(cells)))
            if found and _vote(chances[NAMED_ENTITY], found.total() / len(cells)) >= 0.5:
                kinds = self._kinds.chances(features)
                votes = {k: _vote(kinds.get(k, 0), n / len(cells)) for k, n in found.items()}
                return NAMED_ENTITY, max(votes, key=votes.__getitem__)
        return max((STRING, NATURAL_LANGUAGE), key=chances.__getitem__), None


def _vote(chance: float, share_of_names: float) -> float:
    """A linear model has read the label and the whole sample, so it has two votes of three."""
    return (2 * chance + share_of_names) / 3


def first_cells(values: Sequence[str]) -> list[str]:
    cells = (value.strip()[:_LONGEST_CELL] for value in values[:CELLS_READ])
    return [cell for cell in cells if cell]


def describe_text(words: WordVectors, label: str, cells: Sequence[str]) -> Floats:
    """Return the cells' mean vector, the label's vector, and how the cells are written."""
    tokens = list(map(lookup_words, cells))
    meaning = words.embed_split(cells, tokens).sum(axis=0) / len(cells)
    known = np.array([_shares_known(words, each) for each in tokens]).sum(axis=0)
    shapes = np.array([_describe_shape(cell.translate(_SHAPE)) for cell in cells]).sum(axis=0)
    variety = [math.log(len(cells), CELLS_READ), math.sqrt(meaning @ meaning)]
    parts = meaning, words.embed(label), known / len(cells), shapes / len(cells), variety
    return np.concatenate(parts, dtype=np.float32)


def _shares_known(words: WordVectors, tokens: Sequence[str]) -> tuple[float, float]:
    """Return the shares of the characters that lie in known words, and in common ones."""
    known = common = 0
    for token in tokens:
        row = words.vocabulary.row_of.get(token)
        if row is not None and len(token) > 2 and token.isalpha():
            known += len(token)
            common += len(token) if words.is_common[row] else 0
    characters = max(1, sum(map(len, tokens)))
    return known / characters, common / characters


@lru_cache(maxsize=1 << 12)
def _describe_shape(shape: str) -> NDArray[np.float64]:
    return np.array(
        [
            sum(map(str.isalpha, shape)) / len(shape),
            sum(map(str.isdigit, shape)) / len(shape),
            min(len(shape), 12) / 12,
            len(shape) / _LONGEST_CELL,
            shape.isupper(),
            shape.islower(),
            shape.istitle(),
            *[pattern.search(shape) is not None for pattern in _PATTERNS],
        ]
    )
