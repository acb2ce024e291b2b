"""SQLite databases, with the keys that their schemas declare."""

import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from .base import Batch, ForeignKey, TableReader, ViewDefinition, rows_a_batch
from .objects import to_array

_LOGS = ("-wal", "-journal")
# Views and virtual tables, which have no page of their own, would run the file's own SQL.
_TABLES = """
    select name, rootpage from sqlite_master
    where type = 'table' and name not glob 'sqlite_*' order by name"""
_VIEWS = "select name, sql from sqlite_master where type = 'view' order by name"
# The endings of the tables in which full-text and R*Tree indexes keep their data.
_SHADOW = re.compile(
    r"(.*)_(config|content|data|docsize|idx|node|parent|rowid|segdir|segments|stat)", re.DOTALL
)


@dataclass(kw_only=True)
class SqliteReader(TableReader):
    location: Location

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        quoted = str(self.member).replace('"', '""')
        with _connect(self.location) as database:
            # An index may need a function or a collation that only the file's own program has.
            cursor = database.execute(f'select * from "{quoted}" not indexed')
            while rows := cursor.fetchmany(rows_a_batch(len(self.columns)) // 4):
                arrays = map(to_array, zip(*rows, strict=True))
                yield Batch(len(rows), dict(zip(self.columns, arrays, strict=True)))


@contextmanager
def _connect(location: Location) -> Iterator[sqlite3.Connection]:
    # To read a log that was copied without its index, SQLite would write a new one beside it.
    is_copied = bool(location.beside("-wal")) and not location.beside("-shm")
    with location.on_disk(_LOGS, copies=is_copied) as path:
        # Even a read-only connection leaves files beside a WAL database, unless it is immutable.
        has_log = any(Path(f"{path}{log}").exists() for log in _LOGS)
        mode = "mode=rw" if path != location.file else "mode=ro"
        address = f"{path.absolute().as_uri()}?{mode if has_log else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database


def open_sqlite(location: Location, _: TextOptions) -> list[TableReader]:
    with _connect(location) as database:
        pages = dict(database.execute(_TABLES))
        tables: dict[str, TableReader] = {}
        for name, page in pages.items():
            shadow = _SHADOW.fullmatch(name)
            if page and not (shadow and pages.get(shadow[1]) == 0):
                tables[name.lower()] = _open_table(database, name, location)
        if not tables:
            raise UnreadableFileError("the database has no tables")
        for table in tables.values():
            table.foreign_keys = tuple(_foreign_keys(database, table, tables))
        views = (ViewDefinition(name, sql, "sqlite") for name, sql in database.execute(_VIEWS))
        next(iter(tables.values())).views = tuple(views)
        return list(tables.values())


def _open_table(database: sqlite3.Connection, name: str, location: Location) -> SqliteReader:
    columns = database.execute("select pk, name from pragma_table_xinfo(?)", [name]).fetchall()
    table = SqliteReader(columns=[column for _, column in columns], member=name, location=location)
    table.primary_key = table.find_columns(column for place, column in sorted(columns) if place)
    return table


def _foreign_keys(
    database: sqlite3.Connection, table: TableReader, tables: Mapping[str, TableReader]
) -> Iterator[ForeignKey]:
    query = 'select id, "table", "from", "to" from pragma_foreign_key_list(?) order by id, seq'
    for _, group in groupby(database.execute(query, [table.member]), key=lambda row: row[0]):
        _, parents, sources, targets = map(list, zip(*group, strict=True))
        if parent := tables.get(parents[0].lower()):
            referenced = parent.primary_key if None in targets else parent.find_columns(targets)
            if len(referenced) == len(sources):
                yield ForeignKey(table.find_columns(sources), str(parent.member), referenced)
