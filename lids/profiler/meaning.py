"""Add to a profile what the models make of it: the kinds of text, and the embeddings."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..tables.words import strip_accents
from .encoders import Encoders
from .encoders.column_features import EMBEDDED_TYPES
from .profile import ColumnProfile, TableProfile

EMBEDDING_SIZE = 300

_SKETCHED_WORDS, _SKETCHED_CHARACTERS = 512, 16_000
_WORD = re.compile(r"[^\W_]+")
_INNER_WORD = re.compile(r"[A-Z](?<=[a-z].)[A-Z]*[a-z\d]*")


def with_text_types(profile: TableProfile, encoders: Encoders) -> TableProfile:
    """Divide `string` into names, natural language and the rest."""

    def classify(column: ColumnProfile) -> ColumnProfile:
        is_plain = not {"empty", "nested", "binary"} & set(column.flags)
        if column.type != "string" or column.declared or not is_plain:
            return column
        column_type, kind = encoders.classify_text(column.name, column.distinct_sample)
        return replace(column, type=column_type, entity_kind=kind)

    return replace(profile, columns=tuple(map(classify, profile.columns)))


def with_embeddings(profile: TableProfile, encoders: Encoders) -> TableProfile:
    """Add what tables are compared by: vectors of names and of values, and the words in cells."""
    columns = (
        replace(
            column,
            embedding=encoders.embed_column(column.type, column.sample),
            label_embedding=encoders.embed_label(column.name),
            word_sketch=_sketch_words(column),
        )
        for column in profile.columns
    )
    return replace(profile, columns=tuple(columns))


def embed_table(profile: TableProfile) -> NDArray[np.float32] | None:
    """Join the mean embedding of each type, with zeros for a type that the table lacks."""
    means = np.zeros((len(EMBEDDED_TYPES), EMBEDDING_SIZE), np.float32)
    for row, wanted in enumerate(EMBEDDED_TYPES):
        of_type = [c.embedding for c in profile.columns if c.type == wanted]
        if embeddings := [embedding for embedding in of_type if embedding is not None]:
            means[row] = np.mean(embeddings, axis=0)
    return means.ravel() if means.any() else None


def cell_words(text: str) -> list[str]:
    """Return the words of a text, and the later parts of those such as `iPhone`."""
    text = strip_accents(text)
    return _WORD.findall(" ".join([text, *_INNER_WORD.findall(text)]).lower())


def _singular(word: str) -> str:
    """Take off an English plural. What is left need not be a word, only the same for both forms.

    >>> [_singular(word) for word in ("cities", "city", "boxes", "houses", "house", "class")]
    ['city', 'city', 'box', 'hous', 'hous', 'class']
    """
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    if len(word) > 3 and word.endswith(("ie", "se", "xe", "he")):
        return f"{word[:-2]}y" if word.endswith("ie") else word[:-1]
    return word


@lru_cache(maxsize=1 << 16)
def hash_word(word: str) -> int:
    return zlib.crc32(_singular(word).encode(errors="replace"))


def hash_words(words: Iterable[str]) -> NDArray[np.uint32]:
    return np.array(sorted(set(map(hash_word, words))), np.uint32)


def _sketch_words(column: ColumnProfile) -> NDArray[np.uint32] | None:
    if not column.distinct_sample or "binary" in column.flags:
        return None
    # The commonest values come first, since a sample of distinct ones would mostly miss them.
    cells = dict.fromkeys([*(str(value) for value, _ in column.frequent), *column.distinct_sample])
    counts = Counter(cell_words(" ".join(cells)[:_SKETCHED_CHARACTERS]))
    words = [word for word, _ in counts.most_common() if not word.isdigit()]
    return hash_words(words[:_SKETCHED_WORDS]) if words else None
