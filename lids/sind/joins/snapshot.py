"""One reading of a table, so that its keys and its other cells cannot come from two versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import pandas as pd
import pyarrow as pa

from ...catalog.profiling import profile_readers
from ...catalog.resolve import HeldReader
from ...catalog.rows import gather, select_columns, to_frame
from ...catalog.settings import Settings
from ...catalog.table import Table, load_columns
from ...errors import LidsError, UnreadableFileError
from ...graph import View
from ...profiler.profile import ColumnProfile
from ...tables.opening import locate, open_reader, wrap_read_errors
from ...tables.sources import consistent_reads
from ...tables.stamps import stamp_of
from ..arrays import Indices

_ATTEMPTS = 20  # a file that changes during each of these is being written to all the time


@dataclass(frozen=True)
class WrittenColumn:
    column: ColumnProfile
    cells: pa.Array  # as the file has them


@dataclass(frozen=True)
class Snapshot:
    table: Table
    columns: dict[str, WrittenColumn]

    @classmethod
    def read(cls, table: Table, view: View, stamp: str | None) -> Self:
        """A file that no longer has the `stamp` of its description is described afresh."""
        reader, found = _read_unchanging(table)
        columns: Sequence[ColumnProfile]
        if found == stamp:
            columns = load_columns(view, [table])
        else:
            rules = Settings.from_graph(view).rules_for(table.path)
            columns = profile_readers(table.path, [reader], None, rules)[0].columns
        names = [column.name for column in columns]
        cells = gather(select_columns(reader, names), names)
        return cls(table, {c.name: WrittenColumn(c, cells[c.name]) for c in columns})

    def __getitem__(self, name: str) -> WrittenColumn:
        if name not in self.columns:
            raise LidsError(f"{self.table.path} has just lost its column {name!r}. Try again.")
        return self.columns[name]

    def to_frame(self, rows: Indices | None = None) -> pd.DataFrame:
        """Type all rows, or only `rows`, in that order and with missing values where one is -1."""
        cells = {name: each.cells for name, each in self.columns.items()}
        size = max(map(len, cells.values()), default=0)
        columns = [each.column for each in self.columns.values()]
        return to_frame([(size, cells)], columns, rows, keeps_padding=True)


@consistent_reads()
def _read_unchanging(table: Table) -> tuple[HeldReader, str]:
    """A reader may open its file more than once, so the file must not change meanwhile."""
    for _ in range(_ATTEMPTS):
        before = _stamp(table)
        try:
            reader = open_reader(table.path, table.member, table.options)
            held = HeldReader.from_reader(table.path, reader)
        except UnreadableFileError:
            if _stamp(table) == before:
                raise
        else:
            if _stamp(table) == before:
                return held, before
    raise LidsError(f"{table.path} keeps changing while it is read. Try again, or use a copy.")


def _stamp(table: Table) -> str:
    with wrap_read_errors(table.path):
        return stamp_of(locate(table.path).file)
