"""Open a zip archive of millions of members a slice at a time.

`zipfile` reads an archive's whole directory, at half a kilobyte a member. So it is shown a file in
which the directory is cut down to some of its records.
"""

import io
import struct
import zipfile
from collections.abc import Iterator
from typing import IO, Any

MEMBERS_OF_A_LARGE_ONE = 100_000
MEMBERS_A_SLICE = 2000

Slice = tuple[int, int]  # where some records of the directory start, and where they stop

# The records of PKWARE's APPNOTE, 4.3.12 to 4.3.16. Only ZIP64 has room for so many members.
_MEMBER = struct.Struct("<4s24x3H12x")  # the lengths of the name, the extra field and the comment
_END_64 = struct.Struct("<4sQ2H2L4Q")
_LOCATOR = struct.Struct("<4sLQL")
_END = b"PK\x05\x06" + bytes(4) + b"\xff" * 12 + bytes(2)
_TAIL_BYTES = _END_64.size + _LOCATOR.size + len(_END) + 0xFFFF  # with the longest comment


def directory_of(stream: IO[bytes]) -> Slice | None:
    """Return where the directory lies, if the archive is a large one."""
    start = stream.seek(max(stream.seek(0, io.SEEK_END) - _TAIL_BYTES, 0))
    tail = stream.read()
    at = tail.rfind(b"PK\x06\x07") - _END_64.size
    if at < 0 or not tail.startswith(b"PK\x06\x06", at):
        return None
    *_, members, size, offset = _END_64.unpack_from(tail, at)
    is_large = members > MEMBERS_OF_A_LARGE_ONE and offset + size == start + at
    return (offset, offset + size) if is_large else None


def slices(stream: IO[bytes], directory: Slice) -> Iterator[Slice]:
    start, stop = directory
    position = stream.seek(start)
    while start < stop:
        for _ in range(MEMBERS_A_SLICE):
            record = stream.read(_MEMBER.size)
            if len(record) < _MEMBER.size or not record.startswith(b"PK\x01\x02"):
                raise zipfile.BadZipFile
            position += len(record) + len(stream.read(sum(_MEMBER.unpack(record)[1:])))
            if position >= stop:
                break
        yield start, position
        start = position


def open_slice(stream: IO[bytes], records: Slice) -> zipfile.ZipFile:
    """Return the archive, as if it had only these members. It keeps `stream`."""
    start, stop = records
    stream.seek(start)
    directory = stream.read(stop - start)
    end = _END_64.pack(b"PK\x06\x06", _END_64.size - 12, 45, 45, 0, 0, 0, 0, len(directory), start)
    locator = _LOCATOR.pack(b"PK\x06\x07", 0, stop, 1)
    return zipfile.ZipFile(_WithEnding(stream, start, directory + end + locator + _END))


class _WithEnding(io.BufferedIOBase):
    """A file up to `cut`, followed by other bytes."""

    def __init__(self, stream: IO[bytes], cut: int, ending: bytes) -> None:
        self._stream, self._cut, self._ending, self._position = stream, cut, ending, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._cut + len(self._ending))[whence]
        return self._position

    def read(self, size: Any = -1) -> bytes:
        if self._position < self._cut:  # no record of an archive spans the cut
            self._stream.seek(self._position)
            data = self._stream.read(size)
        else:
            start = self._position - self._cut
            data = self._ending[start : None if size < 0 else start + size]
        self._position += len(data)
        return data

    def close(self) -> None:
        self._stream.close()
