"""SQLite databases, with the keys that their schemas declare."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ...errors import UnreadableFileError
from ..location import Location
from .base import Batch, ForeignKey, TableReader, rows_a_batch, unique_names
from .objects import to_array

# Views and virtual tables would run the file's own SQL; shadow tables belong to the latter.
_TABLES = """
    select name from pragma_table_list
    where schema = 'main' and type = 'table' and name not glob 'sqlite_*' order by name"""


@dataclass(kw_only=True)
class SqliteReader(TableReader):
    location: Location

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        quoted = str(self.member).replace('"', '""')
        with _connect(self.location) as database:
            cursor = database.execute(f'select * from "{quoted}"')
            while rows := cursor.fetchmany(rows_a_batch(len(self.columns)) // 4):
                arrays = map(to_array, zip(*rows, strict=True))
                yield Batch(len(rows), dict(zip(self.columns, arrays, strict=True)))


@contextmanager
def _connect(location: Location) -> Iterator[sqlite3.Connection]:
    with location.on_disk() as path:
        # Even a read-only connection leaves files beside a WAL database, unless it is immutable.
        is_in_use = any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
        address = f"{path.absolute().as_uri()}?{'mode=ro' if is_in_use else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("pragma trusted_schema = off")
            yield database


def open_sqlite(location: Location) -> list[TableReader]:
    with _connect(location) as database:
        names = [name for (name,) in database.execute(_TABLES)]
        if not names:
            raise UnreadableFileError("the database has no tables")
        info = "select name, pk from pragma_table_xinfo(?)"
        schemas = {name: _Schema(name, database.execute(info, [name]).fetchall()) for name in names}
        return [
            SqliteReader(
                columns=[column for column, _ in schema.columns],
                member=name,
                primary_key=schema.primary_key(),
                foreign_keys=tuple(_foreign_keys(database, schema, schemas)),
                location=location,
            )
            for name, schema in schemas.items()
        ]


@dataclass
class _Schema:
    name: str
    columns: list[tuple[str, int]]  # name, and place in the primary key or 0

    def find(self, columns: list[str]) -> tuple[str, ...]:
        """Return the names under which these columns are profiled; SQL ignores letter case."""
        declared = [name for name, _ in self.columns]
        known = dict(zip(map(str.lower, declared), unique_names(declared)[0], strict=True))
        return tuple(known[name.lower()] for name in columns if name.lower() in known)

    def primary_key(self) -> tuple[str, ...]:
        return self.find([name for name, at in sorted(self.columns, key=lambda c: c[1]) if at])


def _foreign_keys(
    database: sqlite3.Connection, schema: _Schema, schemas: dict[str, _Schema]
) -> Iterator[ForeignKey]:
    query = 'select id, "table", "from", "to" from pragma_foreign_key_list(?) order by id, seq'
    for _, group in groupby(database.execute(query, [schema.name]), key=lambda row: row[0]):
        _, tables, sources, targets = map(list, zip(*group, strict=True))
        parent = next((s for name, s in schemas.items() if name.lower() == tables[0].lower()), None)
        if parent:
            referenced = parent.primary_key() if None in targets else parent.find(targets)
            if len(referenced) == len(sources):
                yield ForeignKey(schema.find(sources), parent.name, referenced)
