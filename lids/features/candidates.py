"""List the features that the keys allow, the nearest and plainest first. No target is looked at."""

import heapq
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from math import log2

from msgspec.structs import replace

from ..sind.schema import Column
from ..tables.roles import Role
from .aggregates import is_dated
from .history import History
from .links import Links
from .plan import Aggregate, Feature, Plan, Route, Value
from .timing import Timekeeper

_HOUR, _DAY, _YEAR = 3600, 86400, 365 * 86400
_WINDOWS = (
    *(60, 600, _HOUR, 6 * _HOUR, _DAY, 7 * _DAY, 30 * _DAY, 90 * _DAY),
    *(_YEAR, 3 * _YEAR, 10 * _YEAR, 30 * _YEAR),
)
_STEPS_IN_WINDOW = 2  # the shortest window spans this many of the usual steps between children
_WINDOW_COUNT = 3
_MOST_CATEGORIES = 4
_RAREST_CATEGORY, _RAREST_MISSING = 0.05, 0.02

# A feature's cost is the sum of those of its route, its column and its aggregate.
_HOP_COST, _LATEST_COST, _GRANDCHILD_COST, _LOOKUP_COST = 2.0, 0.5, 1.0, 2.0
_POSITION_COST = 0.4  # for each doubling of the columns before it, so no wide table takes all

Costed = tuple[float, Feature]


@dataclass
class Candidates:
    plan: Plan
    links: Links
    timekeeper: Timekeeper
    history: History
    excluded: Collection[tuple[str, str]]

    def __post_init__(self) -> None:
        self._values = cache(self._find_values)
        self._missing = cache(lambda t: self.history.missing_shares(t, self._values(t)))

    def cheapest_first(self, routes: Sequence[Route]) -> Iterator[Feature]:
        """A route's tables are read only once the cheaper features have run out."""
        order = count()
        heap: list[tuple[float, int, Route | Feature]] = [
            (_route_cost(route), next(order), route) for route in routes if self._is_usable(route)
        ]
        heapq.heapify(heap)
        while heap:
            cost, _, item = heapq.heappop(heap)
            if isinstance(item, Feature):
                yield item
            else:
                for more, feature in self._aggregates(item) if item.children else self._plain(item):
                    heapq.heappush(heap, (cost + more, next(order), feature))

    def _is_usable(self, route: Route) -> bool:
        timings = self.plan.timings
        hops = [link for hop in route.hops for link in filter(None, (hop.latest, hop.link))]
        if any(
            name in timings[link.child].overwritten or (link.child, name) in self.excluded
            for link in (*hops, *route.children)
            for name in link.columns
        ):
            return False
        if any(hop.latest and not timings[hop.latest.child].is_dated for hop in route.hops):
            return False
        # A row is among its own siblings, and would bring its target along, unless time parts them.
        returns = route.hops and route.children and route.children[0].child == self.plan.table
        return not returns or bool(self.plan.at and timings[self.plan.table].is_dated)

    def _find_values(self, table: str) -> list[Value]:
        times = {each.time.columns[0]: each.time for each in self.timekeeper.times(table)}
        parts = {name for time in times.values() for name in time.columns[1:]}
        referenced = {n for link in self.links.down(table) for n in link.referenced}
        foreign = {n for link in self.links.up(table) for n in link.columns}
        left_out = {*parts, *(referenced - foreign), *self.plan.timings[table].overwritten}
        values = []
        for column in self.timekeeper.columns(table):
            name = column.name
            if name in left_out or (table, name) in self.excluded or not _is_usable(column):
                continue
            if name in times:
                values.append(Value(table, name, "time", time=times[name]))
            elif column.type == "boolean":
                values.append(
                    Value(table, name, "boolean" if column.format.truth_words else "number")
                )
            elif name in foreign or column.role in (Role.CATEGORY, Role.CODE):
                values += [] if _sensitivity(column) else [Value(table, name, "category")]
            elif column.role == Role.QUANTITY or (column.is_number and column.role == Role.TIME):
                values.append(Value(table, name, "number"))
        self.timekeeper.engine.load(table, [value.column for value in values])
        return values

    def _plain(self, route: Route) -> Iterator[Costed]:
        table = self.plan.end_of(route)
        columns = {column.name: column for column in self.timekeeper.columns(table)}
        labels = () if route.hops else (*self.plan.key, self.plan.at)
        timing = self.plan.timings[table]
        for position, value in enumerate(self._values(table)):
            if value.column in labels or columns[value.column].role == Role.IDENTIFIER:
                continue
            cost = _POSITION_COST * log2(1 + position) - 2
            if not (value.time and self.plan.at):
                yield cost, Feature(route, "value", value)
            elif value.time == timing.time or value.column in timing.late:
                yield cost, Feature(route, "days_since", value)

    def _aggregates(self, route: Route) -> Iterator[Costed]:
        link = route.children[-1]
        rows = Feature(route, "count")
        windows = self._windows(route) if is_dated(self.plan, rows) else []
        yield -1, rows
        for rank, window in enumerate(windows):
            yield rank / 2 - 1, replace(rows, window=window)
        if is_dated(self.plan, rows):
            yield -1, Feature(route, "days_since_last")
            yield 0, Feature(route, "days_since_first")
        for lookups in self.links.lookups(link.child, avoid=link):
            table = lookups[-1].parent if lookups else link.child
            steps = [(each.child, name) for each in lookups for name in each.columns]
            if any(
                n in self.plan.timings[t].overwritten or (t, n) in self.excluded for t, n in steps
            ):
                continue
            if lookups and table in (self.plan.table, route.children[0].parent):
                continue
            values = [v for v in self._values(table) if lookups or v.column not in link.columns]
            for position, value in enumerate(values):
                cost = _LOOKUP_COST * len(lookups) + _POSITION_COST * log2(1 + position)
                base = Feature(route, "mean", replace(value, lookups=lookups))
                for more, feature in self._summaries(base, windows):
                    yield cost + more, feature

    def _summaries(self, base: Feature, windows: Sequence[int]) -> Iterator[Costed]:
        value = base.value
        assert value

        def of(aggregate: Aggregate, cost: float, category: str | int | None = None) -> Costed:
            return cost, replace(base, aggregate=aggregate, category=category)

        def windowed(costed: Costed, step: float) -> Iterator[Costed]:
            yield costed
            for rank, window in enumerate(windows):
                yield costed[0] + rank * step, replace(costed[1], window=window)

        if value.time:
            timing = self.plan.timings[value.table]
            if not value.lookups and timing.is_dated and value.time != timing.time:
                if value.column in timing.late:
                    yield from windowed(of("count", 1), 1)
                if value.time.unit != "calendar" and (
                    value.column in timing.late or not self.plan.at
                ):
                    yield from windowed(of("mean", 0.5), 1)
            return
        if value.kind == "category":
            common = self.history.common_values(value.table, value.column, _MOST_CATEGORIES)
            for rank, (category, share) in enumerate(common):
                if share >= _RAREST_CATEGORY:
                    yield from windowed(of("share", 0.5 + rank, category), 0.5)
            yield of("distinct", 1.5)
        else:
            yield from windowed(of("mean", 0), 0.5)
            yield from windowed(of("sum", 1.5), 1)
            yield from (of("min", 1.5), of("max", 1.5))
        if windows:
            yield of("latest", 2 if value.kind == "category" else 0.5)
        # A column that is filled in late is missing until then, which the counts already say.
        is_late = value.column in self.plan.timings[value.table].late
        if not is_late and self._missing(value.table)[value.column] >= _RAREST_MISSING:
            yield from windowed(of("share_missing", 1), 0.5)

    def _windows(self, route: Route) -> list[int]:
        dated = [link for link in route.children if self.plan.timings[link.child].is_dated]
        step = self.history.rhythm(dated[0]) or 7 * _DAY
        fitting = [window for window in _WINDOWS if window >= _STEPS_IN_WINDOW * step]
        return fitting[:_WINDOW_COUNT] or [_WINDOWS[-1]]


def _route_cost(route: Route) -> float:
    cost = sum(_HOP_COST + _LATEST_COST * bool(hop.latest) for hop in route.hops)
    return cost + _GRANDCHILD_COST * max(len(route.children) - 1, 0) - 2 * (not route.children)


def _sensitivity(column: Column) -> str | None:
    return getattr(column, "sensitivity", None)


def _is_usable(column: Column) -> bool:
    return bool(column.filled) and not column.is_opaque and _sensitivity(column) != "secret"
