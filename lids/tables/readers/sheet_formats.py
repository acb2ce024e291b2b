"""What a sheet shows beyond its values: merged cells, and numbers that are padded with zeros."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, MergedCellsNotSupported

from .base import damaged

Cell = tuple[int, int]  # row and column, from 0
CellRange = tuple[Cell, Cell]  # both ends are in it

# 00000, and the likes of 000-00-0000 and [<=99999]00000;00000-0000
_PADDING = re.compile(r"(?:\[[^\]]*\])*(00[-0 \\]*)(;.*)?")
_PADDING_STYLE = re.compile(rb'formatCode="(\[[^\]]*\])*00[-0 \\]*[";]')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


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
    with zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
    try:
        tables = ElementTree.fromstring(content).iter(f"{_TABLE}table")
        for table in (each for each in tables if each.get(f"{_TABLE}name") == name):
            top = 0
            for row in table.iter(f"{_TABLE}table-row"):
                left = 0
                for cell in row:
                    if (rows := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                        yield (top, left), (top + rows - 1, left)
                    left += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                top += int(row.get(f"{_TABLE}number-rows-repeated", 1))
    except (ElementTree.ParseError, ValueError) as error:
        raise damaged(error) from error


def padded_numbers(path: Path) -> dict[str, dict[Cell, str]]:
    """Return, for each sheet of an .xlsx file, the text of the numbers whose format adds zeros."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        has_styles = "xl/styles.xml" in archive.NameToInfo
        if not (has_styles and _PADDING_STYLE.search(archive.read("xl/styles.xml"))):
            return {}
    # calamine gives no formats. openpyxl does and is ten times slower, so only such files pay.
    import openpyxl

    found: dict[str, dict[Cell, str]] = {}
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        try:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # programs often write them wrongly
                found[sheet.title] = {
                    (cell.row - 1, cell.column - 1): text
                    for row in sheet.iter_rows()
                    for cell in row
                    if (text := _padded(cell.value, cell.number_format))
                }
        except (ElementTree.ParseError, LookupError, TypeError, ValueError) as error:
            raise damaged(error) from error
    return found


def _padded(value: object, number_format: str | None) -> str | None:
    if not isinstance(value, int | float) or isinstance(value, bool) or value < 0 or value % 1:
        return None
    if not (found := _PADDING.fullmatch(number_format or "")):
        return None
    pattern = found[1].replace("\\", "")
    digits = str(int(value)).zfill(pattern.count("0"))
    if len(digits) > pattern.count("0"):
        return digits
    return pattern.replace("0", "{}").format(*digits)
