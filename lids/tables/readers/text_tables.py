"""Find the tables in a file of delimited or spaced text."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, islice

import numpy as np

from ...errors import UnreadableFileError
from ..options import TextOptions
from ..sources import Place
from ..stamps import size_of
from .base import NotATableError, TableReader
from .delimited import DelimitedReader
from .dialect import LONGEST_RECORD, ONE_COLUMN, SPACE, Dialect, split_lines
from .kinds import Row, are_alike, filled
from .layout import HEAD_ROWS, is_plain_header
from .members import layout_warnings, name_members
from .sections import MOST_CHANGES, Records, Section, find_breaks, find_sections
from .sniffing import Choice, find_dialect
from .text import HEAD_BYTES, TextFile, without_mark

# How far to look for empty rows, besides at the end: in any file, and in one that has titles.
SEARCHED_BYTES, SEARCHED_REPORT_BYTES = 8 << 20, 64 << 20
_LEAST_RECORDS = 20
_WINDOW_BYTES, _PIECE_BYTES, _TAIL_BYTES = 1 << 14, 1 << 17, 1 << 20
_IMPOSTORS = {
    re.compile(rb"version https://git-lfs"): "a Git LFS pointer; fetch the file with git lfs pull",
    re.compile(
        rb"\s*<(!doctype\s|\?xml\s|(html|table|head)(\s[^,\n]*)?>)", re.I
    ): "a web page or XML, not a table",
    re.compile(rb"%PDF-\d|%!PS|\{\\rtf"): "a document, not a table",
}


def open_text_tables(
    file: TextFile, options: TextOptions, *, is_doubtful: bool
) -> list[TableReader]:
    """A doubtful file has to look like a table to count as one."""
    above = options.header - 1 if isinstance(options.header, int) else 0
    text = _Text(file, above)
    for pattern, kind in _IMPOSTORS.items():
        if pattern.match(text.data[text.start :]):
            raise NotATableError(f"it is {kind}")
    if above and not text.lines:
        raise UnreadableFileError(f"it has no line {options.header} to take the header from")
    if not any(line.strip().strip(" \t,;|") for line in text.lines):
        raise NotATableError("it is empty")
    choice = find_dialect(text.lines, file.location.suffix, options.sep, is_last=text.is_whole)
    if is_doubtful and not (choice.is_regular and len(text.lines) > 1):
        raise NotATableError("it holds no table with a regular number of columns")
    text.dialect = choice.dialect
    head = text.read_head()
    if is_doubtful and _is_prose([row for _, row in head]):
        raise NotATableError("it holds no table with a regular number of columns")
    breaks = [head[at - 1][0] for at in find_breaks([row for _, row in head])]
    is_report = any(filled(row) < 2 for _, row in head[:_LEAST_RECORDS])
    if head[-1][0] < len(text.data) or not text.is_whole:
        breaks += text.later_breaks(head[-1][1], is_report=is_report)
    sections = find_sections(text.records, text.start, breaks, options.header)
    tables: list[TableReader] = [_reader(text, choice, each, options) for each in sections]
    sizes = [(each.stop or len(text.data)) - each.start for each in sections]
    name_members(tables, [each.title for each in sections], sizes, file.location.stem)
    return tables


class _OnDisk:
    """A file's bytes, read as they are sliced. A memory map would crash if the file were cut."""

    def __init__(self, path: Place) -> None:
        self._path, self._size = path, size_of(path)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, span: slice) -> bytes:
        start, stop, _ = span.indices(self._size)
        with self._path.open("rb") as stream:
            stream.seek(start)
            return stream.read(max(stop - start, 0))


class _Text:
    """A file, or the start of a packed one, from which records are read at any offset."""

    def __init__(self, file: TextFile, skipped_lines: int) -> None:
        self.file, self.dialect = file, ONE_COLUMN
        self._head: Records = []
        self.data: bytes | _OnDisk
        size = HEAD_BYTES
        while True:
            data, self.is_whole = file.head(size)
            self.data, body = data, without_mark(data)
            skipped = body.splitlines(keepends=True)[:skipped_lines] if skipped_lines else []
            self.start = len(self.data) - len(body) + sum(map(len, skipped))
            self.lines = self._decode(self.data[self.start :])
            records = islice(Dialect().records(self.lines, is_last=False), _LEAST_RECORDS)
            is_enough = self.is_whole or sum(1 for _ in records) == _LEAST_RECORDS
            if is_enough or (self.lines and size > LONGEST_RECORD // 8):
                break
            size *= 8
        self._line_end = b"\n" if b"\n" in data else b"\r"

    def _decode(self, data: bytes) -> list[str]:
        return split_lines(self.file.to_utf8(data).decode())

    def read_head(self) -> Records:
        """Few rows are enough where the first is plainly a header, and all have its width."""
        few = self.records(self.start, _LEAST_RECORDS)
        lines, rows = self.lines[:HEAD_ROWS], [row for _, row in few]
        is_even = "".join(lines).count(self.dialect.separator) == (len(rows[0]) - 1) * len(lines)
        self._head = (
            few if is_even and is_plain_header(rows) else self.records(self.start, HEAD_ROWS)
        )
        return self._head

    def records(self, position: int, count: int) -> Records:
        if position == self.start and self._head:
            return self._head[:count]
        size = min(_WINDOW_BYTES, 128 * (count + 1))
        while True:
            is_all = position + size >= len(self.data)
            raw = self.data[position : position + size].splitlines(keepends=True)
            raw = raw if is_all else raw[:-1]
            ends = [*accumulate(map(len, raw), initial=position)]
            lines = self._decode(self.data[position : ends[-1]])[: len(raw)]
            found = [*islice(self.dialect.records(lines, is_last=is_all), count)]
            is_long = size >= HEAD_BYTES and len(found) >= _LEAST_RECORDS
            if is_all or is_long or len(found) == count:
                return [(ends[done], row) for done, row in found]
            size *= 4

    def later_breaks(self, last_seen: Row, *, is_report: bool) -> list[int]:
        """Return the offsets, below the first rows, at which another table may start."""
        size, file = SEARCHED_REPORT_BYTES if is_report else SEARCHED_BYTES, self.file
        is_seekable = file.location.is_plain() and not file.is_wide
        if not self.is_whole and is_seekable:
            self.data = _OnDisk(file.location.file)
        elif not self.is_whole and size > len(self.data):
            self.data, self.is_whole = file.head(size)
        found = [*self._empty_rows(self.start, size)]
        if self.is_whole or is_seekable:
            found += self._empty_rows(max(len(self.data) - _TAIL_BYTES, size), len(self.data))
            found += self._changes(last_seen)
        return [*self._outside_quotes(sorted(found))]

    def _empty_rows(self, start: int, stop: int) -> Iterator[int]:
        mark = self.dialect.separator.encode()
        empty = re.compile(rb"[ %s]*[\r\n]" % re.escape(mark))
        for at in range(start, min(stop, len(self.data)), _PIECE_BYTES):
            piece = self.data[at : at + _PIECE_BYTES + _WINDOW_BYTES]
            characters = np.frombuffer(piece, np.uint8)[: _PIECE_BYTES + 1]
            is_end, after = characters[:-1] == ord(self._line_end), characters[1:]
            starts = (np.flatnonzero(is_end & ((after <= 13) | (after == mark[0]))) + 1).tolist()
            yield from (at + each for each in starts if empty.match(piece, each))

    def _changes(self, last_seen: Row) -> Iterator[int]:
        """Bisect, from the end, for the rows below which the cells are of other kinds."""
        first, end = self._head[-1][0], len(self.data)
        for _ in range(MOST_CHANGES):
            low, high = first, end
            if end <= first or are_alike(last_seen, last := self._row_above(end)):
                return
            while high - low > _WINDOW_BYTES:
                if (middle := self._line_start((low + high) // 2)) <= low:
                    break
                is_alike = are_alike(self._row_above(middle), last)
                low, high = (low, middle) if is_alike else (middle, high)
            top = self._line_start(max(low - _WINDOW_BYTES // 4, self._head[0][0]))
            some = self.records(top, self.data[top:high].count(self._line_end) + 1)
            yield from (some[at - 1][0] for at in find_breaks([row for _, row in some]))
            end = low

    def _line_start(self, offset: int) -> int:
        start = max(offset - _PIECE_BYTES, 0)
        return start + self.data[start:offset].rfind(self._line_end) + 1

    def _row_above(self, end: int) -> Row:
        lines = self.data[max(end - _PIECE_BYTES, 0) : end].rstrip(b"\r\n")
        line = lines[lines.rfind(self._line_end) + 1 :]
        return next((row for _, row in self.dialect.records(self._decode(line))), [])

    def _outside_quotes(self, offsets: list[int]) -> Iterator[int]:
        quote, quotes, counted = self.dialect.quote, 0, self.start
        for offset in offsets:
            for at in range(counted, offset, _PIECE_BYTES):
                quotes += self.data[at : min(at + _PIECE_BYTES, offset)].count(quote.encode())
            counted = max(offset, counted)
            if quotes % 2 == 0 and offset > self.start:
                yield offset

    def line_of(self, section: Section, row: int) -> int:
        """Return the number of the line on which a row of the section starts."""
        ends = [section.top, *(end for end, _ in self.records(section.top, row))]
        return self.line_at(ends[row])

    def line_at(self, offset: int) -> int:
        return len(without_mark(self.data[:offset]).splitlines()) + 1


def _reader(text: _Text, choice: Choice, section: Section, options: TextOptions) -> DelimitedReader:
    dialect, names, notes = choice.dialect, section.layout.names, Counter[str]()
    text.file.to_utf8(text.data[section.top : section.start], notes)
    warnings = layout_warnings(section, options, partial(text.line_of, section), text.line_at)
    if other := choice.runner_up:
        used = "as one column" if dialect == ONE_COLUMN else f"with {dialect.separator!r}"
        warnings.append(
            f"it is read {used}, and {other.separator!r} fits as well; set it with sep="
        )
    if dialect.separator == SPACE:  # NumPy writes its header as a comment
        names = [names[0].removeprefix("#"), *names[1:]]
    elif dialect.quote == "'":  # Weka quotes its names one way and its values another
        names = [name.strip('"') for name in names]
    return DelimitedReader(
        columns=names,
        separator=dialect.separator,
        warnings=warnings,
        file=text.file,
        dialect=dialect,
        span=(section.start, section.stop),
        header_notes=+notes,
    )


def _is_prose(rows: list[Row]) -> bool:
    """Sentences with one comma each are regular too, but no cell of theirs is a single word."""
    cells = [cell.strip() for row in rows for cell in row]
    return sum(" " in cell for cell in cells) > 0.8 * len(cells)
