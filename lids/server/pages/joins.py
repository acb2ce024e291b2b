"""The joins of a table, what each does to its rows, and the shortest chain to another table."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from pyoxigraph import NamedNode

from ...discovery.links.records import SMALL_INTEGER
from .keys import Key, Side, read_keys
from .naming import name_columns, name_tables, nodes
from .reading import Reader
from .wording import percent

MOST_HOPS = 5
_MOST_OVERLAPS = 8
_COLUMNS_TRIED = 50  # for overlaps; keys are found in any column
_MOST_VISITED, _MOST_TRIED_BY_OVERLAP = 150, 30  # tables, in the search for a chain
# The cost of a hop. Values that merely overlap lose to a chain of three keys.
_BY_OVERLAP, _IF_MULTIPLYING = 3.5, 0.3
# From a parent's child to another of its children, each row meets all its siblings' rows.
_THROUGH_A_SHARED_PARENT = 1.5


@dataclass(frozen=True)
class Join:
    here: Side
    there: Side
    leaves: bool  # the values of this side refer to the other's
    origin: str  # of a key, or "overlap"
    certainty: float  # of an overlap, the share of the distinct values that are found
    matches: float  # the rows there for each row here that has any
    share: float | None = None  # of the referring rows, those that match
    copies: tuple[str, ...] = ()

    @property
    def multiplies(self) -> bool:
        return self.matches > 1

    @property
    def evidence(self) -> str:
        if self.origin == "overlap":
            return f"no known key; {percent(round(self.certainty, 3))} of values overlap"
        sureness = f", {percent(min(round(self.certainty, 2), 0.99))} sure"
        return f"{self.origin} key" + sureness * (self.origin == "inferred")

    @property
    def effect(self) -> str:
        """What a left join does to the number of rows."""
        if self.multiplies:
            times = f"{self.matches:,.0f}" if self.matches >= 10 else f"{self.matches:.1f}"
            if times == "1.0":
                return "repeats a few rows"
            return f"multiplies rows: about {times} for each that matches"
        effect = "adds no rows"
        if self.leaves and self.share is not None and self.share < 1:
            effect += f"; {percent(1 - self.share)} of those filled find no match"
        return effect


def find_joins(
    reader: Reader, table: str, columns: Iterable[str] | None = None, keys: list[Key] | None = None
) -> list[Join]:
    """List one join for each parent and role, then the children, then overlaps of `columns`."""
    keys = read_keys(reader, [table]) if keys is None else keys
    joins = sorted(_by_keys(table, keys), key=_rank)
    if columns is None:
        rows = reader.ask("pages/column_list", table=NamedNode(table), end=_COLUMNS_TRIED)
        columns = (row.iri for row in rows)
    return [*joins, *_by_overlap(reader, table, columns, keys)]


def find_path(reader: Reader, source: str, target: str) -> list[list[Join]]:
    """Return the surest short chain. Each hop has its best join first, and then the other roles."""
    if source == target:
        own = [j for j in find_joins(reader, source) if j.leaves and j.there.table.iri == source]
        return [own] * bool(own)
    order = count()
    waiting: list[tuple[float, int, str, list[list[Join]]]] = [(0, next(order), source, [])]
    visited: set[str] = set()
    # A table lists only its best overlaps, so the last hop may be known to the target alone.
    arrivals = [_reversed(j) for j in find_joins(reader, target) if j.origin == "overlap"]
    homes = {end.dataset for end in name_tables(reader, [source, target]).values()}
    tries = count()
    while waiting:
        cost, _, table, path = heapq.heappop(waiting)
        if table == target:
            return path
        if table in visited or len(path) == MOST_HOPS or len(visited) == _MOST_VISITED:
            continue
        visited.add(table)
        hops: dict[str, list[Join]] = {}
        # In a third dataset only keys count: shared values would lead on through the whole lake.
        is_home = not path or path[-1][0].there.table.dataset in homes
        has_overlaps = is_home and next(tries) < _MOST_TRIED_BY_OVERLAP
        for join in find_joins(reader, table, None if has_overlaps else ()):
            hops.setdefault(join.there.table.iri, []).append(join)
        for join in arrivals:
            if join.here.table.iri == table:
                hops.setdefault(target, [join])
        for other, joins in hops.items():
            longer = cost + _cost(joins[0], path[-1][0] if path else None)
            heapq.heappush(waiting, (longer, next(order), other, [*path, joins]))
    return []


def _cost(join: Join, before: Join | None) -> float:
    cost = (_BY_OVERLAP if join.origin == "overlap" else 1) + 1 - join.certainty
    is_sideways = join.multiplies and before is not None and before.leaves
    return cost + _IF_MULTIPLYING * join.multiplies + _THROUGH_A_SHARED_PARENT * is_sideways


def _rank(join: Join) -> tuple[object, ...]:
    is_elsewhere = join.there.table.dataset != join.here.table.dataset
    sureness = round(join.certainty * (1 if join.share is None else join.share), 2)
    ties = is_elsewhere, -join.there.table.rows, join.here.columns != join.there.columns
    return not join.leaves, join.multiplies, -sureness, ties


def _by_keys(table: str, keys: Sequence[Key]) -> Iterator[Join]:
    primary = [set(key.own.parts) for key in keys if key.is_in_force and not key.parent]
    for key in keys:
        if not (key.parent and key.is_in_force):
            continue
        certainty = (key.certainty or 0) if key.origin == "inferred" else 1
        copies = tuple(copy.name for copy, _ in key.copies)
        # Several columns that are referred to are unique together; no statistic says so.
        parents = _rows_per_value(key.parent) if len(key.parent.parts) == 1 else 1
        join = Join(key.own, key.parent, True, key.origin, certainty, parents, key.share, copies)
        if key.own.table.iri == table:
            yield join
        if key.parent.table.iri == table:
            if len(key.own.parts) == 1:
                yield _reversed(join)
            elif any(columns <= set(key.own.parts) for columns in primary):
                yield replace(_reversed(join), matches=1)
            else:
                each = min(part.filled for part in key.own.parts) / max(key.parent.table.rows, 1)
                yield replace(_reversed(join), matches=max(each, 1.001))


def _by_overlap(
    reader: Reader, table: str, columns: Iterable[str], keys: Sequence[Key]
) -> list[Join]:
    """The best overlap with each table that no key leads to. A rejected key stays out."""
    rows = reader.ask("pages/joinable", columns=nodes(columns), small=SMALL_INTEGER)
    named = name_columns(reader, (iri for row in rows for iri in (row.column, row.other)))
    seen = {table} | {c.table.iri for k in keys if k.is_in_force for p in k.pairs for c in p}
    rejected = [{*pair} for key in keys if key.origin == "rejected" for pair in key.pairs]
    # Where a column is known to refer to a parent, others that hold its values are siblings.
    explained = {c for k in keys if k.is_in_force for c, _ in (*k.pairs, *k.copies)}
    joins = []
    for row in rows:
        here, there = named[row.column], named[row.other]
        if there.table.iri in seen or here in explained or {here, there} in rejected:
            continue
        seen.add(there.table.iri)
        sides = Side((here,)), Side((there,))
        joins.append(Join(*sides, row.leaves, "overlap", row.share, _rows_per_value(sides[1])))
    return sorted(joins, key=lambda join: join.multiplies)[:_MOST_OVERLAPS]


def _reversed(join: Join) -> Join:
    matches = _rows_per_value(join.here)
    return replace(join, here=join.there, there=join.here, leaves=not join.leaves, matches=matches)


def _rows_per_value(side: Side) -> float:
    column = side.parts[0]
    return 1 if column.is_unique else max(column.filled / max(column.distinct, 1), 1)
