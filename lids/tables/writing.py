"""Write a table for a user: as Parquet, or as text that is safe to open in a spreadsheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..errors import LidsError
from ..outputs import make_folder, writing
from ..spreadsheet import FORMULA, for_spreadsheet
from .cells import find_strays, to_series
from .format import Format
from .readers.objects import to_text
from .texts import flatten, matches

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".parquet": None}
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"  # such as the class -1 among other texts


def separator_for(out: Path) -> str | None:
    """Return None for Parquet, and refuse a name that tells no format."""
    if out.suffix.lower() not in _SEPARATORS:
        raise LidsError(f"Cannot tell how to write {out}; end it in .csv, .tsv or .parquet.")
    return _SEPARATORS[out.suffix.lower()]


def write_table(
    table: pa.Table,
    out: Path,
    sources: Sequence[str | None],
    formats: Mapping[str, Format] | None = None,
) -> None:
    """`formats` are those of the columns whose numbers or dates are still as they were written."""
    make_folder(out.parent)
    try:
        with writing(out, sources) as draft:
            if separator := separator_for(out):
                _write_delimited(table, draft, separator, formats or {})
            else:
                from pyarrow import parquet

                parquet.write_table(table, draft)
    except pa.ArrowException as error:
        raise LidsError(f"Cannot write {out}: {error}.") from error


def _write_delimited(
    table: pa.Table, path: Path, separator: str, formats: Mapping[str, Format]
) -> None:
    names = table.column_names
    columns = [_without_formulas(flatten(table[n]), formats.get(n, Format())) for n in names]
    safe = pa.table(columns, [*map(for_spreadsheet, names)])
    options = pyarrow.csv.WriteOptions(delimiter=separator, quoting_style="none")
    try:  # Arrow quotes all texts or none, and numbers may be among the texts
        pyarrow.csv.write_csv(safe, path, options)
    except pa.ArrowInvalid:
        options.quoting_style = "needed"
        pyarrow.csv.write_csv(safe, path, options)


def _without_formulas(cells: pa.Array, format: Format) -> pa.Array:
    """Put an apostrophe before each text that would be run as a formula. Numbers stay numbers."""
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells
    cells = _as_text(cells)
    is_formula = matches(cells.fill_null(""), FORMULA.pattern)
    suspects = cells.filter(is_formula)
    if format.is_text:
        is_formula[is_formula] = ~matches(suspects, _NEGATIVE_NUMBER)
    else:
        is_formula[is_formula] = np.isin(np.arange(len(suspects)), find_strays(suspects, format)[0])
    if is_formula.any():
        marked = pc.utf8_replace_slice(cells.filter(is_formula), 0, 0, "'")
        cells = pc.replace_with_mask(cells, is_formula, marked)
    is_empty = pc.equal(cells, "")
    return pc.if_else(is_empty, None, cells) if is_empty.true_count else cells


def _as_text(cells: pa.Array) -> pa.Array:
    """Arrow writes CSV ten times as fast as pandas, but writes dates badly and lists not at all."""
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        cells = pa.array(to_series(cells).astype("string"))
    elif pa.types.is_nested(kind) or "binary" in str(kind) or "extension" in str(kind):
        cells = pa.array([None if cell is None else to_text(cell) for cell in cells.to_pylist()])
    return flatten(cells).cast(pa.large_string())
