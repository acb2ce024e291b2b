"""What the order of the first rows says, which a tally of values does not keep."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..tables.cells import parse_cells, to_series
from ..tables.roles import Role
from ..tables.texts import flatten
from .profile import ColumnProfile, TableProfile


def with_row_order(profile: TableProfile, index: Any = None) -> TableProfile:
    """Measure whether missing numbers could be interpolated. `index` is that of a pandas frame."""

    def head(column: ColumnProfile) -> "pd.Series[Any]":
        return to_series(parse_cells(flatten(profile.head[column.name]), column.format))

    def measure(column: ColumnProfile) -> ColumnProfile:
        if column.role != Role.QUANTITY or not column.missing or column.name not in profile.head:
            return column
        return replace(column, serial_correlation=_serial(head(column).astype(float).to_numpy()))

    times = [index] if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) else []
    dates = (c for c in profile.columns if c.role == Role.TIME and c.name in profile.head)
    is_in_order = any(map(_mostly_advances, [*times, *(pd.Index(head(c)) for c in dates)]))
    columns = tuple(map(measure, profile.columns))
    return replace(profile, columns=columns, is_in_time_order=is_in_order)


def _mostly_advances(times: "pd.Index[Any]") -> bool:
    """Several series may follow one another, and time may run backwards."""
    steps = np.sign(np.diff(pd.factorize(times.dropna(), sort=True)[0]))
    return bool(steps.any() and abs(steps.sum()) >= 0.8 * np.count_nonzero(steps))


def _serial(values: Any) -> float:
    """A cautious estimate of how each known value correlates with the one before it."""
    places = np.flatnonzero(np.isfinite(values))
    if len(places) < 5:
        return 0.0
    inner_missing = places[-1] - places[0] + 1 - len(places)
    # Sorting by a column leaves its missing values at one end, where the rows around say nothing.
    if inner_missing < len(values) - len(places) - inner_missing:
        return 0.0
    known = pd.Series(values[places]).rank().to_numpy()
    with np.errstate(all="ignore"):
        found = float(np.nan_to_num(np.corrcoef(known[1:], known[:-1])[0, 1]))
    return round(found - (1 - found**2) / len(known) ** 0.5, 6)
