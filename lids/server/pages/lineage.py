"""Where a table or a column comes from, and what code makes of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from pyoxigraph import NamedNode

from ...catalog.lineage import Step, to_step, upstream
from .naming import name_tables, nodes
from .reading import Reader

_MOST_STEPS = 5000


@dataclass(frozen=True)
class Place:
    iri: str
    name: str
    is_stored: bool


@dataclass
class Flow:
    """What one pipeline takes from one table for another."""

    source: Place
    target: Place
    pipeline: str
    code: str  # its IRI
    path: str
    hops: int
    columns: dict[str, list[str]] = field(default_factory=dict)  # the target's, with their sources


def sources(reader: Reader, tables: Iterable[str], column: str | None = None) -> list[Flow]:
    """Follow all hops, the nearest first."""
    return _group(reader, list(islice(upstream(reader, tables, column), _MOST_STEPS)))


def uses(reader: Reader, table: str, column: str | None = None) -> list[Flow]:
    """Follow one hop."""
    steps = [
        to_step(row.table, row.column, row.source or table, row.pipeline, row.path, row.code)
        for row in reader.ask("pages/derived", table=NamedNode(table))
    ]
    return _group(reader, [(1, step) for step in steps if column in (None, step.source_column)])


def _group(reader: Reader, steps: list[tuple[int, Step]]) -> list[Flow]:
    if not (iris := {iri for _, step in steps for iri in (step.table, step.source_table)}):
        return []
    in_code = reader.ask("pages/code_tables", tables=nodes(iris))
    places = {row.iri: Place(row.iri, row.name, False) for row in in_code}
    places |= {i: Place(i, table.title, True) for i, table in name_tables(reader, iris).items()}
    flows: dict[tuple[str, ...], Flow] = {}
    for hops, step in sorted(steps, key=lambda each: (each[0], *map(str, each[1]))):
        if {step.table, step.source_table} <= places.keys():
            ends = places[step.source_table], places[step.table]
            new = Flow(*ends, step.pipeline, step.code, step.path, hops)
            flow = flows.setdefault((step.source_table, step.table, step.code), new)
            if step.column and step.source_column:
                flow.columns.setdefault(step.column, []).append(step.source_column)
    return list(flows.values())
