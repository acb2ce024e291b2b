"""Feather and other Arrow files, ORC, and the columns that pandas keeps in their metadata."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ..location import Location
from ..options import TextOptions
from .base import Batch, TableReader, rows_a_batch, unique_names

_DAY_MICROSECONDS = 86_400_000_000
_UNNAMED_INDEX = "__index_level_"  # pandas' row labels, which are no column of the table


@dataclass(frozen=True)
class Fields:
    stored: list[str]
    names: list[str]  # the same, made unique
    ranges: dict[str, range]  # a named index of even steps, of which pandas stores only the ends

    @classmethod
    def from_schema(cls, schema: pa.Schema, rows: int) -> Self:
        names, ranges = unique_names(schema.names)[0], dict[str, range]()
        with suppress(KeyError, TypeError, ValueError):  # anything may be written there
            for index in json.loads(schema.metadata[b"pandas"])["index_columns"]:
                if isinstance(index, dict) and index["name"] not in (None, *names):
                    steps = range(index["start"], index["stop"], index["step"])
                    # A program that filters the rows keeps the metadata, which is then stale.
                    ranges |= {str(index["name"]): steps} if len(steps) == rows else {}
        return cls(schema.names, names, ranges)

    @property
    def columns(self) -> list[str]:
        return [*self.ranges, *(n for n in self.names if not n.startswith(_UNNAMED_INDEX))]

    def to_batch(
        self, rows: pa.RecordBatch | pa.Table, start: int, kept: Sequence[str] | None = None
    ) -> Batch:
        """`start` is the number of the first of these rows in the file."""
        steps = {name: each[start : start + len(rows)] for name, each in self.ranges.items()}
        cells = {name: pa.array(np.arange(r.start, r.stop, r.step)) for name, r in steps.items()}
        for name, column in zip(kept or self.names, rows.columns, strict=True):
            if not name.startswith(_UNNAMED_INDEX):
                cells[name] = to_common_type(column)
        return Batch(len(rows), cells)


def to_common_type(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Replace the types that few of Arrow's functions take: views, and calendar intervals."""
    if pa.types.is_interval(column.type):
        spans = column.to_pylist()
        if any(span and span.months for span in spans):  # a month has no one length
            return pa.array(
                [s and f"P{s.months}M{s.days}DT{s.nanoseconds / 1e9:g}S" for s in spans]
            )
        lengths = [s and s.days * _DAY_MICROSECONDS + s.nanoseconds // 1000 for s in spans]
        return pa.array(lengths, pa.duration("us"))
    return column.cast(_without_views(column.type)) if "_view" in str(column.type) else column


def _without_views(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int64(), _without_views(kind.value_type))
    if pa.types.is_map(kind):
        return pa.map_(_without_views(kind.key_type), _without_views(kind.item_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_nested(kind) and hasattr(kind, "value_type"):
        return pa.large_list(_without_views(kind.value_type))
    if pa.types.is_string_view(kind):
        return pa.large_string()
    return pa.large_binary() if pa.types.is_binary_view(kind) else kind


def regroup(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Give rows in batches of the usual size, whatever size the file's own have."""
    held: list[pa.RecordBatch] = []
    rows = 0
    for batch in batches:
        step = rows_a_batch(batch.num_columns)
        for start in range(0, len(batch), step):
            held.append(batch.slice(start, step))
            if (rows := rows + len(held[-1])) >= step // 2:
                yield pa.Table.from_batches(held)
                held, rows = [], 0
    if held:
        yield pa.Table.from_batches(held)


@dataclass(kw_only=True)
class ArrowReader(TableReader):
    location: Location
    fields: Fields

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        start = 0
        with _open(self.location) as (_, batches):
            for rows in regroup(batches):
                rows.validate(full=True)  # Arrow trusts the offsets in a file
                yield self.fields.to_batch(rows, start)
                start += len(rows)


@contextmanager
def _open(location: Location) -> Iterator[tuple[pa.Schema, Iterable[pa.RecordBatch]]]:
    head = location.head(6)
    with location.on_disk() as path, pa.OSFile(str(path)) as source:
        if head.startswith(b"ORC"):
            from pyarrow.orc import ORCFile

            orc = ORCFile(source)
            yield orc.schema, map(orc.read_stripe, range(orc.nstripes))
        elif head.startswith(b"FEA1"):
            from pyarrow.feather import read_table

            table = read_table(source)
            yield table.schema, table.to_batches()
        elif head == b"ARROW1":
            file = pa.ipc.open_file(source)
            yield file.schema, map(file.get_batch, range(file.num_record_batches))
        else:
            stream = pa.ipc.open_stream(source)
            yield stream.schema, stream


def open_arrow(location: Location, _: TextOptions) -> list[TableReader]:
    with _open(location) as (schema, batches):
        has_range = b'"range", "name": "' in (schema.metadata or {}).get(b"pandas", b"")
        fields = Fields.from_schema(schema, sum(map(len, batches)) if has_range else -1)
    return [ArrowReader(columns=fields.columns, location=location, fields=fields)]


open_orc = open_arrow
