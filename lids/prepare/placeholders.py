"""Numbers that stand for a missing value, as a column's statistics in the graph betray them."""

import re
from typing import Any

from ..catalog.table import Column

_NINES = re.compile(r"-9{2,}|9{3,}")
_DOUBTFUL = (0, -1, -9, 99)


def find_placeholder(column: Column, doubts_extremes: bool) -> list[Any]:
    """Return the least or greatest value if it is frequent, customary, and apart from the rest.

    A far-off -999 is beyond doubt. A 0 or -1 may well be real, so it counts only on request.
    """
    bins, counts = column.histogram, dict(column.frequent)
    if len(bins) < 2 or column.distinct < 4:
        return []
    found = []
    for value, inwards in ((column.minimum, bins), (column.maximum, bins[::-1])):
        if value not in counts or value != int(value) or inwards[0] != counts[value]:
            continue
        # Whether half of the whole range lies empty between it and the next value.
        is_far = not any(inwards[1 : len(bins) // 2])
        is_doubtful = value in _DOUBTFUL and column.distinct > len(bins)
        is_nines = _NINES.fullmatch(str(int(value)))
        if (is_nines and is_far) or (doubts_extremes and (is_nines or is_doubtful)):
            found.append(value)
    return found
