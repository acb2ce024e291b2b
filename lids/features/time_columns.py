"""Find the times among a table's columns, and tell by their names what they are the times of."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from ..sind.schema import Column
from ..tables.roles import KEY_WORDS, TIME_WORDS
from ..tables.words import split_words
from .plan import Time, TimeUnit


class Meaning(IntEnum):
    """The lower ones are the likelier to say when a row came to be known."""

    RECORDED = 0
    EVENT = 1
    OUTCOME = 2  # what became of the row
    END = 3  # of a period, which the row's measures may cover
    PLANNED = 4
    UPDATED = 5  # when the row was last written
    LAST = 6  # as a last login is: each new one replaces it
    BIRTH = 7


# By the beginnings of words. The first meaning that fits counts.
_STEMS = {
    Meaning.BIRTH: ("birth", "dob", "born"),
    Meaning.UPDATED: ("updat", "modif", "edited", "mtime"),
    Meaning.LAST: ("last", "latest", "final", "recent"),
    Meaning.PLANNED: ("due", "requir", "expect", "estimat", "promis", "expir", "deadline", "next"),
    Meaning.END: ("end", "finish", "stop", "dropoff", "until", "discharg", "checkout"),
    Meaning.OUTCOME: (
        *("clos", "cancel", "return", "ship", "deliver", "resol", "complet", "churn", "death"),
        *("died", "delet", "terminat", "refund", "paid", "approv", "settl", "discontinu", "left"),
    ),
    Meaning.RECORDED: ("creat", "record", "report", "insert", "logged", "entered", "filed"),
}
_CALENDAR_PARTS = (("year", "yr", "season"), ("month",), ("day",))
_FILLER_WORDS = TIME_WORDS | KEY_WORDS | {"at", "on", "of", "is", "dt", "ts", "utc"}
_STAMP_WORDS = {"date", "time", "datetime", "timestamp", "ts", "at", "epoch", "datekey", "dt"}
# What a column's median is, if it holds times from the last century to the next as numbers.
_NUMBER_RANGES: dict[TimeUnit, tuple[float, float]] = {
    "yyyymmdd": (19000101, 21001231),
    "seconds": (1e8, 4e9),
    "milliseconds": (1e11, 4e12),
}
_YEARS = (1000, 2200)
_WIDEST_YEARS = 200  # between the quartiles; more is an amount, such as a rent per year


@dataclass(frozen=True)
class TimeColumn:
    time: Time
    column: Column  # the first, if there are several
    meaning: Meaning
    topic: frozenset[str]  # what else its name says: "ship" for shipped_date


def find_times(columns: Sequence[Column]) -> list[TimeColumn]:
    found = []
    for column in columns:
        if time := read_as_time(column, columns):
            words = split_words(column.name)
            fitting = (m for m, stems in _STEMS.items() if any(w.startswith(stems) for w in words))
            found.append(TimeColumn(time, column, next(fitting, Meaning.EVENT), topic_of(column)))
    return found


def read_as_time(column: Column, columns: Sequence[Column], is_named: bool = False) -> Time | None:
    """A number is a time only if its name says so too, or if a user has named it as one."""
    if not column.filled or column.format.is_text:
        return None
    if column.type == "date":
        return Time((column.name,), "instant")
    if column.type not in ("int", "float") or column.format.notation:
        return None
    # A personal column has no median in the graph.
    is_year = column.median is None or _YEARS[0] <= column.median <= _YEARS[1]
    is_year = is_year and (column.iqr or 0) <= _WIDEST_YEARS
    others = _besides(column, _CALENDAR_PARTS[0])
    if is_year and (others is not None or is_named):
        parts = [column.name]
        for stems in _CALENDAR_PARTS[1:]:
            fitting = [c for c in columns if c.type == "int" and _besides(c, stems) == others]
            if others is None or not fitting or fitting[0].missing > column.missing:
                break
            parts.append(fitting[0].name)
        is_amount = column.median is None and others and not is_named and not _is_birth(others)
        return None if is_amount else Time(tuple(parts), "calendar")
    if column.median is not None and (is_named or _STAMP_WORDS & set(split_words(column.name))):
        for unit, (least, most) in _NUMBER_RANGES.items():
            if least <= column.median <= most:
                return Time((column.name,), unit)
    return None


def topic_of(column: Column) -> frozenset[str]:
    """Return the stems of a name's words, without those of its table's name."""
    common = {word[:4] for word in split_words(column.table.stem)}
    words = [word for word in split_words(column.name) if word not in _FILLER_WORDS]
    return frozenset(word[:4] for word in words if len(word) > 2) - common


def _is_birth(words: set[str]) -> bool:
    return any(word.startswith(_STEMS[Meaning.BIRTH]) for word in words)


def _besides(column: Column, stems: tuple[str, ...]) -> set[str] | None:
    """Return a name's other words, if one of them is a stem alone or with a key's word."""
    words = set(split_words(column.name))
    named = {
        w for w in words for s in stems if w == s or (w.removeprefix(s) in KEY_WORDS and s in w)
    }
    return words - named - KEY_WORDS if named else None
