"""Write the prepared table, or the plan's code."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from ..errors import LidsError
from ..gnn.advice import Advice
from ..gnn.operations import CLEANING, NO_UNARY, SCALING, UNARY
from ..outputs import make_folder, writing
from ..tables.cells import from_series, to_series
from ..tables.opening import locate, wrap_read_errors
from ..tables.writing import separator_for, write_table
from .applying import clean, transform
from .described import Described

if TYPE_CHECKING:
    from .planning import Plan


def check_destinations(source: str, out: Path | None, code: Path | None) -> None:
    with wrap_read_errors(source):
        file = locate(source).file
    if out:
        separator_for(out)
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
    written = described.written([c for c in by_name.values() if c not in scaling])
    # Parquet has types for what a text file or a sheet can only spell.
    if not separator_for(out) and described.is_untyped:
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
    formats = {column.name: column.format for column in by_name.values()}
    write_table(pa.table(arrays), out, [described.table.source.path], formats)


def write_code(
    described: Described, advice: Sequence[Advice], out: Path, plan: "Plan | None" = None
) -> None:
    from .export import to_code
    from .recipe import Builder, Recipe

    builder = plan.builder if plan else Builder(described)
    code = to_code(builder.pipeline(plan.recipe if plan else Recipe().following(advice)))
    make_folder(out.parent)
    with writing(out, [described.table.source.path]) as draft:
        draft.write_text(code, "utf-8")
