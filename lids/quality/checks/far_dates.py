"""Dates that lie years from all others, and that no order or formula has explained."""

from collections.abc import Iterator

from ..issues import Issue
from ..table import CheckedTable
from .outliers import far_values


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_date:
            yield from far_values(table, column)
