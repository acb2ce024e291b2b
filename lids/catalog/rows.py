"""The rows of a table as a pandas frame, read as the profiler read them."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import LidsWarning
from ..profiler.cells import BOOLEAN
from ..profiler.encoders.text_types import TEXT_TYPES
from ..profiler.profile import ColumnProfile
from ..tables.booleans import TRUTHS, parse_truths
from ..tables.dates import DAY_FIRST, MONTH_FIRST, parse_dates
from ..tables.missing import PLACEHOLDERS
from ..tables.numbers import COMMA, POINT, parse_numbers
from ..tables.readers import TableReader, wrap_library_errors
from ..tables.readers.base import Batch
from ..tables.texts import clean_texts
from .resolve import open_reader, profile_opened, wrap_read_errors
from .settings import Types

Mask = NDArray[np.bool_]
Cells = Mapping[str, pa.Array]

WORDS = "words"  # how the graph calls the spelling of yes and no
_NUMBERS = {"int": pa.int64(), BOOLEAN: pa.int64(), "float": pa.float64()}


@dataclass(frozen=True)
class Reading:
    """How the texts of one column become values."""

    name: str
    type: str
    spelling: str | None
    find_missing: Callable[[pa.Array], Mask]
    keeps_padding: bool = False


def read_frame(
    table: Any, member: str | None = None, types: Types | None = None, *, keeps_words: bool = False
) -> pd.DataFrame:
    """Read a file however it was saved. A pandas frame comes back as it is.

    Doubts, such as rows that were left out, are warnings. Dates that read both ways stay text,
    and with `keeps_words` so do yes and no.
    """
    if isinstance(table, pd.DataFrame):
        return table
    opened = open_reader(table, member)
    if not isinstance(table, str | os.PathLike):
        return (
            table.to_frame() if isinstance(table, pd.Series) else table.lazy().collect().to_pandas()
        )
    with wrap_read_errors(table), wrap_library_errors():
        held = _Held(
            columns=opened.columns,
            member=opened.member,
            separator=opened.separator,
            held=[*opened.batches()],
        )
    (profile,) = profile_opened(table, [held], types)
    for warning in (*opened.warnings, *profile.warnings):
        warnings.warn(warning, LidsWarning, stacklevel=3)
    readings = [_reading(column, keeps_words=keeps_words) for column in profile.columns]
    return to_frame(read_batches(held, [each.name for each in readings]), readings)


@dataclass(kw_only=True)
class _Held(TableReader):
    held: list[Batch]

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        return iter(self.held)


def _reading(column: ColumnProfile, *, keeps_words: bool) -> Reading:
    gaps = pa.array(sorted(PLACEHOLDERS.difference(column.real_placeholders)))
    is_doubtful = column.type == "date" and "ambiguous" in column.flags
    return Reading(
        column.name,
        "string" if is_doubtful or (keeps_words and column.spelling == BOOLEAN) else column.type,
        WORDS if column.spelling == BOOLEAN else column.spelling,
        lambda texts: pc.is_in(texts, gaps).to_numpy(zero_copy_only=False),
    )


def read_batches(table: TableReader, names: Sequence[str]) -> Iterator[tuple[int, Cells]]:
    """Yield the number of rows, and the cells of the named columns as the file has them."""
    for batch in table.batches(columns=names):
        absent = pa.nulls(batch.rows)
        yield batch.rows, {name: _plain(batch.columns.get(name, absent)) for name in names}


def to_frame(
    batches: Iterable[tuple[int, Cells]],
    readings: Sequence[Reading],
    rows: NDArray[np.integer[Any]] | None = None,
) -> pd.DataFrame:
    """Type all rows, or only `rows`, in that order and with gaps where one is -1."""
    wanted = None if rows is None else np.unique(rows[rows >= 0])
    pieces: dict[str, list[pa.Array]] = {reading.name: [] for reading in readings}
    done = 0
    for size, cells in batches:
        here = None if wanted is None else wanted[(wanted >= done) & (wanted < done + size)] - done
        for name, some in cells.items():
            pieces[name].append(some if here is None else some.take(here))
        done += size
    places = None
    if rows is not None and wanted is not None:
        places = pa.array(wanted.searchsorted(rows), mask=rows < 0)

    def convert(reading: Reading) -> pd.Series:
        cells = _typed(_joined(pieces.pop(reading.name)), reading)
        return _to_series(cells if places is None else cells.take(places))

    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        series = dict(zip(list(pieces), pool.map(convert, readings), strict=True))
    return pd.DataFrame(series, copy=False)


def as_texts(cells: pa.Array) -> pa.Array:
    """Return the cells as trimmed text, with a null as the empty text."""
    try:
        texts = cells.cast(pa.large_string())
    except pa.ArrowException:
        spelled = [None if cell is None else str(cell) for cell in cells.to_pylist()]
        texts = pa.array(spelled, pa.large_string())
    return clean_texts(texts.fill_null(""))


def parse(texts: pa.Array, column_type: str, spelling: str | None) -> tuple[Any, Mask]:
    """Return the numbers or microseconds that texts spell in a typed column, and which do."""
    if column_type == "date":
        try:
            instants = texts.cast(pa.timestamp("us")).cast(pa.int64()).to_numpy()
            return instants, np.ones(len(texts), bool)
        except pa.ArrowInvalid:
            return parse_dates(texts, MONTH_FIRST if spelling == MONTH_FIRST else DAY_FIRST)
    if spelling == WORDS:
        return parse_truths(texts, TRUTHS | {"1": 1, "0": 0})
    return parse_numbers(texts, COMMA if spelling == COMMA else POINT, padded=True)


def _plain(cells: Any) -> pa.Array:
    cells = cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells
    return cells.dictionary_decode() if pa.types.is_dictionary(cells.type) else cells


def _joined(pieces: list[pa.Array]) -> pa.Array:
    """A SQLite column can be of one type in one batch, and of another in the next."""
    kinds = {piece.type for piece in pieces} - {pa.null()}
    if len(kinds) > 1 or not pieces:
        return pa.concat_arrays([as_texts(piece) for piece in (pa.nulls(0), *pieces)])
    kind = kinds.pop() if kinds else pa.null()
    return pa.concat_arrays([piece.cast(kind) for piece in pieces])


def _typed(cells: pa.Array, reading: Reading) -> pa.Array:
    """Read texts as the profiler did. What a file stores with a type of its own keeps it."""
    if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
        return cells
    if reading.type in _NUMBERS and reading.spelling not in (COMMA, WORDS):
        try:
            plain = pc.if_else(pc.equal(cells, ""), None, cells)
            plain.slice(0, 64).cast(_NUMBERS[reading.type])  # a cast is slow to fail on many values
            return plain.cast(_NUMBERS[reading.type])
        except pa.ArrowInvalid:
            pass  # there are placeholders, or other spellings
    coded = cells.fill_null("").dictionary_encode()
    texts = as_texts(coded.dictionary)
    filled = np.flatnonzero(~reading.find_missing(texts))
    if reading.type in TEXT_TYPES:
        values = (coded.dictionary if reading.keeps_padding else texts).take(filled)
    elif not len(filled):
        values = pa.array([], pa.timestamp("us") if reading.type == "date" else pa.float64())
    else:
        parsed, fits = parse(texts.take(filled), reading.type, reading.spelling)
        filled, values = filled[fits], _to_arrow(parsed, reading)
    places = np.full(len(texts), -1)
    places[filled] = np.arange(len(filled))
    return values.take(pa.array(places, mask=places < 0).take(coded.indices))


def _to_arrow(parsed: NDArray[Any], reading: Reading) -> pa.Array:
    if parsed.dtype == object:  # integers beyond 64 bits stay exact as their digits
        return pa.array(map(str, parsed.tolist()), pa.string())
    if reading.type == "date":
        return pa.array(parsed, pa.timestamp("us"))
    if reading.spelling == WORDS:
        return pa.array(parsed.astype(bool))
    is_whole = reading.type != "float" and (parsed.dtype.kind != "f" or not (parsed % 1).any())
    return pa.array(parsed.astype(np.int64 if is_whole else np.float64))


def _to_series(cells: pa.Array) -> pd.Series:
    if isinstance(cells.type, pa.BaseExtensionType):
        return pd.Series(cells.to_pylist(), dtype=object)
    # Beside a gap, pandas would round integers to floats.
    if cells.null_count and (pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
        filled = cells.fill_null(pa.scalar(0).cast(cells.type)).to_numpy(zero_copy_only=False)
        return pd.Series(pd.array(filled)).mask(cells.is_null().to_numpy(zero_copy_only=False))
    series = cells.to_pandas(date_as_object=False)
    # Arrow lends its own memory, which cannot be written to.
    return series.copy() if isinstance(series.dtype, np.dtype) else series
