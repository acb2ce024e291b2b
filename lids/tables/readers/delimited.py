"""The rows of CSV, TSV and their relatives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa

from ...errors import UnreadableFileError
from .base import Batch, SplitError, TableReader, rows_a_batch
from .dialect import LONGEST_RECORD, Dialect, split_lines
from .fields import split_fields
from .grid import may_hold_filler, rows_to_table, to_batch
from .text import Span, TextFile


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
            cells, unread = self._parse_regular(block, range(len(self.columns)))
            # A quote that stays open for good is a stray one.
            if cells is None or (unread and is_last) or len(unread) > LONGEST_RECORD:
                cells, unread = self._parse_any(block, notes, is_last=is_last)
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
        wanted = set(columns)
        kept = {at: name for at, name in enumerate(self.columns) if name in wanted}
        if len(kept) in (0, len(self.columns)):
            return None
        cells, unread = self._parse_regular(block, [*kept])
        if cells is None or unread or may_hold_filler(cells, [*kept.values()]):
            return None
        return Batch(cells.num_rows, dict(zip(kept.values(), cells.columns, strict=True)), +notes)

    def _parse_regular(self, block: bytes, kept: Sequence[int]) -> tuple[pa.Table | None, bytes]:
        """The quick way, for a block of full records whose quotes are in their places."""
        columns, unread = split_fields(block, self.dialect, len(self.columns), kept) or ([], b"")
        return pa.table(columns, [*map(str, kept)]) if columns else None, unread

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
