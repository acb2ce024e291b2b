"""What the graph says of a database or of one table: all that a report shows without reading."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Self

from .. import queries
from ..catalog.resolve import OpenTable, open_table
from ..catalog.table import Column, Table
from ..errors import LidsError
from ..graph import View
from ..server.pages import listings
from ..server.pages.keys import Key, read_keys
from ..server.pages.reading import Reader
from ..server.pages.wording import short_name
from ..sind.analysis import Analysis
from ..sind.database import Database, UnreadFileWarning, warn
from ..tables.location import is_within

_SURE = 0.9  # the certainty from which an inferred key is built on
_MOST_TIES = 3  # foreign keys that make a table central; among such tables, size decides


@dataclass
class Contents:
    name: str
    view: View
    columns: dict[Table, list[Column]]  # the tables that matter most come first
    graph: str | None = None  # its name, if it is stored
    dataset: str | None = None  # if one was picked out of the graph
    keys: list[Key] = field(default_factory=list)  # those in force
    notebooks: dict[str, set[str]] = field(default_factory=dict)  # by the IRI of a table they read
    analysis: Analysis | None = None  # if keys were sought in the rows
    is_too_wide: bool = False  # for that to be quick
    unread: dict[str, str] = field(default_factory=dict)  # why, by the name of a file or table
    lone: OpenTable | None = None  # if the report is on one table,
    given: str = ""  # and its path as the user wrote it

    @classmethod
    def from_table(cls, opened: OpenTable, graph: str | None) -> Self:
        table = replace(opened.table, name=opened.table.stem)
        notebooks = _notebooks(opened.view, {table.iri})
        columns = {table: opened.columns}
        return cls(table.name, opened.view, columns, graph, notebooks=notebooks, lone=opened)

    @classmethod
    def from_database(cls, database: Database, analysis: Analysis | None) -> Self:
        view, schema = database.graph.view(), database.schema  # with the keys that were just found
        own = {table.iri for table in schema.tables}
        keys = [
            key
            for key in read_keys(Reader(view), own)
            if key.is_in_force and {side.table.iri for side in (key.own, key.parent) if side} <= own
        ]
        notebooks = _notebooks(view, own)
        ties = Counter({iri: len(readers) for iri, readers in notebooks.items()})
        sure = [(key.own, key.parent) for key in keys if key.parent and is_sure(key)]
        for iri, count in Counter(own.table.iri for own, _ in sure).items():
            ties[iri] += min(count, _MOST_TIES)
        ties.update({parent.table.iri for _, parent in sure})
        tables = sorted(
            schema.tables, key=lambda t: (-ties[t.iri], -t.rows * len(schema.columns_of[t]), t.name)
        )
        columns = {table: schema.columns_of[table] for table in tables}
        name = database.graph.name
        return cls(name, view, columns, name, keys=keys, notebooks=notebooks, analysis=analysis)

    @property
    def tables(self) -> list[Table]:
        return list(self.columns)

    def note_unread(self, table: Table, error: LidsError) -> None:
        """The page names the table, and not the folders above it."""
        warn(f"{table.name} is left out: {error}", UnreadFileWarning)
        self.unread[table.name] = str(error).replace(table.path, PurePath(table.path).name)

    def note_failures(self, place: str | None) -> None:
        """Add the files that the ingest could not read, at a place or in the dataset."""
        reader = Reader(self.view)
        homes = {entry.iri: entry.dataset for entry in listings.failures(reader)}
        for row in reader.ask("pages/failures"):
            is_elsewhere = self.dataset and homes[row.iri] != self.tables[0].dataset
            if not is_elsewhere and (not place or is_within(row.path, place)):
                self.unread[short_name(row.iri).removesuffix("/@file")] = row.cause

    def open(self, table: Table) -> OpenTable:
        return self.lone or open_table(table, self.view)


def is_sure(key: Key) -> bool:
    return key.origin != "inferred" or (key.certainty or 0) >= _SURE


def _notebooks(view: View, tables: set[str]) -> dict[str, set[str]]:
    readers = defaultdict[str, set[str]](set)
    for table, notebook in queries.run(view, "report/readers"):
        if table in tables:
            readers[table].add(notebook)
    return dict(readers)
