"""The rows of CSV, TSV and their relatives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from ...errors import UnreadableFileError
from .base import Batch, SplitError, TableReader, rows_a_batch
from .dialect import LONGEST_RECORD, Dialect, split_lines
from .grid import may_hold_filler, rows_to_table, to_batch
from .quoting import Quotes, count_of
from .text import Span, TextFile

_CHUNK_BYTES = 1 << 20  # Arrow parses fastest what fits the cache


@dataclass(kw_only=True)
class DelimitedReader(TableReader):
    file: TextFile
    dialect: Dialect
    span: Span  # of the rows of data
    header_notes: Counter[str]  # from decoding the header

    def parts(self) -> Sequence[Span]:
        return self.file.split(self.span, self._find_record)

    def _find_record(self, data: bytes) -> int | None:
        """Return the offset of a line from which all records have the table's width."""
        lines = split_lines(data.decode("latin-1"))[:-1]
        for skipped in range(min(len(lines), 200)):
            records = islice(self.dialect.records(lines[skipped:], is_last=False), 20)
            widths = {len(record) for _, record in records}
            if len(widths) == 1 and widths.pop() >= len(self.columns) - 1:
                return sum(map(len, lines[:skipped]))
        return None

    def batches(self, part: Span | None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        span = part or self.span
        is_first, unread = span[0] == self.span[0], b""
        for raw, ends_part in self.file.blocks(span):
            notes = self.header_notes.copy() if is_first else Counter[str]()
            block = unread + self.file.to_utf8(raw, notes)
            is_last = ends_part and span[1] == self.span[1]
            if columns and not is_last and (batch := self._parse_some(block, columns, notes)):
                yield batch
                is_first, unread = False, b""
                continue
            cells, unread = self._parse_regular(block, is_last=is_last) or self._parse_any(
                block, notes, is_last=is_last
            )
            if unread and ends_part:
                raise SplitError
            if len(unread) > LONGEST_RECORD:
                raise UnreadableFileError("a quote is opened and never closed")
            yield to_batch(cells, self.columns, notes, block, is_first=is_first, is_last=is_last)
            is_first = False

    def _parse_some(
        self, block: bytes, columns: Sequence[str], notes: Counter[str]
    ) -> Batch | None:
        """Convert only some columns, if they suffice to show that every row is data."""
        # The last column shows whether a quote was left open.
        wanted = {*columns, self.columns[-1]}
        kept = {str(at): name for at, name in enumerate(self.columns) if name in wanted}
        if len(kept) == len(self.columns):
            return None
        cells, unread = self._parse_regular(block, [*kept], is_last=False) or (None, b"")
        if cells is None or unread or may_hold_filler(cells, [*kept.values()]):
            return None
        return Batch(cells.num_rows, dict(zip(kept.values(), cells.columns, strict=True)), +notes)

    def _parse_regular(
        self, block: bytes, kept: Sequence[str] = (), *, is_last: bool
    ) -> tuple[pa.Table, bytes] | None:
        """The quick way, for a block of full records whose quotes are in their places."""
        dialect = self.dialect
        if dialect.skips_spaces or dialect.escape or len(dialect.separator.encode()) > 1:
            return None
        has_quotes = dialect.quote.encode() in block
        cells = self._read_csv(block, kept, has_quotes=has_quotes)
        if not has_quotes:
            return None if cells is None else (cells, b"")
        if cells is not None and _has_a_row_for_each_line(cells, block):
            # Programs that write tabs often know no quoting, so that a quote is only text.
            is_text = dialect.separator == "\t" and Quotes(block, dialect).close_early()
            return None if is_text else (cells, b"")
        quotes = Quotes(block, dialect)
        if not quotes.are_in_place() or quotes.may_enclose_rows(len(self.columns)):
            return None
        if (end := quotes.end_of_records()) < len(block):
            cells = None if is_last else self._read_csv(block[:end], kept, has_quotes=True)
        return None if cells is None else (cells, block[end:])

    def _read_csv(self, block: bytes, kept: Sequence[str], *, has_quotes: bool) -> pa.Table | None:
        names = [str(position) for position in range(len(self.columns))]
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(block),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=_CHUNK_BYTES
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.separator,
                    quote_char=self.dialect.quote,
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

    def _parse_any(
        self, block: bytes, notes: Counter[str], *, is_last: bool
    ) -> tuple[pa.Table, bytes]:
        """Return the cells, and the start of a record that goes on in the next block."""
        lines, width = split_lines(block.decode()), len(self.columns)
        records = self.dialect.records(lines, notes, is_last=is_last)
        pieces, done = [rows_to_table([], width, notes)], 0
        while some := list(islice(records, rows_a_batch(width) // 16)):
            done = some[-1][0]
            pieces.append(rows_to_table((record for _, record in some), width, notes))
        return pa.concat_tables(pieces), "".join(lines[done:]).encode()


def _has_a_row_for_each_line(cells: pa.Table, block: bytes) -> bool:
    """If so, no stray quote has swallowed a line end."""
    lines = (count_of(block, "\n") or count_of(block, "\r")) + (not block.endswith((b"\n", b"\r")))
    return cells.num_rows == lines and not cells.columns[-1][-1].as_py().endswith(("\n", "\r"))
