"""Rows of a table as a pandas frame, with the types that the graph gives its columns."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from .arrays import Indices
from .catalogue import Column
from .values import as_texts, find_gaps, parse, read_batches


def read_frame(columns: Sequence[Column], rows: Indices | None = None) -> pd.DataFrame:
    """Read all rows, or only `rows`, in that order and with gaps where one is -1."""
    wanted = None if rows is None else np.unique(rows[rows >= 0])
    pieces: dict[str, list[pa.Array]] = {column.name: [] for column in columns}
    done = 0
    for size, cells in read_batches(columns[0].table, columns):
        for name, some in cells.items():
            here = None if wanted is None else wanted[(wanted >= done) & (wanted < done + size)]
            pieces[name].append(some if here is None else some.take(here - done))
        done += size
    places = None
    if rows is not None and wanted is not None:
        places = pa.array(wanted.searchsorted(rows), mask=rows < 0)
    series = {}
    for column in columns:
        cells = _typed(_joined(pieces.pop(column.name)), column)
        series[column.name] = _to_series(cells if places is None else cells.take(places))
    return pd.DataFrame(series)


def _joined(pieces: list[pa.Array]) -> pa.Array:
    """A SQLite column can be of one type in one batch, and of another in the next."""
    kinds = {piece.type for piece in pieces} - {pa.null()}
    if len(kinds) > 1 or not pieces:
        return pa.concat_arrays([as_texts(piece) for piece in (pa.nulls(0), *pieces)])
    kind = kinds.pop() if kinds else pa.null()
    return pa.concat_arrays([piece.cast(kind) for piece in pieces])


def _typed(cells: pa.Array, column: Column) -> pa.Array:
    """Read texts as the profiler did. What a file stores with a type of its own keeps it."""
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    coded = cells.fill_null("").dictionary_encode()
    texts = as_texts(coded.dictionary)
    filled = np.flatnonzero(~find_gaps(texts, column))
    if column.is_text:
        values = coded.dictionary.take(filled)
    elif not len(filled):
        values = pa.array([], pa.timestamp("us") if column.type == "date" else pa.float64())
    else:
        parsed, fits = parse(texts.take(filled), column)
        filled, values = filled[fits], _to_arrow(parsed, column)
    places = np.full(len(texts), -1)
    places[filled] = np.arange(len(filled))
    return values.take(pa.array(places, mask=places < 0).take(coded.indices))


def _to_arrow(parsed: np.ndarray, column: Column) -> pa.Array:
    if parsed.dtype == object:  # integers beyond 64 bits stay exact as their digits
        return pa.array(map(str, parsed.tolist()), pa.string())
    if column.type == "date":
        return pa.array(parsed, pa.timestamp("us"))
    if column.spelling == "words":
        return pa.array(parsed.astype(bool))
    return pa.array(parsed.astype(np.float64 if column.type == "float" else np.int64))


def _to_series(cells: pa.Array) -> pd.Series:
    if isinstance(cells.type, pa.BaseExtensionType):
        return pd.Series(cells.to_pylist(), dtype=object)
    # Beside a gap, pandas would round integers to floats.
    if cells.null_count and (pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
        filled = cells.fill_null(pa.scalar(0).cast(cells.type)).to_numpy(zero_copy_only=False)
        return pd.Series(pd.array(filled)).mask(cells.is_null().to_numpy(zero_copy_only=False))
    return cells.to_pandas(date_as_object=False)
