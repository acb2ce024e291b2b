"""Tables and columns as other pages mention them, and a table by the name that someone gives."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from pyoxigraph import NamedNode

from ...errors import UnknownTableError, nearest
from ...ontology.iris import RESOURCE
from ...tables.location import split_suffix
from ...tables.suffixes import WORKBOOKS
from .reading import Reader, Row
from .wording import id_of

_MOST_SUGGESTED = 8


@dataclass(frozen=True)
class NamedTable:
    iri: str
    name: str
    rows: int
    path: str
    member: str | None
    dataset: str
    dataset_name: str

    @property
    def id(self) -> str:
        return id_of(self.iri)

    @property
    def stem(self) -> str:
        return self.member or split_suffix(self.name)[0]

    @property
    def title(self) -> str:
        return title_of(self.name, self.path, self.member)


@dataclass(frozen=True)
class NamedColumn:
    iri: str
    name: str
    table: NamedTable
    distinct: int
    filled: int
    is_unique: bool


def title_of(name: str, path: str, member: str | None) -> str:
    """A sheet's name, such as Sheet1, says little without its workbook's."""
    file = PurePath(path).name if member else name
    return f"{file} › {member}" if member and split_suffix(file)[1] in WORKBOOKS else name


def nodes(iris: Iterable[str]) -> list[NamedNode]:
    return [NamedNode(iri) for iri in sorted(set(iris))]


def name_tables(reader: Reader, iris: Iterable[str]) -> dict[str, NamedTable]:
    """What the graph does not hold is left out."""
    rows = reader.ask("pages/named_tables", tables=wanted) if (wanted := nodes(iris)) else []
    return {row.iri: NamedTable(**vars(row)) for row in rows}


def name_columns(reader: Reader, iris: Iterable[str]) -> dict[str, NamedColumn]:
    rows = reader.ask("pages/named_columns", columns=wanted) if (wanted := nodes(iris)) else []
    tables = name_tables(reader, (row.table for row in rows))
    return {
        r.iri: NamedColumn(r.iri, r.name, tables[r.table], r.distinct, r.filled, r.is_unique)
        for r in rows
    }


def all_datasets(reader: Reader) -> list[Row]:
    return reader.ask("pages/datasets")


def all_tables(reader: Reader) -> dict[str, tuple[NamedTable, int]]:
    """Each table with the number of its columns, the longest first."""
    datasets = {row.iri: row.name for row in reader.keep(all_datasets)}
    tables = [
        (NamedTable(iri, name, rows, path, member, dataset, datasets.get(dataset, "")), width)
        for iri, name, rows, path, member, dataset, width in reader.by_graph("pages/tables")
    ]
    tables.sort(key=lambda each: (-each[0].rows, each[0].iri))
    return {table.iri: (table, width) for table, width in tables}


def find_table(reader: Reader, wanted: str) -> NamedTable:
    """Find a table by its id, IRI, path or name.

    Unlike the catalog's look-up, this never asks the disk, which would tell what files there are.
    """
    tables = reader.keep(all_tables)
    if exact := tables.get(wanted) or tables.get(RESOURCE + wanted):
        return exact[0]
    found = reader.keep(_by_name).get(wanted.strip().casefold(), [])
    found = [table for table in found if wanted in (table.name, table.stem)] or found
    if len(found) == 1:
        return found[0]
    if found:
        ids = ", ".join(table.id for table in found[:_MOST_SUGGESTED])
        raise UnknownTableError(
            f"{len(found):,} tables answer to {wanted!r}. Give one's id, such as: {ids}."
        )
    hint = nearest(wanted, {table.stem for table, _ in tables.values()})
    raise UnknownTableError(f"There is no table {wanted!r}.{hint}")


def _by_name(reader: Reader) -> dict[str, list[NamedTable]]:
    found = defaultdict(list)
    for table, _ in reader.keep(all_tables).values():
        own = table.name, table.stem
        within = (f"{table.dataset_name}{mark}{name}" for mark in "/." for name in own)
        for name in {*map(str.casefold, (*own, *within, table.title, table.path))}:
            found[name].append(table)
    return found
