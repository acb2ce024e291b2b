"""Open a table or a database, and run the checks on it."""

from collections.abc import Mapping, Sequence
from types import ModuleType

from ..catalog.resolve import open_table
from ..catalog.table import Table
from ..graph import View
from ..graph.ledger import Ledger, digest
from ..sind.analysis import Analysis
from ..sind.joins.matching import match_rows
from ..sind.joins.snapshot import WrittenColumn
from ..sind.keys.decisions import INFERRED
from . import storage
from .checks import OF_CELLS, OF_ROWS
from .column import CheckedColumn
from .table import CheckedTable, Reference


def open_database(analysis: Analysis) -> list[CheckedTable]:
    """Read each table, and match its rows along the keys that the graph holds."""
    schema, view = analysis.schema, analysis.database.view
    tables = {t: CheckedTable.from_open(open_table(t, view), t.name) for t in schema.tables}
    follow_keys(tables, analysis)
    return list(tables.values())


def follow_keys(tables: Mapping[Table, CheckedTable], analysis: Analysis) -> None:
    """Match the rows along each key that stays within `tables`."""
    schema = analysis.schema
    for key in analysis.settled_keys():
        own, other = ([schema.columns[n] for n in side] for side in (key.columns, key.referenced))
        if any(column.table not in tables for column in (*own, *other)):
            continue
        table = tables[own[0].table]
        columns = [column for each in own if (column := table.column(each.name))]
        if len(columns) < len(own):
            continue
        if not other:
            table.primary_key, table.has_stated_key = columns, key.origin != INFERRED
            continue
        parent = tables[other[0].table]
        referenced = [column for each in other if (column := parent.column(each.name))]
        if len(referenced) == len(other):
            matching = match_rows(_written(table, columns), _written(parent, referenced))
            is_stated = key.origin != INFERRED
            reference = Reference(
                columns, parent, referenced, matching.rows, matching.how, is_stated
            )
            for column, original in zip(columns, referenced, strict=True):
                column.is_withheld |= original.is_withheld
            table.references.append(reference)
            parent.referrers.append((table, reference))


def recall_rules(tables: Sequence[CheckedTable], view: View, *, relearn: bool = False) -> None:
    """Give each table the rules that the graph holds for it, and those that a user rejected.

    A delivery is not held to the rules that were found in it, so a second check says the same.
    """
    files = Ledger.from_graph(view).files if view.folder else {}
    for table in tables:
        record = files.get(table.table.graph) if table.table.file else None
        table.version = digest(record.version) if record and record.version else ""
        table.rejected = storage.load_rejected(view, table.table)
        table.held = [
            rule
            for rule in ([] if relearn else storage.load_rules(view, table.table))
            if not rule.version or rule.version != table.version or rule.id in table.rejected
        ]


def _written(table: CheckedTable, columns: Sequence[CheckedColumn]) -> list[WrittenColumn]:
    return [WrittenColumn(column.profile, table.cells(column.name)) for column in columns]


def run_checks(tables: Sequence[CheckedTable]) -> None:
    checks: Sequence[ModuleType]
    for checks in (OF_CELLS, OF_ROWS):
        for table in tables:
            for module in checks if table.size else ():
                for issue in module.check(table):
                    table.add(issue)
