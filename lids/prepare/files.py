"""Write the prepared table, or the plan's code."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..errors import LidsError
from ..gnn.advice import Advice
from ..gnn.operations import CLEANING, NO_UNARY, SCALING, UNARY
from ..outputs import make_folder, writing
from ..tables.opening import locate, wrap_read_errors
from .described import Described

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_destinations(source: str, out: Path | None, code: Path | None) -> None:
    with wrap_read_errors(source):
        file = locate(source).file
    if out and out.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise LidsError(f"Cannot tell how to write {out}; end it in .csv, .tsv or .parquet.")
    if out and code and os.path.realpath(out) == os.path.realpath(code):
        raise LidsError("The table and the code need a file each.")
    for path in filter(None, (out, code)):
        is_inside = Path(os.path.realpath(path)).is_relative_to(file.resolve())
        if is_inside or (os.path.exists(path) and path.samefile(file)):  # noqa: PTH110 - never raises
            raise LidsError(f"{path} is the input, which is never written to. Give another name.")


def write_prepared(described: Described, advice: Sequence[Advice], out: Path) -> None:
    """Apply the first choices, and write the table with the columns that it had."""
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
    frame = transform(replace(described, frame=clean(described, cleaning)), [unary, scaling])
    if separator := _SEPARATORS.get(out.suffix.lower()):
        options = pyarrow.csv.WriteOptions(delimiter=separator)
        _write(out, described, lambda to: pyarrow.csv.write_csv(_to_arrow(frame), to, options))
    else:
        _write(out, described, lambda draft: frame.to_parquet(draft, index=False))


def write_code(described: Described, advice: Sequence[Advice], out: Path) -> None:
    from .export import to_code
    from .recipe import Builder, Recipe

    code = to_code(Builder(described).pipeline(Recipe().following(advice)))
    _write(out, described, lambda draft: draft.write_text(code, "utf-8"))


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    """Arrow writes CSV ten times as fast as pandas, but writes dates badly and lists not at all."""
    odd = [name for name, dtype in frame.dtypes.items() if dtype.kind in "Mm" or dtype == "object"]
    return pa.Table.from_pandas(frame.astype(dict.fromkeys(odd, "string")), preserve_index=False)


def _write(out: Path, described: Described, write: Callable[[Path], object]) -> None:
    make_folder(out.parent)
    try:
        with writing(out, [described.table.source.path]) as draft:
            write(draft)
    except pa.ArrowException as error:
        raise LidsError(f"Cannot write {out}: {error}.") from error
