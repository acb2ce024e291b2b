"""Rows that are no records: the header once more, or a row of totals."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from ..arrays import Integers
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, WARNING, Severity
from ..table import CheckedTable

_FEWEST_PARTS = 5  # rows that are not zero; among fewer, one is the sum of the rest by chance
_ROUNDING = 1e-4  # relative


def check(table: CheckedTable) -> Iterator[Issue]:
    yield from _issue(table, _headers(table), ERROR, "one header", "Repeats the header")
    what = "Holds the totals of the other rows, so that sums count everything twice"
    yield from _issue(table, _totals(table), WARNING, "no totals", what)


def _issue(
    table: CheckedTable, rows: Integers, severity: Severity, name: str, what: str
) -> Iterator[Issue]:
    rule = Rule(name, ())
    yield Issue(Kind.FORMAT, severity, rule, None, what, "Drop it.", rows)
    if len(rows) and rule.id not in table.rejected:
        for column in table.columns:
            column.flag(rows)


def _headers(table: CheckedTable) -> Integers:
    named = [
        column.rows_of([at])
        for column in table.columns
        if column.is_written and (at := pc.index(column.distinct, column.name).as_py()) >= 0
        if column.counts[at] < table.size / 3 and not column.is_plain
    ]
    rows, cells = np.unique(np.concatenate([np.zeros(0, np.intp), *named]), return_counts=True)
    return rows[cells >= max(2, 0.6 * len(table.columns))]


def _totals(table: CheckedTable) -> Integers:
    """The first or the last row, if it is the sum of the rest in half of the amounts."""
    amounts = [column for column in table.columns if column.is_amount]
    ends, votes = np.array([0, table.size - 1]), np.zeros(2, int)
    for column in amounts:
        values = np.where(np.isfinite(column.values), column.values, 0)
        own, total = column.row_values(ends), values @ column.counts
        if column.counts[values != 0].sum() > _FEWEST_PARTS:
            votes += (own != 0) & np.isclose(2 * own, total, rtol=_ROUNDING, atol=0)
    return ends[votes >= max(1, len(amounts) / 2)]
