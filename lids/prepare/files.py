"""Write the prepared table, or the plan's code."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from ..errors import LidsError
from ..gnn.advice import Advice
from ..gnn.operations import CLEANING, NO_UNARY, SCALING, UNARY
from ..outputs import make_folder, writing
from ..spreadsheet import FORMULA, for_spreadsheet
from ..tables.cells import find_strays, from_series, to_series
from ..tables.format import Format
from ..tables.opening import locate, wrap_read_errors
from ..tables.readers.objects import to_text
from ..tables.texts import flatten, matches
from .described import Described

if TYPE_CHECKING:
    from .planning import Plan

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"  # such as the class -1 among other texts


def check_destinations(source: str, out: Path | None, code: Path | None) -> None:
    with wrap_read_errors(source):
        file = locate(source).file
    if out and out.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise LidsError(f"Cannot tell how to write {out}; end it in .csv, .tsv or .parquet.")
    if out and code and os.path.realpath(out) == os.path.realpath(code):
        raise LidsError("The table and the code need a file each.")
    if not isinstance(file, Path):
        return  # nothing is written to a server
    for path in filter(None, (out, code)):
        is_inside = Path(os.path.realpath(path)).is_relative_to(file.resolve())
        if is_inside or (os.path.exists(path) and path.samefile(file)):  # noqa: PTH110 - never raises
            raise LidsError(f"{path} is the input, which is never written to. Give another name.")


def write_prepared(
    described: Described, advice: Sequence[Advice], out: Path, plan: "Plan | None" = None
) -> None:
    """Apply the first choices. What they do not change is written as it was read.

    A `plan` takes its leaks out, and adds its derived columns.
    """
    from .applying import clean, transform

    by_name = {column.name: column for column in described.table.columns}
    cleaning, unary, scaling = (
        {
            by_name[name]: each.operation
            for each in advice
            if (each.kind, each.rank) == (kind, 1) and each.operation != NO_UNARY
            for name in each.columns
        }
        for kind in (CLEANING, UNARY, SCALING)
    )
    separator = _SEPARATORS.get(out.suffix.lower())
    written = described.written([c for c in by_name.values() if c not in scaling])
    # Parquet has types for what a text file or a sheet can only spell.
    if not separator and described.is_untyped:
        written = {}
    texts = {name: to_series(cells) for name, cells in written.items() if by_name[name] in cleaning}
    cleaned = clean(replace(described, frame=described.frame.assign(**texts)), cleaning)
    frame = transform(replace(described, frame=cleaned, placeholders={}), [unary, scaling])
    arrays = {
        name: written[name] if name in written and name not in texts else from_series(frame[name])
        for name in map(str, frame)
    }
    if plan:
        for leak in plan.leaks:
            del arrays[leak.name]
        arrays |= {str(name): from_series(cells) for name, cells in plan.derive().items()}
    if separator:
        table = _for_spreadsheet(arrays, {c.name: c.format for c in by_name.values()})
        _write(out, described, lambda draft: _write_delimited(table, draft, separator))
    else:
        _write(out, described, lambda draft: pyarrow.parquet.write_table(pa.table(arrays), draft))


def write_code(
    described: Described, advice: Sequence[Advice], out: Path, plan: "Plan | None" = None
) -> None:
    from .export import to_code
    from .recipe import Builder, Recipe

    builder = plan.builder if plan else Builder(described)
    code = to_code(builder.pipeline(plan.recipe if plan else Recipe().following(advice)))
    _write(out, described, lambda draft: draft.write_text(code, "utf-8"))


def _for_spreadsheet(arrays: Mapping[str, pa.Array], formats: Mapping[str, Format]) -> pa.Table:
    """Put an apostrophe before each text that would be run as a formula. Numbers stay numbers."""
    safe = []
    for name, cells in arrays.items():
        if not (pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)):
            format, cells = formats.get(name, Format()), _spell(cells)
            is_formula = matches(cells.fill_null(""), FORMULA.pattern)
            suspects = cells.filter(is_formula)
            if format.is_text:
                is_formula[is_formula] = ~matches(suspects, _NEGATIVE_NUMBER)
            else:
                strays = find_strays(suspects, format)[0]
                is_formula[is_formula] = np.isin(np.arange(len(suspects)), strays)
            marked = pc.utf8_replace_slice(cells.filter(is_formula), 0, 0, "'")
            cells = pc.replace_with_mask(cells, is_formula, marked)
            cells = pc.if_else(pc.equal(cells, ""), None, cells)
        safe.append(cells)
    return pa.table(safe, [*map(for_spreadsheet, arrays)])


def _spell(cells: pa.Array) -> pa.Array:
    """Arrow writes CSV ten times as fast as pandas, but writes dates badly and lists not at all."""
    kind = cells.type
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        cells = pa.array(to_series(cells).astype("string"))
    elif pa.types.is_nested(kind) or "binary" in str(kind) or "extension" in str(kind):
        cells = pa.array([None if cell is None else to_text(cell) for cell in cells.to_pylist()])
    return flatten(cells).cast(pa.large_string())


def _write_delimited(table: pa.Table, path: Path, separator: str) -> None:
    # Arrow quotes all texts or none, and here most numbers are texts.
    texts = (cells for cells in table.columns if pa.types.is_large_string(cells.type))
    needs_quotes = (pc.match_substring_regex(cells, f'["\r\n{separator}]') for cells in texts)
    style = "needed" if any(pc.any(each).as_py() for each in needs_quotes) else "none"
    options = pyarrow.csv.WriteOptions(delimiter=separator, quoting_style=style)
    pyarrow.csv.write_csv(table, path, options)


def _write(out: Path, described: Described, write: Callable[[Path], object]) -> None:
    make_folder(out.parent)
    try:
        with writing(out, [described.table.source.path]) as draft:
            write(draft)
    except pa.ArrowException as error:
        raise LidsError(f"Cannot write {out}: {error}.") from error
