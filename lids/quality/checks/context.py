"""Ask the rest of a row whether an unusual value is natural there."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Integers, Mask, sample
from ..column import CheckedColumn
from ..table import CheckedTable

_MOST_COLUMNS = 60  # among more, some column agrees by chance
_SHORTEST_RUN = 10  # rows
_EXTREME = 0.005  # the share of rows that lie beyond an extreme value


def is_explained(table: CheckedTable, column: CheckedColumn, rows: Integers) -> bool:
    """Whether other columns set the same rows apart: as their extremes, or as one of their levels.

    The largest city also has the most schools, and a house without a garage parks no cars.
    """
    some, beyond = sample(rows, 200), []
    for other in table.columns[:_MOST_COLUMNS] if len(rows) else ():
        if other is column:
            continue
        places, shared = np.unique(other.codes[some], return_counts=True)
        is_level = shared.max() >= max(3, 0.9 * len(some))
        if is_level and other.counts[places[shared.argmax()]] <= 2 * len(rows):
            return True
        values = other.values[other.codes[some]]
        if other.is_amount and np.isfinite(values).all() and not _is_counter(other):
            middle = np.median(values)
            beyond.append(
                min(
                    other.counts[is_out].sum()
                    for is_out in (other.values >= middle, other.values <= middle)
                )
            )
    is_extreme = min(beyond, default=table.size) <= max(2 * len(rows), _EXTREME * table.size)
    large = sum(count <= 10 * _EXTREME * table.size for count in beyond)
    return is_extreme or large >= max(3, len(beyond) / 3)


def form_a_group(table: CheckedTable, rows: Integers, apart_from: Sequence[CheckedColumn]) -> Mask:
    """Tell which of the rows make up most of a level of another column, and so differ by nature."""
    is_grouped = np.zeros(len(rows), bool)
    for other in table.columns[:_MOST_COLUMNS]:
        if other not in apart_from:
            _, places, counts = np.unique(
                other.codes[rows], return_inverse=True, return_counts=True
            )
            is_grouped |= counts[places] >= np.maximum(5, 0.7 * other.counts[other.codes[rows]])
    return is_grouped


def come_in_runs(rows: Integers) -> bool:
    """Whether most follow one another: a stretch where things were different, and not accidents."""
    return len(rows) >= _SHORTEST_RUN and bool(np.mean(np.diff(rows) == 1) > 0.5)


def _is_counter(column: CheckedColumn) -> bool:
    return column.profile.type == "int" and column.profile.uniqueness == 1 and column.profile.is_run
