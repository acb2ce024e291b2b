"""`lids.confirm_key`, `reject_key` and `forget_key`: a user's word on a key. See docs/keys.md."""

from collections.abc import Sequence
from typing import Unpack

from ..errors import LidsError
from ..sind.analysis import Analysis
from ..sind.database import Database, DatabaseLike
from ..sind.findings import Key
from ..sind.keys.decisions import CONFIRMED, REJECTED
from ..sind.schema import Table
from .sind import DatabaseOptions

ColumnNames = str | Sequence[str]


def confirm_key(
    database: DatabaseLike,
    table: str,
    columns: ColumnNames,
    referenced_table: str | None = None,
    referenced_columns: ColumnNames | None = None,
    **options: Unpack[DatabaseOptions],
) -> None:
    """State a foreign key, or without `referenced_table` a primary key. It outlasts new ingests.

    Parameters
    ----------
    database : str, path or KnowledgeGraph
        A graph's name, a folder of tables, or a file that holds several.
    table : str
        The table that has the key.
    columns : str or list of str
        The key's columns.
    referenced_table : str, optional
        The parent.
    referenced_columns : str or list of str, optional
        By default those of the key that was found, or else the parent's primary key.
    **options
        `dataset`, `jobs`, `models`, and the options of `read_table`.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> for name, times in ("cities", 1), ("visits", 4):
    ...     _ = (shop / f"{name}.csv").write_text("city" + times * "\\nOslo\\nLima\\nRome")
    >>> lids.confirm_key(shop, "visits", "city", "cities", jobs=0)
    >>> lids.get_foreign_keys(shop).confirmed.tolist()
    [True]
    """
    _decide(CONFIRMED, database, table, columns, referenced_table, referenced_columns, options)


def reject_key(
    database: DatabaseLike,
    table: str,
    columns: ColumnNames,
    referenced_table: str | None = None,
    referenced_columns: ColumnNames | None = None,
    **options: Unpack[DatabaseOptions],
) -> None:
    """State that columns are no such key. The parameters are those of `confirm_key`.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> for name, times in ("cities", 1), ("visits", 4):
    ...     _ = (shop / f"{name}.csv").write_text("city" + times * "\\nOslo\\nLima\\nRome")
    >>> lids.reject_key(shop, "visits", "city", "cities", jobs=0)
    >>> len(lids.get_foreign_keys(shop))
    0
    """
    _decide(REJECTED, database, table, columns, referenced_table, referenced_columns, options)


def forget_key(
    database: DatabaseLike,
    table: str,
    columns: ColumnNames,
    referenced_table: str | None = None,
    referenced_columns: ColumnNames | None = None,
    **options: Unpack[DatabaseOptions],
) -> None:
    """Take back a `confirm_key` or a `reject_key`, given the same arguments.

    Examples
    --------
    >>> import lids, pathlib, tempfile
    >>> shop = pathlib.Path(tempfile.mkdtemp())
    >>> for name, times in ("cities", 1), ("visits", 4):
    ...     _ = (shop / f"{name}.csv").write_text("city" + times * "\\nOslo\\nLima\\nRome")
    >>> lids.reject_key(shop, "visits", "city", "cities", jobs=0)
    >>> lids.forget_key(shop, "visits", "city", "cities")
    >>> len(lids.get_foreign_keys(shop))
    1
    """
    _decide(None, database, table, columns, referenced_table, referenced_columns, options)


def _decide(
    origin: str | None,
    database: DatabaseLike,
    table: str,
    columns: ColumnNames,
    referenced_table: str | None,
    referenced_columns: ColumnNames | None,
    options: DatabaseOptions,
) -> None:
    analysis = Analysis(Database.open(database, needs_rows=False, **options), verified=True)
    schema = analysis.schema

    def numbers(table: str, names: ColumnNames) -> tuple[int, ...]:
        listed = [names] if isinstance(names, str) else list(names)
        if not listed or len(set(listed)) < len(listed):
            raise LidsError("A key has at least one column, and none of them twice.")
        return tuple(schema.column(schema.table(table), name).number for name in listed)

    key = Key(numbers(table, columns))
    if referenced_table is None and referenced_columns is not None:
        raise LidsError("Name the table that the referenced columns are in.")
    if referenced_table is not None:
        if referenced_columns is None:
            referenced = _usual_target(analysis, key.columns, schema.table(referenced_table))
        else:
            referenced = numbers(referenced_table, referenced_columns)
        if len(referenced) != len(key.columns) or referenced == key.columns:
            raise LidsError("A foreign key refers to as many other columns as it has itself.")
        key = Key(key.columns, referenced)
    analysis.decide(key, origin)


def _usual_target(analysis: Analysis, own: tuple[int, ...], parent: Table) -> tuple[int, ...]:
    columns = analysis.schema.columns
    found = analysis.findings.keys
    level = (
        Key(key.columns, other) for key in found if key.referenced for other in key.alternatives
    )
    for key in (*analysis.stated, *found, *level):
        targets = dict(key.pairs)
        if targets.keys() == set(own) and columns[key.referenced[0]].table == parent:
            return tuple(targets[number] for number in own)
    for key in analysis.keys_in_force(warns=False):
        if not key.referenced and columns[key.columns[0]].table == parent:
            return key.columns
    raise LidsError(f"{parent.name} has no primary key; name the referenced columns.")
