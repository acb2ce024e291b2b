"""Describe how a text differs from a similar one: as a typo would, or as another thing does."""

import math
import re
import unicodedata
from collections import Counter
from functools import cache
from itertools import groupby

from rapidfuzz.distance import OSA, Indel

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
# The next two were set by hand, on the names of countries in ten languages.
_SHORTEST_FOR_TWO_EDITS = 9  # two edits turn Malaui into Malasia
_LEAST_PLAUSIBILITY_LOST = 1.5  # a log, so a trigram that is four or five times rarer
_VOWELS = frozenset("aeiouy")
_GENDER_ENDINGS = "aioаяий"  # as in Kowalski and Kowalska, also in Cyrillic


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


def is_reformatted(text: str, source: str) -> bool:
    """Whether two texts in lower case differ only by spaces, punctuation and omitted accents."""
    ours, theirs = (unicodedata.normalize("NFC", "".join(split_letters(t))) for t in (text, source))
    return (
        (ours in (theirs, strip_accents(theirs)) or theirs == strip_accents(ours))
        and len(ours) > _LONGEST_INITIALS
        and "@" not in source  # j.smith and jsmith are two people's addresses
        and _layout(text) == _layout(source)
    )


def _layout(text: str) -> tuple[list[str], list[int]]:
    """Return the labels, and how many letters stand between them."""
    between = _LABEL.split(strip_accents(text))
    return list_labels(text), [len("".join(split_letters(part))) for part in between]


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
    words = [_describe_word(a, b, vocabulary, parent_words) for a, b in changed]
    if not words or any(
        _is_another_word(*pair, word, vocabulary) for pair, word in zip(changed, words, strict=True)
    ):
        return None
    features = {name: sum(word[name] for word in words) / len(words) for name in words[0]}
    return features | {
        "edits": edits - 1,
        "other_words": math.log(len(theirs) - len(changed) + 1),
        "words_changed": len(changed) - 1,
    }


def differs_in_a_short_word(
    text: str, source: str, vocabulary: Vocabulary, parent_words: Counter[str]
) -> bool:
    """Whether a letter more or less in one short word of several is all that differs.

    `big_mat` beside `big_meat` is a typo or another thing, and the words cannot say which.
    """
    ours, theirs = split_letters(text), split_letters(source)
    if list_labels(text) != list_labels(source) or not 1 < len(ours) == len(theirs):
        return False
    changed = [(a, b) for a, b in zip(ours, theirs, strict=True) if a != b]
    if len(changed) != 1 or Indel.distance(text, source) != 1:
        return False
    word, meant = changed[0]
    return (
        len(meant) > _LONGEST_INITIALS
        and (len(word) < _LONGEST_CODE or strip_accents(word) not in vocabulary.row_of)
        and word not in parent_words
        and word.rstrip(_GENDER_ENDINGS) != meant.rstrip(_GENDER_ENDINGS)
        and not (as_number(word) or as_number(meant))
    )


def _describe_word(
    word: str, source: str, vocabulary: Vocabulary, parent_words: Counter[str]
) -> dict[str, float]:
    is_swap = sorted(word) == sorted(source) and OSA.distance(word, source) == 1
    ours, theirs = ([char for char in each if char not in _VOWELS] for each in (word, source))
    return {
        "is_known": strip_accents(word) in vocabulary.row_of or word in parent_words,
        "is_source_known": strip_accents(source) in vocabulary.row_of,
        "source_uses": math.log(max(parent_words[source], 1)),
        "word_length": math.log(max(len(word), len(source))),
        "is_swap": is_swap,
        "is_doubling": [c for c, _ in groupby(word)] == [c for c, _ in groupby(source)],
        "is_shorter": len(word) < len(source),
        "only_vowels": ours == theirs,
        "other_start": word[0] != source[0] and not is_swap,
        "plausibility": _plausibility(word, source, vocabulary),
        "source_plausibility": _plausibility(source, word, vocabulary),
    }


def _is_another_word(
    word: str, source: str, features: dict[str, float], vocabulary: Vocabulary
) -> bool:
    """Real things differ in these ways too often for any other evidence to make up for it."""
    longest, edits = max(len(word), len(source)), OSA.distance(word, source)
    if len(source) <= _LONGEST_INITIALS or as_number(word) or as_number(source):
        return True
    if features["is_swap"]:
        return False
    is_other_gender = word.rstrip(_GENDER_ENDINGS) == source.rstrip(_GENDER_ENDINGS)
    if (
        features["is_known"]
        or (is_other_gender and not features["is_doubling"])
        or (edits > 1 and longest < _SHORTEST_FOR_TWO_EDITS)
    ):
        return True
    if features["is_source_known"]:
        return False
    # Where the right word is unknown too, being unknown is no sign of a typo.
    lost = features["source_plausibility"] - features["plausibility"]
    return (
        longest <= _LONGEST_CODE
        or word[1:] == source[1:] in vocabulary.row_of  # as in asmith and jsmith
        or ((edits > 1 or len(word) == len(source)) and lost < _LEAST_PLAUSIBILITY_LOST)
    )


def _plausibility(word: str, other: str, vocabulary: Vocabulary) -> float:
    """Return the log count, among known words, of the rarest trigram that `other` lacks."""
    counts, own = _count_trigrams(vocabulary), _trigrams(word)
    return math.log1p(min(counts[each] for each in own - _trigrams(other) or own))


def _trigrams(word: str) -> set[str]:
    padded = f" {strip_accents(word) or word} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


@cache
def _count_trigrams(vocabulary: Vocabulary) -> Counter[str]:
    text = f" {' '.join(vocabulary.words)} "
    return Counter(map("".join, zip(text, text[1:], text[2:], strict=False)))
