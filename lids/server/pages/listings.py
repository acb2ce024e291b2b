"""The lists of all that a graph holds. Each is read once for a snapshot."""

from collections.abc import Callable
from functools import lru_cache
from itertools import groupby, starmap
from pathlib import PurePath
from typing import NamedTuple

from ...wording import counted
from .naming import NamedTable, all_datasets, all_tables
from .reading import Reader
from .wording import address, short_name


class Entry(NamedTuple):
    page: str
    iri: str
    name: str
    context: str = ""
    note: str = ""
    dataset: str = ""
    table: str = ""  # of a column
    why: tuple[str, ...] = ()  # it matched

    @property
    def link(self) -> str:
        return address(self.iri, self.page)


def datasets(reader: Reader) -> list[Entry]:
    return [
        Entry("dataset", r.iri, r.name, _join(r.title, r.tags), counted(r.tables, "table"))
        for r in reader.keep(all_datasets)
    ]


def tables(reader: Reader) -> list[Entry]:
    return [
        _table(table, f"{counted(table.rows)}, {counted(width, 'column')}")
        for table, width in reader.keep(all_tables).values()
    ]


def columns(reader: Reader) -> list[Entry]:
    homes = {
        iri: _join(table.dataset_name, table.title)
        for iri, (table, _) in reader.keep(all_tables).items()
    }
    rows = sorted(reader.by_graph("pages/column_names"))
    return [Entry("column", iri, name, homes[of], table=of) for of, _, iri, name in rows]


def notebooks(reader: Reader) -> list[Entry]:
    rows = sorted(reader.by_graph("pages/notebooks"), key=lambda r: (-(r[3] or 0), r[1], r[0]))
    return list(starmap(_notebook, rows))


@lru_cache(maxsize=1 << 16)  # the next snapshot has mostly the same
def _notebook(iri: str, name: str, author: str | None, votes: int | None, tags: str) -> Entry:
    """An IRI is a path from the source down, which tells two notebooks of one name apart."""
    note = counted(votes, "vote") if votes else ""
    return Entry("notebook", iri, name, _join(short_name(iri), author, tags), note)


def failures(reader: Reader) -> list[Entry]:
    """A file that could not be read is said to be in no dataset, but its IRI begins with one's."""
    known, entries = {entry.iri for entry in reader.keep(datasets)}, []
    for row in reader.ask("pages/failures"):
        parts = row.iri.split("/")
        above = ("/".join(parts[:end]) for end in range(len(parts), 0, -1))
        home = next((iri for iri in above if iri in known), "")
        name = PurePath(row.path).name
        entries.append(Entry("item", row.iri, name, f"{row.path}: {row.cause}", "", home))
    return entries


def personal(reader: Reader) -> list[Entry]:
    known, entries = reader.keep(all_tables), []
    for iri, found in groupby(reader.ask("pages/sensitive"), lambda row: row.table):
        names = [f"{row.name} ({row.kind or row.sensitivity})" for row in found]
        entry = _table(known[iri][0], counted(len(names), "column"))
        entries.append(entry._replace(context=", ".join(names)))
    return entries


def issues(reader: Reader) -> list[Entry]:
    known = reader.keep(all_tables)
    return [
        _table(known[row.table][0], ", ".join(counted(n, word) for word, n in counts if n))
        for row in reader.ask("pages/issue_counts")
        for counts in [(("error", row.errors), ("warning", row.warnings))]
        if row.table in known
    ]


def _table(table: NamedTable, note: str) -> Entry:
    return Entry("table", table.iri, table.title, table.dataset_name, note, table.dataset)


def _join(*texts: str | None) -> str:
    return " · ".join(filter(None, texts))


Listing = Callable[[Reader], list[Entry]]
CONTENTS: dict[str, Listing] = {
    each.__name__: each for each in (datasets, tables, columns, notebooks)
}
CONCERNS: dict[str, Listing] = {each.__name__: each for each in (failures, issues, personal)}
TITLES = {kind: kind.capitalize() for kind in CONTENTS} | {
    "failures": "Files that could not be read",
    "issues": "Tables with issues",
    "personal": "Tables with personal or secret columns",
}
