"""`lids.check`. See docs/check.md."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, Unpack

from ..catalog.resolve import open_table
from ..errors import (
    GraphBusyError,
    LidsError,
    UnknownTableError,
    nearest,
)
from ..graph import GraphFolder, graph_names
from ..ingest.migrations import open_graph
from ..quality import storage
from ..quality.deliveries import find_earlier, hold_to_stored, hold_to_table
from ..quality.report import CheckReport
from ..quality.running import open_database, recall_rules, run_checks
from ..quality.table import CheckedTable
from ..sind.database import Database, NamedGraph, is_graph, name_database, warn
from ..tables.opening import file_name, is_remote
from ..tables.options import ReadOptions
from ..tables.sources import consistent_reads
from .sind import DatabaseOptions, analyse
from .table_or_database import ignoring_stray_cells, is_database, only_reading, open_one_table


@consistent_reads()
def check(
    source: Any,
    target: Hashable | None = None,
    against: Any = None,
    *,
    graph: str | NamedGraph | None = None,
    reject: str | Sequence[str] = (),
    restore: str | Sequence[str] = (),
    relearn: bool = False,
    **options: Unpack[DatabaseOptions],
) -> CheckReport:
    """Find what is wrong with a table or a database, without rules or labels from you.

    The issues and rules of a table that is in a graph are saved there, and its next version is
    held to those rules.

    Parameters
    ----------
    source : path, frame, or a graph or its name
        One table; or a database, whose keys are then checked too.
    target : column label, optional
        Also find the columns that leak it. In a database, it can be "TABLE::COLUMN".
    against : path, frame, or a graph or its name, optional
        The delivery before. Also report what has changed, and what breaks its rules.
    graph : str or KnowledgeGraph, optional
        A graph that holds the table. `source` may then be the table's name.
    reject, restore : str or list of str
        Ids from the `rule` column. A rejected rule is not checked; a graph remembers that until
        it is restored.
    relearn : bool
        Drop the rules that the graph holds for these tables, and take this delivery's.
    **options
        The options of `read_table`; for a database also `dataset`, `jobs` and `models`.

    Returns
    -------
    CheckReport
        With `issues`, `cells`, `rules`, `repaired()`, `to_html()` and `to_pandera()`.

    Examples
    --------
    >>> import pandas as pd
    >>> people = pd.DataFrame({"age": [*range(20, 60), 138, -999]})
    >>> check(people).cells[["row", "value", "kind"]].values.tolist()
    [[41, '-999', 'placeholder'], [40, '138', 'outlier']]
    """
    reading, graph = only_reading(options), None if graph is None else name_database(graph)
    with ignoring_stray_cells():
        tables, folder = _open(source, graph, options, reading)
    if view := folder.view() if folder else None:
        recall_rules(tables, view, relearn=relearn)
    if target is not None:
        _set_target(tables, target)
    if against is not None:
        _hold_against(tables, against, reading)
    _check_with_decisions(
        tables, folder, *({ids} if isinstance(ids, str) else set(ids) for ids in (reject, restore))
    )
    if folder:
        _save(folder, [table for table in tables if table.table.file])
    name = tables[0].name if len(tables) == 1 else file_name(name_database(source))
    return CheckReport(tables, name, view)


def _open(
    source: Any, graph: str | None, options: DatabaseOptions, reading: ReadOptions
) -> tuple[list[CheckedTable], GraphFolder | None]:
    if graph is None and is_database(source, reading):
        analysis = analyse(source, True, options)
        return open_database(analysis), analysis.database.graph
    table = CheckedTable.from_open(open_one_table(source, graph, options))
    return [table], None if graph is None else open_graph(graph)


def _set_target(tables: Sequence[CheckedTable], target: Hashable) -> None:
    known = []
    for table in tables:
        for column in table.columns:
            known.append(column.name)
            if target in (table.labels[column.name], column.name, f"{table.name}::{column.name}"):
                table.target = column.name
    if all(table.target is None for table in tables):
        raise LidsError(f"There is no column {target!r}.{nearest(target, known)}")


def _hold_against(tables: Sequence[CheckedTable], against: Any, reading: ReadOptions) -> None:
    if not is_database(against, reading | {"member": None}) or (
        reading.get("member")
        and not is_graph(against)
        and (is_remote(against) or os.path.isfile(against))  # noqa: PTH113
    ):
        if len(tables) > 1:
            raise LidsError("A database is checked against a graph or a database, not one table.")
        hold_to_table(tables[0], CheckedTable.from_open(open_table(against, **reading)))
        return
    name = name_database(against)
    if is_graph(against) or (name in graph_names() and not os.path.exists(name)):  # noqa: PTH110
        # As it stands: reading its sources again could replace the earlier delivery by this one.
        view, among = open_graph(name).view(), []
    else:
        database = Database.open(against, needs_rows=False)
        view, among = database.view, database.schema.tables
    for table in tables:
        if earlier := find_earlier(table, view, among):
            hold_to_stored(table, view, earlier)
        elif len(tables) == 1:
            raise UnknownTableError(
                f"No table of {name} has the name or the columns of {table.name}."
            )
        else:
            warn(f"{table.name} is not in {name}, so it is not compared.")


def _check_with_decisions(
    tables: Sequence[CheckedTable], folder: GraphFolder | None, reject: set[str], restore: set[str]
) -> None:
    """A rejection is kept for the tables that have such a rule, and no others."""
    if unknown := restore.difference(*(table.rejected for table in tables)):
        raise LidsError(f"No rule {min(unknown)!r} has been rejected.")
    earlier = [table.rejected for table in tables]
    for table in tables:
        table.rejected = (table.rejected | reject) - restore
    run_checks(tables)
    for table, before in zip(tables, earlier, strict=True):
        table.rejected &= before | table.silenced | {rule.id for rule in table.held}
    if folder and (reject or restore):
        if unknown := reject.difference(*(table.rejected for table in tables)):
            raise LidsError(f"There is no rule {min(unknown)!r}; `lids check --rules` lists them.")
        storage.save_rejections(folder, tables)


def _save(folder: GraphFolder, tables: Sequence[CheckedTable]) -> None:
    if not tables:
        warn(
            f"The table is not as graph {folder.name!r} describes it, so the issues are not saved."
        )
        return
    try:
        storage.save_results(folder, tables)
    except GraphBusyError:
        warn(f"Another process is writing to graph {folder.name!r}, so the issues are not saved.")
