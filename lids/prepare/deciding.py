"""Find, for a category with missing values, another column that decides it."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..catalog.table import Column
from ..tables.roles import Role
from .described import Described

# The rows must agree so often that chance would do it once in e^20 tries, or 500 million.
_LEAST_SURPRISE = 20
_PROBED_ROWS = 500  # nearly every pair of columns disagrees within these
_MOST_CANDIDATES = 50  # the nearest columns; a wide table has too many pairs

Codes = NDArray[np.intp]


def find_deciders(described: Described, columns: Sequence[Column]) -> dict[Column, Column]:
    """Pair each column with one whose every value goes with just one of its own."""
    table, found = described.table, {}
    others = [c for c in table.features if c.role != Role.TEXT and 1 < c.distinct < c.filled]
    others = [c for c in others if c.type != "float" and not c.is_opaque]

    @cache
    def codes(column: Column, rows: int | None = None) -> Codes:
        return pd.factorize(described.cells(column, slice(rows)))[0]

    for column in (c for c in columns if c in others):
        nearest = sorted(others, key=lambda other: abs(other.position - column.position))
        most = 0
        for other in nearest[1 : _MOST_CANDIDATES + 1]:
            if _is_function(codes(other, _PROBED_ROWS), codes(column, _PROBED_ROWS)):
                filled = _count_decided(codes(other), codes(column))
                if filled > most:
                    found[column], most = other, filled
    return found


def _is_function(keys: Codes, values: Codes) -> bool:
    is_known = (keys >= 0) & (values >= 0)
    value_of = np.full(keys.max(initial=0) + 1, -1)
    value_of[keys[is_known]] = values[is_known]
    return bool((value_of[keys[is_known]] == values[is_known]).all())


def _count_decided(keys: Codes, values: Codes) -> int:
    """Return how many missing values have a key with known ones, or 0 if the keys prove nothing."""
    if not _is_function(keys, values):
        return 0
    is_known = (keys >= 0) & (values >= 0)
    known_keys, known_values = keys[is_known], values[is_known]
    shares = np.bincount(known_values)[known_values] / max(len(known_values), 1)
    is_repeat = pd.Index(known_keys).duplicated()
    if -np.log(shares[is_repeat]).sum() < _LEAST_SURPRISE:
        return 0
    return int(np.isin(keys[values < 0], known_keys).sum())
