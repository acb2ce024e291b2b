"""What the order of the first rows says, which a tally of values does not keep."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tables.cells import parse_cells
from ..tables.roles import Role
from ..tables.texts import flatten
from .profile import ColumnProfile, TableProfile

_ADVANCING_SHARE = 0.8  # several series may follow one another, each starting afresh


def with_row_order(profile: TableProfile, index: Any = None) -> TableProfile:
    """Measure whether missing numbers could be interpolated. `index` is that of a pandas frame."""

    def head(column: ColumnProfile) -> NDArray[Any]:
        values = parse_cells(flatten(profile.head[column.name]), column.format)
        return values.to_numpy(zero_copy_only=False)

    def measure(column: ColumnProfile) -> ColumnProfile:
        if column.role != Role.QUANTITY or not column.missing or column.name not in profile.head:
            return column
        return replace(column, serial_correlation=_serial(head(column).astype(float)))

    is_timed = getattr(index, "inferred_type", None) in ("datetime64", "period")
    times = [index.dropna().to_numpy()] if is_timed else []
    dates = (c for c in profile.columns if c.role == Role.TIME and c.name in profile.head)
    is_in_order = any(map(_mostly_advances, chain(times, map(head, dates))))
    columns = tuple(map(measure, profile.columns))
    return replace(profile, columns=columns, is_in_time_order=is_in_order)


def _mostly_advances(times: NDArray[Any]) -> bool:
    """Time may also run backwards."""
    known = times[times == times]
    later, earlier = (known[1:] > known[:-1]).sum(), (known[1:] < known[:-1]).sum()
    return bool(later + earlier and abs(later - earlier) >= _ADVANCING_SHARE * (later + earlier))


def _serial(values: Any) -> float:
    """A cautious estimate of how each known value correlates with the one before it."""
    places = np.flatnonzero(np.isfinite(values))
    if len(places) < 5:
        return 0.0
    inner_missing = places[-1] - places[0] + 1 - len(places)
    # Sorting by a column leaves its missing values at one end, where the rows around say nothing.
    if inner_missing < len(values) - len(places) - inner_missing:
        return 0.0
    _, which, counts = np.unique(values[places], return_inverse=True, return_counts=True)
    ranks = (2 * counts.cumsum() - counts)[which]
    with np.errstate(all="ignore"):
        found = float(np.nan_to_num(np.corrcoef(ranks[1:], ranks[:-1])[0, 1]))
    return round(found - (1 - found**2) / len(ranks) ** 0.5, 6)
