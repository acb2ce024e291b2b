"""Choose a table's features, and compute them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from ..errors import LidsError
from ..sind.database import warn
from ..sind.findings import Key
from ..sind.schema import Column, Schema
from .aggregates import label_columns
from .candidates import Candidates
from .cutoffs import Cutoffs
from .engine import Engine
from .history import History
from .links import Links, comparison
from .names import name_feature
from .plan import Feature, Plan, Route
from .script import Script
from .timing import NamedTimes, Timekeeper

_SPARE = 1.3  # candidates for each feature, since some turn out constant or repeated
_MOST_ROUNDS = 3
_MOST_ROWS = 0.5

Computed = dict[str, pa.ChunkedArray]


@dataclass(frozen=True)
class Request:
    table: str
    key: tuple[str, ...]
    at: str | None
    has_rows: bool
    has_cutoffs: bool  # in the rows, and not in the table
    times: NamedTimes
    exclude: Sequence[str]
    max_features: int


def make_plan(
    schema: Schema, keys: Sequence[Key], engine: Engine, request: Request
) -> tuple[Plan, Computed]:
    def read(column: Column) -> pa.Array:
        return engine.load(column.table.name, [column.name])[column.name]

    def history_of(plan: Plan) -> History:
        return History(engine, Script(plan, has_rows=has_rows), cutoffs.times)

    table, at, has_rows = request.table, request.at, request.has_rows
    links = Links.from_keys(schema, keys, read)
    routes = list(links.routes(table))
    key = [schema.column(schema.table(table), name) for name in request.key]
    plan = Plan(table, request.key, at, None, {}, (), tuple(comparison(c, c, read) for c in key))
    cutoffs = Cutoffs([])
    if at and not request.has_cutoffs:
        reader = Timekeeper(schema, links, engine, table, at, cutoffs, {})
        plan = replace(plan, at_time=reader.read_time(table, at))
    if at:
        cutoffs = _cutoffs(engine, Script(plan, has_rows=has_rows), at)
    timekeeper = Timekeeper(schema, links, engine, table, at, cutoffs, request.times)
    timings = timekeeper.row_timings(_tables_on(plan, links, routes))
    plan = replace(plan, timings=timings)
    if at:
        timings = timekeeper.wait_for_parents(timings, history_of(plan))
        rows = history_of(replace(plan, timings=timings))
        late = {name: timekeeper.with_late_columns(name, t, rows) for name, t in timings.items()}
        plan = _with_own_time(replace(plan, timings=late), engine, has_rows)
    candidates = Candidates(plan, links, timekeeper, history_of(plan), _excluded(schema, request))
    named = (
        replace(feature, name=name_feature(plan, links, feature))
        for feature in candidates.cheapest_first(routes)
    )
    features, computed = _select(plan, engine, named, request)
    return _without_unused(replace(plan, features=features)), computed


def apply_plan(plan: Plan, engine: Engine, *, has_rows: bool) -> Computed:
    found = engine.compute(Script(plan, has_rows=has_rows), plan.features)
    return {feature.name: cells for feature, cells in found}


def _cutoffs(engine: Engine, script: Script, at: str) -> Cutoffs:
    if engine.rows is None or script.plan.at_time:
        given = engine.load(script.plan.table, [at])[at]
    else:
        given = engine.rows[at].combine_chunks()
    if not (cutoffs := Cutoffs.from_cells(engine.cutoffs(script), given)).times:
        raise LidsError(f"The column {at!r} holds no times.")
    return cutoffs


def _with_own_time(plan: Plan, engine: Engine, has_rows: bool) -> Plan:
    """See whether most rows are asked about at their own times, or even before them."""

    def share_known(is_at_own_time: bool) -> float:
        script = Script(replace(plan, is_at_own_time=is_at_own_time), has_rows=has_rows)
        known, asked = (
            f"(SELECT count(*) FROM {s})" for s in (script.reached(()), script.requests())
        )
        return engine.query(script, f"SELECT {known} / {asked}")[0][0]

    before, until = share_known(False), share_known(True)
    if until < _MOST_ROWS:
        warn(
            f"{1 - until:.0%} of the rows are not in {plan.table}, or were not yet known at their "
            "cut-off times. Their own columns and their parents give them no features."
        )
    return replace(plan, is_at_own_time=plan.is_at_own_column or until - before > _MOST_ROWS)


def _tables_on(plan: Plan, links: Links, routes: Iterable[Route]) -> list[str]:
    tables = [plan.table]
    for route in routes:
        tables.append(end := plan.end_of(route))
        tables += [hop.link.parent for hop in route.hops]
        if route.children:
            tables += [path[-1].parent for path in links.lookups(end) if path]
    return list(dict.fromkeys(tables))


def _excluded(schema: Schema, request: Request) -> set[tuple[str, str]]:
    """A name is a column of the table, another table, or TABLE::COLUMN."""
    own = {column.name for column in schema.columns_of[schema.table(request.table)]}
    columns: list[Column] = []
    for name in request.exclude:
        table_name, _, column = (request.table, "", name) if name in own else name.partition("::")
        if not column and name.casefold() not in {t.stem.casefold() for t in schema.tables} | {
            t.name.casefold() for t in schema.tables
        }:
            table_name, column = request.table, name
        table = schema.table(table_name)
        columns += [schema.column(table, column)] if column else schema.columns_of[table]
    return {(column.table.name, column.name) for column in columns}


def _select(
    plan: Plan, engine: Engine, candidates: Iterable[Feature], request: Request
) -> tuple[tuple[Feature, ...], Computed]:
    """Keep the first candidates that vary, and that repeat no earlier one."""
    kept: list[Feature] = []
    computed: Computed = {}
    taken, seen = set(label_columns(plan)), set[bytes]()
    waiting = iter(candidates)
    for _ in range(_MOST_ROUNDS):
        batch = list(islice(waiting, int(_SPARE * (request.max_features - len(kept)))))
        found = dict(engine.compute(Script(plan, has_rows=request.has_rows), batch))
        for feature in batch:
            cells = found.pop(feature)
            if len(kept) == request.max_features or feature.name in taken:
                continue
            if len(cells) > 1:  # one row says nothing of what varies
                if not (mark := _fingerprint(cells)) or mark in seen:
                    continue
                seen.add(mark)
            taken.add(feature.name)
            kept.append(feature)
            computed[feature.name] = cells
    return tuple(kept), computed


def _fingerprint(cells: pa.ChunkedArray) -> bytes | None:
    """Return what repeated features share, or None for a constant one."""
    if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
        # Sums of the same numbers in another order differ in their last bits.
        numbers = cells.to_numpy().astype(np.float64)
        mantissas, exponents = np.frexp(numbers)
        numbers = np.ldexp(mantissas.astype(np.float32).astype(np.float64), exponents) + 0.0
        filled = numbers[~np.isnan(numbers)]
        is_constant = not len(filled) or filled.min() == filled.max()
        content = np.nan_to_num(numbers, nan=np.inf).tobytes()
    else:
        coded = cells.combine_chunks().dictionary_encode()
        is_constant = len(coded.dictionary) <= 1
        content = pc.fill_null(coded.indices, -1).to_numpy().tobytes()
    return None if is_constant else hashlib.sha1(content, usedforsecurity=False).digest()


def _without_unused(plan: Plan) -> Plan:
    """Keep the timings of the tables that the features rest on."""
    used = {plan.table}
    for feature in plan.features:
        links = [*feature.route.links, *(feature.value.lookups if feature.value else ())]
        used |= {table for link in links for table in (link.child, link.parent)}
    if not plan.at:  # the data's end may be in any of them
        used |= {name for name, timing in plan.timings.items() if timing.time}
    while new := {link.parent for name in used for link in plan.timings[name].parents} - used:
        used |= new
    return replace(plan, timings={name: plan.timings[name] for name in sorted(used)})
