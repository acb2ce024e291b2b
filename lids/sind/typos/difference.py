"""Describe how a text differs from a similar one: as a typo would, or as another thing does."""

import math
import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import groupby

from rapidfuzz.distance import OSA

from ...profiler.encoders.vocabulary import Vocabulary
from ...tables.words import strip_accents
from .numerals import as_number

# Digits, the symbols of C++, A-, <5 and -5, and characters that are words by themselves.
_LABEL = re.compile(
    r"\d+|[+#%<>=$€£¥*°±≤≥]|(?<!\S)[-.](?=\d)|(?<=\w)-(?!\S)|[\u2e80-\ud7ff\U00010000-\U0003ffff]"
)
_STRAY_DIGIT = re.compile(r"(?<=[a-z]{2})\d(?=[a-z]{2})")
_APOSTROPHES = re.compile("['’`´]")
# Nearly every word of up to four letters is a code for something, and one of two always is.
_LONGEST_CODE, _LONGEST_INITIALS = 4, 2
_VOWELS = frozenset("aeiouy")
_SUFFIXES = "aeiosy"  # the letters that mark gender and number in many languages


def split_letters(text: str) -> list[str]:
    """Return the runs of letters, with their accents and vowel signs."""
    text = _APOSTROPHES.sub("", text)
    if text.isascii():
        return re.findall("[a-z]+", text)
    runs = groupby(text, lambda char: unicodedata.category(char)[0] in "LM")
    return ["".join(run) for is_word, run in runs if is_word]


def list_labels(text: str) -> list[str]:
    """Return the numbers and symbols of a text. No change to them is taken for a typo."""
    return _LABEL.findall(text)


def is_respelling(text: str, source: str) -> bool:
    """Whether two texts in lower case differ only by spaces, punctuation and omitted accents."""
    ours, theirs = (unicodedata.normalize("NFC", "".join(split_letters(t))) for t in (text, source))
    return (
        (ours in (theirs, strip_accents(theirs)) or theirs == strip_accents(ours))
        and len(ours) > _LONGEST_INITIALS
        and "@" not in source  # j.smith and jsmith are two people's addresses
        and _layout(text) == _layout(source)
    )


def _layout(text: str) -> list[object]:
    """Return the labels, and how many letters stand between them."""
    return [
        *list_labels(text),
        *(len("".join(split_letters(p))) for p in _LABEL.split(strip_accents(text))),
    ]


def describe_difference(
    text: str, source: str, vocabulary: Vocabulary, parent_words: Counter[str]
) -> dict[str, float] | None:
    """Return the features of a typo of `source`, or None if `text` must be taken at its word.

    Both are in lower case. `parent_words` counts the words of the column that `source` is in.
    """
    edits = OSA.distance(text, source)
    if edits == 1 and not list_labels(source):
        text = _STRAY_DIGIT.sub("q", text)  # as in "ber1lin"; any unlikely letter will do
    ours, theirs = split_letters(text), split_letters(source)
    if list_labels(text) != list_labels(source) or len(ours) != len(theirs):
        return None
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    words = [each for a, b in changed if (each := _describe_word(a, b, vocabulary, parent_words))]
    if not words or len(words) < len(changed):
        return None
    features = {name: sum(word[name] for word in words) / len(words) for name in words[0]}
    return features | {
        "edits": edits - 1,
        "edit_share": edits / len(source),
        "other_words": math.log(len(theirs) - len(changed) + 1),
        "words_changed": len(changed) - 1,
    }


def _describe_word(
    word: str, source: str, vocabulary: Vocabulary, parent_words: Counter[str]
) -> dict[str, float] | None:
    is_swap = sorted(word) == sorted(source) and OSA.distance(word, source) == 1
    is_known = strip_accents(word) in vocabulary.row_of or word in parent_words
    is_source_known = strip_accents(source) in vocabulary.row_of
    longest = max(len(word), len(source))
    is_code = longest <= _LONGEST_CODE and not (is_source_known or is_swap)
    if is_code or len(source) <= _LONGEST_INITIALS or as_number(word) or as_number(source):
        return None
    is_other_initial = word[1:] == source[1:] in vocabulary.row_of  # as in asmith and jsmith
    if (is_known and not is_swap) or (is_other_initial and not is_source_known):
        return None
    return {
        "is_known": is_known,
        "is_source_known": is_source_known,
        "source_uses": math.log(parent_words[source]) if parent_words[source] else 0,
        "word_length": math.log(longest),
        "is_swap": is_swap,
        "is_doubling": [c for c, _ in groupby(word)] == [c for c, _ in groupby(source)],
        "is_shorter": len(word) < len(source),
        "only_vowels": [c for c in word if c not in _VOWELS]
        == [c for c in source if c not in _VOWELS],
        "other_start": word[0] != source[0] and not is_swap,
        "other_suffix": word.rstrip(_SUFFIXES) == source.rstrip(_SUFFIXES) and not is_swap,
        "plausibility": _plausibility(word, source, vocabulary),
        "source_plausibility": _plausibility(source, word, vocabulary),
    }


def _plausibility(word: str, other: str, vocabulary: Vocabulary) -> float:
    """Return the log count, among known words, of the rarest trigram that `other` lacks."""
    counts, own = _count_trigrams(vocabulary), _trigrams(strip_accents(word))
    return math.log1p(min(counts[each] for each in own - _trigrams(strip_accents(other)) or own))


def _trigrams(word: str) -> set[str]:
    return {f" {word} "[at : at + 3] for at in range(max(len(word), 1))}


@cache
def _count_trigrams(vocabulary: Vocabulary) -> Counter[str]:
    text = f" {' '.join(vocabulary.words)} "
    return Counter(map("".join, zip(text, text[1:], text[2:], strict=False)))
