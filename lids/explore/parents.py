"""The columns of the tables that a graph's table refers to, for each of its rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .. import queries
from ..catalog.resolve import OpenTable, open_table
from ..catalog.settings import Settings
from ..catalog.table import Column, Table, load_tables
from ..errors import LidsError
from ..graph import View
from ..models import find_model
from ..ontology.terms import DATA
from ..sind.discovery import discover
from ..sind.evidence import Evidence
from ..sind.findings import Key
from ..sind.joins.matching import match_rows
from ..sind.joins.snapshot import WrittenColumn
from ..sind.keys.decisions import keys_in_force, stated_keys
from ..sind.models import Models
from ..sind.schema import Schema
from .table import Parent

# Keys are sought on the spot in a dataset up to this size. A larger one needs `lids sind` first.
_MOST_TABLES, _MOST_ROWS = 20, 500_000


def join_parents(opened: OpenTable, graph: View, table: Table) -> list[Parent]:
    """Follow the table's foreign keys as `lids.enrich` does, and write nothing to the graph."""
    links = list(_links(graph, table))
    repeats = Counter(referenced[0].table for _, referenced in links)
    parents = []
    for own, referenced in links:
        parent = referenced[0].table
        is_plain = repeats[parent] == 1 and parent.iri != table.iri
        prefix = parent.name if is_plain else "+".join(column.name for column in own)
        with suppress(LidsError, KeyError):  # a parent that has gone, or lost its key, is left out
            parents.append(_join(opened, own, open_table(parent, graph), referenced, prefix))
    return parents


def _links(graph: View, table: Table) -> Iterator[tuple[list[Column], list[Column]]]:
    known = {iri for (iri,) in queries.run(graph, "explore/parents", table=table.node)}
    tables = load_tables(graph)
    dataset = [each for each in tables if each.dataset == table.dataset]
    is_small = len(dataset) <= _MOST_TABLES and sum(each.rows for each in dataset) <= _MOST_ROWS
    is_sought = not known and is_small and len(dataset) > 1
    chosen = dataset if is_sought else [each for each in tables if each.iri in {table.iri, *known}]
    schema, inferred = Schema.from_graph(graph, chosen), []
    if is_sought:
        with suppress(LidsError):
            models = Models.load(find_model("sind", Settings.from_graph(graph).models))
            inferred = discover(Evidence(schema), models, verified=True).keys
    else:
        inferred = list(_published_keys(graph, schema))
    keys = keys_in_force(schema, stated_keys(graph, schema), inferred)
    for key in sorted(keys, key=lambda key: key.columns):
        own, referenced = (
            [schema.columns[n] for n in side] for side in (key.columns, key.referenced)
        )
        if referenced and own[0].table.iri == table.iri:
            yield own, referenced


def _published_keys(graph: View, schema: Schema) -> Iterator[Key]:
    numbers, parts = {column.iri: column.number for column in schema.columns}, defaultdict(list)
    for key, *pair in queries.run(graph, "sind/keys", property=DATA.hasInferredKey):
        parts[key].append([numbers.get(iri, -1) for iri in pair])
    for pairs in parts.values():
        own, referenced = zip(*pairs, strict=True)
        if -1 not in own + referenced:
            yield Key(own, referenced)


def _join(
    opened: OpenTable, own: list[Column], parent: OpenTable, referenced: list[Column], prefix: str
) -> Parent:
    rows = match_rows(_written(opened, own), _written(parent, referenced)).rows
    keys, columns = {column.name for column in referenced}, []
    for column in parent.columns:
        if not (column.sensitivity or column.is_opaque or column.name in keys):
            cells = parent.frame[column.name].reindex(rows).reset_index(drop=True)
            counts: dict[str, Any] = {
                "total": len(rows),
                "missing": int(cells.isna().sum()),
                "strays": 0,
            }
            named = replace(
                column, name=f"{prefix}.{column.name}", distinct=cells.nunique(), **counts
            )
            columns.append((named, cells))
    return Parent(parent.table, columns)


def _written(opened: OpenTable, wanted: list[Column]) -> list[WrittenColumn]:
    current = {column.name: column for column in opened.columns}
    columns = [current[column.name] for column in wanted]
    cells = opened.written(columns)
    return [WrittenColumn(column, cells[column.name]) for column in columns]
