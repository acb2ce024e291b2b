"""Apply the suggestions to a table, and write it with a list of the changes."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import LidsError
from ..outputs import make_folder, writing
from ..spreadsheet import for_spreadsheet
from ..tables.cells import parse_cells, to_series
from ..tables.format import Format
from ..tables.opening import locate
from ..tables.texts import as_texts
from .arrays import matches
from .column import CheckedColumn, read_values
from .issues import Kind
from .severity import NOTE
from .table import CheckedTable

CHANGE_FIELDS = ["table", "row", "column", "value", "new_value", "kind"]
_SEPARATORS = {".csv": ",", ".tsv": "\t"}

Edits = dict[int, tuple[str, str]]  # by row: the new text, and the kind of issue


def find_edits(table: CheckedTable, *, blank_placeholders: bool) -> dict[CheckedColumn, Edits]:
    edits: dict[CheckedColumn, Edits] = {}
    for issue in table.issues:
        if (column := issue.column) and issue.severity != NOTE:
            default = "" if blank_placeholders and issue.kind == Kind.PLACEHOLDER else None
            for row in issue.rows.tolist():
                if (text := column.suggestions.get(row, default)) is not None:
                    edits.setdefault(column, {}).setdefault(row, (text, issue.kind.value))
    return edits


def repair(table: CheckedTable, edits: dict[CheckedColumn, Edits]) -> pd.DataFrame:
    """Return the typed rows, as `read_table` gives them, with the edits."""
    columns = {}
    for profile in table.profiles:
        cells, format = _edited(table, profile.name, edits), profile.format
        column = table.column(profile.name)
        if column in edits and profile.is_text and not profile.declared:
            format = _format_after_repair(column, cells) if column else format
        columns[profile.name] = to_series(parse_cells(cells, format))
    frame = pd.DataFrame(columns, copy=False)
    return frame.set_axis([table.labels[name] for name in columns], axis=1)


def _format_after_repair(column: CheckedColumn, cells: pa.Array) -> Format:
    """A column that only its wrong cells made text is numbers or dates again."""
    texts = as_texts(cells.drop_null()).unique()
    texts = texts.filter(pc.invert(pc.is_in(texts, column.texts.filter(column.is_missing))))
    texts = texts.filter(pc.not_equal(texts, ""))
    was_unit = not matches(column.probe, r"^-?[\d.,]+$").mean() > 0.5 and column.is_text
    format = column.format._replace(type="float") if was_unit else column.format
    if format.is_text or np.isnan(values := read_values(texts, format)).any():
        return column.profile.format
    return (
        format._replace(type="int") if format.type == "float" and not (values % 1).any() else format
    )


def _edited(table: CheckedTable, name: str, edits: dict[CheckedColumn, Edits]) -> pa.Array:
    """A column's cells as its source has them, and of the same type, with the edits."""
    column = table.column(name)
    cells = table.cells(name)
    if column not in edits:
        return cells
    assert column
    rows = sorted(edits[column])
    is_edited = np.zeros(len(cells), bool)
    is_edited[rows] = True
    new = pa.array([edits[column][row][0] for row in rows], pa.large_string())
    if not column.is_written and not column.is_text:
        new = parse_cells(new, column.format)
    return pc.replace_with_mask(cells, pa.array(is_edited), new.cast(cells.type, safe=False))


def list_changes(table: CheckedTable, edits: dict[CheckedColumn, Edits]) -> pd.DataFrame:
    changes = [
        (table.name, row, column.name, value, *some[row])
        for column, some in edits.items()
        for row, value in zip(some, column.written(np.array(list(some))).to_pylist(), strict=True)
    ]
    return pd.DataFrame(changes, columns=CHANGE_FIELDS).sort_values("row", kind="stable")


def write_repaired(table: CheckedTable, out: Path, *, blank_placeholders: bool) -> pd.DataFrame:
    """Write all other cells as they were written, and return the changes."""
    edits = find_edits(table, blank_placeholders=blank_placeholders)
    separator = _SEPARATORS.get(out.suffix.lower())
    if separator is None and out.suffix.lower() != ".parquet":
        raise LidsError(f"Cannot tell how to write {out}; end it in .csv, .tsv or .parquet.")
    make_folder(out.parent)
    with writing(out, [table.table.path]) as draft:
        if separator:
            _disarm_formulas(table, edits)
            texts = {p.name: _as_text(_edited(table, p.name, edits)) for p in table.profiles}
            header = [for_spreadsheet(name) for name in texts]
            pd.DataFrame(texts).to_csv(
                draft, sep=separator, index=False, header=header, lineterminator="\n"
            )
        else:
            cells = {p.name: _edited(table, p.name, edits) for p in table.profiles}
            typed = repair(table, edits).set_axis(list(cells), axis=1)
            for column in table.columns:  # typing would turn a stray cell into a missing value
                lost = typed[column.name].isna().to_numpy() & ~column.is_missing[column.codes]
                lost[list(edits.get(column, ()))] = False
                if column.is_written and lost.any():
                    typed[column.name] = to_series(cells[column.name])
            typed.to_parquet(draft, index=False)
    return list_changes(table, edits)


def _as_text(cells: pa.Array) -> "pd.Series[str]":
    return to_series(cells if "string" in str(cells.type) else as_texts(cells))


def _disarm_formulas(table: CheckedTable, edits: dict[CheckedColumn, Edits]) -> None:
    """Text that a spreadsheet would run gets an apostrophe, which is listed as a change too."""
    for column in table.columns:
        if not column.is_written or column.is_plain:
            continue
        is_text = (
            np.isnan(column.values)
            & ~column.is_missing
            & matches(column.distinct, r"^\s*[^\w\s]|^\s")
        )
        places = np.flatnonzero(is_text)
        texts = dict(zip(places.tolist(), column.distinct.take(places).to_pylist(), strict=True))
        risky = [at for at, text in texts.items() if for_spreadsheet(text) != text]
        own = edits.get(column, {})
        for row in np.flatnonzero(np.isin(column.codes, risky)).tolist():
            own.setdefault(row, (texts[column.codes[row]], "formula"))
        for row, (text, kind) in own.items():
            if column.is_text or kind == "formula":
                own[row] = for_spreadsheet(text), kind
        if own:
            edits[column] = own


def write_changes(changes: pd.DataFrame, out: Path, sources: Sequence[str]) -> None:
    cells = changes.astype(object).map(for_spreadsheet)
    for name in ("value", "new_value"):  # a negative number is no formula
        is_number = pd.to_numeric(changes[name], errors="coerce").notna()
        cells[name] = cells[name].mask(is_number, changes[name])
    with writing(out, sources) as draft:
        cells.to_csv(draft, index=False, lineterminator="\n")


def refuse_sources(paths: Sequence[Path], sources: Sequence[str]) -> None:
    files = [
        locate(source).file for source in sources if os.path.lexists(source) or ".zip" in source
    ]
    for path in paths:
        for file in (each for each in files if isinstance(each, Path)):
            is_inside = Path(os.path.realpath(path)).is_relative_to(file.resolve())
            if is_inside or (os.path.exists(path) and path.samefile(file)):  # noqa: PTH110 - never raises
                raise LidsError(
                    f"{path} is an input, which is never written to. Give another name."
                )
