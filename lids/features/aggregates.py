"""The SQL of each aggregate. It is written here once, and both run and exported.

Joining each cut-off time to all of its history would be quadratic. So the cut-off times and the
starts of their windows cut each key's history into slices, each child row is added to one slice,
and a window function adds up the slices.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .expressions import (
    NEVER,
    as_dated,
    as_keys,
    days_between,
    equal,
    greatest,
    keys_of,
    literal,
    quote,
)
from .plan import Feature, Link, Plan, Route, Time, Value
from .script import Script

_NEED_TIMES = ("latest", "days_since_first", "days_since_last")
_MERGED_BY = {"count": "sum", "sum": "sum", "min": "min", "max": "max"}

# The lookups that lead to a row, and times in that row; without any, the time of the row itself.
Wait = tuple[tuple[Link, ...], tuple[Time, ...]]


@dataclass(frozen=True)
class Block:
    """A step with `_row`, and with `f0`, `f1` and so on for features that are computed together."""

    step: str
    features: list[Feature]


def write_blocks(script: Script, features: Iterable[Feature]) -> list[Block]:
    groups = defaultdict[object, list[Feature]](list)
    for feature in features:
        groups[_group_of(script.plan, feature)].append(feature)
    return [
        Block(script.add("features", _select(script, group)), group) for group in groups.values()
    ]


def to_sql(plan: Plan, *, has_rows: bool) -> str:
    script = Script(plan, has_rows=has_rows)
    blocks, requests = write_blocks(script, plan.features), script.requests()
    places = {f.name: f"{b.step}.f{n}" for b in blocks for n, f in enumerate(b.features)}
    labels = label_columns(plan)
    own = [name for name in labels if not (has_rows and name == plan.at)]
    places |= dict.fromkeys(labels, "t._at")
    places |= dict(zip(own, script.columns("t", plan.table, own), strict=True))
    steps = [
        f"{name} AS NOT MATERIALIZED (\n{script.source_select(table)}\n)"
        for table, name in script.sources.items()
    ] + [
        f"{name} AS {'' if step.is_stored else 'NOT '}MATERIALIZED (\n{step.select}\n)"
        for name, step in script.steps.items()
    ]
    names = [*labels, *(feature.name for feature in plan.features)]
    return (
        "SET TimeZone = 'UTC';\nWITH "
        + ",\n".join(steps)
        + "\nSELECT\n  "
        + ",\n  ".join([f"{places[name]} AS {quote(name)}" for name in names] or ["t._row"])
        + f"\nFROM {requests} t"
        + "".join(f"\nLEFT JOIN {b.step} ON {b.step}._row = t._row" for b in blocks)
        + "\nORDER BY t._row;\n"
    )


def label_columns(plan: Plan) -> list[str]:
    """Return the columns that stand before the features, and say which row is which."""
    return list(dict.fromkeys([*plan.key, *filter(None, [plan.at])]))


def _group_of(plan: Plan, feature: Feature) -> object:
    """Features are computed together if they rest on the same rows, known at the same times."""
    if not feature.route.children:
        return feature.route
    is_timed = _is_timed(plan, feature)
    counted = feature.value if feature.aggregate == "distinct" else None
    return feature.route, is_timed, is_timed and _waits(plan, feature), counted


def _is_timed(plan: Plan, feature: Feature) -> bool:
    needs_times = plan.at or feature.window or feature.aggregate in _NEED_TIMES
    return bool(needs_times) and is_dated(plan, feature)


def is_dated(plan: Plan, feature: Feature) -> bool:
    timings = [(plan.timings[link.child], link) for link in feature.route.children]
    return bool(_waits(plan, feature)) or any(
        timing.is_dated or not timing.late.keys().isdisjoint(link.columns)
        for timing, link in timings
    )


def _waits(plan: Plan, feature: Feature) -> frozenset[Wait]:
    """What a value waits for beside its row: looked-up rows, and columns that are filled late."""
    if not (value := feature.value) or not plan.at:
        return frozenset()
    waits, is_inherited = set[Wait](), True
    for depth, link in enumerate(value.lookups):
        timing = plan.timings[link.child]
        is_inherited = is_inherited and link in timing.parents
        if plan.timings[link.parent].is_dated and not is_inherited:
            waits.add((value.lookups[: depth + 1], ()))
        waits |= {(value.lookups[:depth], timing.late[c]) for c in link.columns if c in timing.late}
    if late := plan.timings[value.table].late.get(value.column):
        waits.add((value.lookups, late))
    return frozenset(waits)


def _select(script: Script, features: Sequence[Feature]) -> str:
    route = features[0].route
    if not route.children:
        values = _numbered(_plain_value(script, feature) for feature in features)
        return f"SELECT t._row,\n  {values}\nFROM {script.reached(route.hops)} t"
    return _Aggregation(script, route, features).select()


def _plain_value(script: Script, feature: Feature) -> str:
    value = feature.value
    assert value
    result = script.value("t", value)
    if feature.aggregate == "days_since":
        result = days_between(result, "t._at")
    if filled := script.filled_in("t", value.table, [value.column]):
        return f"if({script.is_before(filled, 't._at')}, {result}, NULL)"
    return result


class _Aggregation:
    def __init__(self, script: Script, route: Route, features: Sequence[Feature]) -> None:
        self.script, self.route, self.features = script, route, features
        self.plan, self.is_timed = script.plan, _is_timed(script.plan, features[0])
        self.key = script.child_key("d0", route.children[0])
        self.keys = ", ".join(f"k{number}" for number in range(len(self.key)))
        self.askers = script.askers(route.hops, route.children[0])
        # Each of these maps an expression to the name under which a step selects it.
        self.values: dict[str, str] = {}  # of a child row
        self.partials: dict[str, str] = {}  # of a slice
        self.totals: dict[str, str] = {}  # of the slices before a cut-off time
        self.latests: dict[str, str] = {}  # of the last rows before it
        self.rows: dict[tuple[Link, ...], str] = {(): f"d{len(route.children) - 1}"}
        self.lookup_joins = ""

    def select(self) -> str:
        results = _numbered([self._result(feature) for feature in self.features])
        children, asker = self._children(), keys_of("t", self.key)
        totals = self._sum_slices(children) if self.is_timed else self._sum_all(children)
        matches = equal(asker, keys_of("s", self.key)) + " AND t._at = s._at" * self.is_timed
        joins = f"\nLEFT JOIN {totals} s ON {matches}"
        if self.latests:
            joins += (
                f"\nLEFT JOIN {self._last_rows(children, totals)} l "
                f"ON {equal(asker, keys_of('l', self.key))} AND l._known = s.{self._last_time()}"
            )
        return f"SELECT t._row,\n  {results}\nFROM {self.askers} t{joins}"

    def _result(self, feature: Feature) -> str:
        aggregate, window = feature.aggregate, feature.window
        if aggregate in ("count", "distinct"):
            if feature.value and aggregate == "distinct":
                self._value(feature.value)
            return f"CAST(coalesce(s.{self._total('count', '*', window)}, 0) AS DOUBLE)"
        if aggregate in ("days_since_first", "days_since_last"):
            end = self._total("min" if aggregate == "days_since_first" else "max", "_known", None)
            return days_between(as_dated(f"s.{end}"), "t._at")
        assert feature.value
        value = self._value(feature.value)
        if aggregate == "share":
            assert feature.category is not None
            value = f"CAST({value} IS NOT DISTINCT FROM ({literal(feature.category)}) AS INTEGER)"
        if aggregate == "share_missing":
            value = f"CAST({value} IS NULL AS INTEGER)"
        if aggregate == "latest":
            self._last_time()
            function = "min" if feature.value.kind == "category" else "avg"
            return "l." + _name_in(self.latests, f"{function}({value})", "l")
        if aggregate in ("min", "max"):
            return f"s.{self._total(aggregate, value, window)}"
        total = f"CAST(s.{self._total('sum', value, window)} AS DOUBLE)"
        if aggregate == "sum":
            return f"coalesce({total}, 0)"
        count = self._total("count", value if aggregate == "mean" else "*", window)
        return f"{total} / nullif(s.{count}, 0)"

    def _last_time(self) -> str:
        return self._total("max", "_known", None)

    def _total(self, function: str, value: str, window: int | None) -> str:
        if function in ("count", "sum"):  # sums of integers have 128 bits, and are slow
            partial = _name_in(self.partials, f"CAST({function}({value}) AS DOUBLE)", "p")
        else:
            partial = _name_in(self.partials, f"{function}({value})", "p")
        if not self.is_timed:
            return partial
        return _name_in(self.totals, f"{_MERGED_BY[function]}({partial}) OVER w{window or ''}", "s")

    def _value(self, value: Value) -> str:
        cell = self.script.value(self._row(value.lookups), value)
        if value.time:  # counted from the time of its row
            timing = self.plan.timings[table := self.route.children[-1].child]
            row = self._row(())
            start = (
                self.script.start(row, table, timing.time)
                if timing.time
                else as_dated(f"{row}._known")
            )
            cell = f"if(isfinite({start}), {days_between(start, cell)}, NULL)"
        return _name_in(self.values, cell, "v")

    def _row(self, lookups: tuple[Link, ...]) -> str:
        if lookups not in self.rows:
            child = self._row(lookups[:-1])
            self.rows[lookups] = parent = f"u{len(self.rows)}"
            self.lookup_joins += self.script.join_parent(child, lookups[-1], parent)
        return self.rows[lookups]

    def _children(self) -> str:
        """The rows to aggregate: their key, when they came to be known, and their values."""
        script, links = self.script, self.route.children
        rows = f"{script.table(links[-1].child)} d{len(links) - 1}"
        for depth in range(len(links) - 1, 0, -1):
            rows += script.join_parent(f"d{depth}", links[depth], f"d{depth - 1}")
        times = [f"d{depth}._known" for depth in range(len(links))]
        for depth, link in enumerate(links):
            times += script.filled_in(f"d{depth}", link.child, link.columns)
        for lookups, late in sorted(_waits(self.plan, self.features[0]), key=repr):
            row, table = self._row(lookups), lookups[-1].parent if lookups else links[-1].child
            ends = [script.end(row, table, time) for time in late] or [f"{row}._known"]
            times.append(f"coalesce({greatest(ends)}, {NEVER})")
        values = "".join(f",\n  {cell} AS {name}" for cell, name in self.values.items())
        select = (
            f"SELECT {as_keys(self.key)}, {greatest(times)} AS _known{values}\n"
            f"FROM {rows}{self.lookup_joins}"
        )
        if self.features[0].aggregate == "distinct":  # each value counts when it is first seen
            select = (
                f"SELECT {self.keys}, min(_known) AS _known FROM ({select})\n"
                f"WHERE v0 IS NOT NULL GROUP BY {self.keys}, v0"
            )
        return script.add("children", select)

    def _sum_all(self, children: str) -> str:
        select = f"SELECT {self.keys},\n  {_listed(self.partials)}\nFROM {children} GROUP BY ALL"
        return self.script.add("totals", select)

    def _sum_slices(self, children: str) -> str:
        windows = sorted({feature.window for feature in self.features if feature.window})
        starts = "".join(
            f"\nUNION ALL SELECT {self.keys}, _at - INTERVAL {window} SECOND, false "
            f"FROM {self.askers}"
            for window in windows
        )
        cuts = self.script.add(
            "cuts",
            f"SELECT {self.keys}, _at, bool_or(is_asked) AS is_asked FROM (\n"
            f"SELECT {self.keys}, _at, true AS is_asked FROM {self.askers}{starts}\n) GROUP BY ALL",
            is_stored=True,
        )
        key = keys_of("c", self.key)
        slices = self.script.add(
            "slices",
            f"SELECT {', '.join(key)}, c._at,\n  {_listed(self.partials)}\nFROM {children} t "
            f"ASOF JOIN {cuts} c ON {equal(keys_of('t', key), key)} AND t._known < c._at\n"
            "GROUP BY ALL",
        )
        order = f"PARTITION BY {self.keys} ORDER BY _at"
        frames = [f"w AS ({order} ROWS UNBOUNDED PRECEDING)"] + [
            f"w{window} AS ({order} RANGE to_microseconds({window * 10**6 - 1}) PRECEDING)"
            for window in windows
        ]
        return self.script.add(
            "totals",
            f"SELECT {self.keys}, _at,\n  {_listed(self.totals)}\n"
            f"FROM (SELECT * FROM {cuts} WHERE is_asked) FULL JOIN {slices} "
            f"USING ({self.keys}, _at)\nWINDOW {', '.join(frames)}\nQUALIFY is_asked",
            is_stored=True,
        )

    def _last_rows(self, children: str, totals: str) -> str:
        """Rows of the same moment have no order, so their numbers are averaged."""
        key = keys_of("t", self.key)
        return self.script.add(
            "last_rows",
            f"SELECT {', '.join(key)}, t._known,\n  {_listed(self.latests)}\nFROM {children} t "
            f"SEMI JOIN {totals} s ON {equal(key, keys_of('s', key))} "
            f"AND t._known = s.{self._last_time()}\nGROUP BY ALL",
        )


def _name_in(names: dict[str, str], expression: str, prefix: str) -> str:
    return names.setdefault(expression, f"{prefix}{len(names)}")


def _listed(names: dict[str, str]) -> str:
    return ",\n  ".join(f"{expression} AS {name}" for expression, name in names.items())


def _numbered(expressions: Iterable[str]) -> str:
    return ",\n  ".join(f"{each} AS f{number}" for number, each in enumerate(expressions))
