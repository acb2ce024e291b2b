"""What `lids check` finds in the table, for the opening of the page."""

import warnings
from collections.abc import Collection
from functools import cached_property

import pandas as pd
import pyarrow as pa

from ..catalog.resolve import OpenTable, open_table
from ..catalog.rows import gather, select_columns
from ..errors import LidsWarning
from ..quality.issues import Issue
from ..quality.severity import NOTE
from ..quality.table import CheckedTable
from ..tables.opening import wrap_read_errors

MOST_ROWS = 10_000  # checking a million would take longer than exploring them


class Inspection:
    """It takes the cells at once, while they are those that are explored, and checks them later."""

    def __init__(self, opened: OpenTable, excluded: Collection[str]) -> None:
        self.is_partial, self._excluded = opened.table.rows > MOST_ROWS, excluded
        self._cells = _first_rows(opened) if self.is_partial else CheckedTable.from_open(opened)

    @cached_property
    def issues(self) -> list[Issue]:
        """The errors and warnings, largest first. Their `what` quotes no cell."""
        from ..quality.running import run_checks  # only a page needs it

        table = self._cells
        with warnings.catch_warnings(action="ignore", category=LidsWarning):
            if isinstance(table, pd.DataFrame):
                table = CheckedTable.from_open(open_table(table))
            run_checks([table])
        issues = (each for each in table.issues if each.severity != NOTE)
        shown = (each for each in issues if set(self._excluded).isdisjoint(each.rule.columns))
        return sorted(shown, key=lambda each: -each.size)


def _first_rows(opened: OpenTable) -> pd.DataFrame:
    names, batches, rows = [c.name for c in opened.columns if not c.is_opaque], [], 0
    with wrap_read_errors(opened.table.path):
        for batch in select_columns(opened.reader, names):
            batches.append(batch)
            if (rows := rows + batch[0]) >= MOST_ROWS:
                break
    return (
        pa.table(gather(batches, names)).slice(0, MOST_ROWS).to_pandas(types_mapper=pd.ArrowDtype)
    )
