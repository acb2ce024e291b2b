"""Times of day and durations, read as seconds."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .format import DURATION

_AMOUNT = r"[0-9]{1,9}(?:\.[0-9]+)?"
_ON_A_CLOCK = (
    r"(?i)^(?P<sign>-?)(?:(?P<days>[0-9]{1,6}) days?,? \+?)?(?P<hours>[0-9]{1,6}):"
    r"(?P<minutes>[0-5][0-9])(?::(?P<seconds>[0-5][0-9]))?(?P<fraction>\.[0-9]+)?"
    r" ?(?:(?P<half>[ap])\.?m\.?)?$"
)
_IN_WORDS = (  # 1h 30m, 2 hours 5 min, and ISO 8601's PT1H30M
    rf"(?i)^(?P<sign>-?)P?(?:(?P<days>{_AMOUNT}) ?d(?:ays?)?,? ?)?T?"
    rf"(?:(?P<hours>{_AMOUNT}) ?h(?:ours?|rs?)?,? ?)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?m(?:in(?:ute)?s?)?,? ?)?"
    rf"(?:(?P<seconds>{_AMOUNT}) ?s(?:ec(?:ond)?s?)?)?$"
)
_SECONDS_IN = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
_TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_CLOCK_OR_WORDS = re.compile(_ON_A_CLOCK), re.compile(_IN_WORDS)


def looks_like_clock(text: str) -> bool:
    return any(pattern.match(text) for pattern in _CLOCK_OR_WORDS)


def typed_seconds(cells: pa.Array) -> pa.Array:
    """Return the seconds in an array of Arrow's durations or times."""
    ticks = cells.cast(pa.int32() if pa.types.is_time32(cells.type) else pa.int64())
    return pc.divide(ticks.cast(pa.float64(), safe=False), _TICKS_A_SECOND[cells.type.unit])


def parse_clocks(texts: pa.Array, notation: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Return the seconds that the texts hold, and which texts those are.

    `3:45` is hours and minutes as a time of day, and minutes and seconds as a duration.
    """
    fits, has, amounts = _extract(texts, _ON_A_CLOCK)
    half = pc.utf8_lower(pc.struct_field(pc.extract_regex(texts, _ON_A_CLOCK), "half"))
    is_pm = pc.equal(half, "p").fill_null(False).to_numpy(zero_copy_only=False)
    hours = amounts["hours"]
    hours = np.where(has["half"] & (hours <= 12), hours % 12 + 12 * is_pm, hours)
    seconds = 3600 * hours + 60 * amounts["minutes"] + amounts["seconds"]
    if notation != DURATION:
        fits &= (seconds <= 86_400) & ~has["sign"] & ~has["days"]
        return (seconds + amounts["fraction"])[fits], fits
    seconds = np.where(has["seconds"] | has["days"], seconds, seconds / 60) + amounts["fraction"]
    sign = np.where(has["sign"], -1, 1)
    # Python writes minus one hour as "-1 day, 23:00:00".
    seconds = np.where(has["days"], sign * 86_400 * amounts["days"] + seconds, sign * seconds)
    fits &= ~has["half"]
    _, has, amounts = _extract(texts, _IN_WORDS)
    is_worded = np.any([has[unit] for unit in _SECONDS_IN], axis=0)
    total = sum(amounts[unit] * size for unit, size in _SECONDS_IN.items())
    seconds = np.where(is_worded, np.where(has["sign"], -1, 1) * total, seconds)
    return seconds[fits | is_worded], fits | is_worded


def _extract(
    texts: pa.Array, pattern: str
) -> tuple[NDArray[np.bool_], dict[str, NDArray[np.bool_]], dict[str, NDArray[np.float64]]]:
    """Return which texts match, which of them have each group, and the groups' numbers."""
    found, has, amounts = pc.extract_regex(texts, pattern), {}, {}
    for field, group in zip(found.type, found.flatten(), strict=True):
        is_there = pc.not_equal(group, "").fill_null(False)
        has[field.name] = is_there.to_numpy(zero_copy_only=False)
        if field.name not in ("sign", "half"):
            amounts[field.name] = pc.if_else(is_there, group, "0").cast(pa.float64()).to_numpy()
    return found.is_valid().to_numpy(zero_copy_only=False), has, amounts
