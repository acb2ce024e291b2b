"""Write the statistics of one column in one style, with the digits that tell them apart."""

import math
from collections.abc import Callable
from datetime import datetime, time, timedelta
from typing import Any

from ...catalog.table import Column
from .histogram import bars
from .reading import Row

_DIGITS = 3  # of the range
_YEARS = 1000, 2200  # these have no comma
_PLAIN = 1e-4, 1e15  # beyond these, an exponent is easier to read
_STATISTICS = ("minimum", "median", "maximum", "mean")


def shown(column: Column) -> Row:
    """Return the column with its `bars`, and with its statistics as `written`."""
    row = Row(**vars(column), type=column.type, filled=column.filled, bars=[], written={})
    if len(column.histogram) > 1:
        row.bars = bars(list(column.histogram), column.minimum, column.maximum)
    if column.minimum is not None:
        values = {name: v for name in _STATISTICS if (v := getattr(column, name)) is not None}
        mean = values.pop("mean", None)
        row.written = dict(zip(values, in_one_style(*values.values()), strict=True))
        if mean is not None:
            row.written["mean"] = in_one_style(*values.values(), mean)[-1]
    return row


def in_one_style(*values: Any) -> list[str]:
    style = _time_style(values) if isinstance(values[0], datetime) else _number_style(values)
    return list(map(style, values))


def _number_style(values: tuple[float, ...]) -> Callable[[float], str]:
    size, spread = max(map(abs, values)), max(values) - min(values)
    are_whole = all(float(value).is_integer() for value in values)
    comma = "," * (not _YEARS[0] <= min(values) <= max(values) <= _YEARS[1])
    if all(type(value) is int for value in values):
        return lambda value: f"{value:{comma}d}"
    scale = spread if 0 < spread < math.inf else size
    if size and not _PLAIN[0] <= size < _PLAIN[1]:
        decimals = _DIGITS - 1 + max(_magnitude(size) - _magnitude(scale), 0)
        return lambda value: f"{value:.{min(decimals, 16)}e}"
    # A small value beside large ones keeps two digits, so that 0.004 does not read as 0.
    least = min((abs(value) for value in values if value), default=1)
    most = max(_DIGITS - 1 - _magnitude(scale or 1), min(1 - _magnitude(least), 6), 1)
    most = max(most, 6) if not spread else most
    needed = (n for n in range(most) if all(round(value, n) == value for value in values))
    decimals = 0 if are_whole else next(needed, most)
    return lambda value: f"{value:z{comma}.{decimals}f}"


def _magnitude(number: float) -> int:
    return math.floor(math.log10(number))


def _time_style(values: tuple[datetime, ...]) -> Callable[[datetime], str]:
    spread = max(values) - min(values)
    if spread > timedelta(days=30) or all(value.time() == time.min for value in values):
        return lambda value: value.date().isoformat()
    steps = (("minutes", timedelta(hours=1)), ("seconds", timedelta(seconds=10)))
    precision = next((name for name, least in steps if spread >= least), "microseconds")
    return lambda value: value.isoformat(" ", precision if spread else "auto")
