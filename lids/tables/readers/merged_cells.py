"""Find the cells of a sheet that are merged."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from .sheet_markup import (
    TABLE,
    CellRange,
    open_document_cells,
    wrap_markup_errors,
)


def has_merged_cells(path: Path) -> bool:
    """Say no where a search for their tag can, which is quicker than parsing each sheet twice."""
    if not zipfile.is_zipfile(path):
        return True
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if "sheet" in name or name == "content.xml"]
        for name in names:
            content = archive.read(name)
            if name.endswith(".bin") or b"mergeCell" in content or b"rows-spanned" in content:
                return True
    return not names


def load_sheet(
    workbook: CalamineWorkbook, name: str, path: Path, *, is_merged: bool
) -> tuple[CalamineSheet, list[CellRange]]:
    """Return a sheet with its merged cells."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=is_merged)
    except MergedCellsNotSupported:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        return sheet, list(_open_document_ranges(path, name))
    return sheet, sheet.merged_cell_ranges if is_merged else []


def _open_document_ranges(path: Path, name: str) -> Iterator[CellRange]:
    with zipfile.ZipFile(path) as archive, wrap_markup_errors():
        for sheet, (top, left), cell in open_document_cells(archive):
            if sheet == name and (rows := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
                yield (top, left), (top + rows - 1, left)
