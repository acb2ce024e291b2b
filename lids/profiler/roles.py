"""Infer a column's role from its name and its statistics. A name alone never drops a column."""

from ..privacy.kinds import Kind
from ..tables.format import CLOCKS, NATURAL_LANGUAGE
from ..tables.roles import (
    AMOUNT_WORDS,
    CODED_WORDS,
    COUNTER_WORDS,
    DOTTED_WORDS,
    ID_WORDS,
    KEY_WORDS,
    TIME_WORDS,
    Role,
)
from ..tables.words import split_words
from .encoders import Encoders
from .profile import ColumnProfile

_ROWS_TO_JUDGE = 20  # in fewer, values differ by chance
_MOST_GROUPS = 30  # an id with more values than this refers to rows, and not to groups
_LONG_TAIL = 3  # skew; an exponential distribution has 2
_LARGEST_MEASURE = 2**53  # nothing is measured to more digits than a float holds
_SHORTEST_STEM = 4  # shorter words stand before "id" by chance, as in lipid and fluid


def infer_role(column: ColumnProfile, encoders: Encoders) -> Role | None:
    if not column.filled:
        return None
    if column.type in ("date", "boolean"):
        return Role.TIME if column.type == "date" and not column.format.is_text else Role.CATEGORY
    if column.format.notation in CLOCKS:
        return Role.QUANTITY
    words = [word for word in split_words(column.name) if not word.isdigit()] or [""]
    # The vocabulary tells `customerid`, which is two words, from `covid` and `liquid`.
    stem = words[-1].removesuffix("id")
    if _SHORTEST_STEM <= len(stem) < len(words[-1]):
        vocabulary = encoders.words.vocabulary
        if vocabulary.split_compound(words[-1])[-1:] == [vocabulary.row_of["id"]]:
            words[-1:] = stem, "id"
    if column.type == "float":
        if "id" in (words[0], words[-1]):
            return Role.IDENTIFIER
        # A cross section is a quantity.
        return Role.CODE if words[-1] in DOTTED_WORDS - {"section"} else Role.QUANTITY
    if _identifies(column, words):
        return Role.IDENTIFIER
    is_named_code = words[0] in ID_WORDS or words[-1] in KEY_WORDS - {"num"}
    if column.type == "int" and column.sensitive_kind not in (None, Kind.BIRTH_DATE):
        return Role.IDENTIFIER if column.distinct > _MOST_GROUPS else Role.CODE  # a phone, a card
    if column.type == "int":
        is_amount = words == ["number"] or (len(words) > 1 and AMOUNT_WORDS.intersection(words))
        is_code = (is_named_code or words[-1] in CODED_WORDS) and not is_amount
        is_code = is_code and not _is_tally(column)
        return Role.CODE if is_code else Role.QUANTITY
    is_prose = column.type == NATURAL_LANGUAGE and column.uniqueness > 0.5
    if is_prose and column.filled >= _ROWS_TO_JUDGE:
        return Role.TEXT
    is_digits = bool(column.frequent) and all(text.isdigit() for text, _ in column.frequent)
    return Role.CODE if is_named_code or is_digits else Role.CATEGORY


def _is_tally(column: ColumnProfile) -> bool:
    """Whether it thins out from zero into a long tail, as lines of code do and no codes."""
    is_spread = column.minimum == 0 and column.distinct > _MOST_GROUPS and bool(column.iqr)
    return is_spread and (column.skew or 0) > _LONG_TAIL and column.median < column.distinct / 4


def _identifies(column: ColumnProfile, words: list[str]) -> bool:
    is_distinct = column.uniqueness >= 0.9
    if ID_WORDS.intersection((words[0], words[-1])):
        return is_distinct or column.distinct > _MOST_GROUPS
    if is_distinct and (words[-1] in KEY_WORDS | COUNTER_WORDS) and words != ["number"]:
        return True
    if column.type == NATURAL_LANGUAGE or column.filled < _ROWS_TO_JUDGE:
        return False
    if column.type != "int" or column.minimum is None:
        return column.uniqueness >= 0.97
    if column.minimum > _LARGEST_MEASURE and is_distinct and TIME_WORDS.isdisjoint(words):
        return True
    is_dense = column.maximum - column.minimum < 1.1 * column.distinct
    is_counter = is_dense and column.distinct > 0.98 * column.total
    is_serial = column.uniqueness == 1 and column.maximum < 1.5 * column.minimum  # as in `pid`
    is_named = words[-1] in CODED_WORDS or (words[-1].endswith("id") and is_serial)
    return (is_counter and TIME_WORDS.isdisjoint(words)) or (
        is_distinct and is_named and not AMOUNT_WORDS.intersection(words)
    )
