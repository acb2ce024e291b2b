"""The one record of a table and of a column, as a graph describes them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

import msgspec
import numpy as np
from pyoxigraph import NamedNode

from .. import queries
from ..graph import View
from ..ontology import iris
from ..ontology.terms import DATA, PROV
from ..ontology.triples import Triples
from ..profiler.encoders import load_encoders
from ..profiler.profile import ColumnProfile
from ..profiler.roles import infer_role
from ..profiler.sketch import Sketch
from ..tables.location import split_suffix
from ..tables.options import DETECT, TextOptions
from .properties import profile_fields

_MUCH = 0.02  # of a column's rows; no typo is this common
_ALL_POSITIONS = range(1 << 31)


@dataclass(frozen=True)
class Table:
    """A frame has no path, file or dataset."""

    iri: str
    graph: str  # the named graph that describes it
    name: str
    rows: int
    models: tuple[str, ...]  # the versions of the encoders that described it
    path: str = ""
    member: str | None = None
    file: str = ""  # the IRI of its file
    dataset: str = ""
    dataset_name: str | None = None
    options: TextOptions = DETECT

    @property
    def node(self) -> NamedNode:
        return NamedNode(self.iri)

    @property
    def stem(self) -> str:
        """The name of a sheet or SQL table, or that of a file without its suffixes."""
        return self.member or split_suffix(PurePath(self.path or self.name).name)[0]

    def result(self, kind: str) -> Triples:
        """Begin the named graph of a result that is saved beside the table."""
        triples = Triples(iris.aside(self.node, kind))
        triples.add(triples.graph, PROV.wasDerivedFrom, NamedNode(self.file))
        return triples


@dataclass(frozen=True, eq=False, kw_only=True)
class Column(ColumnProfile):
    """A profile, with its place in the graph."""

    iri: str
    table: Table
    position: int
    number: int  # among the columns that were loaded together

    @cached_property
    def sketch(self) -> Sketch:
        """The stored sketch, and beyond its limit the values that fill much of the column.

        In a long column of few values, the typos alone are enough to crowd those out.
        """
        import pyarrow as pa  # the linker and the searches do without it

        from ..profiler.hashing import hash_keys

        assert self.stored_sketch
        sketch = Sketch.from_bytes(self.stored_sketch)
        if sketch.is_complete or not self.frequent or self.type in ("date", "float"):
            return sketch
        values, counts = map(np.array, zip(*self.frequent, strict=True))
        hashes = (hash_keys(pa.array(values.astype(str).tolist())) >> 32).astype(np.uint32)
        hashes, firsts = np.unique(hashes, return_index=True)
        added = (hashes > sketch.limit) & (counts[firsts] >= _MUCH * self.filled)
        counts = np.append(sketch.counts, counts[firsts][added])
        return Sketch(np.append(sketch.hashes, hashes[added]), counts, sketch.limit)

    @property
    def is_comparable(self) -> bool:
        return bool(self.stored_sketch) and self.filled > 0 and not self.is_opaque


def load_tables(
    view: View, graph: str | None = None, table: NamedNode | None = None
) -> list[Table]:
    """Return the tables of one named graph, or one table, or all, in the order of their IRIs."""
    rows = queries.run(
        view, "tables", graph=NamedNode(graph) if graph else None, table=table
    ).bindings()
    for row in rows:
        row["models"] = tuple(sorted(row["models"].split()))
        row["options"] = msgspec.json.decode(row.get("options", "{}"), type=TextOptions)
    return sorted((Table(**row) for row in rows), key=lambda table: table.iri)


def columns_query(table: str, graph: str, positions: range = _ALL_POSITIONS) -> str:
    nodes = {"table": NamedNode(table), "graph": NamedNode(graph)}
    return queries.text("columns", first=positions.start, end=positions.stop, **nodes)


def load_columns(
    view: View, tables: Iterable[Table], positions: range = _ALL_POSITIONS
) -> list[Column]:
    """Return the columns of each table in turn, in their order."""
    columns: list[Column] = []
    for table in tables:
        facts = defaultdict[str, dict[str, list[Any]]](dict)
        for row in view.select(columns_query(table.iri, table.graph, positions)).bindings():
            facts[row["column"]].setdefault(row["property"], []).append(row["value"])
        for position, iri in sorted(
            (own[DATA.hasPosition.value][0], iri) for iri, own in facts.items()
        ):
            fields = profile_fields(facts[iri])
            column = Column(iri=iri, table=table, position=position, number=len(columns), **fields)
            if column.filled and not column.role:  # format 1 stored none
                column = replace(column, role=infer_role(column, load_encoders()))
            columns.append(column)
    return columns
