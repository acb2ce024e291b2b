"""Read a text file in blocks of whole lines, as UTF-8."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, Any

from ...errors import UnreadableFileError
from ..encoding import decode
from ..location import Location, check_expansion
from .dialect import LONGEST_RECORD

BLOCK_BYTES = 24 << 20
PART_BYTES = 2 * BLOCK_BYTES
_TAIL_BYTES = 1 << 16
LINE_END = re.compile(rb"\r\n|\r|\n")
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

Span = tuple[int, int | None]  # from this byte to that one, or to the end


def to_utf8(data: bytes, encoding: str | None) -> bytes:
    """Recode a block, unless `blocks` has done so because it was given the `encoding`."""
    return data if encoding or data.isascii() else decode(data).encode()


def is_wide(head: bytes) -> bool:
    """Whether the file is UTF-16, where a line end is not one byte."""
    return head.startswith(_WIDE_MARKS)


def blocks(
    location: Location, span: Span = (0, None), size: int = 0, encoding: str | None = None
) -> Iterator[tuple[bytes, bool]]:
    """Yield blocks that end at a line end, each with whether it is the last.

    UTF-16 and a given `encoding` are recoded first, so offsets count their UTF-8 bytes.
    """
    start, stop = span
    stored = location.stored_bytes
    with location.open() as raw:
        stream: Any = raw
        if encoding or is_wide(stream.peek(2)):
            stream = _Recoded(raw, encoding or "utf-16")
            stream.read(start)
        else:
            stream.seek(start)
        position, rest = start, b""

        def read(wanted: int) -> bytes:
            nonlocal position
            data = stream.read(wanted if stop is None else min(wanted, stop - position))
            position += len(data)
            check_expansion(position, stored)
            return data

        while True:
            # Doubling keeps a very long line from being copied over and over.
            block = rest + read(max(size or BLOCK_BYTES, len(rest) - _TAIL_BYTES))
            # Reading ahead keeps the footer in one piece with the rows above it.
            ahead = read(_TAIL_BYTES)
            is_last = len(ahead) < _TAIL_BYTES
            block += ahead * is_last
            # Only the first line can have grown over several reads.
            if len(block) > LONGEST_RECORD and not LINE_END.search(block, 0, LONGEST_RECORD):
                raise UnreadableFileError(f"a line is longer than {LONGEST_RECORD >> 20} MB")
            if is_last:
                yield block, True
                return
            cut = block.rfind(b"\n") + 1 or block.rfind(b"\r") + 1
            rest = block[cut:] + ahead
            if cut:
                yield block[:cut], False


class _Recoded:
    """Text read as UTF-8, in pieces of exactly the size asked for."""

    def __init__(self, raw: IO[bytes], encoding: str) -> None:
        self._reader = io.TextIOWrapper(raw, encoding, "replace", newline="")
        self._ready = b""

    def read(self, size: int) -> bytes:
        self._ready += self._reader.read(max(size - len(self._ready), 0)).encode()
        data, self._ready = self._ready[:size], self._ready[size:]
        return data


def split(location: Location, start: int, find_start: Any, encoding: str | None) -> list[Span]:
    """Cut a large file into spans. `find_start` finds a record's first byte in a run of lines."""
    size = location.stored_bytes
    if encoding or size < 1.5 * PART_BYTES or not location.is_plain() or is_wide(location.head(2)):
        return [(start, None)]
    cuts = [start]
    with location.open() as stream:
        for target in range(PART_BYTES, size - PART_BYTES // 2, PART_BYTES):
            stream.seek(target)
            line = stream.readline(_TAIL_BYTES)
            found = find_start(stream.read(_TAIL_BYTES)) if line.endswith(b"\n") else None
            if found is not None and target + len(line) + found > cuts[-1]:
                cuts.append(target + len(line) + found)
    return list(zip(cuts, [*cuts[1:], None], strict=True))
