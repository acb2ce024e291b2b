"""The tables of one snapshot, as searches see them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Unpack

import numpy as np

from .. import queries
from ..catalog.settings import Settings
from ..catalog.stored import is_at, several_tables
from ..catalog.table import Column
from ..errors import LidsError, UnknownTableError, nearest
from ..graph import View
from ..graph.ledger import Ledger
from ..tables.options import ReadOptions
from ..tables.sources import is_url, to_place
from .conditions import NameSearch
from .links.index import Index
from .links.postings import Positions
from .links.records import Described, describe, read_tables, table_stem

if TYPE_CHECKING:
    from .union import UnionSearch


class Dataset(NamedTuple):
    name: str
    title: str | None
    description: str | None
    tags: list[str]


@dataclass(frozen=True)
class Query:
    """The table that is asked about, and its number if the graph has it."""

    table: Described
    number: int | None = None
    has_vectors: bool = True  # of the models that built the graph

    @property
    def name(self) -> str:
        return table_stem(self.table.entry)


class Lake:
    def __init__(self, view: View) -> None:
        self.view = view
        self.settings = Settings.from_graph(view)

    @cached_property
    def stored_index(self) -> Index:
        return Index.load(self.view)

    @cached_property
    def index(self) -> Index:
        index = self.stored_index
        # After an interrupted ingest, the stored index is absent or behind.
        stamps = Ledger.from_graph(self.view).stamps("tables")
        return index if stamps == index.manifest.stamps else index.updated(self.view, stamps)[0]

    @cached_property
    def number_of(self) -> dict[str, int]:
        return {table.iri: number for number, table in enumerate(self.index.tables)}

    @cached_property
    def datasets(self) -> dict[str | None, Dataset]:
        return {
            iri: Dataset(name, title, description, sorted(filter(None, tags.split("\n"))))
            for iri, name, title, description, tags in queries.run(self.view, "discovery/datasets")
        }

    def require(self, what: Literal["sketches", "embeddings"]) -> None:
        """Refuse a search that would quietly find too little in an imported graph."""
        if what in self.lacks:
            raise LidsError(
                f"This search needs {what}, and the graph was imported without them. Ingest its "
                "tables, or import an export that was made as a backup."
            )

    @cached_property
    def lacks(self) -> list[str]:
        _, *are_absent = queries.run(self.view, "about").rows[0]
        return list(compress(["sketches", "embeddings"], are_absent))

    @cached_property
    def union_search(self) -> "UnionSearch":
        from .union import UnionSearch

        self.require("embeddings")
        return UnionSearch(self.index, self.settings)

    @cached_property
    def name_search(self) -> NameSearch:
        return NameSearch(self.index)

    @cached_property
    def dataset_of(self) -> Positions:
        """A number for each table's dataset."""
        return np.unique([str(table.dataset) for table in self.index.tables], return_inverse=True)[
            1
        ]

    def identify(self, number: int) -> tuple[str, str, str]:
        """Return a table's dataset, name and path."""
        table = self.index.tables[number]
        return self.datasets[table.dataset].name, table_stem(table), table.path or ""

    def query(self, table: Any, **reading: Unpack[ReadOptions]) -> Query:
        """Take a table from the graph if it is there, and otherwise profile it."""
        if _is_row(table):
            table = self._from_row(table)
        elif isinstance(table, str | os.PathLike):
            number = self._find(os.fspath(table), reading.get("member"))
            table = table if number is None else self.stored(number)
        if isinstance(table, Query) and all(
            v in (None, {}) for k, v in reading.items() if k != "member"
        ):
            return table
        number = table.number if isinstance(table, Query) else None
        if isinstance(table, Query):  # it is to be read in another way than the graph's
            table, reading["member"] = table.table.entry.path, table.table.entry.member
        is_current = sorted(self.settings.model_versions()) == self.index.manifest.models
        return Query(describe_new(table, self.settings, **reading), number, is_current)

    def stored(self, number: int) -> Query:
        entry = self.index.tables[number]
        (table,) = read_tables(self.view, entry.graph, only=entry.iri)
        return Query(table, number)

    def _find(self, wanted: str, member: str | None) -> int | None:
        path, tables = to_place(wanted), self.index.tables
        is_wanted = is_at(path)
        chosen = [number for number, table in enumerate(tables) if member in (None, table.member)]
        found = [number for number in chosen if is_wanted(tables[number].path or "")]
        if not found and (is_url(wanted) or os.path.isfile(path) or ".zip/" in wanted):  # noqa: PTH113
            return None
        found = found or [number for number in chosen if wanted in self._names(number)]
        if not found and os.path.isdir(path):  # noqa: PTH112
            return None
        return self._only(found, wanted)

    def _from_row(self, row: Any) -> Query:
        """Take a row of an earlier result, or KGLiDS's series of Dataset and Table."""
        given = {str(key).lower(): value for key, value in row.items()}
        if "table" not in given:
            raise LidsError("A row names a table by `table`, with `dataset` or `path` if need be.")
        found = [
            number
            for number in range(len(self.index.tables))
            if given["table"] in self._names(number)
            for dataset, _, path in [self.identify(number)]
            if (given.get("dataset", dataset), given.get("path", path)) == (dataset, path)
        ]
        return self.stored(self._only(found, str(given["table"])))

    def _names(self, number: int) -> tuple[str, ...]:
        entry, (dataset, stem, _) = self.index.tables[number], self.identify(number)
        return stem, entry.name, f"{dataset}/{stem}", f"{dataset}/{entry.name}", entry.iri

    def _only(self, found: list[int], wanted: str) -> int:
        if len(found) == 1:
            return found[0]
        if found:
            tables = [self.index.tables[number] for number in found]
            raise several_tables(wanted, [(table.path or "", table.member) for table in tables])
        hint = nearest(wanted, map(table_stem, self.index.tables))
        raise UnknownTableError(f"{wanted!r} is neither a file nor a table in the graph.{hint}")


def describe_new(source: Any, settings: Settings, **reading: Unpack[ReadOptions]) -> Described:
    """Describe a table that is in no graph."""
    columns = open_columns(source, settings, **reading)
    return describe(columns[0].table, columns)


def open_columns(source: Any, settings: Settings, **reading: Unpack[ReadOptions]) -> list[Column]:
    from ..catalog.resolve import open_table

    opened = open_table(source, None, settings, for_search=True, **reading)
    if not opened.columns:
        raise LidsError("The table has no columns to compare.")
    return opened.columns


def _is_row(table: Any) -> bool:
    return isinstance(table, Mapping) or (
        getattr(table, "ndim", 0) == 1 and hasattr(table, "items")
    )
