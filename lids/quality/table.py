"""A table under check, and what the checks have found in it so far."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog.resolve import OpenTable
from ..catalog.rows import gather, select_columns
from ..catalog.table import Column, Table
from ..graph import View
from ..tables.opening import wrap_read_errors
from .arrays import Integers
from .column import CheckedColumn
from .issues import Issue, Kind, Rule
from .severity import NOTE


@dataclass(frozen=True)
class Reference:
    """A foreign key, and the row of the parent that each row refers to."""

    columns: list[CheckedColumn]
    parent: "CheckedTable"
    referenced: list[CheckedColumn]
    rows: Integers  # -1 where there is none
    how: Integers  # as `sind.joins.matching` says
    is_stated: bool  # by a schema or a user, and not inferred

    @property
    def is_loose(self) -> bool:
        """Whether it may only tie two tables of events that have some columns in common."""
        return len(self.columns) > 1 and not self.is_stated


@dataclass(eq=False)
class CheckedTable:
    table: Table
    name: str
    view: View  # the graph that describes it
    profiles: list[Column]
    columns: list[CheckedColumn]  # all but those of lists and bytes
    typed: dict[str, pa.Array]  # the cells of all columns that are not written as text
    labels: dict[str, object]
    version: str = ""  # a digest of its file, if a stored graph describes that
    target: str | None = None
    earlier: list[Column] | None = None  # the profiles of the delivery before
    held: list[Rule] = field(default_factory=list)  # the rules of that delivery
    rejected: frozenset[str] = frozenset()
    silenced: set[str] = field(default_factory=set)  # the rejected rules that came up
    primary_key: list[CheckedColumn] = field(default_factory=list)
    has_stated_key: bool = False
    references: list[Reference] = field(default_factory=list)
    referrers: list[tuple["CheckedTable", Reference]] = field(default_factory=list)
    issues: list[Issue] = field(default_factory=list)
    rules: dict[str, Rule] = field(default_factory=dict)  # those found here, by id

    @classmethod
    def from_open(cls, opened: OpenTable, name: str | None = None) -> Self:
        names = [column.name for column in opened.columns]
        with wrap_read_errors(opened.table.path):
            cells = gather(select_columns(opened.reader, names), names)

        def read(profile: Column) -> CheckedColumn:
            column = CheckedColumn(profile, cells[profile.name])
            if column.is_written:
                del cells[profile.name]
            return column

        plain = [
            c
            for c in opened.columns
            if not c.is_opaque and "duration" not in str(cells[c.name].type)
        ]
        with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
            columns = list(pool.map(read, plain))
        table, labels = opened.table, dict[str, object](opened.labels)
        return cls(table, name or table.stem, opened.view, opened.columns, columns, cells, labels)

    @property
    def size(self) -> int:
        return self.table.rows

    def column(self, name: str) -> CheckedColumn | None:
        return next((column for column in self.columns if column.name == name), None)

    def cells(self, name: str) -> pa.Array:
        """A column's cells as its source has them."""
        column = self.column(name)
        return column.written() if column and column.is_written else self.typed[name]

    def add(self, issue: Issue) -> None:
        """Record an issue. The cells of an error or a warning are then left out of later checks."""
        if (not issue.size and issue.count is None) or not self.is_in_force(issue.rule):
            return
        if issue.kind == Kind.OUTLIER and issue.severity == NOTE and self._is_told(issue):
            return
        self.issues.append(issue)
        if issue.column and issue.severity != NOTE:
            issue.column.flag(issue.rows)
            self.suggest(issue.column, issue.rows, issue.suggestions)
            if issue.kind == Kind.ORPHAN and len(issue.rule.columns) > 2:  # any part may be wrong
                issue.column.unproven.update(issue.rows.tolist())

    def _is_told(self, note: Issue) -> bool:
        """A row of totals, or the largest city, is extreme in every column, and is one matter."""
        for at, other in enumerate(self.issues):
            is_alike = (other.kind, other.severity, other.what) == (note.kind, NOTE, note.what)
            if is_alike and np.array_equal(other.rows, note.rows):
                self.issues[at] = replace(other, also_in=(*other.also_in, note.column_name or ""))
                return True
        return False

    @staticmethod
    def suggest(column: CheckedColumn, rows: Integers, texts: Iterable[str | None]) -> None:
        """Give suspect cells their proven values. An earlier one stays if the column has it."""
        offers = {
            row: text
            for row, text in zip(rows.tolist(), texts, strict=False)
            if text is not None and row not in column.unproven
        }
        if offers:  # a rule may confirm a cell that was suspected
            own = column.written(np.array(list(offers))).to_pylist()
            offers = {
                row: new for (row, new), old in zip(offers.items(), own, strict=True) if new != old
            }
        if earlier := [row for row in offers if row in column.suggestions]:
            given = pa.array([column.suggestions[row] for row in earlier], pa.large_string())
            is_kept = pc.is_in(
                given, column.distinct.cast(pa.large_string()).filter(column.live > 0)
            )
            for row in compress(earlier, is_kept.to_pylist()):
                del offers[row]
        column.suggestions |= offers

    def learn(self, rule: Rule) -> bool:
        """Keep a rule that the table obeys, and tell whether it is in force."""
        if self.is_in_force(rule):
            self.rules.setdefault(rule.id, rule)
        return self.is_in_force(rule)

    def is_in_force(self, rule: Rule) -> bool:
        if rule.id in self.rejected:
            self.silenced.add(rule.id)
        return rule.id not in self.rejected

    @property
    def rules_in_force(self) -> list[Rule]:
        """An earlier rule keeps its terms, so that a bad delivery cannot widen them."""
        held = {rule.id: rule for rule in self.held if rule.id not in self.rejected}
        same = {id: rule for id, rule in self.rules.items() if held.get(id, rule) == rule}
        return list((held | same).values())

    def held_rules(self, *names: str) -> Iterator[tuple[Rule, list[CheckedColumn]]]:
        """Yield the earlier delivery's rules of some kinds, where their columns are still there."""
        by_name = {column.name: column for column in self.columns}
        for rule in self.held:
            is_wanted = rule.name in names and rule.id not in self.rejected
            if is_wanted and by_name.keys() >= set(rule.columns):
                yield rule, [by_name[name] for name in rule.columns]
