"""The page of a table."""

import math
from collections import defaultdict
from datetime import datetime

from pyoxigraph import NamedNode

from ...catalog.table import Column, Table, load_columns, load_tables
from ...errors import LidsError
from ...ontology.terms import KGLIDS
from .histogram import bars
from .keys import read_keys
from .reading import Given, Page, Reader, Row, item_of, not_found, page_number
from .wording import address, percent

COLUMNS_PER_PAGE = 50
_LEAST_LIKENESS = 0.25
_MOST_JOINS = 12
_MOST_ADVISED = 100  # columns; for a wider table the visitor has to ask


def column_address(table: str, position: int) -> str:
    number = position // COLUMNS_PER_PAGE + 1
    start = address(table, "table", page=number) if number > 1 else address(table, "table")
    return f"{start}#column-{position}"


def page(reader: Reader, given: Given) -> Page:
    table, number = item_of(given), page_number(given)
    facts = reader.facts(table, KGLIDS.Table)
    pages = max(math.ceil(facts["data:hasColumnCount"][0] / COLUMNS_PER_PAGE), 1)
    if number > pages:
        raise not_found()
    end = number * COLUMNS_PER_PAGE
    (stored,) = load_tables(reader, table=table)
    columns = list(map(_shown, load_columns(reader, [stored], range(end - COLUMNS_PER_PAGE, end))))
    nodes = [NamedNode(column.iri) for column in columns]
    homes = reader.ask("pages/homes", item=table)
    similar = reader.ask("pages/similar", columns=nodes)
    outdated = {row.saved for row in reader.ask("pages/outdated", table=table)}
    is_quick = facts["data:hasColumnCount"][0] <= _MOST_ADVISED or "advice" in given
    try:
        advice = _advice(reader, stored, afresh=is_quick)
        no_advice = "Nothing to recommend." if is_quick else None
    except LidsError as error:
        advice, no_advice = [], str(error)
    return "table", {
        "iri": table.value,
        "facts": facts,
        "homes": homes,
        "columns": columns,
        "number": number,
        "pages": pages,
        "similar": [row for row in similar if row.weight >= _LEAST_LIKENESS * len(columns)],
        "joins": _joins(reader, table.value, homes, nodes),
        "readers": reader.ask("pages/readers", table=table),
        "advice": advice,
        "no_advice": no_advice,
        "explorations": _explorations(reader, table, outdated),
        "check": reader.ask("quality/issues", table=table),
        "has_outdated_advice": any(iri.endswith("-recommendations") for iri in outdated),
        "outdated_decisions": sum("/@decided-key-" in iri for iri in outdated),
    }


def _shown(column: Column) -> Row:
    shown = Row(**vars(column), type=column.type, bars=[])
    if len(column.histogram) > 1:
        shown.bars = bars(list(column.histogram), column.minimum, column.maximum)
    if isinstance(column.median, datetime) and (column.maximum - column.minimum).days > 30:
        for name in ("minimum", "median", "maximum"):  # the time of day would only crowd them
            setattr(shown, name, getattr(column, name).date())
    return shown


def _joins(reader: Reader, table: str, homes: list[Row], columns: list[NamedNode]) -> list[Row]:
    """List the foreign keys from and to the table, then other tables by their best overlap."""
    joins = []
    for home in homes:
        for key in read_keys(reader, NamedNode(home.iri)):
            if key.parent and key.is_in_force and table in (key.table.iri, key.parent.iri):
                leaves = key.table.iri == table
                here, there = (key.table, key.parent) if leaves else (key.parent, key.table)
                pair = ", ".join(here.columns), ", ".join(there.columns)
                joins.append(_join(there.iri, there.name, "", pair, leaves, f"{key.origin} key"))
    joins.sort(key=lambda join: not join.leaves)
    seen, most = {join.iri for join in joins}, max(len(joins), _MOST_JOINS)
    for row in reader.ask("pages/joinable", columns=columns):
        if row.iri not in seen:
            seen.add(row.iri)
            pair, evidence = (row.column_name, row.other_name), f"{percent(row.share)} of values"
            joins.append(_join(row.iri, row.name, row.dataset, pair, row.leaves, evidence))
    return joins[:most]


def _join(
    iri: str, name: str, dataset: str, pair: tuple[str, str], leaves: bool, evidence: str
) -> Row:
    return Row(iri=iri, name=name, dataset=dataset, pair=pair, leaves=leaves, evidence=evidence)


def _advice(reader: Reader, table: Table, *, afresh: bool) -> list[Row]:
    """The best of each kind: as it was saved, which may have had a target in view, or afresh."""
    from ...gnn.advice import advise
    from ...gnn.operations import NO_UNARY

    saved: dict[tuple[str, int, str], Row] = {}
    for row in reader.ask("preparation/saved", table=table.node):
        step = saved.setdefault((row.kind, row.rank, row.operation), Row(**vars(row), columns=[]))
        step.columns += filter(None, [row.column])
    steps = list(saved.values())
    if afresh and not steps:
        steps = [Row(**vars(step)) for step in advise(reader, table)]
    return [step for step in steps if step.rank == 1 and step.operation != NO_UNARY]


def _explorations(reader: Reader, table: NamedNode, outdated: set[str]) -> list[Row]:
    found = defaultdict[str, Row](lambda: Row(steps=[], findings=[]))
    for row in reader.ask("explore/saved_steps", table=table):
        found[row.exploration].steps.append(row.caption)
    for row in reader.ask("explore/saved_findings", table=table):
        found[row.exploration].findings.append(row.text)
    shown = [Row(**vars(each), is_outdated=iri in outdated) for iri, each in found.items()]
    return sorted(shown, key=lambda each: each.is_outdated)
