"""Write the CREATE TABLE statements. A key that would keep rows out becomes a comment."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

from ...catalog.table import Column, Table
from ..findings import Key
from ..schema import Schema
from .column_types import type_from_profile, unify
from .identifiers import RESERVED_COLUMNS, RESERVED_TABLES, comment, make_legal, quote
from .rows import RowFacts

Columns = tuple[Column, ...]

PORTABLE, POSTGRESQL, SQLITE = DIALECTS = ("sql", "postgresql", "sqlite")
_DEFERRED = " DEFERRABLE INITIALLY DEFERRED"


def to_sql(
    schema: Schema, keys: Sequence[Key], dialect: str = PORTABLE, *, verify: bool = True
) -> str:
    """Return the tables in the order in which to load them. `verify` reads the rows."""
    script = _Script(schema, keys, dialect, verify)
    for key in keys:
        if not key.referenced:
            script.add_primary_key(key)
    # Where keys form a circle, the least certain of them gives way.
    for key in sorted(keys, key=lambda key: (key.origin == "inferred", -key.score)):
        if key.referenced:
            script.add_foreign_key(key)
    return script.write()


class _Script:
    def __init__(self, schema: Schema, keys: Sequence[Key], dialect: str, verify: bool) -> None:
        self.schema, self.dialect, self.verify = schema, dialect, verify
        self.tables = [table for table in schema.tables if schema.columns_of[table]]
        legal = make_legal([table.name for table in self.tables], RESERVED_TABLES)
        self.names: dict[Table | Column, str] = dict(zip(self.tables, legal, strict=True))
        for columns in schema.columns_of.values():
            legal = make_legal([column.name for column in columns], RESERVED_COLUMNS)
            self.names |= dict(zip(columns, legal, strict=True))

        self.rows = RowFacts()
        if verify:
            self.rows.read(
                schema, {*self._columns([n for k in keys for n in k.columns + k.referenced])}
            )
        types = self.rows.types or {column: type_from_profile(column) for column in schema.columns}
        pairs = [(schema.columns[a], schema.columns[b]) for key in keys for a, b in key.pairs]
        self.types = self.rows.types = unify(types, pairs, self.rows.values)

        self.constraints: dict[Table, list[str]] = {table: [] for table in self.tables}
        self.parents: dict[Table, list[Table]] = {table: [] for table in self.tables}
        self.unique: dict[frozenset[Column], Columns] = {}
        self.afterwards: list[str] = []

    def add_primary_key(self, key: Key) -> None:
        columns = self._columns(key.columns)
        if self.verify:
            fault = self.rows.why_not_unique(columns, is_primary=True)
        else:
            is_sound = key.share in (None, 1) and not any(column.missing for column in columns)
            fault = None if is_sound else "it is missing or repeated in some rows"
        if self._declare(columns[0].table, f"PRIMARY KEY {self._list(columns)}", fault):
            self.unique[frozenset(columns)] = columns

    def add_foreign_key(self, key: Key) -> None:
        target_of = dict(
            zip(self._columns(key.referenced), self._columns(key.columns), strict=True)
        )
        # DuckDB wants the columns in the order of the constraint that makes them unique.
        other = self.unique.get(frozenset(target_of), tuple(target_of))
        own = tuple(target_of[column] for column in other)
        table, parent = own[0].table, other[0].table
        clause = (
            f"FOREIGN KEY {self._list(own)} REFERENCES {self._quote(parent)} {self._list(other)}"
        )
        fault = self._why_not_referable(other)
        # SQLite checks foreign keys only when it is asked to, so broken ones keep no row out.
        if not fault and self.dialect != SQLITE:
            fault = self._why_broken(key, own, other)
        is_circular = self._reaches(parent, table)
        if not fault and is_circular and self.dialect == PORTABLE:
            fault = "it closes a circle, and DuckDB could not load the rows in one go"
        if fault:
            self._declare(table, clause, fault)
            return
        if frozenset(other) not in self.unique:
            self.unique[frozenset(other)] = other
            self._declare(parent, f"UNIQUE {self._list(other)}")
        if not is_circular:
            self._declare(table, clause)
            self.parents[table].append(parent)
        elif self.dialect == SQLITE:
            self._declare(table, clause + _DEFERRED)
        else:
            self.afterwards.append(self._alter(table, clause + _DEFERRED) + "\n")

    def write(self) -> str:
        order = TopologicalSorter(self.parents).static_order()
        return "\n".join([*map(self._create, order), *self.afterwards])

    def _why_not_referable(self, columns: Columns) -> str | None:
        if frozenset(columns) in self.unique:
            return None
        if self.verify:
            fault = self.rows.why_not_unique(columns, is_primary=False)
            return fault and f"in the parent, {fault}"
        is_unique = len(columns) > 1 or columns[0].distinct >= columns[0].filled
        return None if is_unique else "in the parent, it is repeated in some rows"

    def _why_broken(self, key: Key, own: Columns, other: Columns) -> str | None:
        if self.verify:
            return self.rows.why_not_included(own, other)
        return None if key.share in (None, 1) else "the parent lacks the value of some rows"

    def _reaches(self, start: Table, goal: Table) -> bool:
        seen, pending = {start}, [start]
        while pending and goal not in seen:
            new = set(self.parents[pending.pop()]) - seen
            seen |= new
            pending += new
        return goal in seen

    def _declare(self, table: Table, clause: str, fault: str | None = None) -> bool:
        if fault:
            self.afterwards.append(comment(f"Not enforced: {fault}.\n{self._alter(table, clause)}"))
        else:
            self.constraints[table].append(clause)
        return not fault

    def _create(self, table: Table) -> str:
        columns = self.schema.columns_of[table]
        named: list[Table | Column] = [table, *columns]
        renamed = "".join(
            comment(f"{self._quote(each)} stands for {quote(each.name)}.")
            for each in named
            if self.names[each] != each.name
        )
        lines = [f"{self._quote(column)} {self.types[column]}" for column in columns]
        body = ",\n  ".join([*lines, *self.constraints[table]])
        return f"{renamed}CREATE TABLE {self._quote(table)} (\n  {body}\n);\n"

    def _alter(self, table: Table, clause: str) -> str:
        return f"ALTER TABLE {self._quote(table)} ADD {clause};"

    def _columns(self, numbers: Sequence[int]) -> Columns:
        return tuple(self.schema.columns[number] for number in numbers)

    def _list(self, columns: Columns) -> str:
        return f"({', '.join(map(self._quote, columns))})"

    def _quote(self, named: Table | Column) -> str:
        return quote(self.names[named])
