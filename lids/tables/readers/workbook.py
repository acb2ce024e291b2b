"""Excel and OpenDocument workbooks, one table for each sheet."""

import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from .base import Batch, TableReader
from .grid import layout_warnings, rows_to_table, to_batch
from .layout import HEAD_ROWS, find_layout
from .objects import to_text

# A sheet is unpacked into memory whole.
MOST_SHEET_BYTES = 2 << 30
MOST_SHEET_CELLS = 100_000_000


@dataclass(kw_only=True)
class SheetReader(TableReader):
    cells: pa.Table

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        yield to_batch(self.cells, self.columns, Counter(), is_first=True, is_last=True)


def open_workbook(location: Location, options: TextOptions) -> list[TableReader]:
    with location.on_disk() as path, path.open("rb") as stream:
        _check_size(path)
        workbook = CalamineWorkbook.from_filelike(stream)
    names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    sheets: list[TableReader] = []
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.height * sheet.width > MOST_SHEET_CELLS:
            raise UnreadableFileError(f"a sheet has over {MOST_SHEET_CELLS:,} cells")
        rows = [[_cell_text(cell) for cell in row] for row in sheet.to_python()]
        while rows and not "".join(rows[-1]).strip():
            rows.pop()
        if isinstance(options.header, int) and sheet.start:
            rows = rows[max(options.header - 1 - sheet.start[0], 0) :]
        start = next((n for n, row in enumerate(rows) if "".join(row).strip()), None)
        if start is None:
            continue
        layout = find_layout(rows[start : start + HEAD_ROWS], options.header)
        width = max(len(layout.names), sheet.width)
        sheets.append(
            SheetReader(
                columns=layout.names + [""] * (width - len(layout.names)),
                member=name,
                separator=",",  # numbers are spelled here, with a decimal point
                warnings=layout_warnings(layout, options),
                cells=rows_to_table(rows[start + layout.body :], width, Counter()),
            )
        )
    if not sheets:
        raise UnreadableFileError(
            "every sheet is empty" + " from that row on" * bool(options.header)
        )
    return sheets


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if any(entry.file_size > MOST_SHEET_BYTES for entry in archive.infolist()):
                raise UnreadableFileError(f"a sheet unpacks to over {MOST_SHEET_BYTES >> 30} GB")


def _cell_text(cell: Any) -> str:
    if type(cell) is not float:
        return to_text(cell)
    # Spreadsheets keep every number as a float. A fourth decimal shows that 1.234 is no thousand.
    text = str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
