"""The tables and columns of one database, as the graph describes them."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Self

from .. import queries
from ..catalog.table import Column, Table, load_columns
from ..errors import LidsError, UnknownTableError, nearest
from ..graph import View

__all__ = ["Column", "Schema", "Table"]


@dataclass
class Schema:
    tables: list[Table]
    columns: list[Column]
    digest: str  # of every fact that was read
    joins: frozenset[tuple[int, int]] = frozenset()  # the columns that code joins, in both orders

    @classmethod
    def from_graph(cls, view: View, tables: Sequence[Table]) -> Self:
        named = _name_apart(tables)
        columns = load_columns(view, named)
        digest = hashlib.sha1(usedforsecurity=False)
        for column in columns:
            digest.update(ascii(column).encode())
            digest.update((column.stored_sketch or b"") + (column.embedding or b""))
        numbers = {column.iri: column.number for column in columns}
        joins = sorted(
            (numbers[this], numbers[that])
            for this, that, _ in queries.run(view, "lineage/joins")
            if this in numbers and that in numbers
        )
        digest.update(ascii(joins).encode())
        return cls(named, columns, digest.hexdigest(), frozenset(joins))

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


def _name_apart(tables: Sequence[Table]) -> list[Table]:
    """Call each table by its stem, and put more of its path before it for as long as two clash."""

    def possible_names(table: Table) -> list[str]:
        parts = (*PurePath(table.path).parts, *filter(None, [table.member]))
        bare = [*parts[:-1], table.stem]
        tails = [(bare[-n:], parts[-n:]) for n in range(1, len(parts) + 1)]
        return ["/".join(tail) for pair in tails for tail in pair]

    options = [possible_names(table) for table in tables]
    uses = Counter(name for names in options for name in set(names))
    return [
        replace(table, name=next((name for name in names if uses[name] == 1), table.iri))
        for table, names in zip(tables, options, strict=True)
    ]
