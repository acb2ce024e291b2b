"""What all object stores share: a file that is read by ranges, in one version."""

import io
from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any, Self

from ...errors import LidsError
from .base import FOLDER, Remote, Status, not_found
from .scope import current_scope
from .urls import scheme_of

# Readers look at a file's start and end several times, so short reads are of whole blocks, of
# which the latest are kept. Most files are one block.
_BLOCK_BYTES = 1 << 20
_KEPT_BLOCKS = 16


class StoredObject(Remote):
    @classmethod
    def from_url(cls, url: str) -> Self:
        scheme, rest = scheme_of(url)
        steps = tuple(rest.rstrip("/").split("/"))
        if not steps[0] or ":" in steps[0] or "?" in steps[0]:
            raise LidsError(
                f"That is not {scheme}://BUCKET/PREFIX. The endpoint and the credentials come "
                "from the environment."
            )
        return cls(f"{scheme}://", steps)

    @abstractmethod
    def read_range(self, start: int, stop: int) -> bytes:
        """Return these bytes of the version that is `known`."""

    def status(self) -> Status:
        scope = None if self.known else current_scope()
        for folder in self.parents if scope else ():
            if scope and (listed := scope.held.get(folder)) is not None:
                if self.steps not in listed:
                    raise not_found()
                return listed[self.steps]
        return super().status()

    def walk_and_remember(self) -> Iterator[Self]:
        """Walk, and spare this scope a request for each file that may lie beside another."""
        listed: dict[tuple[str, ...], Status] = {}
        for found in self.walk():
            listed[found.steps] = found.status()
            for depth in range(len(self.steps) + 1, len(found.steps)):
                listed.setdefault(found.steps[:depth], FOLDER)
            yield found
        if scope := current_scope():
            scope.held[self] = listed

    def open(self, mode: str = "rb") -> IO[bytes]:
        return io.BufferedReader(_RangedFile(self.pinned()))


@lru_cache(_KEPT_BLOCKS)
def _block(file: StoredObject, status: Status, start: int) -> bytes:
    return file.read_range(start, min(status.size, start + _BLOCK_BYTES))


class _RangedFile(io.RawIOBase):
    def __init__(self, file: StoredObject) -> None:
        self._file, self._status, self._position = file, file.status(), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._status.size)[whence], 0)
        return self._position

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._read(self._status.size), b""))

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        start, stop = self._position, min(self._position + size, self._status.size)
        if start >= stop:
            return b""
        if stop - start <= _BLOCK_BYTES:
            first = start - start % _BLOCK_BYTES
            data = _block(self._file, self._status, first)[start - first : stop - first]
        else:
            data = self._file.read_range(start, stop)
        self._position += len(data)
        return data
