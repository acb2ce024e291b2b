"""Cells that hold their neighbour's value too, as "Austin TX" does beside an empty state."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from ..arrays import sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import WARNING
from ..table import CheckedTable

_SPLIT = r"^(?P<own>.*[^\s,;])[\s,;]+(?P<spilled>[^\s,;]+)$"
_MOST_EMPTY = 0.25  # of the neighbour's rows


def check(table: CheckedTable) -> Iterator[Issue]:
    for column, neighbour in pairwise(table.columns):
        is_empty = neighbour.is_missing[neighbour.codes]
        if (
            column.is_text
            and neighbour.is_written
            and 0 < is_empty.sum() <= _MOST_EMPTY * table.size
        ):
            rows = np.flatnonzero(is_empty & ~column.is_suspect)
            found = _split(column, neighbour, rows)
            usual = _split(column, neighbour, sample(np.flatnonzero(~is_empty), 1000))
            if len(found) >= max(2, len(rows) / 2) and len(usual) <= 0.01 * min(table.size, 1000):
                rule, rows = Rule("own cell", (column.name, neighbour.name)), np.array(list(found))
                own, spilled = zip(*found.values(), strict=True)
                what = f"Ends in the value of {neighbour.name}, which is empty"
                yield Issue(Kind.FORMAT, WARNING, rule, column, what, "Move it there.", rows, own)
                what = f"Is empty, and its value is at the end of {column.name}"
                yield Issue(Kind.FORMAT, WARNING, rule, neighbour, what, "Move it.", rows, spilled)


def _split(
    column: CheckedColumn, neighbour: CheckedColumn, rows: np.ndarray
) -> dict[int, tuple[str, str]]:
    """The rows whose last word is one of the neighbour's values, with their two parts."""
    parts = pc.extract_regex(column.texts.take(column.codes[rows]), _SPLIT)
    known = neighbour.texts.filter(~neighbour.is_missing)
    is_known = pc.is_in(pc.struct_field(parts, "spilled"), known).to_numpy(zero_copy_only=False)
    pairs = zip(rows[is_known].tolist(), parts.filter(is_known).to_pylist(), strict=True)
    return {row: (part["own"], part["spilled"]) for row, part in pairs}
