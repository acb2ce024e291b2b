"""Read a text file in blocks of whole lines, as UTF-8."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

from ...errors import UnreadableFileError
from ..encoding import detect_encoding
from ..location import Location, check_expansion
from .base import NotATableError
from .dialect import LONGEST_RECORD

PART_BYTES = 30 << 20
BLOCK_BYTES = 3 * PART_BYTES // 2  # so that each part is read in one piece
HEAD_BYTES = 1 << 18
_TAIL_BYTES = 1 << 16
_LINE_END = re.compile(rb"[\r\n]")
_REPLACEMENT = "\ufffd".encode()
_PLAIN_ASCII = bytes([*b"\t\r\n\f\x1a", *range(32, 127)])
_UNICODE = ("utf", "ascii")

Span = tuple[int, int | None]  # from this byte to that one, or to the end


@dataclass(frozen=True)
class TextFile:
    location: Location
    encoding: str | None = None  # None if the file starts as ASCII, so that later blocks decide
    is_guessed: bool = True

    @property
    def is_wide(self) -> bool:
        """Whether a line end is not its ASCII byte, as in UTF-16. Offsets then count UTF-8."""
        return b"a,\n".decode(self.encoding or "ascii", "replace") != "a,\n"

    def to_utf8(self, block: bytes, notes: Counter[str] | None = None) -> bytes:
        """Recode bytes from `blocks`, and add to `notes` what the user should know of it."""
        if not self.is_wide and block.isascii() and self.encoding in (None, "utf-8"):
            return block
        encoding = "utf-8" if self.is_wide else self.encoding or detect_encoding(block) or "utf-8"
        text = block.decode(encoding, "replace")
        is_sound = "\ufffd" not in text
        recoded = block if is_sound and encoding == "utf-8" else text.encode(errors="replace")
        if notes is not None:
            if self.is_guessed and not encoding.lower().startswith(_UNICODE):
                guess = f"the encoding is a guess, {encoding} (set it with encoding=); bytes"
                notes[guess + " that depend on it"] += _beyond_ascii(block)
            if not is_sound:
                lost = recoded.count(_REPLACEMENT) - block.count(_REPLACEMENT) * (not self.is_wide)
                notes["characters that could not be decoded (check encoding=)"] += lost
        return recoded

    def blocks(self, span: Span = (0, None), size: int = 0) -> Iterator[tuple[bytes, bool]]:
        """Yield blocks that end at a line end, each with whether it is the last."""
        start, stop = span
        stored = self.location.stored_bytes
        with self.location.open() as raw:
            stream: Any = _Recoded(raw, str(self.encoding)) if self.is_wide else raw
            if self.is_wide or not stream.seekable():
                stream.read(start)
            else:
                stream.seek(start)
            position, rest = start, b""

            def read(wanted: int) -> bytes:
                nonlocal position
                data: bytes = stream.read(wanted if stop is None else min(wanted, stop - position))
                position += len(data)
                check_expansion(position, stored)
                return data

            while True:
                # Doubling keeps a very long line from being copied over and over.
                fresh = read(max(size or BLOCK_BYTES, len(rest) - _TAIL_BYTES))
                # Reading ahead keeps the footer in one piece with the rows above it.
                ahead = read(_TAIL_BYTES)
                is_last = len(ahead) < _TAIL_BYTES
                cut = len(fresh) if is_last else fresh.rfind(b"\n") + 1 or fresh.rfind(b"\r") + 1
                pieces = (rest, memoryview(fresh)[: cut or None], ahead * is_last)
                block = b"".join(pieces) if rest or ahead else fresh
                # Only the first line can have grown over several reads.
                if len(block) > LONGEST_RECORD and not _LINE_END.search(block, 0, LONGEST_RECORD):
                    raise UnreadableFileError(f"a line is longer than {LONGEST_RECORD >> 20} MB")
                if cut or is_last:
                    yield block, is_last
                if is_last:
                    return
                rest = (fresh[cut:] if cut else block) + ahead

    def head(self, size: int = HEAD_BYTES) -> tuple[bytes, bool]:
        """Return whole lines of about `size` bytes, and whether they are the whole file."""
        return next(self.blocks(size=size))

    def split(self, span: Span, find_start: Callable[[bytes], int | None]) -> list[Span]:
        """Cut a large span into parts. `find_start` finds a record's first byte in some lines."""
        start, stop = span
        size = stop or self.location.stored_bytes
        if size - start < 1.5 * PART_BYTES or not self.location.is_plain() or self.is_wide:
            return [span]
        cuts = [start]
        with self.location.open() as stream:
            for target in range(PART_BYTES, size - PART_BYTES // 2, PART_BYTES):
                stream.seek(target)
                line = stream.readline(_TAIL_BYTES)
                found = find_start(stream.read(_TAIL_BYTES)) if line.endswith(b"\n") else None
                if found is not None and cuts[-1] < target + len(line) + found < size:
                    cuts.append(target + len(line) + found)
        return list(zip(cuts, [*cuts[1:], stop], strict=True))


def open_text(location: Location, encoding: str | None, separator: str | None = None) -> TextFile:
    """Settle the encoding once, so that the header and the rows are decoded alike."""
    if encoding:
        return TextFile(location, encoding, is_guessed=False)
    head = location.head(HEAD_BYTES).replace((separator or ",").encode(), b",")
    if not head.translate(None, _PLAIN_ASCII):
        return TextFile(location)
    if (found := detect_encoding(head)) is None:
        raise NotATableError("it is binary, not text")
    return TextFile(location, None if found.lower() == "ascii" else found)


def without_mark(head: bytes) -> bytes:
    return head.removeprefix(codecs.BOM_UTF8)


def _beyond_ascii(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.int8) < 0))


class _Recoded:
    """Text read as UTF-8, in pieces of exactly the size asked for."""

    def __init__(self, raw: IO[bytes], encoding: str) -> None:
        self._reader = io.TextIOWrapper(raw, encoding, "replace", newline="")
        self._ready = b""

    def read(self, size: int) -> bytes:
        self._ready += self._reader.read(max(size - len(self._ready), 0)).encode(errors="replace")
        data, self._ready = self._ready[:size], self._ready[size:]
        return data
