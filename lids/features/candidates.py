"""List the features that the keys allow, the nearest and plainest first. No target is looked at."""

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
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
from .plan import Aggregate, Feature, Link, Plan, Route, Value
from .timing import Timekeeper

_HOUR, _DAY, _YEAR = 3600, 86400, 365 * 86400
_WINDOWS = (60, 600, _HOUR, 6 * _HOUR, _DAY, *(n * _DAY for n in (7, 30, 90)), _YEAR)
_WINDOWS += (3 * _YEAR, 10 * _YEAR)
_STEPS_IN_WINDOW = 3  # the shortest window spans this many of the usual steps between children
_USUAL_STEP = 7 * _DAY  # where no parent has had two children yet
_MOST_CATEGORIES = 4
_RAREST_CATEGORY, _RAREST_MISSING = 0.05, 0.02
_LOYAL = 0.5  # a latest parent says something if most children have that of the child before

# A feature's cost is the sum of those of its route, its column, its aggregate and its window.
_HOP_COST, _LATEST_HOP_COST, _GRANDCHILD_COST, _LOOKUP_COST = 1.5, 0.8, 0.5, 1.2
_POSITION_COST = 0.1  # for each doubling of the columns before it, so no wide table takes all
_COVERAGE_COSTS = ((0.1, 2.0), (0.3, 1.0))  # for children that fewer than such a share of rows have
_CATEGORY_COST = 0.6  # for each commoner category
_COSTS: dict[Aggregate, float] = {
    "value": -2,
    "days_since": -2,
    "count": -0.5,
    "days_since_last": -0.5,
    "mean": 0,
    "share": 0,
    "share_missing": 0.3,
    "latest": 0.6,
    "days_since_first": 0.6,
    "distinct": 1,
    "sum": 1,
    "min": 1.4,
    "max": 1.4,
}
# Of the whole history, and of each window from the shortest. A latest parent matters as it is now.
_WINDOW_COSTS, _LATEST_WINDOW_COSTS = (0, 0.3, 0.2, 0.8), (1, 0, 0.1, 1)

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
        least = min(_COSTS.values())
        heap: list[tuple[float, int, Route | Feature]] = [
            (_route_cost(route) + least, next(order), route) for route in routes
        ]
        heapq.heapify(heap)
        while heap:
            cost, _, item = heapq.heappop(heap)
            if isinstance(item, Feature):
                yield item
            elif self._is_usable(item):
                cost += self._coverage_cost(item) - least
                for more, feature in self._aggregates(item) if item.children else self._plain(item):
                    heapq.heappush(heap, (cost + more, next(order), feature))

    def _coverage_cost(self, route: Route) -> float:
        if not (first := route.hops[0].latest if route.hops else next(iter(route.children), None)):
            return 0
        share = self.history.coverage(first)
        return next((cost for least, cost in _COVERAGE_COSTS if share < least), 0)

    def _can_follow(self, links: Iterable[Link]) -> bool:
        return not any(
            name in self.plan.timings[link.child].overwritten or (link.child, name) in self.excluded
            for link in links
            for name in link.columns
        )

    def _is_loyal(self, down: Link, up: Link) -> bool:
        """Of several tables that lead to the same parent, the longest is followed."""
        timings, table = self.plan.timings, self.timekeeper.schema.table
        others = [
            each
            for each in self.links.down(down.parent)
            if timings[each.child].is_dated
            and any(link.parent == up.parent for link in self.links.up(each.child))
        ]
        longest = max(others, key=lambda each: table(each.child).rows, default=None)
        if not longest or down.child != longest.child:
            return False
        return (self.history.loyalty(down, up) or 0) >= _LOYAL

    def _is_usable(self, route: Route) -> bool:
        timings = self.plan.timings
        if not self._can_follow(route.links):
            return False
        if any(hop.latest and not self._is_loyal(hop.latest, hop.link) for hop in route.hops):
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
                values += [] if column.sensitivity else [Value(table, name, "category")]
            elif column.role == Role.QUANTITY or (column.is_number and column.role == Role.TIME):
                values.append(Value(table, name, "number"))
        self.timekeeper.engine.load(table, [value.column for value in values])
        return values

    def _plain(self, route: Route) -> Iterator[Costed]:
        if not route.hops and self.plan.is_at_own_time and not self.plan.is_at_own_column:
            return  # its keys say what is asked about, but the rest is from the cut-off time
        table = self.plan.end_of(route)
        columns = {column.name: column for column in self.timekeeper.columns(table)}
        labels = () if route.hops else (*self.plan.key, self.plan.at)
        timing = self.plan.timings[table]
        for position, value in enumerate(self._values(table)):
            if value.column in labels or columns[value.column].role == Role.IDENTIFIER:
                continue
            cost = _POSITION_COST * log2(1 + position) + _COSTS["value"]
            if not (value.time and self.plan.at):
                yield cost, Feature(route, "value", value)
            elif value.time == timing.time or value.column in timing.late:
                yield cost, Feature(route, "days_since", value)

    def _aggregates(self, route: Route) -> Iterator[Costed]:
        link, rows = route.children[-1], Feature(route, "count")
        windows = self._windows(route) if is_dated(self.plan, rows) else []
        yield from _variants(rows, ["count"], windows)
        if is_dated(self.plan, rows):
            yield from _variants(rows, ["days_since_last", "days_since_first"])
        visited = {self.plan.table, route.children[0].parent}
        for lookups in self.links.lookups(link.child, avoid=link):
            table = lookups[-1].parent if lookups else link.child
            if lookups and (table in visited or not self._can_follow(lookups)):
                continue
            # The key that was followed is the same in all of these rows.
            followed = lookups[-1].referenced if lookups else link.columns
            values = [value for value in self._values(table) if value.column not in followed]
            for position, value in enumerate(values):
                cost = _LOOKUP_COST * len(lookups) + _POSITION_COST * log2(1 + position)
                base = replace(rows, value=replace(value, lookups=lookups))
                yield from ((cost + more, each) for more, each in self._summaries(base, windows))

    def _summaries(self, base: Feature, windows: Sequence[int]) -> Iterator[Costed]:
        value = base.value
        assert value
        timing = self.plan.timings[value.table]
        is_late = value.column in timing.late
        if value.time:
            if not value.lookups and timing.is_dated and value.time != timing.time:
                yield from ((c + 1, f) for c, f in _variants(base, ["count"] * is_late, windows))
                if value.time.unit != "calendar" and (is_late or not self.plan.at):
                    yield from _variants(base, ["mean"], windows)
            return
        latest: list[Aggregate] = ["latest"] if windows else []
        if value.kind != "category":
            yield from _variants(base, ["mean", "sum"], windows)
            yield from _variants(base, ["min", "max", *latest])
        elif any(value.column in link.columns for link in timing.parents):
            yield from _variants(base, ["distinct"])  # a parent that dates it seldom comes again
        else:
            common = self.history.common_values(value.table, value.column, _MOST_CATEGORIES)
            for rank, (category, share) in enumerate(common):
                if share >= _RAREST_CATEGORY:
                    shares = _variants(replace(base, category=category), ["share"], windows)
                    yield from ((cost + rank * _CATEGORY_COST, each) for cost, each in shares)
            yield from _variants(base, ["distinct", *(latest if common else [])])
        # A column that is filled in late is missing until then, which the counts already say.
        if not is_late and self._missing(value.table)[value.column] >= _RAREST_MISSING:
            yield from _variants(base, ["share_missing"], windows)

    def _windows(self, route: Route) -> list[int]:
        """The rhythm is that of the row's own children, even on a route through their parent."""
        links = [*(hop.latest for hop in route.hops if hop.latest), *route.children]
        dated = [link for link in links if self.plan.timings[link.child].is_dated]
        step = (dated and self.history.rhythm(dated[0])) or _USUAL_STEP
        fitting = [window for window in _WINDOWS if window >= _STEPS_IN_WINDOW * step]
        return fitting[: len(_WINDOW_COSTS) - 1] or [_WINDOWS[-1]]


def _variants(
    base: Feature, aggregates: Sequence[Aggregate], windows: Sequence[int] = ()
) -> Iterator[Costed]:
    is_latest = windows and any(hop.latest for hop in base.route.hops)
    costs = _LATEST_WINDOW_COSTS if is_latest else _WINDOW_COSTS
    for aggregate in aggregates:
        for cost, window in zip(costs, (None, *windows), strict=False):
            yield _COSTS[aggregate] + cost, replace(base, aggregate=aggregate, window=window)


def _route_cost(route: Route) -> float:
    cost = sum(_LATEST_HOP_COST if hop.latest else _HOP_COST for hop in route.hops)
    return cost + _GRANDCHILD_COST * max(len(route.children) - 1, 0)


def _is_usable(column: Column) -> bool:
    return bool(column.filled) and not column.is_opaque and column.sensitivity != "secret"
