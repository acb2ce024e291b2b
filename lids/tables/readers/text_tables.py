"""Find the tables in a file of delimited or spaced text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice

import numpy as np

from ...errors import UnreadableFileError
from ..options import TextOptions
from .base import NotATableError, TableReader
from .delimited import DelimitedReader
from .dialect import LONGEST_RECORD, ONE_COLUMN, SPACE, Dialect, split_lines
from .kinds import Row
from .layout import HEAD_ROWS
from .members import layout_warnings, name_members
from .sections import Records, Section, find_breaks, find_sections
from .sniffing import Choice, find_dialect
from .text import HEAD_BYTES, TextFile, without_mark

# How far to look for a further table: in any file, and in one that has titles, as reports do.
SEARCHED_BYTES, SEARCHED_REPORT_BYTES = 8 << 20, 64 << 20
_LEAST_RECORDS = 20
_WINDOW_BYTES = 1 << 14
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
        if pattern.match(text.data, text.start):
            raise NotATableError(f"it is {kind}")
    if above and not text.lines:
        raise UnreadableFileError(f"it has no line {options.header} to take the header from")
    if not any(line.strip().strip(" \t,;|") for line in text.lines):
        raise NotATableError("it is empty")
    choice = find_dialect(text.lines, file.location.suffix, options.sep, is_last=text.is_whole)
    if is_doubtful and not (choice.is_regular and len(text.lines) > 1):
        raise NotATableError("it holds no table with a regular number of columns")
    text.dialect = choice.dialect
    head = text.records(text.start, HEAD_ROWS)
    if is_doubtful and _is_prose([row for _, row in head]):
        raise NotATableError("it holds no table with a regular number of columns")
    breaks = [head[at - 1][0] for at in find_breaks([row for _, row in head])]
    is_report = bool(breaks) or len(head[0][1]) != len(head[-1][1])
    if len(head) == HEAD_ROWS or not text.is_whole:
        breaks += text.later_breaks(SEARCHED_REPORT_BYTES if is_report else SEARCHED_BYTES)
    sections = find_sections(text.records, text.start, breaks, options.header)
    tables: list[TableReader] = [_reader(text, choice, each, options) for each in sections]
    sizes = [(each.stop or len(text.data)) - each.start for each in sections]
    name_members(tables, [each.title for each in sections], sizes, file.location.stem)
    return tables


class _Text:
    """The start of a file, from which records are read at any offset."""

    def __init__(self, file: TextFile, skipped_lines: int) -> None:
        self.file, self.dialect = file, ONE_COLUMN
        self._head: Records = []
        size = HEAD_BYTES
        while True:
            self.data, self.is_whole = file.head(size)
            body = without_mark(self.data)
            skipped = body.splitlines(keepends=True)[:skipped_lines] if skipped_lines else []
            self.start = len(self.data) - len(body) + sum(map(len, skipped))
            self.lines = self._decode(self.data[self.start :])
            records = islice(Dialect().records(self.lines, is_last=False), _LEAST_RECORDS)
            is_enough = self.is_whole or sum(1 for _ in records) == _LEAST_RECORDS
            if is_enough or (self.lines and size > LONGEST_RECORD // 8):
                break
            size *= 8

    def _decode(self, data: bytes) -> list[str]:
        return split_lines(self.file.to_utf8(data).decode())

    def records(self, position: int, count: int) -> Records:
        if position == self.start and self._head:
            return self._head[:count]
        size = _WINDOW_BYTES
        while True:
            is_all = position + size >= len(self.data)
            raw = self.data[position : position + size].splitlines(keepends=True)
            raw = raw if is_all else raw[:-1]
            ends = [*accumulate(map(len, raw), initial=position)]
            lines = self._decode(self.data[position : ends[-1]])[: len(raw)]
            found = [*islice(self.dialect.records(lines, is_last=is_all), count)]
            is_long = size >= HEAD_BYTES and len(found) >= _LEAST_RECORDS
            if is_all or is_long or len(found) == count:
                records: Records = [(ends[done], row) for done, row in found]
                self._head = records if position == self.start else self._head
                return records
            size *= 4

    def later_breaks(self, size: int) -> Iterator[int]:
        """Yield the offsets of the empty rows in the first `size` bytes."""
        if not self.is_whole and size > len(self.data):
            file = self.file
            self.data = file.head(size)[0] if file.is_wide else file.location.head(size)
        data, mark = self.data, self.dialect.separator.encode()
        characters = np.frombuffer(data, np.uint8)
        starts = np.flatnonzero(characters[:-1] == (10 if b"\n" in data else 13)) + 1
        could_be_empty = np.zeros(256, bool)
        could_be_empty[[*b"\r\n", mark[0]]] = True
        empty = re.compile(rb"[ %s]*[\r\n]" % re.escape(mark))
        quote, quotes, counted = self.dialect.quote.encode(), 0, self.start
        for start in starts[could_be_empty[characters[starts]] & (starts > self.start)].tolist():
            if empty.match(data, start):
                quotes, counted = quotes + data.count(quote, counted, start), start
                if quotes % 2 == 0:
                    yield start

    def line_of(self, section: Section, row: int) -> int:
        """Return the number of the line on which a row of the section starts."""
        offset = [section.top, *(end for end, _ in self.records(section.top, row))][row]
        return len(without_mark(self.data[:offset]).splitlines()) + 1


def _reader(text: _Text, choice: Choice, section: Section, options: TextOptions) -> DelimitedReader:
    dialect, names, notes = choice.dialect, section.layout.names, Counter[str]()
    text.file.to_utf8(text.data[section.top : section.start], notes)
    warnings = layout_warnings(section, options, lambda row: text.line_of(section, row))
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
