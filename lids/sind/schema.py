"""The tables and columns of one database, as the graph describes them."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pyoxigraph import NamedNode

from .. import queries
from ..errors import LidsError, UnknownTableError, nearest
from ..graph import View
from ..profiler.hashing import hash_keys
from ..profiler.sketch import Sketch
from ..tables.location import split_suffix
from .arrays import shorten

_MUCH = 0.02


@dataclass(frozen=True)
class Table:
    iri: str
    name: str
    path: str
    member: str | None
    file: str  # the IRI of its file
    rows: int
    dataset: str
    dataset_name: str | None

    @property
    def stem(self) -> str:
        """Its name before any qualifier."""
        return self.member or split_suffix(PurePath(self.path).name)[0]


@dataclass(frozen=True, eq=False)
class Column:
    number: int  # its place in the schema
    table: Table
    iri: str
    name: str
    position: int
    type: str
    total: int
    distinct: int
    missing: int
    minimum: Any
    maximum: Any
    median: Any
    iqr: float | None
    spelling: str | None
    frequent: str | None = field(repr=False)  # as JSON
    stored_sketch: bytes | None = field(repr=False)
    embedding: bytes | None = field(repr=False)
    is_opaque: bool  # it holds lists or bytes

    @cached_property
    def sketch(self) -> Sketch:
        """The stored sketch, and beyond its limit the values that fill much of the column.

        In a long column of few values, the typos alone are enough to crowd those out.
        """
        assert self.stored_sketch
        sketch = Sketch.from_bytes(self.stored_sketch)
        if sketch.is_complete or not self.frequent or self.type in ("date", "float"):
            return sketch
        values, counts = map(np.array, zip(*json.loads(self.frequent), strict=True))
        hashes = shorten(hash_keys(pa.array(values.astype(str).tolist()))[0])
        hashes, firsts = np.unique(hashes, return_index=True)
        added = (hashes > sketch.limit) & (counts[firsts] >= _MUCH * self.filled)
        counts = np.append(sketch.counts, counts[firsts][added])
        return Sketch(np.append(sketch.hashes, hashes[added]), counts, sketch.limit)

    @property
    def filled(self) -> int:
        return self.total - self.missing

    @property
    def uniqueness(self) -> float:
        return self.distinct / max(self.filled, 1)

    @property
    def is_number(self) -> bool:
        return self.type in ("int", "float", "boolean")

    @property
    def is_text(self) -> bool:
        return not self.is_number and self.type != "date"

    @property
    def is_run(self) -> bool:
        """Whether it holds most integers of its range, which the quartiles give despite typos."""
        return self.type == "int" and self.distinct >= 1.5 * (self.iqr or 0)

    @property
    def is_comparable(self) -> bool:
        return bool(self.stored_sketch) and self.filled > 0 and not self.is_opaque


@dataclass
class Schema:
    tables: list[Table]
    columns: list[Column]
    digest: str  # of every fact that was read

    @classmethod
    def from_graph(cls, view: View, tables: Sequence[Table]) -> Self:
        named = _name_apart(tables)
        columns: list[Column] = []
        digest = hashlib.sha1(repr(named).encode(), usedforsecurity=False)
        for table in named:
            for facts in queries.run(view, "sind/columns", table=NamedNode(table.iri)):
                columns.append(Column(len(columns), table, *facts))
                for fact in facts:
                    digest.update(fact if isinstance(fact, bytes) else ascii(fact).encode())
        return cls(named, columns, digest.hexdigest())

    @cached_property
    def columns_of(self) -> dict[Table, list[Column]]:
        grouped: dict[Table, list[Column]] = {table: [] for table in self.tables}
        for column in self.columns:
            grouped[column.table].append(column)
        return grouped

    def table(self, name: str) -> Table:
        """Find a table by the name that results give it, or else by its file's name."""
        found = [table for table in self.tables if table.name == name] or [
            table
            for table in self.tables
            if str(name).casefold() in (table.stem.casefold(), PurePath(table.path).name.casefold())
        ]
        if len(found) == 1:
            return found[0]
        if found:
            names = ", ".join(table.name for table in found)
            raise UnknownTableError(f"Several tables are called {name!r}; choose from {names}.")
        hint = nearest(name, [table.name for table in self.tables])
        raise UnknownTableError(f"There is no table {name!r}.{hint}")

    def column(self, table: Table, name: str) -> Column:
        named = {column.name: column for column in self.columns_of[table]}
        if name not in named:
            raise LidsError(f"{table.name} has no column {name!r}.{nearest(name, named)}")
        return named[name]


def list_tables(view: View) -> list[Table]:
    return [Table(*facts) for facts in queries.run(view, "sind/tables")]


def _name_apart(tables: Sequence[Table]) -> list[Table]:
    """Call each table by its stem, and put more of its path before it for as long as two clash."""

    def spellings(table: Table) -> list[str]:
        parts = (*PurePath(table.path).parts, *filter(None, [table.member]))
        bare = [*parts[:-1], table.stem]
        tails = [(bare[-n:], parts[-n:]) for n in range(1, len(parts) + 1)]
        return ["/".join(tail) for pair in tails for tail in pair]

    options = [spellings(table) for table in tables]
    uses = Counter(name for names in options for name in set(names))
    return [
        replace(table, name=next((name for name in names if uses[name] == 1), table.iri))
        for table, names in zip(tables, options, strict=True)
    ]
