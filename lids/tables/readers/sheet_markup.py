"""Walk the parts of .ods and .xlsb files that calamine leaves out: formats and merged cells."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree
from zipfile import ZipFile

from .base import damaged

Cell = tuple[int, int]  # row and column, from 0
CellRange = tuple[Cell, Cell]  # both ends are in it

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# Types of record, as [MS-XLSB] section 2.3.2 numbers them.
_ROW, _NUMBER_FORMAT, _STYLE, _SHEET, _CELL_STYLES = 0, 44, 47, 156, 617
_NUMBERS = (2, 5, 9)


@contextmanager
def wrap_markup_errors() -> Iterator[None]:
    try:
        yield
    except (ElementTree.ParseError, LookupError, TypeError, ValueError, struct.error) as error:
        raise damaged(error) from error


def open_document_cells(archive: ZipFile) -> Iterator[tuple[str, Cell, ElementTree.Element]]:
    """Yield each cell that holds something, with its sheet and place, as often as it repeats."""
    for table in ElementTree.fromstring(archive.read("content.xml")).iter(f"{TABLE}table"):
        name, top = table.get(f"{TABLE}name", ""), 0
        for row in table.iter(f"{TABLE}table-row"):
            rows, left = int(row.get(f"{TABLE}number-rows-repeated", 1)), 0
            for cell in row:
                columns = int(cell.get(f"{TABLE}number-columns-repeated", 1))
                for down in range(rows if len(cell) else 0):
                    yield from ((name, (top + down, left + n), cell) for n in range(columns))
                left += columns
            top += rows


def binary_number_formats(archive: ZipFile) -> list[str]:
    """Return the custom number format of each style that a cell may have."""
    codes = dict[int, str]()
    styles: list[str] | None = None
    for kind, data in _records(archive.read("xl/styles.bin")):
        if kind == _NUMBER_FORMAT:
            codes[int.from_bytes(data[:2], "little")] = _text(data, 2)
        elif kind == _CELL_STYLES:
            styles = []
        elif kind == _STYLE and styles is not None:
            styles.append(codes.get(int.from_bytes(data[2:4], "little"), ""))
    return styles or []


def binary_number_styles(archive: ZipFile, sheet: str) -> Iterator[tuple[Cell, int]]:
    row = 0
    for kind, data in _sheet_records(archive, sheet):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", data)
        elif kind in _NUMBERS:
            column, style = struct.unpack_from("<II", data)
            yield (row, column), style & 0xFFFFFF


def _sheet_records(archive: ZipFile, sheet: str) -> Iterator[tuple[int, bytes]]:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.bin.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for kind, data in _records(archive.read("xl/workbook.bin")):
        if kind == _SHEET and _text(data, 12 + 2 * len(link := _text(data, 8))) == sheet:
            yield from _records(archive.read("xl/" + targets[link].removeprefix("/xl/")))


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _number(part, at)
        size, at = _number(part, at)
        yield kind, part[at : (at := at + size)]


def _number(part: bytes, at: int) -> tuple[int, int]:
    """Read up to four bytes of seven bits each, and return the offset after them too."""
    number = 0
    for shift in range(0, 28, 7):
        byte, at = part[at], at + 1
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number, at


def _text(data: bytes, at: int) -> str:
    (length,) = struct.unpack_from("<I", data, at)
    return data[at + 4 : at + 4 + 2 * length].decode("utf-16-le")
