"""CSV, TSV and their relatives."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from . import text
from .base import Batch, NotATableError, SplitError, TableReader, rows_a_batch
from .dialect import LONGEST_RECORD, ONE_COLUMN, Dialect, find_dialect, split_lines
from .grid import layout_warnings, may_hold_filler, rows_to_table, to_batch
from .layout import HEAD_ROWS, find_layout

_HEAD_BYTES = 1 << 18
_CHUNK_BYTES = 1 << 20  # Arrow parses fastest what fits the cache
_REPLACEMENT = "\ufffd".encode()
_IMPOSTORS = {
    re.compile(rb"version https://git-lfs"): "a Git LFS pointer; fetch the file with git lfs pull",
    re.compile(rb"\s*<(!doctype|html|\?xml|table|head)", re.I): "a web page or XML, not a table",
    re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:'): "JSON, and not one record on each line",
    re.compile(rb"(.\0){4}|(\0.){4}", re.S): "binary, or UTF-16 without a byte-order mark",
    re.compile(rb"([^\1-\x08]{0,200}[\1-\x08]){8}|%PDF"): "binary, not text",
}


@dataclass(kw_only=True)
class DelimitedReader(TableReader):
    location: Location
    encoding: str | None
    dialect: Dialect
    start: int  # the first byte of data

    def parts(self) -> Sequence[text.Span]:
        return text.split(self.location, self.start, self._find_record, self.encoding)

    def _find_record(self, data: bytes) -> int | None:
        """Return the offset of a line from which all records have the table's width."""
        lines = split_lines(data.decode("latin-1"))[:-1]
        for skipped in range(min(len(lines), 200)):
            records = islice(self.dialect.records(lines[skipped:], is_last=False), 20)
            widths = {len(record) for _, record in records}
            if len(widths) == 1 and widths.pop() >= len(self.columns) - 1:
                return sum(map(len, lines[:skipped]))
        return None

    def batches(
        self, part: text.Span | None = None, columns: Sequence[str] = ()
    ) -> Iterator[Batch]:
        span = part or (self.start, None)
        is_first, unread = span[0] == self.start, b""
        for raw, ends_part in text.blocks(self.location, span, encoding=self.encoding):
            notes = Counter[str]()
            block = unread + text.to_utf8(raw, self.encoding)
            if block is not raw or self.encoding:
                lost = block.count(_REPLACEMENT) - (0 if self.encoding else raw.count(_REPLACEMENT))
                notes["characters that could not be decoded"] = lost
            is_last = ends_part and span[1] is None
            if columns and not is_last and (batch := self._parse_some(block, columns, notes)):
                yield batch
                is_first, unread = False, b""
                continue
            cells, unread = self._parse_regular(block), b""
            if cells is None:
                cells, unread = self._parse_any(block, notes, is_last=is_last)
            if unread and ends_part:
                raise SplitError
            if len(unread) > LONGEST_RECORD:
                raise UnreadableFileError("a quote is opened and never closed")
            yield to_batch(cells, self.columns, notes, is_first=is_first, is_last=is_last)
            is_first = False

    def _parse_some(
        self, block: bytes, columns: Sequence[str], notes: Counter[str]
    ) -> Batch | None:
        """Convert only some columns, if they suffice to show that every row is data."""
        # The last column shows whether a quote was left open.
        wanted = {*columns, self.columns[-1]}
        kept = {str(at): name for at, name in enumerate(self.columns) if name in wanted}
        if len(kept) == len(self.columns) or (cells := self._parse_regular(block, [*kept])) is None:
            return None
        if may_hold_filler(cells, [*kept.values()]):
            return None
        return Batch(cells.num_rows, dict(zip(kept.values(), cells.columns, strict=True)), +notes)

    def _parse_regular(self, block: bytes, kept: Sequence[str] = ()) -> pa.Table | None:
        """The quick way, for a block with one full record on each line."""
        dialect = self.dialect
        if dialect.skips_spaces or dialect.escape:
            return None
        names = [str(position) for position in range(len(self.columns))]
        has_quotes = dialect.quote.encode() in block
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=_CHUNK_BYTES
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.separator,
                    quote_char=dialect.quote,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    check_utf8=False,
                    include_columns=kept,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if not has_quotes:
            return cells
        # Arrow lets a stray quote swallow line ends without complaint.
        ends_open = cells.column(names[-1])[-1].as_py().endswith(("\n", "\r"))
        lines = (block.count(b"\n") or block.count(b"\r")) + (not block.endswith((b"\n", b"\r")))
        return cells if cells.num_rows == lines and not ends_open else None

    def _parse_any(
        self, block: bytes, notes: Counter[str], *, is_last: bool
    ) -> tuple[pa.Table, bytes]:
        """Return the cells, and the start of a record that goes on in the next block."""
        lines, width = split_lines(block.decode()), len(self.columns)
        records = self.dialect.records(lines, is_last=is_last)
        pieces, done = [rows_to_table([], width, notes)], 0
        while some := list(islice(records, rows_a_batch(width) // 16)):
            done = some[-1][0]
            pieces.append(rows_to_table((record for _, record in some), width, notes))
        return pa.concat_tables(pieces), "".join(lines[done:]).encode()


def open_delimited(
    location: Location, options: TextOptions, *, is_doubtful: bool
) -> DelimitedReader:
    """Find the table in a text file. A doubtful one has to look like a table to count as one."""
    refusal = NotATableError if is_doubtful else UnreadableFileError
    head, is_whole = b"", False
    above = options.header - 1 if isinstance(options.header, int) else 0
    for block, is_whole in text.blocks(location, size=_HEAD_BYTES, encoding=options.encoding):
        head += block
        if is_whole or head.count(b"\n") > above + 20 or len(head) > LONGEST_RECORD // 8:
            break
    start = len(codecs.BOM_UTF8) * head.startswith(codecs.BOM_UTF8)
    for pattern, kind in _IMPOSTORS.items():
        if pattern.match(head[start:4096]):
            raise refusal(f"it is {kind}")
    lines = split_lines(text.to_utf8(head[start:], options.encoding).decode())[above:]
    if above and not lines:
        raise refusal(f"it has no line {options.header} to take the header from")
    if is_doubtful and len(lines) < 2:
        raise NotATableError("it holds at most one line")
    dialect, regular = find_dialect(lines, options.sep)
    while True:
        records = list(islice(dialect.records(lines, is_last=is_whole), HEAD_ROWS))
        rows = [record for _, record in records]
        if not any(cell.strip(" \t,;|") and cell.strip() for row in rows for cell in row):
            raise refusal("it is empty")
        layout = find_layout(rows, options.header)
        # One name above values such as 1,5 heads one column; it is not a title above two.
        is_lone_name = layout.body == layout.skipped == len(rows[0]) == 1
        if options.sep or not (
            is_lone_name and len(layout.names) == 2 and dialect.separator == ","
        ):
            break
        dialect = ONE_COLUMN
    if is_doubtful and (
        dialect == ONE_COLUMN or regular < 0.75 or len(rows) < 2 or _is_prose(rows)
    ):
        raise NotATableError("it holds no table with a regular number of columns")
    if layout.body:
        ends = islice(text.LINE_END.finditer(head), above + records[layout.body - 1][0] - 1, None)
        start = next((end.end() for end in ends), len(head))
    return DelimitedReader(
        # ARFF exports quote their names one way and their values another.
        columns=[name.strip('"') for name in layout.names]
        if dialect.quote == "'"
        else layout.names,
        separator=dialect.separator,
        warnings=layout_warnings(layout, options),
        location=location,
        encoding=options.encoding,
        dialect=dialect,
        start=start,
    )


def _is_prose(rows: list[list[str]]) -> bool:
    """Sentences with one comma each are regular too, but no cell of theirs is a single word."""
    cells = [cell.strip() for row in rows for cell in row]
    return sum(" " in cell for cell in cells) > 0.8 * len(cells)
