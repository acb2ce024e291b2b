"""Settle from a whole column where its two-digit years stand, and in which century."""

from collections.abc import Collection
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..tables.dates import MONTH, YEAR_IN_FRONT, YEAR_LAST
from ..tables.format import YEAR_FIRST
from ..tables.texts import matches
from ..tables.words import split_words

_PAST_WORDS = frozenset(
    {"birth", "birthday", "birthdate", "dateofbirth", "born", "dob", "bday", "death", "died"}
    | {"founded", "built", "hired", "hire", "joined", "created", "released", "release", "earliest"}
)
_FUTURE_WORDS = frozenset(
    {"due", "expiry", "expires", "expiration", "maturity", "matures", "deadline", "until"}
    | {"forecast", "retirement"}
)
# How many years ahead the dates of a column may lie: as a rule, and if its name says "future".
_NEAR, _FAR = 10, 60
_DAYS_OF_ANY_MONTH = 28


def short_years(texts: pa.Array, order: str) -> list[int]:
    pattern = YEAR_IN_FRONT if order == YEAR_FIRST else YEAR_LAST
    years = pc.struct_field(pc.extract_regex(texts, pattern % r"\d\d"), "year").drop_null()
    return sorted(map(int, years.unique().to_pylist()))


def settle_century(name: str, years: Collection[int]) -> tuple[int, bool]:
    """Return the first of the hundred years that they stand for, and whether that is in doubt.

    The years of a column lie together, so the century turns in a wide stretch that has none.
    """
    words, now = split_words(name), date.today().year
    is_past, is_future = not _PAST_WORDS.isdisjoint(words), not _FUTURE_WORDS.isdisjoint(words)
    usual = now + (0 if is_past else _FAR if is_future else _NEAR) - 99
    ordered = np.sort([usual + (year - usual) % 100 for year in years])
    steps = np.diff(ordered)
    if 2 * (ordered[0] + 100 - ordered[-1]) > steps.max(initial=0) > 1 or len(ordered) < 3:
        return usual, False
    if ordered[0] + 100 - ordered[-1] >= steps.max():
        return usual, len(ordered) == 100 and not is_past
    # The years run on across the usual turn: either all into the future, or all in the past.
    start, end = ordered[steps.argmax() + 1], ordered[steps.argmax()] + 100
    first = int(start - steps.max() // 2)
    if is_past or end > now + _FAR:
        return first - 100, False
    return first, not is_future


def year_may_be_in_front(texts: pa.Array) -> bool | None:
    """For dates such as 24-01-05 that fit both ways: True, False, or None if it could be either.

    Days are many and years are few. A series on the first or last of each month is the exception.
    """
    fronts, backs = short_years(texts, YEAR_FIRST), short_years(texts, "")
    if len(backs) <= max(2 * len(fronts), 4) or set(fronts) <= {1, 15, 28, 29, 30, 31}:
        # Only days run up to 31, since those years are still to come.
        return len(backs) > _DAYS_OF_ANY_MONTH + 1 and len(fronts) < len(backs) / 2
    return True if len(backs) >= _DAYS_OF_ANY_MONTH else None


def are_days_of_months(texts: pa.Array) -> bool:
    """Whether texts such as Jan-18 might be days, with no year at all."""
    short = texts.filter(matches(texts, rf"(?i)^{MONTH}[-/ ]\d\d$"))
    if not len(short):
        return False
    numbers, months = short_years(short, ""), len(pc.utf8_slice_codeunits(short, 0, 3).unique())
    is_monthly = (
        months == 12 and len(numbers) < _DAYS_OF_ANY_MONTH and len(short) > 6 * len(numbers)
    )
    return min(numbers) >= 1 and max(numbers) <= 31 and not is_monthly
