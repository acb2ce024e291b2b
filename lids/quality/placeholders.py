"""Find missing values in disguise: -999, 1900-01-01, a zero that cannot be."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..profiler.profile import ColumnProfile
from ..tables.roles import Role
from .arrays import Floats, Integers
from .measures import Measure, find_measure
from .severity import ERROR, NOTE, WARNING, Severity

_NINES = re.compile(r"-?9{2,}(\.9+)?|-9|-?9{2,}[78]|-8{3,}|-?([1-8])\2{4,}|-?12345(6(7(89?)?)?)?")
_LARGEST_INTEGERS = frozenset({32_767, -32_768, 65_535, 2**31 - 1, -(2**31), 2**32 - 1})
_INNER_NINES = (999, 9_999, 99_999, 999_999)
# The first and last days of databases, spreadsheets and Unix, and what people type for "never".
_CUSTOMARY_DAYS = np.array(
    [
        *("0001-01-01", "1000-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31"),
        *("1900-01-01", "1901-01-01", "1904-01-01", "1969-12-31", "1970-01-01", "2099-01-01"),
        *("2099-12-31", "2100-01-01", "2999-12-31", "3000-01-01", "9999-01-01", "9999-12-31"),
    ],
    "datetime64[D]",
).astype(float)
_YEAR = 365
_FEWEST_OTHERS = 3  # distinct values; among fewer, nothing stands apart
_RARE_ZEROS = 0.05  # of the rows; more zeros than that are usually "none of it"
_SPIKE = 5  # times as frequent as other values are


class Placeholder(NamedTuple):
    value: Any
    severity: Severity


def find_placeholders(column: ColumnProfile, values: "pd.Series[Any]") -> list[Placeholder]:
    """Return the numbers or dates among a column's typed `values` that stand for "missing".

    An error is beyond doubt, a warning is likely, and a note is as likely to be a real value.
    """
    counts = values.value_counts(sort=False).sort_index()
    if values.dtype.kind == "M":
        instants = pd.DatetimeIndex(counts.index).tz_localize(None).as_unit("us")
        days = (instants.to_numpy() - np.datetime64(0, "us")) / np.timedelta64(1, "D")
        found = among_days(days, counts.to_numpy())
    elif values.dtype.kind in "iuf":
        counts = counts[np.isfinite(counts.index.to_numpy(float))]
        found = among_numbers(column, counts.index.to_numpy(float), counts.to_numpy(int))
    else:
        return []
    return [Placeholder(counts.index[[at]].tolist()[0], severity) for at, severity in found]


def among_days(days: Floats, counts: Integers) -> Iterator[tuple[int, Severity]]:
    """Yield the places of placeholders among distinct, ascending days since 1970."""
    is_customary = np.isin(np.floor(days), _CUSTOMARY_DAYS)
    others = days[~is_customary]
    if len(others) < _FEWEST_OTHERS:
        return
    longest_pause, usual_count = np.diff(others).max(), np.quantile(counts[~is_customary], 0.99)
    for at in np.flatnonzero(is_customary).tolist():
        distance = np.abs(others - days[at]).min()
        if distance > max(5 * _YEAR, 2 * longest_pause):
            yield at, ERROR
        elif counts[at] >= 2 * _SPIKE * usual_count or (distance > 5 * _YEAR and counts[at] > 2):
            yield at, WARNING


def among_numbers(
    column: ColumnProfile, numbers: Floats, counts: Integers
) -> Iterator[tuple[int, Severity]]:
    """Yield the places of placeholders among distinct, ascending numbers."""
    first, end = 0, len(numbers)
    while first < end and numbers[first] < 0 and _is_customary(numbers[first]):
        first += 1
    if not first and _is_lone_negative(numbers, counts):
        first = 1
    while first < end and numbers[end - 1] > 0 and _is_customary(numbers[end - 1]):
        end -= 1
    others, their_counts = numbers[first:end], counts[first:end]
    if len(others) < _FEWEST_OTHERS or column.role == Role.IDENTIFIER:
        return
    measure = find_measure(column.name)
    for at in (*range(first), *range(end, len(numbers))):
        judge = _judge_negative if at < first else _judge_large
        if severity := judge(numbers[at], counts[at], others, their_counts, measure):
            yield at, severity
    if column.role == Role.CODE:
        return
    if others[0] == 0 and (
        severity := _judge_zero(their_counts[0], others[1:], their_counts[1:], measure)
    ):
        yield first, severity
    for at in np.flatnonzero(np.isin(others, _INNER_NINES)).tolist():
        rest = np.delete(their_counts, at)
        if their_counts[at] >= _SPIKE * max(rest.max(), 2) and not _end_in_nine(others):
            yield first + at, WARNING


def _is_customary(number: float) -> bool:
    return number == -1 or number in _LARGEST_INTEGERS or bool(_NINES.fullmatch(f"{number:.15g}"))


def _is_lone_negative(numbers: Floats, counts: Integers) -> bool:
    """Whether one frequent whole number lies far below all others, as a sensor's -200 does."""
    if len(numbers) < 20 or numbers[0] % 1 or counts[0] < _SPIKE * np.median(counts[1:11]):
        return False
    return bool(numbers[0] < 5 * min(numbers[1], -1))


def _end_in_nine(numbers: Floats) -> bool:
    """Whether they are prices, among which 999 is one more."""
    return bool(np.mean(np.floor(numbers) % 10 == 9) > 0.3)


def _judge_negative(
    number: float, count: int, others: Floats, counts: Integers, measure: Measure | None
) -> Severity | None:
    if number != -1:
        if others[0] >= 0:
            return ERROR if number < -9 or count > 1 else WARNING
        is_far = number < 2 * others[0] and (number < -99 or count > 1)
        return ERROR if is_far else None
    if others[0] < 0 or len(others) < 5 or others[-1] <= 1:  # a scale from -1, or a correlation
        return None
    if others[0] >= 5 or (measure and measure.low == 0 and count > 1):
        return ERROR
    is_tail = others[0] == 0 and count <= counts[0] <= 2 * counts[1:4].max()
    return WARNING if count >= _SPIKE and len(others) >= 10 and not is_tail else NOTE


def _judge_large(
    number: float, count: int, others: Floats, counts: Integers, measure: Measure | None
) -> Severity | None:
    distance, span = number - others[-1], others[-1] - others[0]
    if _end_in_nine(others) and distance < 5 * span:
        return None
    if number < 100:  # 99 is also an age, a score and a percentage
        if distance > 3 * span and count > 1:
            return ERROR
        return WARNING if distance > span and count > 1 else None
    if distance > span and (count > 1 or distance > 3 * span):
        return ERROR
    is_spike = count >= 3 * np.median(counts[-10:])
    if distance > span or (measure and number > measure.high) or (is_spike and distance > span / 5):
        return WARNING
    return NOTE if is_spike else None


def _judge_zero(
    count: int, others: Floats, counts: Integers, measure: Measure | None
) -> Severity | None:
    if len(others) < 10:
        return None
    below = counts.cumsum() / counts.sum()
    least, decile, median = others[below.searchsorted([0, 0.1, 0.5])].tolist()
    step = np.median(np.diff(others[:10]))
    if least < 3 * step:  # the values run down to zero
        return None
    if measure and not measure.can_be_zero and least > median / 20:
        return ERROR if least > median / 10 else WARNING
    is_apart = least > median / 3 or least > 3 * (decile - least) > median / 10
    if is_apart and least > others[-1] / 10 and count <= _RARE_ZEROS * counts.sum():
        return WARNING
    return NOTE if least > median / 20 and count < counts.sum() else None
