"""Columns that an analyst would work out first: dates from their parts, durations and ratios."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pandas as pd

from ..tables.format import Format
from ..tables.roles import Role
from ..tables.words import split_words
from .dependence import rank_correlation
from .expressions import cells, run
from .variables import CONTINUOUS, DATE, Variable, encode

_MOST_DATES, _MOST_DURATIONS, _MOST_RATIOS = 6, 4, 2
_FEWEST_PAIRS, _FEWEST_YEARS = 20, 8
_IN_ORDER = 0.8  # of the rows, for one date to be the other's end
_SAME_RATIO = 0.98  # a rank correlation, from which the table has that ratio already
_UNITS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_CALENDAR = re.compile("year|yr|quarter|month|mo|mnth|week|weekday|day|hour|hr|of")
_RATE_WORDS = frozenset({"per", "rate", "ratio", "density", "percent", "percentage", "pct"})
# The words and the range of each argument of `pd.to_datetime`.
_PARTS = {
    "year": (re.compile("year|yr"), 1700, 2200),
    "month": (re.compile("month|mo|mnth"), 1, 12),
    "day": (re.compile("day"), 1, 31),
}


def composed_date(columns: Sequence[Variable], frame: pd.DataFrame) -> Variable | None:
    """Return the date that columns of years, months and days spell, if there is one."""
    years, months, days = ([c for c in columns if _is_part(c, part)] for part in _PARTS)
    if not years:
        return None
    if not months:
        # Alone, `year built` is a property of the thing, and not when the row was observed.
        plain = [c for c in years if len(split_words(c.name)) == 1]
        parts = [c for c in plain if c.profile.distinct >= _FEWEST_YEARS][:1]
    else:
        near = months[0].profile.position
        parts = [min(years, key=lambda c: abs(c.profile.position - near)), months[0]]
        parts += [c for c in days if abs(c.profile.position - near) <= 2 and len(c.levels) != 7][:1]
    if not parts:
        return None
    given = [*(cells("df", part) for part in parts), "1", "1"]
    spelled = ", ".join(f'"{part}": {code}' for part, code in zip(_PARTS, given, strict=False))
    name = "-".join(part.name for part in parts)
    return _derive(name, f'pd.to_datetime({{{spelled}}}, errors="coerce")', parts, frame)


def durations(columns: Sequence[Variable], frame: pd.DataFrame) -> list[Variable]:
    """Return the time from one date to another, where one mostly follows the other."""
    dates = [column for column in columns if column.kind == DATE][:_MOST_DATES]
    dates.sort(key=lambda column: np.nanmedian(column.values))
    found = (_duration(start, end, frame) for start, end in combinations(dates, 2))
    return list(islice(filter(None, found), _MOST_DURATIONS))


def ratios(
    numerators: Sequence[Variable], columns: Sequence[Variable], frame: pd.DataFrame
) -> list[Variable]:
    """Return amounts for each unit of another, where the two are roughly in proportion."""
    found = (
        _derive(
            f"{top.name} per {bottom.name}",
            f"({cells('df', top)} / {cells('df', bottom)}.where({cells('df', bottom)} > 0))",
            [top, bottom],
            frame,
        )
        for top, bottom in _in_proportion(numerators, columns)
    )
    held = [column.values for column in columns if column.kind == CONTINUOUS and is_rate(column)]
    new = (
        ratio
        for ratio in filter(None, found)
        if all(rank_correlation(ratio.values, own) < _SAME_RATIO for own in held)
    )
    return list(islice(new, _MOST_RATIOS))


def is_calendar_part(column: Variable) -> bool:
    """Whether its name says that it is a date's month, hour or the like, and nothing else."""
    words = split_words(column.name)
    return bool(words) and all(map(_CALENDAR.fullmatch, words))


def is_rate(column: Variable) -> bool:
    """Whether its name says that it is a quotient already, which is not summed or divided by."""
    return "%" in column.name or not _RATE_WORDS.isdisjoint(split_words(column.name))


def _is_part(column: Variable, part: str) -> bool:
    words, least, most = _PARTS[part]
    if column.profile.type != "int" or not any(map(words.fullmatch, split_words(column.name))):
        return False
    known = column.values[column.codes >= 0]
    return len(known) > 0 and least <= known.min() and known.max() <= most


def _duration(start: Variable, end: Variable, frame: pd.DataFrame) -> Variable | None:
    spans = end.values - start.values
    spans = spans[~np.isnan(spans)]
    if len(spans) < _FEWEST_PAIRS or (spans >= 0).mean() < _IN_ORDER or spans.std() < 1:
        return None
    # Between unrelated dates, the span would only seem to shrink as the first one grows.
    if rank_correlation(start.values, end.values) < max(0.2, 4 / len(spans) ** 0.5):
        return None
    usual = np.abs(spans).mean()
    unit = next((unit for unit, size in _UNITS.items() if usual >= 2 * size), "seconds")
    code = f"(({cells('df', end)} - {cells('df', start)}).dt.total_seconds() / {_UNITS[unit]})"
    return _derive(f"{unit} from {start.name} to {end.name}", code, [start, end], frame)


def _in_proportion(
    numerators: Sequence[Variable], columns: Sequence[Variable]
) -> Iterator[tuple[Variable, Variable]]:
    def is_amount(column: Variable) -> bool:
        is_number = column.kind == CONTINUOUS and not is_rate(column)
        return is_number and (column.values > 0).mean() > 0.95

    for top in filter(is_amount, numerators):
        fits = []
        for bottom in (c for c in columns if c is not top and is_amount(c)):
            both = (top.values > 0) & (bottom.values > 0)
            logs = np.log([top.values[both][:5000], bottom.values[both][:5000]])
            if logs.std(axis=1).min() > 0.2:  # or else the ratio is one of the two again
                (own, shared), (_, other) = np.cov(logs)
                tie = shared / (own * other) ** 0.5
                # Two prices or two scores have one scale, and their ratio is no rate.
                is_unlike = abs(logs[0].mean() - logs[1].mean()) > 1
                if is_unlike and 0.6 < tie < 0.985 and 0.7 < shared / other < 1.3:
                    fits.append((tie, bottom))
        if fits:
            yield top, max(fits, key=lambda fit: fit[0])[1]


def _derive(
    name: str, code: str, parts: Sequence[Variable], frame: pd.DataFrame
) -> Variable | None:
    values = run(f"values = {code}", frame)["values"]
    is_date = values.dtype.kind == "M"
    profile = replace(
        parts[0].profile,
        name=name,
        format=Format("date" if is_date else "float"),
        role=Role.TIME if is_date else Role.QUANTITY,
        total=len(values),
        missing=int(values.isna().sum()),
        distinct=values.nunique(),
    )
    column = encode(profile, values)
    return column and replace(column, expression=code, parts=tuple(part.name for part in parts))
