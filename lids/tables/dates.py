"""Dates as people write them, read as microseconds since 1970 in UTC."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .format import DAY_FIRST, MONTH_FIRST

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"([a-z]{3,9},? )?("
    r"\d{4}([-/.])\d\d?\3\d\d?|[12]\d{3}-[01]\d$|[12]\d{7}T\d{6}Z?$"
    r"|\d\d?([-/])\d\d?\4(\d{4}|\d\d)|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    rf"|\d\d?\.?[-/ ]?{_MONTH},?[-/ ]?(\d{{4}}|\d\d)|\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?"
    rf"|{_MONTH}[-/ ]\d\d?,?[-/ ]\d{{4}}|{_MONTH}[-/ ]\d{{4}}"
    r")([T, ] ?\d\d?:\d\d[\d:.]{0,14} ?([ap]m)? ?(z|utc|gmt|[-+]\d\d:?(\d\d)?)?)?$",
    re.IGNORECASE,
)
_ZONE = re.compile(r":\d\d[\d.]*( ?[ap]m)? ?(z|utc|gmt|[-+]\d\d:?(\d\d)?)$", re.IGNORECASE)
_SHORT_YEAR = r"^(\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ])(%s)($|[ T,])"
_SPREADSHEET_1970 = 25_569  # spreadsheets number the days from the end of 1899
_MOST_FORMATS = 8
_PROBED = 24


def looks_like_date(text: str) -> bool:
    return _DATE.match(text) is not None


def names_zone(text: str) -> bool:
    return _ZONE.search(text[-40:]) is not None


def read_dates(texts: pa.Array) -> dict[str, NDArray[np.int64]]:
    """Return the instants under each order that fits every text."""
    if not all(looks_like_date(text.as_py()) for text in texts.slice(0, _PROBED)):
        return {}
    if (iso := _parse_iso(texts)) is not None:
        return {DAY_FIRST: iso, MONTH_FIRST: iso}
    readings = {}
    for order in (DAY_FIRST, MONTH_FIRST):
        instants, fits = parse_dates(texts, order, strict=True)
        if fits.all():
            readings[order] = instants
    return readings


def parse_dates(
    texts: pa.Array, order: str, *, strict: bool = False
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Return the instants that fit `order`, and which texts those are.

    A column may mix a few formats. With `strict`, the first text that is no date ends the work.
    """
    import pandas as pd

    if (iso := _parse_iso(texts)) is not None:
        return iso, np.ones(len(texts), bool)
    # POSIX's rule for two-digit years, which pandas does not guess.
    texts = pc.replace_substring_regex(texts, _SHORT_YEAR % r"69|[7-9]\d", r"\119\2\3")
    texts = pc.replace_substring_regex(texts, _SHORT_YEAR % r"\d\d", r"\120\2\3")
    cells = texts.to_numpy(zero_copy_only=False)
    instants = np.zeros(len(cells), np.int64)
    fits = np.zeros(len(cells), bool)
    if not strict:
        fits = pc.match_substring_regex(texts, r"^\d{5}(\.\d+)?$").to_numpy(zero_copy_only=False)
        seconds = np.round((cells[fits].astype(float) - _SPREADSHEET_1970) * 86_400)
        instants[fits] = seconds.astype(np.int64) * 1_000_000
    pending = np.flatnonzero(~fits)
    for _ in range(_MOST_FORMATS):
        tried = cells[pending[: 1 if strict else 1000]]
        layouts = (_guess_format(text, order) for text in tried if not strict or _DATE.match(text))
        if not (layout := next(filter(None, layouts), None)):
            break
        parsed = pd.to_datetime(cells[pending], format=layout, errors="coerce", utc=True)
        read = np.asarray(parsed.notna())
        if not read.any() or (strict and not read[0]):
            break
        instants[pending[read]] = parsed[read].as_unit("us").astype("int64")
        fits[pending[read]] = True
        pending = pending[~read]
    return instants[fits], fits


def _parse_iso(texts: pa.Array) -> NDArray[np.int64] | None:
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            texts.slice(0, _PROBED).cast(kind)  # a cast is slow to fail on many values
            return texts.cast(kind).cast(pa.int64()).to_numpy()
    return None


def _guess_format(text: str, order: str) -> str | None:
    from pandas.tseries.api import guess_datetime_format

    # pandas takes an hour for a 24-hour one unless it is in the morning and not twelve.
    morning = re.sub(r"\d\d?(:[\d:.]+ ?)[ap]m", r"01\1AM", text, flags=re.IGNORECASE)
    with warnings.catch_warnings(action="ignore"):
        layout = guess_datetime_format(morning)
    if layout is None or "%Y" not in layout:
        return None
    if swappable := re.search(r"%[dm](.)%[dm]\1%Y", layout):
        mark = swappable[1]
        # Nobody who writes dates with points puts the month first.
        fields = ("%d", "%m") if order == DAY_FIRST or mark == "." else ("%m", "%d")
        return layout.replace(swappable[0], mark.join([*fields, "%Y"]))
    return layout
