"""Add to a profile what the models make of it: the kinds of text, the roles and the embeddings."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ..tables.words import strip_accents
from .encoders import Encoders
from .encoders.column_features import EMBEDDED_TYPES
from .profile import ColumnProfile, TableProfile
from .roles import infer_role
from .sensitivity import with_sensitivity
from .withholding import sample_to_embed

EMBEDDING_SIZE = 300

_SKETCHED_WORDS, _SKETCHED_CHARACTERS = 512, 16_000
_EXAMPLES, _EXAMPLE_CHARACTERS = 256, 80
_WORD = re.compile(r"[^\W_]+")
_INNER_WORD = re.compile(r"[A-Z](?<=[a-z].)[A-Z]*[a-z\d]*")


def with_roles(
    profile: TableProfile, encoders: Encoders, labels: Mapping[str, str] | None = None
) -> TableProfile:
    """Divide `string` into names, natural language and the rest; add roles and sensitivities.

    `labels` has what a user said of the sensitivity of columns, by name.
    """

    def classify(column: ColumnProfile) -> ColumnProfile:
        if column.type == "string" and column.filled and not (column.declared or column.is_opaque):
            column_type, kind = encoders.classify_text(column.name, column.distinct_sample)
            format = column.format._replace(type=column_type)
            column = replace(column, format=format, entity_kind=kind)
        column = with_sensitivity(column, (labels or {}).get(column.name))
        return replace(column, role=infer_role(column, encoders))

    return replace(profile, columns=tuple(map(classify, profile.columns)))


def with_embeddings(profile: TableProfile, encoders: Encoders) -> TableProfile:
    """Add what tables are compared by: vectors of names and of values, and the words in cells."""
    columns = tuple(
        replace(
            column,
            embedding=_pack(encoders.embed_column(column.type, sample_to_embed(column))),
            label_embedding=_pack(encoders.embed_label(column.name)),
            word_sketch=_sketch_words(column),
        )
        for column in profile.columns
    )
    return replace(profile, columns=columns, embedding=embed_table(columns))


def with_examples(profile: TableProfile) -> TableProfile:
    """Add some cells of each column, the commonest first. No stored graph may have them."""

    def examples(column: ColumnProfile) -> tuple[str | float, ...]:
        if not column.distinct_sample:
            return tuple(map(float, column.sample))
        cells = dict.fromkeys([*(value for value, _ in column.frequent), *column.distinct_sample])
        return tuple(str(cell)[:_EXAMPLE_CHARACTERS] for cell in list(cells)[:_EXAMPLES])

    columns = tuple(replace(column, examples=examples(column)) for column in profile.columns)
    return replace(profile, columns=columns)


def embed_table(columns: Sequence[ColumnProfile]) -> bytes | None:
    """Join the mean embedding of each type, with zeros for a type that the table lacks."""
    means = np.zeros((len(EMBEDDED_TYPES), EMBEDDING_SIZE), np.float32)
    for row, wanted in enumerate(EMBEDDED_TYPES):
        if of_type := [c.embedding for c in columns if c.type == wanted and c.embedding]:
            vectors = np.frombuffer(b"".join(of_type), "<f2").reshape(len(of_type), -1)
            means[row] = vectors.mean(axis=0, dtype=np.float32)
    return _pack(means) if means.any() else None


def _pack(vector: NDArray[np.float32] | None) -> bytes | None:
    return None if vector is None else vector.astype("<f2").tobytes()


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


def _sketch_words(column: ColumnProfile) -> bytes | None:
    if not column.distinct_sample or "binary" in column.flags:
        return None
    # The commonest values come first, since a sample of distinct ones would mostly miss them.
    cells = dict.fromkeys([*(str(value) for value, _ in column.frequent), *column.distinct_sample])
    counts = Counter(cell_words(" ".join(cells)[:_SKETCHED_CHARACTERS]))
    words = [word for word, _ in counts.most_common() if not word.isdigit()]
    return hash_words(words[:_SKETCHED_WORDS]).astype("<u4").tobytes() if words else None
