"""Texts that stand for a missing value."""

from collections.abc import Collection, Sequence

ALWAYS_MISSING = [
    *("", "N/A", "n/a", "N/a", "NULL", "null", "Null", "NaN", "nan", "NAN", "-nan", "-NaN"),
    *("<NA>", "NaT", "\\N", "#N/A", "#NA", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?"),
    "#NUM!",
]
# Missing among numbers, dates and truth values, but real answers among words.
_UNLESS_TEXT = ["None", "none", "NONE", "na", "Na", "n.a.", "N.A.", ".", "..", "--", "–", "—"]
_UNLESS_TEXT += [":", "...", "…", "---", "*", "**", "***"]  # as statistics offices write them
# Missing unless the rest of the column looks like them: NA is also Namibia, and - a DNA strand.
_UNLESS_ALIKE = ["NA", "-", "?"]

# Beside these, NA is North America.
_REGIONS = {"EMEA", "APAC", "LATAM", "AMER", "APJ", "ANZ", "MEA", "MENA", "DACH", "EMEIA", "LAC"}

PLACEHOLDERS = frozenset(ALWAYS_MISSING + _UNLESS_TEXT + _UNLESS_ALIKE)


def real_values(
    found: Collection[str], others: Sequence[str], missing_elsewhere: Collection[str]
) -> list[str]:
    """Pick the placeholders `found` in a text column that are values there.

    `others` samples the column's other values, and `missing_elsewhere` holds the placeholders that
    the table's columns of numbers and dates use.
    """
    has_regions = not _REGIONS.isdisjoint(other.upper() for other in others)

    def is_real(text: str) -> bool:
        if text in missing_elsewhere:
            return text == "NA" and has_regions
        if text == "NA":
            # Where blanks are what is missing, NA need only be one more abbreviation.
            has_blanks = "" in found or "" in missing_elsewhere
            are_codes = all(each.isalpha() and each.isupper() and len(each) <= 5 for each in others)
            is_alike = any(len(each) == 2 or (has_blanks and len(each) < 5) for each in others)
            return has_regions or (are_codes and is_alike)
        if text in _UNLESS_ALIKE:
            return bool(others) and all(len(each) == 1 and not each.isalnum() for each in others)
        return text in _UNLESS_TEXT

    return sorted(filter(is_real, found))
