"""Numbers that a sheet's format pads with zeros, as it does postcodes.

calamine gives no formats. What does is ten times slower, so only files with such a format pay.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from .sheet_markup import (
    Cell,
    binary_number_formats,
    binary_number_styles,
    open_document_cells,
    wrap_markup_errors,
)

# 00000, and the likes of 000-00-0000 and [<=99999]00000;00000-0000
_PADDING = re.compile(r"(?:\[[^\]]*\])*(00[-0 \\]*)(;.*)?")
_IN_XLSX = re.compile(rb'formatCode="(\[[^\]]*\])*00[-0 \\]*[";]')
_IN_XLS = re.compile(rb"(?s)\x1e\x04.{6}[\0\1](\[[^\]]{1,40}\]\0?)*0\0?0")
_IN_ODS = re.compile(rb'min-integer-digits="([2-9]|\d\d)"')
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"

Formats = Iterator[tuple[str, Cell, str]]  # a sheet, a cell and its number format


def find_padding(path: Path, sheets: Sequence[str]) -> dict[str, dict[Cell, str]]:
    """Return, for each sheet, the cells whose format adds zeros, with a pattern such as 000-00."""
    found: dict[str, dict[Cell, str]] = {}
    with wrap_markup_errors():
        for sheet, cell, number_format in _formats(path, sheets):
            if padding := _PADDING.fullmatch(number_format):
                found.setdefault(sheet, {})[cell] = padding[1].replace("\\", "")
    return found


def pad(value: object, pattern: str) -> object:
    """Write a whole number as the sheet shows it. Any other value stays."""
    if not isinstance(value, int | float) or isinstance(value, bool) or value < 0 or value % 1:
        return value
    digits = str(int(value)).zfill(pattern.count("0"))
    return (
        digits if len(digits) > pattern.count("0") else pattern.replace("0", "{}").format(*digits)
    )


def _formats(path: Path, sheets: Sequence[str]) -> Formats:
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            yield from _xls_formats(path.read_bytes())
            return
    with zipfile.ZipFile(path) as archive:
        parts = archive.NameToInfo
        if "xl/styles.xml" in parts and _IN_XLSX.search(archive.read("xl/styles.xml")):
            yield from _xlsx_formats(path)
        elif "xl/styles.bin" in parts:
            yield from _xlsb_formats(archive, sheets)
        elif "content.xml" in parts:
            yield from _ods_formats(archive)


def _xlsx_formats(path: Path) -> Formats:
    import openpyxl

    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # programs often write them wrongly
            for row in sheet.iter_rows():
                for cell in (cell for cell in row if cell.value is not None):
                    yield sheet.title, (cell.row - 1, cell.column - 1), cell.number_format or ""


def _xls_formats(content: bytes) -> Formats:
    if not _IN_XLS.search(content):
        return
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            logfile=io.StringIO(),
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError) as error:
        raise ValueError(error) from error
    for sheet in book.sheets():
        for top, row in enumerate(sheet.get_rows()):
            for left, cell in enumerate(row):
                if cell.ctype == xlrd.XL_CELL_NUMBER:
                    style = book.xf_list[cell.xf_index]
                    yield (
                        sheet.name,
                        (top, left),
                        book.format_map[style.format_key].format_str or "",
                    )


def _xlsb_formats(archive: zipfile.ZipFile, sheets: Sequence[str]) -> Formats:
    formats = binary_number_formats(archive)
    for sheet in sheets if any(map(_PADDING.fullmatch, formats)) else ():
        yield from ((sheet, cell, formats[at]) for cell, at in binary_number_styles(archive, sheet))


def _ods_formats(archive: zipfile.ZipFile) -> Formats:
    """A cell holds the text that it shows, which with zeros for its digits is its format."""
    styled = {"content.xml", "styles.xml"} & archive.NameToInfo.keys()
    if any(_IN_ODS.search(archive.read(part)) for part in styled):
        for sheet, place, cell in open_document_cells(archive):
            shown = "".join(cell[-1].itertext())
            if cell.get(_VALUE_TYPE) == "float" and shown.startswith("0"):
                yield sheet, place, re.sub(r"\d", "0", shown)
