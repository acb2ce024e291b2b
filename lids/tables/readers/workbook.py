"""Excel and OpenDocument workbooks: a table for each sheet, or several where it holds several."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from .base import Batch, TableReader
from .grid import rows_to_table, to_batch
from .kinds import filled
from .layout import find_layout
from .members import layout_warnings, name_members
from .merged_cells import has_merged_cells, load_sheet
from .objects import to_text
from .padded_numbers import find_padding, pad
from .sections import Records, Section, find_breaks, find_sections
from .sheet_markup import CellRange

# A sheet is unpacked into memory whole.
MOST_SHEET_BYTES = 2 << 30
MOST_SHEET_CELLS = 100_000_000
_LEAST_ROWS = 3  # of a table that stands beside another
_DECIMAL_COMMA = re.compile(r"\W*\d[\d. ]*,\d+\W*")

Grid = list[list[str]]


@dataclass(kw_only=True)
class SheetReader(TableReader):
    cells: pa.Table
    is_table: bool

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        yield to_batch(self.cells, self.columns, Counter(), is_first=True, is_last=True)


@dataclass(frozen=True)
class _Area:
    """Some cells of a sheet, and the row and column, from 0, of the first."""

    rows: Grid
    top: int
    left: int

    def records(self, position: int, count: int) -> Records:
        return list(enumerate(self.rows[position : position + count], position + 1))

    def line_at(self, position: int) -> int:
        return self.top + position + 1


def open_workbook(location: Location, options: TextOptions) -> list[TableReader]:
    tables: list[SheetReader] = []
    with location.on_disk() as path, path.open("rb") as stream:
        _check_size(path)
        workbook = CalamineWorkbook.from_filelike(stream)
        names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        is_merged, padding = has_merged_cells(path), find_padding(path, names)
        for name in names:
            sheet, merged = load_sheet(workbook, name, path, is_merged=is_merged)
            if sheet.height * sheet.width > MOST_SHEET_CELLS:
                raise UnreadableFileError(f"a sheet has over {MOST_SHEET_CELLS:,} cells")
            values: list[list[Any]] = sheet.to_python()
            top, left = sheet.start or (0, 0)
            for (row, column), pattern in padding.get(name, {}).items():
                if 0 <= row - top < len(values) and 0 <= column - left < len(values[0]):
                    values[row - top][column - left] = pad(
                        values[row - top][column - left], pattern
                    )
            rows = _to_texts(values)
            above = max(options.header - 1 - top, 0) if isinstance(options.header, int) else 0
            tables += _sheet_tables(name, _Area(rows[above:], top + above, left), merged, options)
    if not tables:
        raise UnreadableFileError("every sheet is empty" + " from that row" * bool(options.header))
    _set_notes_aside(tables)
    return [*tables]


def _set_notes_aside(sheets: Sequence[SheetReader]) -> None:
    """A cover sheet or a sheet of notes does not keep a workbook's one table from being read."""
    tables = [sheet for sheet in sheets if sheet.is_table and not sheet.is_secondary]
    notes = [sheet for sheet in sheets if not sheet.is_table]
    if len(tables) == 1 and notes:
        for sheet in notes:
            sheet.is_secondary = True
        listed = ", ".join(repr(sheet.member) for sheet in notes[:5])
        tables[0].warnings.append(f"the other sheets look like notes; member= reads one ({listed})")


def _sheet_tables(
    name: str, whole: _Area, merged: Sequence[CellRange], options: TextOptions
) -> list[SheetReader]:
    tables: list[SheetReader] = []
    titles, sizes = [], []
    for area in _side_by_side(whole):
        breaks = find_breaks(area.rows)
        for section in find_sections(area.records, 0, breaks, options.header):
            tables.append(table := _reader(name, area, section, merged, options))
            titles.append(section.title)
            sizes.append(table.cells.num_rows * len(table.columns))
    if tables:
        name_members(tables, titles, sizes, name, is_sheet=True)
    return tables


def _reader(
    name: str, area: _Area, section: Section, merged: Sequence[CellRange], options: TextOptions
) -> SheetReader:
    rows, names = area.rows[section.start : section.stop], section.layout.names
    for (top, left), (bottom, _) in merged:
        first, column = top - area.top - section.start, left - area.left
        if 0 <= first < len(rows) and 0 <= column < len(rows[0]):
            for row in rows[first + 1 : first + 1 + bottom - top]:
                row[column] = rows[first][column]
    width = max(len(names), len(area.rows[0]))
    return SheetReader(
        columns=names + [""] * (width - len(names)),
        member=name,
        is_table=section.is_table,
        separator=",",  # numbers are written here, with a decimal point
        warnings=layout_warnings(
            section, options, lambda row: area.line_at(section.top + row), area.line_at
        ),
        cells=rows_to_table(rows, width, Counter()),
    )


def _side_by_side(whole: _Area) -> Iterator[_Area]:
    """Cut at the empty columns between tables. One that only spaces a table out is no cut."""
    width = len(whole.rows[0]) if whole.rows else 0
    is_used = [any(row[at].strip() for row in whole.rows) for at in range(width)]
    runs = [[*run] for used, run in groupby(range(len(is_used)), is_used.__getitem__) if used]
    cuts, last_row = [0], None
    for run in runs if len(runs) > 1 else []:
        rows = [row[run[0] : run[-1] + 1] for row in whole.rows]
        full = [at for at, row in enumerate(rows) if filled(row) > 1]
        if len(full) >= _LEAST_ROWS:
            if last_row not in (None, full[-1]) and find_layout(rows[full[0] :]).is_plain:
                cuts.append(run[0])
            last_row = full[-1]
    for start, stop in zip(cuts, [*cuts[1:], None], strict=True):
        rows = [row[start:stop] for row in whole.rows] if len(cuts) > 1 else whole.rows
        while rows and not "".join(rows[-1]).strip():
            rows.pop()
        if rows:
            first = next(at for at, row in enumerate(rows) if "".join(row).strip())
            yield _Area(rows[first:], whole.top + first, whole.left + start)


def _check_size(path: Path) -> None:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if any(entry.file_size > MOST_SHEET_BYTES for entry in archive.infolist()):
                raise UnreadableFileError(f"a sheet unpacks to over {MOST_SHEET_BYTES >> 30} GB")


def _to_texts(rows: list[list[Any]]) -> Grid:
    has_commas = any(
        "," in c and _DECIMAL_COMMA.fullmatch(c) for r in rows for c in r if type(c) is str
    )
    if has_commas:
        return [[_unmistakable_text(cell) for cell in row] for row in rows]
    return [
        [
            c if type(c) is str else repr(c) if type(c) is float and c % 1 else _cell_text(c)
            for c in row
        ]
        for row in rows
    ]


def _cell_text(cell: Any) -> str:
    if type(cell) is not float:
        return to_text(cell)
    # Spreadsheets keep every number as a float.
    return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)


def _unmistakable_text(cell: Any) -> str:
    """Beside numbers that are typed as 1,5, a fourth decimal shows that 1.234 is no thousand."""
    text = _cell_text(cell)
    return text + "0" if type(cell) is float and text[-4:-3] == "." and "e" not in text else text
