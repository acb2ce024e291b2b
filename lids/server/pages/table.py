"""The page of a table."""

from collections import defaultdict

from pyoxigraph import NamedNode

from ...catalog.table import load_columns, load_tables
from ...errors import LidsError
from ...ontology.terms import KGLIDS
from . import lineage
from .advice import read_advice
from .figures import shown
from .join_sql import to_sql
from .joins import find_joins
from .keys import Key, read_keys
from .naming import name_tables
from .reading import Given, Page, Pager, Reader, Row, item_of, not_found

COLUMNS_PER_PAGE = 50
_LEAST_LIKENESS = 0.25
_MOST_ADVISED = 100  # columns; for a wider table the visitor has to ask
MOST_JOINS = 200
_SURE = 0.5  # below it, other keys are about as likely


def page(reader: Reader, given: Given) -> Page:
    table, pager = item_of(given), Pager(given, COLUMNS_PER_PAGE)
    facts = reader.facts(table, KGLIDS.Table)
    pager.total = facts["data:hasColumnCount"][0]
    if pager.number > pager.pages:
        raise not_found()
    (stored,) = load_tables(reader, table=table)
    columns = list(map(shown, load_columns(reader, [stored], range(pager.total)[pager.window])))
    keys = read_keys(reader, [table.value])
    marks = key_marks(keys, table.value)
    joins = find_joins(reader, table.value, (column.iri for column in columns), keys)
    similar = reader.ask("pages/similar", columns=[NamedNode(column.iri) for column in columns])
    similar = [row for row in similar if row.weight >= _LEAST_LIKENESS * len(columns)]
    named = name_tables(reader, [table.value, *(row.iri for row in similar)])
    outdated = {row.saved for row in reader.ask("pages/outdated", table=table)}
    is_quick = pager.total <= _MOST_ADVISED or "advice" in given
    identifying = {*marks, *(column.name for column in columns if column.role == "identifier")}
    try:
        advice = read_advice(reader, stored, identifying, afresh=is_quick)
        no_advice = "Nothing to recommend." if is_quick else None
    except LidsError as error:
        advice, no_advice = [], str(error)
    return "table", {
        "table": named[table.value],
        "facts": facts,
        "columns": columns,
        "marks": marks,
        "pager": pager,
        "similar": [(named[row.iri], row.columns) for row in similar],
        "joins": [(join, to_sql([join])) for join in joins[:MOST_JOINS]],
        "more_joins": max(len(joins) - MOST_JOINS, 0),
        "sources": lineage.sources(reader, [table.value]),
        "uses": lineage.uses(reader, table.value),
        "readers": reader.ask("pages/readers", table=table),
        "advice": advice,
        "no_advice": no_advice,
        "explorations": _explorations(reader, table, outdated),
        "check": reader.ask("quality/issues", table=table),
        "has_outdated_advice": any(iri.endswith("-recommendations") for iri in outdated),
        "outdated_decisions": sum("/@decided-key-" in iri for iri in outdated),
    }


def key_marks(keys: list[Key], table: str) -> dict[str, list[str]]:
    """Say of each of the table's columns that is in a key what it does there."""
    marks = defaultdict[str, dict[str, None]](dict)
    for key in (key for key in keys if key.is_in_force):
        if key.own.table.iri == table:
            mark = f"refers to {key.parent.table.title}" if key.parent else "primary key"
            if key.origin == "inferred" and (key.certainty or 0) < _SURE:
                mark = f"perhaps {mark}"
            for name in key.own.columns:
                marks[name][mark] = None
            for copy, original in key.copies:
                marks[copy.name][f"copied from {original.table.title}"] = None
        if key.parent and key.parent.table.iri == table:
            for name in key.parent.columns:
                marks.setdefault(name, {})
    return {name: list(own) for name, own in marks.items()}


def _explorations(reader: Reader, table: NamedNode, outdated: set[str]) -> list[Row]:
    found = defaultdict[str, Row](lambda: Row(steps=[], findings=[]))
    for row in reader.ask("explore/saved_steps", table=table):
        found[row.exploration].steps.append(row.caption)
    for row in reader.ask("explore/saved_findings", table=table):
        found[row.exploration].findings.append(row.text)
    every = [Row(**vars(each), is_outdated=iri in outdated) for iri, each in found.items()]
    return sorted(every, key=lambda each: each.is_outdated)
