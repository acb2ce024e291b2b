"""The rows of a table: as the file has them, or typed by their columns' formats."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..profiler.profile import ColumnProfile
from ..tables.cells import parse_cells, to_series, to_typed_series
from ..tables.format import CLOCKS, FLAGGED, MIXED_OFFSETS, Format
from ..tables.opening import open_reader, wrap_read_errors
from ..tables.readers import TableReader
from ..tables.readers.base import UNNAMED
from ..tables.texts import as_texts, flatten
from .table import Table

Cells = Mapping[str, pa.Array]
Batches = Iterable[tuple[int, Cells]]  # the number of rows, and each column's cells as written


def read_batches(table: Table, columns: Sequence[ColumnProfile]) -> Iterator[tuple[int, Cells]]:
    """Stream some columns of a stored table from its source."""
    with wrap_read_errors(table.path):
        reader = open_reader(table.path, table.member, table.options)
        yield from select_columns(reader, [column.name for column in columns])


def select_columns(
    reader: TableReader, names: Sequence[str], part: Any = None
) -> Iterator[tuple[int, Cells]]:
    for batch in reader.batches(part, names):
        absent = pa.nulls(batch.rows)
        yield batch.rows, {name: flatten(batch.columns.get(name, absent)) for name in names}


def gather(
    batches: Batches, names: Iterable[str], rows: NDArray[np.integer[Any]] | None = None
) -> dict[str, pa.Array]:
    """Join the batches' cells as they were written: all rows, or only `rows`, which ascend."""
    pieces: dict[str, list[pa.Array]] = {name: [] for name in names}
    done = 0
    for size, cells in batches:
        here = None if rows is None else rows[(rows >= done) & (rows < done + size)] - done
        for name, some in pieces.items():
            some.append(cells[name] if here is None else cells[name].take(here))
        done += size
    return {name: _concatenate(pieces.pop(name)) for name in list(pieces)}


def to_frame(
    batches: Batches,
    columns: Sequence[ColumnProfile],
    rows: NDArray[np.integer[Any]] | None = None,
    *,
    keeps_padding: bool = False,
) -> pd.DataFrame:
    """Type all rows, or only `rows`, in that order and with missing values where one is -1.

    `keeps_padding` is for rows that are handed on: text is not trimmed, and a column that would
    lose something by being typed stays as it was written.
    """
    wanted, places, names = None, None, [column.name for column in columns]
    if rows is not None:
        wanted = np.unique(rows[rows >= 0])
        places = pa.array(wanted.searchsorted(rows), mask=rows < 0)
    written = gather(batches, names, wanted)

    def convert(column: ColumnProfile) -> pd.Series:
        cells, format = written.pop(column.name), column.format
        if format.type == "date" and format.offset == MIXED_OFFSETS and not keeps_padding:
            return to_typed_series(cells if places is None else cells.take(places), format)
        if keeps_padding and loses_when_typed(column) and "string" in str(cells.type):
            format = Format(missing_tokens=format.missing_tokens)
        if not (keeps_padding and format.notation in CLOCKS):
            cells = parse_cells(cells, format, keeps_padding=keeps_padding)
        return to_series(cells if places is None else cells.take(places))

    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        return pd.DataFrame(dict(zip(names, pool.map(convert, columns), strict=True)), copy=False)


def loses_when_typed(column: ColumnProfile) -> bool:
    """Whether it has stray cells, flags, several offsets, or times that become seconds."""
    format = column.format
    is_unusual = format.notation in (FLAGGED, *CLOCKS) or format.offset == MIXED_OFFSETS
    return is_unusual or column.strays > 0


def read_as_written(source: Any, reader: TableReader, expected: Sequence[str]) -> pd.DataFrame:
    """Read a table whose formats are known. Nameless columns count only if they are `expected`."""
    names = [name for name in reader.columns if name in expected or not name.startswith(UNNAMED)]
    names += [name for name in expected if name.startswith(UNNAMED) and name not in reader.columns]
    with wrap_read_errors(source):
        written = gather(select_columns(reader, names), names)
    return pd.DataFrame({name: to_series(cells) for name, cells in written.items()}, copy=False)


def _concatenate(pieces: list[pa.Array]) -> pa.Array:
    """A SQLite column can be of one type in one batch, and of another in the next."""
    kinds = {piece.type for piece in pieces} - {pa.null()}
    if len(kinds) != 1:
        return pa.concat_arrays([as_texts(piece) for piece in (pa.nulls(0), *pieces)])
    return pieces[0] if len(pieces) == 1 else pa.concat_arrays([p.cast(*kinds) for p in pieces])
