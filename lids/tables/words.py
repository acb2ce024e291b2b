"""Cut names and cells into words."""

import re
import unicodedata

# The middle branch keeps the plural of an acronym whole: "IDs" is not "I" and "Ds".
_ASCII_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[0-9]+")
_STAND_IN_WORD = re.compile(rf"{_ASCII_WORD.pattern}|#+")
# One ASCII stand-in per Unicode category lets the same pattern cut any script; "#" is caseless.
_STAND_INS = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "#", "Lm": "#", "Nd": "0"}
_ACCENTS = re.compile("[\u0300-\u036f]")


def split_words(label: str) -> list[str]:
    """Return the lower-cased words of a column or table name.

    >>> split_words("HTTPStatus_code2")
    ['http', 'status', 'code', '2']
    >>> split_words("AñoDeNacimiento")
    ['año', 'de', 'nacimiento']
    """
    if label.isascii():
        return [word.lower() for word in _ASCII_WORD.findall(label)]
    label = unicodedata.normalize("NFKC", label)
    stand_ins = [" "]
    for character in label:
        category = unicodedata.category(character)
        is_mark = category.startswith("M")  # a vowel sign or accent continues its letter's word
        stand_ins.append(stand_ins[-1].lower() if is_mark else _STAND_INS.get(category, " "))
    matches = _STAND_IN_WORD.finditer("".join(stand_ins[1:]))
    return [label[match.start() : match.end()].lower() for match in matches]


def strip_accents(text: str) -> str:
    """Return `text` as it is typed on a keyboard without accents."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
