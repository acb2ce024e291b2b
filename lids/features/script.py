"""A plan's SQL as named steps: the tables with their times, and the rows that routes start from.

Every table's step has `_known`, the moment at which a row came to be known. A row counts for a
cut-off time only if `_known < _at`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .expressions import (
    ALWAYS,
    NEVER,
    TICK,
    as_dated,
    as_keys,
    comparable,
    end_of,
    equal,
    greatest,
    keys_of,
    quote,
    start_of,
)
from .plan import Hop, Link, Plan, Time, Value

ROWS = "feature_rows"  # the table of keys and cut-off times, if rows are given


@dataclass(frozen=True)
class Step:
    select: str
    is_stored: bool  # computed once, and not again for each use


class Script:
    def __init__(self, plan: Plan, *, has_rows: bool) -> None:
        self.plan, self.has_rows = plan, has_rows
        self.steps: dict[str, Step] = {}
        self.sources: dict[str, str] = {}  # the step that reads each table
        # Columns go by aliases, since SQL takes names that differ in case for the same.
        self.aliases = defaultdict[str, dict[str, str]](dict)
        self._names: dict[str, str] = {}

    def add(self, kind: str, select: str, *, is_stored: bool = False) -> str:
        """Return the name of the step that has this query."""
        if select not in self._names:
            self._names[select] = name = f"_{kind}_{len(self.steps)}"
            self.steps[name] = Step(select, is_stored)
        return self._names[select]

    def source(self, table: str) -> str:
        return self.sources.setdefault(table, f"_source_{len(self.sources)}")

    def columns(self, row: str, table: str, names: Iterable[str]) -> list[str]:
        """Refer to columns of `table`, whose row is called `row`."""
        aliases = self.aliases[table]
        return [f"{row}.{aliases.setdefault(name, f'c{len(aliases)}')}" for name in names]

    def child_key(self, row: str, link: Link) -> list[str]:
        return comparable(self.columns(row, link.child, link.columns), link.comparisons)

    def parent_key(self, row: str, link: Link) -> list[str]:
        return comparable(self.columns(row, link.parent, link.referenced), link.comparisons)

    def start(self, row: str, table: str, time: Time) -> str:
        return start_of(time, self.columns(row, table, time.columns))

    def end(self, row: str, table: str, time: Time) -> str:
        return end_of(time, self.columns(row, table, time.columns))

    def value(self, row: str, value: Value) -> str:
        if value.time:
            return self.start(row, value.table, value.time)
        (column,) = self.columns(row, value.table, [value.column])
        if value.kind == "boolean":
            return f"CAST(CAST({column} AS BOOLEAN) AS DOUBLE)"
        number = f"CAST({column} AS DOUBLE)"
        return column if value.kind == "category" else f"if(isfinite({number}), {number}, NULL)"

    def filled_in(self, row: str, table: str, names: Iterable[str]) -> list[str]:
        """Return when these columns were filled in, for those that come later than their row."""
        late = self.plan.timings[table].late
        ends = ([self.end(row, table, time) for time in late.get(name, ())] for name in names)
        return [f"coalesce({greatest(times)}, {NEVER})" for times in ends if times]

    def table(self, name: str) -> str:
        """A table's rows, with `_known`."""
        known, joins = self._known(name)
        return self.add("table", f"SELECT t.*, {known} AS _known FROM {self.source(name)} t{joins}")

    def _known(self, table: str) -> tuple[str, str]:
        """Return when the row `t` came to be known, and the joins that this needs."""
        timing, joins = self.plan.timings[table], ""
        times = [self.end("t", table, timing.time)] if timing.time else []
        for number, link in enumerate(timing.parents):
            joins += self.join_parent("t", link, parent := f"p{number}")
            known = f"coalesce({parent}._known, {NEVER})"
            own = self.columns("t", table, link.columns)[0]
            times.append(f"if({own} IS NULL, NULL, {known})" if link.is_optional else known)
        return f"coalesce({greatest(times)}, {NEVER})" if times else ALWAYS, joins

    def join_parent(self, row: str, link: Link, parent: str) -> str:
        step = self._unique(link.parent, self.parent_key("t", link))
        own = self.child_key(row, link)
        return f"\nLEFT JOIN {step} {parent} ON {equal(own, keys_of(parent, own))}"

    def _unique(self, table: str, key: Sequence[str]) -> str:
        """One row for each key. Of duplicates the first known counts, so no later one matters."""
        rows, parts = self.table(table), ", ".join(key)
        if self.plan.timings[table].is_dated:
            first = f"_known = min(_known) OVER (PARTITION BY {parts})"
            rows = f"(SELECT * FROM {rows} t QUALIFY {first})"
        select = f"SELECT {as_keys(key)}, min(COLUMNS(*)) FROM {rows} t GROUP BY {parts}"
        return self.add("unique", select, is_stored=True)

    def requests(self) -> str:
        """`_row` and `_at` for each row of the result, and its key or all its columns."""
        plan, at = self.plan, self.plan.at
        if self.has_rows:
            aliases = [each[2:] for each in self.columns("t", plan.table, plan.key)]
            key = ", ".join(f"{quote(n)} AS {a}" for n, a in zip(plan.key, aliases, strict=True))
            moment = f"CAST({quote(at)} AS TIMESTAMP)" if at and not plan.at_time else None
            moment = moment or ("NULL" if at else self._end_of_data())
            select = f"SELECT row_number() OVER () AS _row, {moment} AS _at, {key} FROM {ROWS}"
            if plan.at_time:
                select = self._with_own_cutoffs(select, plan.at_time)
        else:
            time, source = plan.at_time, self.source(plan.table)
            moment = self.start("t", plan.table, time) if time else self._end_of_data()
            select = f"SELECT row_number() OVER () AS _row, {moment} AS _at, t.* FROM {source} t"
        return self.add("requests", select, is_stored=True)

    def _with_own_cutoffs(self, requests: str, time: Time) -> str:
        table = self.plan.table
        key = comparable(self.columns("t", table, self.plan.key), self.plan.key_comparisons)
        return (
            f"SELECT t.* REPLACE (c._at AS _at) FROM ({requests}) t LEFT JOIN (\n"
            f"SELECT {as_keys(key)}, min({self.start('t', table, time)}) AS _at "
            f"FROM {self.source(table)} t GROUP BY ALL\n) c ON {equal(key, keys_of('c', key))}"
        )

    def _end_of_data(self) -> str:
        dated = [self.table(name) for name, timing in self.plan.timings.items() if timing.time]
        lasts = [f"(SELECT max(_known) FROM {step} WHERE _known < {NEVER})" for step in dated]
        return f"{greatest(lasts)} + {TICK}" if lasts else "CAST(NULL AS TIMESTAMP)"

    def is_before(self, times: Iterable[str], at: str) -> str:
        """Without cut-off times all rows count, even those that have no time."""
        return f"{greatest(times)} < {at}" if self.plan.at else "true"

    def reached(self, hops: Sequence[Hop]) -> str:
        """`_row`, `_at` and the columns of the row that `hops` lead to, if it was known by then."""
        if not hops:
            return self._own_rows()
        link, before = hops[-1].link, hops[:-1]
        if latest := hops[-1].latest:
            origin, filled = self._latest_children(before, latest, link), []
        else:
            origin, filled = self.reached(before), self.filled_in("t", link.child, link.columns)
        return self.add(
            "reached",
            f"SELECT t._row, t._at, p.* FROM {origin} t{self.join_parent('t', link, 'p')}\n"
            f"WHERE p.k0 IS NOT NULL AND {self.is_before(['p._known', *filled], 't._at')}",
        )

    def _own_rows(self) -> str:
        plan, timing = self.plan, self.plan.timings[self.plan.table]
        if self.has_rows:
            link = Link(plan.table, plan.key, plan.table, plan.key, plan.key_comparisons)
            row, joins = "p", self.join_parent("t", link, "p")
            select, known = "t._row, t._at, p.*", "p._known"
        else:
            row, select, (known, joins) = "t", "t.*", self._known(plan.table)
        is_known = self.is_before([known], "t._at")
        if plan.is_at_own_time:
            start = self.start(row, plan.table, timing.time) if timing.time else as_dated(known)
            is_known = f"{start} <= t._at"
        is_known += " AND p.k0 IS NOT NULL" * self.has_rows
        return self.add(
            "reached", f"SELECT {select} FROM {self.requests()} t{joins}\nWHERE {is_known}"
        )

    def askers(self, hops: Sequence[Hop], link: Link) -> str:
        """`_row`, `_at` and the key by which `link`'s children are found."""
        is_given = not hops and set(link.referenced) <= set(self.plan.key)
        origin, key = (
            self.requests() if is_given else self.reached(hops),
            self.parent_key("t", link),
        )
        filled = [f"{each} IS NOT NULL" for each in (*key, *["_at"] * bool(self.plan.at))]
        return self.add(
            "askers",
            f"SELECT _row, _at, {as_keys(key)} FROM {origin} t WHERE {' AND '.join(filled)}",
            is_stored=True,
        )

    def _latest_children(self, hops: Sequence[Hop], down: Link, up: Link) -> str:
        """The key along `up` of each row's latest child. Of simultaneous ones, the least."""
        key, (onward,) = self.child_key("t", down), self.columns("t", up.child, up.columns)
        known = greatest(["t._known", *self.filled_in("t", up.child, (*down.columns, *up.columns))])
        children = (
            f"SELECT {as_keys(key)}, {known} AS _known, min({onward}) AS onward "
            f"FROM {self.table(down.child)} t GROUP BY ALL"
        )
        return self.add(
            "latest",
            f"SELECT t._row, t._at, c.onward AS {onward[2:]} FROM {self.askers(hops, down)} t\n"
            f"ASOF JOIN ({children}) c\n"
            f"ON {equal(keys_of('t', key), keys_of('c', key))} AND t._at > c._known",
            is_stored=True,
        )

    def source_select(self, table: str) -> str:
        columns = (f"{quote(name)} AS {alias}" for name, alias in self.aliases[table].items())
        return f"SELECT {', '.join(columns) or '1 AS c0'} FROM {quote(table)}"
