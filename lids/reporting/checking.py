"""Check as many of the tables as a reader would wait for."""

from dataclasses import dataclass

from ..catalog.table import Table
from ..errors import LidsError
from ..quality.report import CheckReport
from ..quality.running import follow_keys, recall_rules, run_checks
from ..quality.table import CheckedTable
from .contents import Contents

MOST_CELLS = 40_000_000  # about half a minute
_COLUMN_CELLS = 10_000  # any column takes as long as this many cells


@dataclass(frozen=True)
class Checked:
    report: CheckReport
    tables: list[Table]
    left_out: list[Table]  # to save time


def check_tables(contents: Contents, *, everything: bool) -> Checked:
    """Nothing is saved, so a report never sets the rules that the next delivery is held to."""
    tables: dict[Table, CheckedTable] = {}
    left_out, room = [], MOST_CELLS
    for table, columns in contents.columns.items():
        cost = len(columns) * (table.rows + _COLUMN_CELLS)
        if cost > room and not everything:
            left_out.append(table)
            continue
        try:
            tables[table] = CheckedTable.from_open(contents.open(table), table.name)
            room -= cost
        except LidsError as error:
            contents.note_unread(table, error)
    if contents.analysis:
        follow_keys(tables, contents.analysis)
    checked = list(tables.values())
    recall_rules(checked, contents.view)
    run_checks(checked)
    return Checked(CheckReport(checked, contents.name, contents.view), list(tables), left_out)
