"""The differences that make two names two things, however alike they are otherwise."""

from itertools import product

from ...profiler.encoders.word_vectors import WordVectors
from ..typos.numerals import as_number
from .name_words import Alignment, are_opposites

_GENDER_ENDINGS = "ao"
# The vocabulary has the commonest words first. Countries, large cities and usual first names lie
# before this rank, and their rarer forms, such as Luxemburg, mostly after it.
_WELL_KNOWN_RANK = 15_000
_SHORTEST_NAME = 4  # shorter words are as often abbreviations


def is_contradiction(words: Alignment, vectors: WordVectors) -> bool:
    """Whether names differ as Phone 14 and Phone 15 do, North and South, or Paul and Paula."""
    return (
        any(
            (as_number(a) and as_number(b)) or are_opposites(a, b)
            for a, b in product(words.only_left, words.only_right)
        )
        or any(_differ_by_gender(a, b, vectors) for a, b, _ in words.variants)
        or _is_other_name(words, vectors)
    )


def is_dictionary_word(word: str, vectors: WordVectors) -> bool:
    row = vectors.vocabulary.row_of.get(word)
    return row is not None and bool(vectors.is_common[row])


def _differ_by_gender(a: str, b: str, vectors: WordVectors) -> bool:
    return (
        a.rstrip(_GENDER_ENDINGS) == b.rstrip(_GENDER_ENDINGS)
        and all(word in vectors.vocabulary.row_of for word in (a, b))
        and max(len(a), len(b)) >= _SHORTEST_NAME
        and not (is_dictionary_word(a, vectors) and is_dictionary_word(b, vectors))
    )


def _is_other_name(words: Alignment, vectors: WordVectors) -> bool:
    """Whether each has just one proper name, and these differ, as in Bank of Chile and of Peru."""
    if len(words.only_left) + len(words.variants) != 1 or len(words.only_right) != len(
        words.only_left
    ):
        return False
    pair = words.variants[0][:2] if words.variants else (*words.only_left, *words.only_right)
    return all(
        vectors.vocabulary.row_of.get(word, _WELL_KNOWN_RANK) < _WELL_KNOWN_RANK
        and len(word) >= _SHORTEST_NAME
        and not is_dictionary_word(word, vectors)
        for word in pair
    ) and all(is_dictionary_word(word, vectors) for word in words.shared)
