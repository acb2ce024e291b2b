"""Resolve a path, a frame or a graph's table to its description and its rows."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self, Unpack

import msgspec
import pandas as pd
import pyarrow as pa
from pyoxigraph import NamedNode

from .. import queries
from ..graph import View
from ..graph.ledger import Ledger
from ..ontology import iris
from ..ontology.terms import DATA, KGLIDS
from ..ontology.triples import Triples
from ..profiler.meaning import with_examples
from ..tables.cells import find_strays, with_truth_words
from ..tables.location import split_suffix
from ..tables.opening import file_name, full_path, is_path, is_remote, open_reader, wrap_read_errors
from ..tables.options import DETECT, ReadOptions
from ..tables.readers import TableReader
from ..tables.readers.base import Batch
from ..tables.sources import consistent_reads, to_place
from ..tables.stamps import stamp_of
from ..tables.texts import flatten
from .describe import describe_profile
from .imported_servers import refuse_imported
from .labels import add_named
from .profiling import profile_readers
from .rows import gather, select_columns, to_frame
from .settings import Settings
from .stored import NotIngestedError, find_table
from .table import Column, Table, load_columns, load_tables


@dataclass(frozen=True, eq=False)
class OpenTable:
    """A table, the graph that describes it, and the reader of its rows."""

    table: Table
    columns: list[Column]
    view: View
    reader: TableReader
    labels: dict[str, Hashable]  # each column's label in the frame that was given, or its name

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The typed rows, under the columns' names, with truth values in their own words."""
        with wrap_read_errors(self.table.path):
            frame = to_frame(select_columns(self.reader, list(self.labels)), self.columns)
        for column in self.columns:
            if column.format.truth_words:
                frame[column.name] = with_truth_words(frame[column.name], column.format)
        return frame

    def written(self, columns: Sequence[Column]) -> dict[str, pa.Array]:
        """The cells as the source has them."""
        names = [column.name for column in columns]
        with wrap_read_errors(self.table.path):
            return gather(select_columns(self.reader, names), names) if names else {}

    def strays(self, column: Column) -> "pd.Series[str]":
        """The cells that `frame` shows as missing because they do not fit, by their rows."""
        rows, cells = find_strays(self.written([column])[column.name], column.format)
        return cells.to_pandas().set_axis(rows)


@consistent_reads()
def open_table(
    source: Any,
    graph: View | None = None,
    settings: Settings = Settings(),  # noqa: B008 - it is frozen
    *,
    for_search: bool = False,
    **options: Unpack[ReadOptions],
) -> OpenTable:
    """Describe a table by `graph` if that is up to date, and otherwise by a graph in memory.

    With `graph`, `source` may be a table's name, and what the graph was told about its file holds.
    A table is read once and held in memory. `for_search` streams it instead, sketches it, and lets
    `types` name columns that it lacks.
    """
    stored, text, rules = source if isinstance(source, Table) else None, DETECT, []
    if graph and is_path(source):
        with suppress(NotIngestedError):
            stored = find_table(graph, source, options.get("member"))
    if graph and stored:
        if not is_remote(source):
            refuse_imported(graph, [stored.path])
        source, options["member"], text = stored.path, stored.member, stored.options
        rules = Settings.from_graph(graph).rules_for(stored.path)
    reader = open_reader(source, options.get("member"), text.updated(options))
    labels, index = getattr(reader, "labels", None), getattr(reader, "index", None)
    is_overruled = options.get("types") or text.updated(options) != text
    if graph and stored and not is_overruled and _is_current(graph, stored):
        view, table = graph, stored
    else:
        reader = reader if for_search else HeldReader.from_reader(source, reader)
        (profile,) = profile_readers(source, [reader], options.get("types"), rules, for_search)
        node = stored.node if stored else iris.aside(iris.KNOWLEDGE_GRAPH, "table")
        name = reader.member or (file_name(source) if is_path(source) else "frame")
        triples = Triples(node)
        add_named(triples, node, KGLIDS.Table, name, split_suffix(name)[0])
        triples.add(node, DATA.hasMemberName, reader.member)
        if is_path(source):
            triples.add(node, DATA.hasFilePath, full_path(source))
        if graph:
            settings = msgspec.structs.replace(settings, labels=Settings.from_graph(graph).labels)
        profile = with_examples(profile) if for_search else profile
        describe_profile(triples, node, profile, settings, index, is_stored=False)
        for use in queries.run(graph, "column_uses", table=node) if graph and stored else ():
            triples.add(*map(NamedNode, use))
        view = View.in_memory([triples])
        (table,) = load_tables(view)
    columns = load_columns(view, [table])
    names = [column.name for column in columns]
    repeats = Counter(map(repr, labels or ()))
    pairs = zip(names, labels or names, strict=True)
    by_name = {name: label if repeats[repr(label)] == 1 else name for name, label in pairs}
    return OpenTable(table, columns, view, reader, by_name)


@dataclass(kw_only=True)
class HeldReader(TableReader):
    """One reading of a table, so that its profile and its rows cannot disagree."""

    held: list[Batch]

    @classmethod
    def from_reader(cls, source: Any, reader: TableReader) -> Self:
        with wrap_read_errors(source):
            held = [_compact(batch) for batch in reader.batches()]
        return cls(held=held, **{f.name: getattr(reader, f.name) for f in fields(TableReader)})

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        return iter(self.held)


def _compact(batch: Batch) -> Batch:
    """String views take sixteen bytes a cell, beside the text that they were read from."""
    return replace(batch, columns={name: flatten(cells) for name, cells in batch.columns.items()})


def _is_current(graph: View, table: Table) -> bool:
    record = Ledger.from_graph(graph).files.get(table.graph)
    with suppress(OSError):
        return record is not None and record.file_stamp == stamp_of(to_place(table.path))
    return False
