"""How a column's values are written. The profiler decides it once, and all else applies it."""

from typing import NamedTuple

POINT, COMMA = "decimal-point", "decimal-comma"
DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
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

    @property
    def is_text(self) -> bool:
        return self.type in TEXT_TYPES or (self.type == "date" and self.date_order is None)
