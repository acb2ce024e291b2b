"""Texts that stand for a missing value."""

from collections.abc import Collection, Sequence

ALWAYS_MISSING = [
    *("", "N/A", "n/a", "N/a", "NULL", "null", "Null", "NaN", "nan", "NAN", "-nan", "-NaN"),
    *("<NA>", "NaT", "\\N", "#N/A", "#NA", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?"),
    "#NUM!",
]
# Missing among numbers, dates and truth values, but real answers among words.
_UNLESS_TEXT = ["None", "none", "NONE", "na", "Na", "n.a.", "N.A.", ".", "..", "--", "–", "—"]
# Missing unless the rest of the column looks like them: NA is also Namibia, and - a DNA strand.
_UNLESS_ALIKE = ["NA", "-", "?"]

PLACEHOLDERS = frozenset(ALWAYS_MISSING + _UNLESS_TEXT + _UNLESS_ALIKE)


def real_values(
    found: Collection[str], others: Sequence[str], missing_elsewhere: Collection[str]
) -> list[str]:
    """Pick the placeholders `found` in a text column that are values there.

    `others` samples the column's other values, and `gaps_elsewhere` holds the placeholders that
    the table's columns of numbers and dates use.
    """
    return [
        text
        for text in sorted(found)
        if text not in missing_elsewhere
        and (text in _UNLESS_TEXT or (text in _UNLESS_ALIKE and _is_alike(text, others)))
    ]


def _is_alike(text: str, others: Sequence[str]) -> bool:
    if text.isalpha():
        codes = all(other.isalpha() and other.isupper() and len(other) <= 5 for other in others)
        return codes and any(len(other) == len(text) for other in others)
    return bool(others) and all(len(other) == 1 and not other.isalnum() for other in others)
