"""`lids.get_sIND`, and the keys of a database. See docs/keys.md.

In each call, `database` is a graph or its name, a folder of tables or a SQLite file; `dataset`
picks one database out of a larger graph. The graph is built if there is none, and refreshed if a
source has changed; `jobs`, `models` and the options of `read_table` are passed to that ingest.
"""

from collections.abc import Sequence
from typing import Any, Unpack

import pandas as pd

from ..errors import LidsError
from ..sind.analysis import Analysis
from ..sind.contents import read_cells
from ..sind.database import Database, DatabaseLike
from ..sind.findings import Key
from ..sind.keys import export
from ..sind.keys.decisions import CONFIRMED, DECLARED
from ..sind.schema import Schema
from ..tables.location import PathLike
from ..tables.options import ReadOptions
from ..tables.sources import consistent_reads

_PAIR = dict.fromkeys(
    ["dependent_table", "dependent_column", "referenced_table", "referenced_column"], str
)
_STANDING = {"declared": bool, "confirmed": bool, "alternatives": object}


class DatabaseOptions(ReadOptions, total=False):
    dataset: str | None
    jobs: int | None
    models: PathLike | None


@consistent_reads()
def get_sIND(
    database: DatabaseLike,
    *,
    verify: bool = True,
    coincidences: bool = False,
    **options: Unpack[DatabaseOptions],
) -> pd.DataFrame:
    """List the columns whose values occur in another column, despite typos, best first.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A graph's name, a folder of tables, or a file that holds several.
    verify : bool
        If false, only the graph is read. `exact` is then an estimate, and `approximate`, `absent`
        and `examples` are empty.
    coincidences : bool
        Whether to add the inclusions that hold by chance, such as a quantity within a row number.
    **options
        `dataset`, `jobs`, `models`, and the options of `read_table`.

    Returns
    -------
    DataFrame
        A row for each pair. `exact`, `approximate` and `absent` divide the dependent's filled
        rows, and `examples` pairs some typos with what they stand for. `domain` is the number of
        columns that the referenced one stands for, where many have the very same values.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> for name, times in ("cities", 1), ("visits", 4):
    ...     _ = (shop / f"{name}.csv").write_text("city" + times * "\\nOslo\\nLima\\nRome")
    >>> lids.get_sIND(shop, jobs=0).referenced_table.tolist()
    ['cities']
    """
    analysis = analyse(database, verify, options)
    columns = analysis.schema.columns
    found = [each for each in analysis.inclusions() if coincidences or not each.is_coincidence]
    examples = [
        [((columns[each.dependent], a), (columns[each.referenced], b)) for a, b in each.examples]
        for each in found
    ]
    texts = read_cells(cell for some in examples for pair in some for cell in pair)
    rows = [
        (
            *_name_pair(analysis.schema, each.dependent, each.referenced),
            *(each.score, each.exact, each.approximate),
            None if each.approximate is None else round(1 - each.exact - each.approximate, 12) + 0,
            [(texts[typo], texts[meant]) for typo, meant in some],
            *(each.is_coincidence, each.domain),
        )
        for each, some in zip(found, examples, strict=True)
    ]
    shares = dict.fromkeys(["score", "exact", "approximate", "absent"], float)
    return _frame(rows, _PAIR | shares | {"examples": object, "coincidence": bool, "domain": int})


@consistent_reads()
def get_primary_keys(
    database: DatabaseLike,
    *,
    verify: bool = True,
    use_declared: bool = True,
    **options: Unpack[DatabaseOptions],
) -> pd.DataFrame:
    """Give the primary key of each table that has one.

    A confirmed key comes before a declared one, and that before an inferred one.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A graph's name, a folder of tables, or a file that holds several.
    verify : bool
        If false, only the graph is read, and no key of several columns is inferred.
    use_declared : bool
        If false, the keys that a schema declares are ignored.
    **options
        `dataset`, `jobs`, `models`, and the options of `read_table`.

    Returns
    -------
    DataFrame
        A row for each table. `score` is the probability that the key is right, `unique` the share
        of rows that differ in it, and `alternatives` lists other keys that are about as likely.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> for name, times in ("cities", 1), ("visits", 4):
    ...     _ = (shop / f"{name}.csv").write_text("city" + times * "\\nOslo\\nLima\\nRome")
    >>> lids.get_primary_keys(shop, jobs=0)[["table", "columns"]]
        table columns
    0  cities  [city]
    """
    analysis = analyse(database, verify, options)
    columns = analysis.schema.columns
    rows = [
        (
            columns[key.columns[0]].table.name,
            [columns[number].name for number in key.columns],
            *(key.score, key.share, *_standing(analysis, key)),
            [[columns[number].name for number in other] for other in key.alternatives],
        )
        for key in _best_first(analysis.keys_in_force(use_declared=use_declared, warns=False))
        if not key.referenced
    ]
    kinds = {"table": str, "columns": object, "score": float, "unique": float}
    return _frame(rows, kinds | _STANDING)


@consistent_reads()
def get_foreign_keys(
    database: DatabaseLike,
    *,
    verify: bool = True,
    use_declared: bool = True,
    **options: Unpack[DatabaseOptions],
) -> pd.DataFrame:
    """List the foreign keys, with a row for each column; those of one key share its `key`.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A graph's name, a folder of tables, or a file that holds several.
    verify : bool
        If false, only the graph is read, and no key of several columns is inferred.
    use_declared : bool
        If false, the keys that a schema declares are ignored.
    **options
        `dataset`, `jobs`, `models`, and the options of `read_table`.

    Returns
    -------
    DataFrame
        `score` is the probability that the key is right. `alternatives` lists other parents that
        are about as likely, and `copies` the table's columns that repeat the parent's row.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> for name, times in ("cities", 1), ("visits", 4):
    ...     _ = (shop / f"{name}.csv").write_text("city" + times * "\\nOslo\\nLima\\nRome")
    >>> lids.get_foreign_keys(shop, jobs=0).referenced_table.tolist()
    ['cities']
    """
    analysis = analyse(database, verify, options)
    keys = [
        key
        for key in _best_first(analysis.keys_in_force(use_declared=use_declared))
        if key.referenced
    ]
    rows = [
        (
            *_name_pair(analysis.schema, *pair),
            *(key.score, number, *_standing(analysis, key)),
            list(map(analysis.name_columns, key.alternatives)),
            list(dict.fromkeys(analysis.schema.columns[copy].name for copy, _ in key.copies)),
        )
        for number, key in enumerate(keys)
        for pair in key.pairs
    ]
    return _frame(rows, _PAIR | {"score": float, "key": int} | _STANDING | {"copies": object})


@consistent_reads()
def export_keys(
    database: DatabaseLike,
    format: str = "sql",
    *,
    verify: bool = True,
    **options: Unpack[DatabaseOptions],
) -> str:
    """Return the tables and keys as CREATE TABLE statements, or as a diagram.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A folder, a file that holds tables, or a graph's name.
    format : {"sql", "postgresql", "sqlite", "mermaid"}, default "sql"
        "sql" runs in PostgreSQL, DuckDB and SQLite, and a key that would keep rows out is a
        comment there. The two dialects declare more keys; see docs/joins.md.
    verify : bool, default True
        Check the types and the keys against all rows, or read only the graph.
    **options
        `dataset`, `jobs`, `models` and the reading options, as in `get_sIND`.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> _ = (shop / "lands.csv").write_text("name\\nChile\\nPortugal\\n")
    >>> confirm_key(shop, "lands", "name", jobs=0)
    >>> print(export_keys(shop), end="")
    CREATE TABLE "lands" (
      "name" TEXT,
      PRIMARY KEY ("name")
    );
    """
    if format not in export.FORMATS:
        raise LidsError(f"Keys are exported as {', '.join(export.FORMATS)}; not as {format!r}.")
    analysis = analyse(database, verify, options)
    return export.export(analysis.schema, analysis.keys_in_force(), format, verify=verify)


def analyse(database: DatabaseLike, verify: bool, options: DatabaseOptions) -> Analysis:
    return Analysis(Database.open(database, needs_rows=verify, **options), verified=verify)


def _standing(analysis: Analysis, key: Key) -> tuple[bool, bool]:
    """Whether the schema declares a key, and whether a user has confirmed it."""
    is_declared = key.origin == DECLARED or (
        key.origin == CONFIRMED
        and any(k.origin == DECLARED and k.identity == key.identity for k in analysis.stated)
    )
    return is_declared, key.origin == CONFIRMED


def _best_first(keys: list[Key]) -> list[Key]:
    return sorted(keys, key=lambda key: (-key.score, key.columns))


def _name_pair(schema: Schema, *numbers: int) -> list[str]:
    columns = (schema.columns[number] for number in numbers)
    return [name for column in columns for name in (column.table.name, column.name)]


def _frame(rows: Sequence[Sequence[Any]], kinds: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(kinds)).astype(kinds)
