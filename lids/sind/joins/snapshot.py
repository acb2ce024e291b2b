"""One reading of a table, so that its keys and its other cells cannot come from two versions."""

from dataclasses import dataclass
from typing import Self

import pandas as pd
import pyarrow as pa

from ...catalog.resolve import open_table
from ...catalog.rows import gather, select_columns, to_frame
from ...catalog.table import Column, Table
from ...errors import LidsError, UnreadableFileError
from ...graph import View
from ...tables.opening import locate, wrap_read_errors
from ...tables.stamps import file_stamp
from ..arrays import Indices

_ATTEMPTS = 10  # a file that changes during each of these is being written to all the time


@dataclass(frozen=True)
class WrittenColumn:
    column: Column
    cells: pa.Array  # as the file has them


@dataclass(frozen=True)
class Snapshot:
    table: Table
    columns: dict[str, WrittenColumn]

    @classmethod
    def read(cls, table: Table, view: View, names: set[str] | None = None) -> Self:
        """Read all columns, or `names`. A file that has changed is described afresh."""
        for _ in range(_ATTEMPTS):
            before = _stamp(table)
            try:
                opened = open_table(table, view)
                columns = [c for c in opened.columns if names is None or c.name in names]
                wanted = [column.name for column in columns]
                with wrap_read_errors(table.path):
                    cells = gather(select_columns(opened.reader, wanted), wanted)
            except UnreadableFileError:
                if _stamp(table) == before:
                    raise
            else:
                if _stamp(table) == before:
                    return cls(table, {c.name: WrittenColumn(c, cells[c.name]) for c in columns})
        raise LidsError(f"{table.path} keeps changing while it is read. Try again, or use a copy.")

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


def _stamp(table: Table) -> str:
    with wrap_read_errors(table.path):
        return file_stamp(locate(table.path).file.stat())
