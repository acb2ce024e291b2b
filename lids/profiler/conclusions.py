"""Settle each column's reading and type once the whole table has been seen."""

import re
import reprlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta, timezone, tzinfo

import numpy as np
import pyarrow as pa

from ..tables.booleans import TRUTHS
from ..tables.dates import looks_like_date
from ..tables.format import (
    CLOCKS,
    COMMA,
    DATE_ORDERS,
    DAY_FIRST,
    DURATION,
    MIXED_OFFSETS,
    POINT,
    TEXT_TYPES,
    TIME_OF_DAY,
    TYPES,
    YEAR_FIRST,
    Format,
)
from ..tables.missing import real_values
from ..tables.numbers import looks_like_number
from ..tables.words import split_words
from .cells import BOOLEAN, DECLARABLE, TEXT, ColumnSummary
from .profile import ColumnProfile, TableProfile
from .statistics import describe
from .summary import Summary
from .tally import Plan, Tally

_OPPOSITES = {POINT: COMMA, COMMA: POINT}
_NUMBER_WITH_UNIT = re.compile(r"-?[\d.,]{1,20} ?([^\W\d]{1,6}|°[CF]?)")
_DATE_WORDS = {"date", "day", "when", "created", "updated", "born", "dob", "datum", "fecha"}
_PLURALS = {"date": "dates", BOOLEAN: "truth values", TIME_OF_DAY: "times", DURATION: "durations"}
_PROBED = 64
_NAMED_STRAYS = 5
# Of 20 decimals that may drop their last zero, some nearly always would.
_FEWEST_BARE, _FEWEST_MARKED = 3, 20


@dataclass(frozen=True)
class _Habits:
    """How the table's clear columns are written, which decides its doubtful ones."""

    readings: set[str]
    missing_tokens: set[str]
    separator: str | None


def conclude(
    summary: Summary,
    columns: Mapping[str, ColumnSummary],
    declared: Mapping[str, str],
    separator: str | None = None,
) -> TableProfile:
    """Turn a table's summary into its profile. `separator` is that of a text file."""
    habits = _Habits(set(), set(), separator)
    for name, column in columns.items():
        if column.readings and TEXT not in column.readings:
            habits.missing_tokens.update(column.placeholders)
            if len(column.readings) == 1 and name not in declared:
                habits.readings.update(column.readings)
    profiles, warnings = [], [f"{note}: {count:,}" for note, count in summary.notes.items()]
    for name, column in columns.items():
        profile = _conclude_column(name, column, summary.rows, declared.get(name), habits)
        profiles.append(profile)
        warnings += [f"column {name!r}: {text}" for text in _warn(profile, column)]
    return TableProfile(summary.rows, tuple(profiles), tuple(warnings), summary.head)


def _conclude_column(
    name: str, column: ColumnSummary, rows: int, declared: str | None, habits: _Habits
) -> ColumnProfile:
    readings = column.readings or {}
    reading, is_doubtful = _choose(readings, habits)
    tally = readings.get(reading)
    real: list[str] = []
    if reading == TEXT and (declared or "string") in TEXT_TYPES and column.placeholders:
        others = tally.texts.slice(0, _PROBED).to_pylist() if tally and tally.texts else []
        real = real_values(column.placeholders, others, habits.missing_tokens)
        tally = _with_values(tally, real, column.placeholders) if real else tally
    column_type = _infer_type(reading, tally, declared, column) if tally else "string"
    if declared in TYPES and (not tally or reading in DECLARABLE[declared]):
        column_type = declared
    is_doubtful |= column.doubt is not None and not declared
    order = reading if reading in DATE_ORDERS else DAY_FIRST
    has_words = reading == BOOLEAN and (column.words or not declared)
    format = column.formats.get(reading, Format())._replace(
        type=column_type,
        decimal_mark=COMMA if reading == COMMA else POINT,
        unit=column.unit,
        date_order=None if is_doubtful and column_type == "date" else order,
        truth_words=_truth_words(column.words) if has_words else None,
        missing_tokens=tuple(sorted(column.placeholders.keys() - {"", *real})),
        offset=_name_offset(column.offsets),
        is_declared=declared is not None,
    )
    if tally is None:
        empty = ColumnProfile(name, format, rows, rows, flags=("empty",), declared=declared)
        return _with_strays(empty, column.strays)
    profile = _with_strays(
        describe(name, format, rows, tally, _zone(column.offsets)), column.strays
    )
    flags = [*profile.flags, *sorted(column.flags)]
    if reading == TEXT and not declared and _is_mixed(profile, tally):
        flags.append("mixed")
    profile = replace(
        profile,
        flags=(*flags, *["ambiguous"] * is_doubtful),
        frequent=() if column.flags else profile.frequent,
        declared=declared,
    )
    if is_doubtful and column_type == "date":
        # Either order is as likely as the other, so no date is claimed.
        unknown = dict.fromkeys(
            ["minimum", "maximum", "mean", "median", "iqr", "deviation", "skew"]
        )
        return replace(profile, frequent=(), histogram=(), **unknown)  # type: ignore[arg-type]
    return profile


def _with_strays(profile: ColumnProfile, strays: Tally | None) -> ColumnProfile:
    if strays is None or strays.texts is None:
        return profile
    commonest = strays.texts.take(np.argsort(-strays.weights, kind="stable")[:_NAMED_STRAYS])
    return replace(
        profile, strays=int(strays.weights.sum()), stray_cells=tuple(commonest.to_pylist())
    )


def _zone(offsets: frozenset[int | None]) -> tzinfo | None:
    """Several offsets are compared, and reported, in UTC."""
    known = [offset for offset in offsets if offset is not None]
    return timezone(timedelta(minutes=known[0] if len(offsets) == 1 else 0)) if known else None


def _name_offset(offsets: frozenset[int | None]) -> str | None:
    zone = _zone(offsets)
    return (
        MIXED_OFFSETS
        if len(offsets) > 1
        else None
        if zone is None
        else str(zone)[len("UTC") :] or "+00:00"
    )


def _choose(readings: dict[str, Tally], habits: _Habits) -> tuple[str, bool]:
    """Return the reading to take, and whether another might be the right one."""
    first = next(iter(readings), TEXT)
    if all(tally is readings[first] for tally in readings.values()):
        return first, False
    if first in (POINT, COMMA) and _commas_mark_thousands(readings):
        return POINT, False
    if len(shown := habits.readings & readings.keys()) == 1:
        return shown.pop(), False
    if first not in (POINT, COMMA):
        return first, True
    # Semicolons separate the fields where the comma is the decimal mark.
    has_commas = readings[POINT].values.dtype.kind != "f"
    if habits.separator == ";":
        return (COMMA if has_commas else POINT), True
    return POINT, has_commas and habits.separator != ","


def _commas_mark_thousands(readings: dict[str, Tally]) -> bool:
    """Whoever writes 37 for 37,000 would write 1,5 for 1,500, and so leave no doubt."""
    if readings[POINT].values.dtype.kind == "f":
        return False
    sizes = np.abs(readings[POINT].values)
    bare, marked = np.count_nonzero(sizes[sizes < 1000]), np.count_nonzero(sizes >= 1000)
    return bool(bare >= _FEWEST_BARE and marked >= _FEWEST_MARKED)


def _truth_words(words: frozenset[str]) -> tuple[str, str]:
    """Return the word for false and that for true. However written, true is Python's own."""
    false, true = (
        min((word for word in words if TRUTHS[word.lower()] == truth), default=str(bool(truth)))
        for truth in (0, 1)
    )
    return ("False", "True") if (false + true).lower() == "falsetrue" else (false, true)


def _with_values(tally: Tally | None, real: list[str], placeholders: Counter[str]) -> Tally:
    counts = np.array([placeholders[text] for text in real])
    extra = Tally.from_texts(pa.array(real), counts, Plan(sketches=True))
    return Tally.merged([tally, extra]) if tally else extra


def _infer_type(reading: str, tally: Tally, declared: str | None, column: ColumnSummary) -> str:
    if reading in (TEXT, BOOLEAN):
        return "string" if reading == TEXT else BOOLEAN
    if reading in DATE_ORDERS:
        return "date"
    # The values decide, since one program saves as 2.0 what another saves as 2.
    if tally.values.dtype.kind == "f" and (
        tally.fractional or tally.infinite or np.abs(tally.values).max() > 2**53
    ):
        return "float"
    is_flag = tally.distinct == 2 and tally.values.tolist() == [0, 1]
    is_clock = column.formats.get(reading, Format()).notation in CLOCKS
    return BOOLEAN if is_flag and not declared and not is_clock else "int"


def _is_mixed(profile: ColumnProfile, tally: Tally) -> bool:
    """Whether numbers or dates stand beside other text. Padded codes such as 007 are no mix."""
    probe = profile.distinct_sample[:_PROBED]
    if all(text.isdigit() for text in probe):
        return tally.numeric_texts > 0 and not any(text.startswith("0") for text in probe)
    return tally.numeric_texts > 0 or _typed_share(profile) > 0.5


def _typed_share(profile: ColumnProfile) -> float:
    probe = profile.sample[::4] if len(profile.sample) > _PROBED else profile.sample
    counts = Counter(probe).items()
    return sum(n for text, n in counts if looks_like_number(text) or looks_like_date(text)) / len(
        probe
    )


def _holds_serial_dates(profile: ColumnProfile) -> bool:
    if profile.declared or profile.format.notation or not isinstance(profile.minimum, int | float):
        return False
    is_recent = 25_000 < profile.minimum <= profile.maximum < 55_000
    return is_recent and not _DATE_WORDS.isdisjoint(split_words(profile.name))


def with_stray_cells(profile: TableProfile) -> list[str]:
    """Return the warnings for the caller, who unlike a graph may see the cells."""
    cells = {
        f"column {c.name!r}: {_stray_warning(c)}": c.stray_cells
        for c in profile.columns
        if c.strays
    }
    return [
        f"{text}: {', '.join(map(reprlib.repr, cells[text]))}" if text in cells else text
        for text in profile.warnings
    ]


def _stray_warning(profile: ColumnProfile) -> str:
    kind = profile.format.notation if profile.format.notation in CLOCKS else profile.type
    cells = "stray cell" if profile.strays == 1 else "stray cells"
    return (
        f"{profile.strays:,} {cells} among its {_PLURALS.get(kind, 'numbers')}, counted as missing"
    )


def _warn(profile: ColumnProfile, column: ColumnSummary) -> Iterator[str]:
    if profile.strays:
        yield _stray_warning(profile)
    if column.doubt == "century":
        yield "its two-digit years could lie in either century; declare it 19xx or 20xx"
    elif column.doubt == "minutes":
        yield "cells such as 37:30 are read as minutes and seconds, though they could be hours"
    elif "ambiguous" in profile.flags and profile.type == "date":
        *others, last = column.readings or {}
        fields = "day and year" if last == YEAR_FIRST else "day and month"
        yield f"{fields} could stand either way round; declare it {', '.join(others)} or {last}"
    elif "ambiguous" in profile.flags:
        mark = profile.format.decimal_mark
        yield (
            f"a mark before three digits could be decimal or for thousands; read as {mark}, "
            f"so declare it {_OPPOSITES[mark]} if that is wrong"
        )
    if _holds_serial_dates(profile):
        yield "these look like a spreadsheet's day numbers; if so, declare it date"
    # A few all-digit codes among many others are flagged, and not worth a warning.
    if "mixed" in profile.flags and _typed_share(profile) > 0.2:
        if all(map(looks_like_number, profile.distinct_sample)):
            yield "as numbers, some of its cells would be mixed up, so it is profiled as text"
        else:
            yield "numbers or dates are mixed with other text, so it is profiled as text"
    elif profile.is_text and not profile.declared:
        found = [_NUMBER_WITH_UNIT.fullmatch(text) for text in profile.distinct_sample[:_PROBED]]
        if len(found) > 1 and all(found) and len({match[1] for match in found if match}) == 1:
            yield "a unit stands beside each number, so it is profiled as text"
