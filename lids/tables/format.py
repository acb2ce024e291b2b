"""How a column's values are written. The profiler decides it once, and all else applies it."""

from typing import NamedTuple

POINT, COMMA = "decimal-point", "decimal-comma"
DATE_ORDERS = DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day-first", "month-first", "year-first"
# Notations of numbers: (5.00) or 5.00- or 5.00 DR; the same, where CR is the negative; 300 p.
LEDGER, CREDITS, FLAGGED = "ledger", "ledger-credits", "flagged"
ABBREVIATED = "abbreviated"  # 10.7K, 3M
CLOCKS = TIME_OF_DAY, DURATION = "time-of-day", "duration"  # notations of a number of seconds
MIXED_OFFSETS = "mixed"
TEXT_TYPES = NAMED_ENTITY, NATURAL_LANGUAGE, STRING = (
    "named_entity", "natural_language_text", "string"
)  # fmt: skip
NUMBER_TYPES = ("int", "float", "boolean")
TYPES = (*NUMBER_TYPES, "date", *TEXT_TYPES)


class Format(NamedTuple):
    type: str = STRING
    decimal_mark: str = POINT
    unit: str | None = None  # a percent or currency sign
    date_order: str | None = DAY_FIRST  # None if it could be either, and the cells stay text
    truth_words: tuple[str, str] | None = None  # for false and for true; None for 0 and 1
    missing_tokens: tuple[str, ...] = ()  # those, such as NA, that were found to mean "missing"
    notation: str | None = None
    first_year: int | None = None  # of the hundred that two-digit years stand for
    offset: str | None = None  # from UTC, such as +09:00, or "mixed"
    is_declared: bool = False  # by the user, so that 20240131 and 45322 may be dates

    @property
    def is_text(self) -> bool:
        return self.type in TEXT_TYPES or (self.type == "date" and self.date_order is None)
