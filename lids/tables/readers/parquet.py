"""Parquet files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import accumulate

import pyarrow.parquet as pq

from ..location import Location
from ..options import TextOptions
from .arrow import Fields
from .base import Batch, TableReader, rows_a_batch

_BATCHES_A_PART = 2


@dataclass(kw_only=True)
class ParquetReader(TableReader):
    location: Location
    fields: Fields
    group_rows: list[int]

    def parts(self) -> Sequence[range | None]:
        """Each is a run of row groups."""
        cuts, rows = [0], 0
        for group, size in enumerate(self.group_rows):
            if rows >= _BATCHES_A_PART * rows_a_batch(len(self.columns)):
                cuts.append(group)
                rows = 0
            rows += size
        if len(cuts) == 1 or not self.location.is_plain():
            return [None]
        return list(map(range, cuts, [*cuts[1:], len(self.group_rows)]))

    def batches(self, part: range | None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        stored, kept = self.fields.stored, None
        # Arrow takes a dot in a name for a step into a nested column.
        if columns and self.fields.names == stored and not any("." in name for name in stored):
            kept = [name for name in stored if name in columns] or stored[:1]
        start = [*accumulate(self.group_rows, initial=0)][part.start if part else 0]
        with _open(self.location) as file:
            for rows in file.iter_batches(rows_a_batch(len(stored)), part and list(part), kept):
                yield self.fields.to_batch(rows, start, kept)
                start += len(rows)


@contextmanager
def _open(location: Location) -> Iterator[pq.ParquetFile]:
    # In nanoseconds, the old INT96 timestamps overflow after the year 2262.
    with (
        location.seekable() as data,
        pq.ParquetFile(data, coerce_int96_timestamp_unit="us") as file,
    ):
        yield file


def open_parquet(location: Location, _: TextOptions) -> list[TableReader]:
    with _open(location) as file:
        sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
        fields = Fields.from_schema(file.schema_arrow, sum(sizes))
    return [
        ParquetReader(columns=fields.columns, location=location, fields=fields, group_rows=sizes)
    ]
