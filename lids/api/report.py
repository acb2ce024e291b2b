"""`lids.report`."""

import os
from collections.abc import Hashable
from typing import Any, Unpack

from ..errors import LidsError
from ..ingest.sources import check_paths
from ..reporting.contents import Contents
from ..reporting.report import FirstLook
from ..sind.analysis import Analysis
from ..sind.database import Database, NamedGraph, is_graph, name_database, warn
from ..tables.opening import is_path
from ..tables.sources import consistent_reads, is_url, without_secrets
from .sind import DatabaseOptions
from .table_or_database import ignoring_stray_cells, is_database, only_reading, open_one_table

MOST_COLUMNS_FOR_KEYS = 6000  # the search for keys takes time by their square


@consistent_reads()
def report(
    database: Any,
    focus: Hashable | list[Hashable] | None = None,
    *,
    everything: bool = False,
    graph: str | NamedGraph | None = None,
    **options: Unpack[DatabaseOptions],
) -> FirstLook:
    """Make the first day's page: the tables, their keys, what is wrong, and what stands out.

    The page shows no cell of a secret or personal column.

    Parameters
    ----------
    database : str, path, KnowledgeGraph or frame
        A graph's name, a folder, a SQLite or DuckDB file, or a URL; or one table.
    focus : column label, or a list of those, optional
        What the findings should be about, as "COLUMN" or "TABLE::COLUMN". By default LiDS picks a
        likely outcome in each table.
    everything : bool
        Check, explore and list all tables, however long that takes. By default those that matter
        most come first, and the page says which were left out.
    graph : str or KnowledgeGraph, optional
        A graph that holds the one table. `database` may then be the table's name.
    **options
        The options of `read_table`; for a database also `dataset`, `jobs` and `models`.

    Returns
    -------
    FirstLook
        With `summary`, `save(path)` and `to_html()`. In Jupyter it shows itself.

    Examples
    --------
    >>> import pandas as pd
    >>> trips = pd.DataFrame({"by": ["bus", "train"] * 50, "minutes": [40, 21, 42, 20] * 25})
    >>> "<code>minutes</code>" in report(trips, focus="minutes").to_html()
    True
    """
    reading, graph = only_reading(options), None if graph is None else name_database(graph)
    with ignoring_stray_cells():
        if graph is None and is_database(database, reading):
            contents = _open_database(database, options, everything=everything)
        else:
            contents = Contents.from_table(open_one_table(database, graph, options), graph)
            contents.given = without_secrets(database) if is_path(database) else ""
        wanted = focus if isinstance(focus, list) else [] if focus is None else [focus]
        return FirstLook(contents, wanted, everything=everything)


def _open_database(source: Any, options: DatabaseOptions, *, everything: bool) -> Contents:
    """Where the rows are out of reach, the graph still has the tables and the saved keys."""
    analysis, is_too_wide = None, False
    try:
        database = Database.open(source, **options)
        is_too_wide = len(database.schema.columns) > MOST_COLUMNS_FOR_KEYS and not everything
        if not is_too_wide:
            analysis = Analysis(database, verified=True)
            analysis.keys_in_force(warns=False)  # which puts them in the graph
    except LidsError as error:
        database, analysis = Database.open(source, needs_rows=False, **options), None
        warn(f"No keys are inferred. {error}")
    contents = Contents.from_database(database, analysis)
    contents.dataset, contents.is_too_wide = options.get("dataset"), is_too_wide
    is_place = not is_graph(source) and (
        is_url(os.fspath(source)) or os.path.exists(os.path.expanduser(source))  # noqa: PTH110, PTH111
    )
    is_in_reach = is_place and (analysis or is_too_wide)
    contents.note_failures(str(check_paths([source])[0]) if is_in_reach else None)
    return contents
