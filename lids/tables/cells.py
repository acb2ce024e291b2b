"""The one parser of cell text: apply a column's format to its cells.

Code that `Preparer` exports quotes these functions and all that they use.
"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .booleans import parse_truths
from .clocks import parse_clocks, typed_seconds
from .dates import parse_dates
from .format import CLOCKS, MIXED_OFFSETS, NUMBER_TYPES, POINT, Format
from .missing import ALWAYS_MISSING
from .notations import without_notation
from .numbers import parse_numbers
from .offsets import read_offsets, with_offsets
from .texts import as_texts, flatten

if TYPE_CHECKING:
    import pandas as pd


def parse_cells(cells: pa.Array, format: Format, *, keeps_padding: bool = False) -> pa.Array:
    """Return the values that the cells stand for, with a null where one is missing or unfit."""
    if (values := cast_cells(cells, format)) is not None:
        return values
    texts, written, rows = distinct_texts(cells)
    values, fits = parse_texts(texts, format)
    if keeps_padding and format.is_text:
        values = written.filter(fits)
    return values.take(pa.array(fits.cumsum() - 1, mask=~fits).take(rows))


def cast_cells(cells: pa.Array, format: Format) -> pa.Array | None:
    """The quick way, for cells that have the right type or are numbers as programs write them."""
    if format.notation in CLOCKS and (
        pa.types.is_duration(cells.type) or pa.types.is_time(cells.type)
    ):
        cells = typed_seconds(cells)
    kind = cells.type
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
    if pa.types.is_nested(kind) or pa.types.is_duration(kind) or "binary" in str(kind):
        return cells
    if pa.types.is_boolean(kind) and format.type in NUMBER_TYPES:
        return cells if format.truth_words else cells.cast(pa.int64())
    if (pa.types.is_timestamp(kind) or pa.types.is_date(kind)) and format.type == "date":
        return cells if pa.types.is_timestamp(kind) else cells.cast(pa.timestamp("us"))
    is_plain = format.decimal_mark == POINT and "string" in str(kind) and not format.notation
    is_plain |= is_number
    if not is_plain or format.type not in NUMBER_TYPES or format.truth_words:
        return None
    wanted = pa.float64() if format.type == "float" else pa.int64()
    if pa.types.is_floating(kind) or not is_number:
        cells = pc.if_else(pc.is_nan(cells) if is_number else pc.equal(cells, ""), None, cells)
    with suppress(pa.ArrowException):
        cells.slice(0, 64).cast(wanted)  # a cast is slow to fail on many values
        return cells.cast(wanted)
    return cells if is_number else None


def distinct_texts(cells: pa.Array) -> tuple[pa.Array, pa.Array, pa.Array]:
    """Return the distinct cells as trimmed text and as written, and each row's place among them."""
    is_text = pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)
    coded = (cells.fill_null("") if is_text else as_texts(cells)).dictionary_encode()
    return as_texts(coded.dictionary), coded.dictionary, coded.indices


def find_missing(texts: pa.Array, format: Format) -> NDArray[np.bool_]:
    tokens = pa.array([*ALWAYS_MISSING, *format.missing_tokens])
    return pc.is_in(texts, tokens).to_numpy(zero_copy_only=False)


def find_strays(cells: pa.Array, format: Format) -> tuple[NDArray[np.intp], pa.Array]:
    """Return the rows whose cell is not missing and yet does not fit, and those cells as text."""
    if format.is_text or cast_cells(cells, format) is not None:
        return np.zeros(0, np.intp), pa.array([], pa.large_string())
    texts, written, rows = distinct_texts(cells)
    is_stray = ~(parse_texts(texts, format)[1] | find_missing(texts, format))
    found = np.flatnonzero(is_stray[rows.to_numpy()])
    return found, written.take(rows.take(found)).cast(pa.large_string())


def parse_texts(texts: pa.Array, format: Format) -> tuple[pa.Array, NDArray[np.bool_]]:
    """Return the values of those trimmed texts that hold one, and which texts those are."""
    fits = ~find_missing(texts, format)
    texts = texts.filter(fits)
    if format.is_text:
        return texts, fits
    if format.type == "date":
        instants, fits[fits.nonzero()] = parse_dates(
            texts, str(format.date_order), format.first_year, is_declared=format.is_declared
        )
        zone = "UTC" if format.offset in (MIXED_OFFSETS, "+00:00") else format.offset
        return pa.array(instants, pa.timestamp("us", zone)), fits
    if format.truth_words:
        truths, fits[fits.nonzero()] = parse_truths(texts)
        return pa.array(truths.astype(bool)), fits
    if format.notation in CLOCKS:
        numbers, fits[fits.nonzero()] = parse_clocks(texts, format.notation)
    else:
        numbers, fits[fits.nonzero()] = parse_numbers(
            without_notation(texts, format.notation), format.decimal_mark, format.unit, padded=True
        )
    if numbers.dtype == object:  # integers beyond 64 bits stay exact as their digits
        return pa.array(map(str, numbers.tolist()), pa.string()), fits
    is_small = numbers.dtype.kind == "i" or (np.abs(numbers) < 2**63).all()
    is_whole = format.type != "float" and is_small and not (numbers % 1).any()
    return pa.array(numbers.astype(np.int64 if is_whole else np.float64)), fits


def parse_series(cells: "pd.Series[Any]", format: Format) -> "pd.Series[Any]":
    """As `parse_cells`, with truth values in the column's own words. Typed cells stay."""
    if cells.dtype.kind in {"int": "iuf", "float": "iuf", "date": "M"}.get(format.type, "") or (
        cells.dtype.kind in "iuf" and format.type == "boolean" and not format.truth_words
    ):
        return cells
    values = to_typed_series(from_series(cells), format)
    return with_truth_words(values, format).set_axis(cells.index)


def from_series(cells: "pd.Series[Any]") -> pa.Array:
    import pandas as pd

    # Arrow would move times with several offsets to the first one's.
    if cells.dtype != object or pd.api.types.infer_dtype(cells) != "datetime":
        with suppress(pa.ArrowException, TypeError, OverflowError, UnicodeError):  # mixed types
            return flatten(pa.array(cells))
    texts = (str(cell).encode(errors="replace").decode() for cell in cells)
    return pa.array(list(texts), pa.large_string(), mask=cells.isna().to_numpy())


def to_typed_series(cells: pa.Array, format: Format) -> "pd.Series[Any]":
    """As `parse_cells`, where each time keeps the offset that it was written with."""
    values = to_series(parse_cells(cells, format))
    if format.type != "date" or format.is_text or "string" not in str(cells.type):
        return values
    texts, _, rows = distinct_texts(cells)
    offsets = read_offsets(texts)[rows.to_numpy()]
    if np.isnan(offsets[values.notna()]).all():
        return values.dt.tz_localize(None) if values.notna().any() else values
    return with_offsets(values, offsets)


def with_truth_words(values: "pd.Series[Any]", format: Format) -> "pd.Series[Any]":
    if format.truth_words is None or format.truth_words == ("False", "True"):
        return values
    return values.map(dict(zip((False, True), format.truth_words, strict=True)))


def to_series(cells: pa.Array) -> "pd.Series[Any]":
    import pandas as pd

    if isinstance(cells.type, pa.BaseExtensionType):
        return pd.Series(cells.to_pylist(), dtype=object)
    # Beside a missing value, pandas would round integers to floats.
    if cells.null_count and (pa.types.is_integer(cells.type) or pa.types.is_boolean(cells.type)):
        filled = cells.fill_null(pa.scalar(0).cast(cells.type)).to_numpy(zero_copy_only=False)
        return pd.Series(pd.array(filled)).mask(cells.is_null().to_numpy(zero_copy_only=False))
    series = cells.to_pandas(date_as_object=False)
    # Arrow lends its own memory, which cannot be written to.
    return series.copy() if isinstance(series.dtype, np.dtype) else series
