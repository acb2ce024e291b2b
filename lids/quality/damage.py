"""Undo what copying, scraping and scanning do to a text."""

import html
import re
from itertools import product

from ..profiler.encoders import load_encoders
from ..tables.words import strip_accents

# Joiners and direction marks are left out, since some scripts need them.
CONTROL = "[\x00-\x08\x0e-\x1f\x7f]"  # these often stand for a lost character
INVISIBLE = "[\u00ad\u200b\u2060\ufeff]"
EDGE_MARKS = "*?!;~|`\\†"
_CYRILLIC, _LATIN = "аеосрхуіАВЕКМНОРСТХ", "aeocpxyiABEKMHOPCTX"
LOOKALIKE_LETTER = f"[{_CYRILLIC}]"
_AS_LATIN = str.maketrans(_CYRILLIC, _LATIN)
_LETTERS_OF_DIGIT = {"0": "o", "1": "li", "3": "e", "4": "a", "5": "s", "7": "t", "8": "b"}
_DIGIT_IN_WORD = re.compile(r"(?<=[A-Za-z])[0134578](?!\d)|(?<!\d)[0134578](?=[A-Za-z]{3})")
_DIGIT_OF_LETTER = {"O": "0", "o": "0", "l": "1", "I": "1", "S": "5"}
_LETTER_IN_NUMBER = re.compile(
    r"(?<=\d)[OolI](?![A-Za-z])|(?<![A-Za-z])[Ool](?=\W?\d)|(?<=\d)S(?=\d)"
)
_MARKUP = re.compile(r"</?(a|b|i|p|u|br|em|strong|span|div|td|sup)\b[^<>]*>|\\[nrt]$", re.I)
_MOST_DIGITS = 2  # that stand for letters in one text


def is_known(word: str) -> bool:
    """Whether it is an English word or a common name."""
    return strip_accents(word.lower()) in load_encoders().words.vocabulary.row_of


def without_markup(text: str) -> str:
    return html.unescape(_MARKUP.sub("", text)).strip()


def without_invisible(text: str) -> str:
    return re.sub(INVISIBLE, "", text).strip()


def without_edge_marks(text: str) -> str:
    is_quoted = text[:1] == text[-1:] and text[:1] in "'\""
    return (text[1:-1] if is_quoted else text).strip(EDGE_MARKS).lstrip("#").strip()


def as_latin(text: str) -> str:
    return text.translate(_AS_LATIN)


def with_digits_for_letters(text: str) -> str:
    """
    >>> with_digits_for_letters("A32O-2l2")
    'A320-212'
    """
    return _LETTER_IN_NUMBER.sub(lambda letter: _DIGIT_OF_LETTER[letter[0]], text)


def with_letters_for_digits(text: str) -> list[str]:
    """Return the ways to read the digits in its words as letters.

    >>> with_letters_for_digits("Ch1ba"), with_letters_for_digits("Route 10")
    (['Chlba', 'Chiba'], [])
    """
    digits = _DIGIT_IN_WORD.findall(text)
    if not 0 < len(digits) <= _MOST_DIGITS:
        return []
    first, *parts = _DIGIT_IN_WORD.split(text)
    readings = [
        first + "".join(letter + part for letter, part in zip(letters, parts, strict=True))
        for letters in product(*(_LETTERS_OF_DIGIT[digit] for digit in digits))
    ]
    return [reading.upper() for reading in readings] if text.isupper() else readings
