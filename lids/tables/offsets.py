"""The offsets from UTC that times are written with, in minutes."""

import re
from datetime import timedelta, timezone
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

_OFFSET = re.compile(r"(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)$", re.IGNORECASE)


def read_offsets(dates: pa.Array) -> NDArray[np.float64]:
    """Return the offset of each trimmed text or timestamp, or NaN where it has none."""
    if pa.types.is_timestamp(dates.type) and dates.type.tz:
        ahead = pc.subtract(pc.local_timestamp(dates), dates.cast(pa.timestamp(dates.type.unit)))
        return ahead.to_numpy(zero_copy_only=False) / np.timedelta64(1, "m")
    if pa.types.is_temporal(dates.type):
        return np.full(len(dates), np.nan)
    ends = pc.utf8_slice_codeunits(dates, -6).dictionary_encode()
    found = map(_OFFSET.search, ends.dictionary.to_pylist())
    minutes = np.array([_minutes(each) if each else np.nan for each in found], float)
    # Without a time before it, the end of 2024-01-05 is no offset.
    has_time = pc.match_substring_regex(dates, r":\d\d|T\d{6}").to_numpy(zero_copy_only=False)
    return np.where(has_time, minutes[ends.indices.to_numpy()], np.nan)


def _minutes(found: re.Match[str]) -> float:
    minutes = 60 * int(found[2] or 0) + int(found[3] or 0)
    return np.nan if minutes >= 24 * 60 else -minutes if found[1] == "-" else minutes


def with_offsets(instants: "pd.Series[Any]", offsets: NDArray[np.float64]) -> "pd.Series[Any]":
    """Show each instant at its own offset. pandas has no type for several, so those are objects."""
    import pandas as pd

    instants = instants.dt.tz_localize("UTC") if instants.dt.tz is None else instants
    offsets = np.nan_to_num(offsets)
    local = np.full(len(instants), pd.NaT, object)
    for offset in np.unique(offsets[instants.notna()]).tolist():
        zone, rows = timezone(timedelta(minutes=offset)), offsets == offset
        if (rows | instants.isna()).all():
            return instants.dt.tz_convert(zone)
        local[rows] = instants[rows].dt.tz_convert(zone).astype(object)
    return pd.Series(local, instants.index, object) if instants.notna().any() else instants


def local_times(times: "pd.Series[Any]") -> "pd.Series[Any]":
    """Return typed times as a clock on the wall showed them, without their offsets."""
    import pandas as pd

    if times.dtype == object:
        times = times.map(lambda time: time.replace(tzinfo=None), na_action="ignore")
    return pd.to_datetime(times).dt.tz_localize(None)
