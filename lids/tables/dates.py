"""Dates as people write them, read as microseconds since 1970 in UTC."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .format import DAY_FIRST, MONTH_FIRST, YEAR_FIRST

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"([a-z]{3,9},? )?("
    r"\d{4}([-/.])\d\d?\3\d\d?|[12]\d{3}[-/m][01]\d$|[12]\d{7}T\d{6}Z?$"
    r"|\d\d?([-/])\d\d?\4(\d{4}|\d\d)|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[-/ ]?{MONTH},?[-/ ]?(\d{{4}}|\d\d)|\d{{4}}[-/ ]{MONTH}([-/ ]\d\d?|$)"
    rf"|{MONTH}[-/ ]\d\d?,?[-/ ]\d{{4}}|{MONTH},?[-/ ]?[12]\d{{3}}$|{MONTH}[-/' ]\d\d$"
    r"|[01]?\d[-/](19|20)\d\d$|[12]\d{3}[- ]?q[1-4]$|q[1-4][-/ ][12]\d{3}$"
    r")([T, ] ?\d\d?:\d\d[\d:.]{0,14} ?([ap]m)? ?(z|utc|gmt|[-+]\d\d:?(\d\d)?)?)?$",
    re.IGNORECASE,
)
# What stands before a two-digit year, the year, and what follows it.
YEAR_LAST = (
    rf"(?i)^(?P<before>(?:[a-z]{{3,9}},? )?(?:\d\d?[-/.]\d\d?[-/.]|\d\d?\.?[-/ ]?{MONTH},?[-/ ]?)"
    rf"|{MONTH}[-/' ])(?P<year>%s)(?P<after>$|[T,: ] ?\d\d?:)"
)
YEAR_IN_FRONT = r"^(?P<before>)(?P<year>%s)(?P<after>[-/.]\d\d[-/.]\d\d(?:$|[T, ] ?\d\d?:))"
# A month or a quarter stands for its first day.
_PERIODS = [
    (rf"(?i)^({MONTH}),?[-/' ]?(\d{{4}})$", r"01 \1 \2"),
    (rf"(?i)^(\d{{4}})[-/ ]({MONTH})$", r"01 \2 \1"),
    (r"(?i)^([12]\d{3})[-/m]([01]\d)$", r"\1-\2-01"),
    (r"^([01]?\d)[-/]((?:19|20)\d\d)$", r"\2-\1-01"),
    *(
        (rf"(?i)^(\d{{4}})[- ]?q{q}$|^q{q}[-/ ](\d{{4}})$", rf"\1\2-{3 * q - 2:02}-01")
        for q in (1, 2, 3, 4)
    ),
]
# Other ways to write a day, as pandas knows it: SAS's, web servers', Twitter's, East Asia's.
_REWRITES = [
    (r"(?i)^(\d\d?)/?([a-z]{3})/?(\d{4}|\d\d)(?:$|:(\d\d:\d\d.*))", r"\1 \2 \3 \4"),
    (r"(?i)^[a-z]{3} ([a-z]{3}) +(\d\d?) ([\d:]{8})(?: \+0000| UTC)? (\d{4})$", r"\2 \1 \4 \3"),
    (r"(?i)^((?:[a-z]{3,9},? ){0,2}\d\d?)(?:st|nd|rd|th)(?: of)?(,? )", r"\1\2"),
    (r"^(\d{4})(?:年|년 ?|\. )(\d\d?)(?:月|월 ?|\. )(\d\d?)[日일.]", r"\1-\2-\3"),
    (r"^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d),(\d)", r"\1.\2"),
]
_TO_REWRITE = "|".join(f"(?:{pattern.removeprefix('(?i)')})" for pattern, _ in _REWRITES)
_REWRITABLE = re.compile(_TO_REWRITE, re.IGNORECASE)
_LONGEST_PERIOD = len("September, 2024")
_POSIX_FIRST_YEAR = 1969
_SPREADSHEET_1970 = 25_569  # spreadsheets number the days from the end of 1899
_MOST_FORMATS, _MOST_GUESSES = 8, 1000
_PROBED = 24


def looks_like_date(text: str) -> bool:
    if _REWRITABLE.match(text):
        for pattern, replacement in _REWRITES:
            text = re.sub(pattern, replacement, text).rstrip()
    return _DATE.match(text) is not None


def _rewritten(texts: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(texts, _TO_REWRITE, ignore_case=True)).as_py():
        for pattern, replacement in _REWRITES:
            texts = pc.utf8_rtrim_whitespace(
                pc.replace_substring_regex(texts, pattern, replacement)
            )
    return texts


def read_dates(texts: pa.Array) -> tuple[dict[str, NDArray[np.int64]], bool]:
    """Return the instants under each order that fits every text, and whether any may have a zone.

    Two-digit years fit none, since only the whole column can tell their century.
    """
    if not all(looks_like_date(text.as_py()) for text in texts.slice(0, _PROBED)):
        return {}, False
    if (iso := _parse_iso(texts)) is not None:
        instants = iso.cast(pa.int64()).to_numpy()
        return {DAY_FIRST: instants, MONTH_FIRST: instants}, iso.type.tz is not None
    readings, texts = {}, _rewritten(texts)
    if not pc.any(pc.match_substring_regex(texts, YEAR_LAST % r"\d\d")).as_py():
        for order in (DAY_FIRST, MONTH_FIRST):
            instants, fits = _parse_written(texts, order, stops_early=True)
            if fits.all():
                readings[order] = instants
    return readings, bool(readings)


def parse_dates(
    texts: pa.Array, order: str, first_year: int | None = None, *, is_declared: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return the instants that fit `order`, and which texts those are."""
    if (iso := _parse_iso(texts)) is not None:
        return iso.cast(pa.int64()).to_numpy(), np.ones(len(texts), bool)
    texts = _with_centuries(_rewritten(texts), order, first_year or _POSIX_FIRST_YEAR)
    instants, fits = _parse_written(texts, order, is_declared=is_declared)
    if is_declared:
        is_day = pc.match_substring_regex(texts, r"^\d{5}(\.\d+)?$").to_numpy(zero_copy_only=False)
        days = texts.filter(is_day).cast(pa.float64()).to_numpy() - _SPREADSHEET_1970
        instants[is_day] = np.round(days * 86_400).astype(np.int64) * 1_000_000
        fits |= is_day
    return instants[fits], fits


def _with_centuries(texts: pa.Array, order: str, first_year: int) -> pa.Array:
    pattern = YEAR_IN_FRONT if order == YEAR_FIRST else YEAR_LAST
    if not pc.any(pc.match_substring_regex(texts, pattern % r"\d\d")).as_py():
        return texts
    for century in {first_year // 100, (first_year + 99) // 100}:
        years = (
            year % 100 for year in range(first_year, first_year + 100) if year // 100 == century
        )
        some = pattern % "|".join(f"{year:02}" for year in years)
        texts = pc.replace_substring_regex(texts, some, rf"\1{century}\2\3")
    return texts


def _parse_written(
    texts: pa.Array, order: str, *, stops_early: bool = False, is_declared: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """A column may mix a few layouts. With `stops_early`, a text that is no date ends the work."""
    import pandas as pd

    is_short = pc.less_equal(pc.binary_length(texts), _LONGEST_PERIOD)
    if pc.any(
        pc.match_substring_regex(texts.filter(is_short), "|".join(p for p, _ in _PERIODS))
    ).as_py():
        for pattern, replacement in _PERIODS:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    cells = texts.to_numpy(zero_copy_only=False)
    instants, fits = np.zeros(len(cells), np.int64), np.zeros(len(cells), bool)
    layouts, guesses = set[str](), 0
    for at, text in enumerate(cells):
        if not fits[at] and (is_declared or _DATE.match(text)):
            layout, guesses = _guess_format(text, order), guesses + 1
            if layout and layout not in layouts:
                layouts.add(layout)
                pending = np.flatnonzero(~fits)
                parsed = pd.to_datetime(cells[pending], format=layout, errors="coerce", utc=True)
                read = np.asarray(parsed.notna())
                instants[pending[read]] = parsed[read].as_unit("us").astype("int64")
                fits[pending[read]] = True
                if read.all():
                    break
        if (
            (stops_early and not fits[at])
            or len(layouts) == _MOST_FORMATS
            or guesses > _MOST_GUESSES
        ):
            break
    return instants, fits


def _parse_iso(texts: pa.Array) -> pa.Array | None:
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            texts.slice(0, _PROBED).cast(kind)  # a cast is slow to fail on many values
            return texts.cast(kind)
    return None


def _guess_format(text: str, order: str) -> str | None:
    from pandas.tseries.api import guess_datetime_format

    # pandas takes an hour for a 24-hour one unless it is in the morning and not twelve.
    morning = re.sub(r"\d\d?(:[\d:.]+ ?)[ap]m", r"01\1AM", text, flags=re.IGNORECASE)
    with warnings.catch_warnings(action="ignore"):
        layout = guess_datetime_format(re.sub(f"(?i){MONTH}", lambda m: m[0].title(), morning))
    if layout is None or "%Y" not in layout or re.search("%Y.%d", layout):
        return None
    if swappable := re.search(r"%[dm](.)%[dm]\1%Y", layout):
        mark = swappable[1]
        # Nobody who writes dates with points puts the month first.
        fields = ("%m", "%d") if order == MONTH_FIRST and mark != "." else ("%d", "%m")
        return layout.replace(swappable[0], mark.join([*fields, "%Y"]))
    return layout
