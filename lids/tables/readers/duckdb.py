"""DuckDB databases, with the keys that their schemas declare."""

import errno
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from .arrow import to_common_type
from .base import (
    Batch,
    ForeignKey,
    TableReader,
    ViewDefinition,
    damaged,
    rows_a_batch,
)

# The file's own SQL, such as a generated column, can reach neither other files nor the network.
_CLOSED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
_COLUMNS = """
    select schema_name, table_name, column_name, c.comment
    from duckdb_columns() c join duckdb_tables() using (database_name, schema_name, table_name)
    order by schema_name != 'main', schema_name, table_name, column_index"""
_VIEWS = """
    select if(schema_name = 'main', view_name, schema_name || '.' || view_name), sql
    from duckdb_views() where not internal order by all"""
_KEYS = """
    select schema_name, table_name, constraint_column_names, referenced_table,
        referenced_column_names
    from duckdb_constraints() where constraint_type in ('PRIMARY KEY', 'FOREIGN KEY')
    order by constraint_index"""


@dataclass(kw_only=True)
class DuckDbReader(TableReader):
    location: Location
    path: tuple[str, str]  # schema and table

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        with _connect(self.location) as database:
            ((catalog,),) = database.execute("select current_database()").fetchall()
            quoted = ".".join('"{}"'.format(n.replace('"', '""')) for n in (catalog, *self.path))
            result = database.sql(f"select * from {quoted}")
            for rows in result.to_arrow_reader(rows_a_batch(len(self.columns))):
                notes = Counter[str]()
                arrays = [_finite(to_common_type(column), notes) for column in rows.columns]
                yield Batch(len(rows), dict(zip(self.columns, arrays, strict=True)), +notes)


def _finite(column: pa.Array, notes: Counter[str]) -> pa.Array:
    """DuckDB keeps the dates `infinity` and `-infinity` as the ends of their integers."""
    if not (pa.types.is_date32(column.type) or pa.types.is_timestamp(column.type)):
        return column
    bits = column.type.bit_width
    is_infinite = pc.equal(pc.abs(column.view(f"int{bits}")), 2 ** (bits - 1) - 1)
    notes["infinite dates, read as missing values"] += is_infinite.true_count
    return pc.if_else(is_infinite, None, column)


@contextmanager
def _connect(location: Location) -> Iterator[Any]:
    import duckdb

    with location.on_disk(logs=(".wal",)) as path:
        try:
            with closing(duckdb.connect(path.absolute(), read_only=True, config=_CLOSED)) as opened:
                yield opened
        except duckdb.Error as error:
            if isinstance(error, duckdb.ConnectionException) or "lock on file" in str(error):
                raise OSError(
                    errno.EBUSY, "another connection has it open; close that first"
                ) from error
            raise damaged(error) from error


def open_duckdb(location: Location, _: TextOptions) -> list[TableReader]:
    comments = defaultdict[tuple[str, str], dict[str, str | None]](dict)
    with _connect(location) as database:
        for schema, name, column, comment in database.execute(_COLUMNS).fetchall():
            comments[schema, name][column] = comment
        keys = database.execute(_KEYS).fetchall()
        views = database.execute(_VIEWS).fetchall()
    if not comments:
        raise UnreadableFileError("the database has no tables")
    tables = {
        (schema.lower(), name.lower()): DuckDbReader(
            columns=list(columns),
            member=name if schema == "main" else f"{schema}.{name}",
            descriptions={column: text for column, text in columns.items() if text},
            location=location,
            path=(schema, name),
        )
        for (schema, name), columns in comments.items()
    }
    for schema, name, columns, parent_name, referenced in keys:
        table = tables[schema.lower(), name.lower()]
        if not parent_name:
            table.primary_key = table.find_columns(columns)
        elif parent := tables.get((schema.lower(), parent_name.lower())):
            sources, targets = table.find_columns(columns), parent.find_columns(referenced)
            table.foreign_keys += (ForeignKey(sources, str(parent.member), targets),)
    definitions = (ViewDefinition(name, sql, "duckdb") for name, sql in views)
    next(iter(tables.values())).views = tuple(definitions)
    return list(tables.values())
