"""Where two cells of a row contradict each other, let its other cells say which one is wrong."""

import numpy as np

from ..arrays import Floats, Integers, sample
from ..column import CheckedColumn
from ..table import CheckedTable

_BINS, _MOST_WITNESSES, _MOST_ROWS = 12, 30, 50_000
_PRIOR_ROWS = 8  # the weight of the whole column's shares in those of a group


def weigh_sides(
    table: CheckedTable, key: CheckedColumn, dependent: CheckedColumn, rows: Integers
) -> Floats:
    """Return the log odds that each row belongs with its `key`, and so has a wrong `dependent`.

    It is naive Bayes over the other columns and the row's place in the file.
    """
    is_witness = np.ones(table.size, bool)
    is_witness[rows] = False
    others, odds = sample(np.flatnonzero(is_witness), _MOST_ROWS), np.zeros(len(rows))
    columns = [column for column in table.columns if column not in (key, dependent)]
    both = np.concatenate([others, rows])
    testimonies = [_bins(column, both) for column in columns[:_MOST_WITNESSES]]
    for bins in (*testimonies, both * _BINS // table.size):
        known, asked = bins[: len(others)], bins[len(others) :]
        width = int(bins.max()) + 1
        overall = (np.bincount(known, minlength=width) + 1) / (len(known) + width)
        for sign, side in ((1, key), (-1, dependent)):
            groups = side.groups[side.codes[both]].astype(np.int64)
            own, theirs = groups[len(others) :], groups[: len(others)]
            together = _occurrences(own * width + asked, theirs * width + known)
            size = _occurrences(own, theirs)
            odds += sign * np.log((together + _PRIOR_ROWS * overall[asked]) / (size + _PRIOR_ROWS))
    return odds


def _bins(column: CheckedColumn, rows: Integers) -> Integers:
    groups = column.groups[column.codes[rows]].astype(np.int64)
    size = len(column.counts)
    return groups if column.is_text or size <= _BINS else groups * _BINS // size


def _occurrences(items: Integers, among: Integers) -> Integers:
    ordered = np.sort(among)
    return ordered.searchsorted(items, "right") - ordered.searchsorted(items)
