"""Cells that hold a category of another column, as where two fields were swapped."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from ..arrays import Integers
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import WARNING
from ..table import CheckedTable

_MOST_COLUMNS, _MOST_CATEGORIES = 60, 1000
_COMMON = 5  # times as many rows in its own column as in the other
_MOST_MISPLACED = 0.05  # of the rows; columns that share more have one domain


def check(table: CheckedTable) -> Iterator[Issue]:
    columns = [c for c in table.columns if c.is_text and 3 < len(c.counts) <= _MOST_CATEGORIES]
    places = {
        column: {text: at for at, text, _ in zip(*column.live_texts(), strict=True)}
        for column in columns[:_MOST_COLUMNS]
    }
    found: dict[tuple[CheckedColumn, CheckedColumn], Integers] = {}
    for column, home in permutations(places, 2):
        shared = places[column].keys() & places[home].keys()
        own, theirs = (np.array([places[c][text] for text in shared], int) for c in (column, home))
        if len(shared) and _are_apart(column.counts[own], home.counts[theirs], table.size):
            found[column, home] = column.rows_of(own[home.counts[theirs] > column.counts[own]])
    for (column, home), rows in found.items():
        # A city can be named like a state, so the other cell has to be misplaced too.
        rows = np.intersect1d(rows, found.get((home, column), rows[:0]))
        rule, what = Rule("own values", (column.name, home.name)), f"Is swapped with {home.name}"
        texts = home.written(rows).to_pylist()
        yield Issue(Kind.FORMAT, WARNING, rule, column, what, "Swap them back.", rows, texts)


def _are_apart(own: Integers, theirs: Integers, size: int) -> bool:
    """Whether each value that two columns share, by these counts, is at home in just one."""
    fewer, more = np.minimum(own, theirs), np.maximum(own, theirs)
    is_lopsided = fewer[more >= _COMMON * fewer].sum() >= 0.6 * fewer.sum()
    return bool(is_lopsided and fewer.sum() <= 2 * _MOST_MISPLACED * size)
