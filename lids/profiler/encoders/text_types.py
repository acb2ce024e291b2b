"""Tell names, other natural language and codes apart."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from .arrays import Floats
from .entities import EntityFinder
from .vocabulary import lookup_words
from .word_vectors import WordVectors

TEXT_TYPES = NAMED_ENTITY, NATURAL_LANGUAGE, STRING = (
    "named_entity",
    "natural_language_text",
    "string",
)
CELLS_READ = 24
_LONGEST_CELL = 80
_WORTH_ASKING_SPACY = 0.2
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


class TextClassifier:
    """A linear model on fastText vectors proposes a type; spaCy has its say about names."""

    def __init__(self, folder: Path, words: WordVectors, finder: EntityFinder) -> None:
        with np.load(folder / "types.npz") as saved:
            self._weights, self._bias = saved["weights"], saved["bias"]
        self._words = words
        self._finder = finder

    def classify(self, label: str, values: Sequence[str]) -> tuple[str, str | None]:
        cells = first_cells(values)
        if not cells or 2 * sum(bool(_FOR_MACHINES.match(cell)) for cell in cells) > len(cells):
            return STRING, None
        scores = self._weights @ describe_text(self._words, label, cells) + self._bias
        odds = np.exp(scores - scores.max())
        names, language, codes = odds / odds.sum()
        if names >= _WORTH_ASKING_SPACY:
            kinds = Counter(filter(None, self._finder.find_kinds(cells)))
            # The first model has read the label and the whole sample, so it has two votes of three.
            if kinds and (2 * names + kinds.total() / len(cells)) / 3 >= 0.5:
                return NAMED_ENTITY, kinds.most_common(1)[0][0]
        return (NATURAL_LANGUAGE if language > codes else STRING), None


def first_cells(values: Sequence[str]) -> list[str]:
    cells = (value.strip()[:_LONGEST_CELL] for value in values[:CELLS_READ])
    return [cell for cell in cells if cell]


def describe_text(words: WordVectors, label: str, cells: Sequence[str]) -> Floats:
    """Return the cells' mean vector, the label's vector, and how the cells are written."""
    meaning = words.embed_all(cells).mean(axis=0)
    spelling = np.mean([_describe_cell(words, cell) for cell in cells], axis=0)
    variety = [np.log(len(cells)) / np.log(CELLS_READ), np.linalg.norm(meaning)]
    return np.concatenate([meaning, words.embed(label), spelling, variety], dtype=np.float32)


def _describe_cell(words: WordVectors, cell: str) -> list[float]:
    tokens = lookup_words(cell)
    known = common = 0
    for token in tokens:
        if len(token) > 2 and token.isalpha() and token in words.vocabulary.row_of:
            known += len(token)
            common += len(token) * int(words.is_common[words.vocabulary.row_of[token]])
    characters = max(1, sum(map(len, tokens)))
    return [
        known / characters,
        common / characters,
        sum(map(str.isalpha, cell)) / len(cell),
        sum(map(str.isdigit, cell)) / len(cell),
        min(len(cell), 12) / 12,
        len(cell) / _LONGEST_CELL,
        cell.isupper(),
        cell.islower(),
        cell.istitle(),
        *(bool(pattern.search(cell)) for pattern in _PATTERNS),
    ]
