"""Where a file lies, on disk, on a server or inside zip archives, and how to get at its bytes."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from os.path import splitext
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ..errors import UnreadableFileError
from .large_archives import Slice, open_slice
from .sources import Place, Remote, is_database_url
from .stamps import size_of, stamp_of

PathLike = str | os.PathLike[str]

# Real tables pack up to some hundred times smaller; only bombs reach deflate's limit of 1,032.
MOST_EXPANSION = 1000
FREELY_UNPACKED_BYTES = 256 << 20
MOST_SPOOLED_BYTES = 32 << 30

COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")


def _open_zstandard(stream: IO[bytes]) -> Any:
    import pyarrow as pa

    return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"))


_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": _open_zstandard,
}


@dataclass(frozen=True, order=True)
class Location:
    file: Place
    members: tuple[str, ...] = ()  # one name for each archive to go through
    records: (
        Slice | tuple[()]
    ) = ()  # of a large archive, the part of its directory with this member

    def __str__(self) -> str:
        return "/".join([str(self.file), *self.members])

    @property
    def name(self) -> str:
        return PurePosixPath(self.members[-1]).name if self.members else self.file.name

    @property
    def suffix(self) -> str:
        return split_suffix(self.name)[1]

    @property
    def stem(self) -> str:
        return split_suffix(self.name)[0]

    @property
    def stored_bytes(self) -> int:
        return size_of(self.file)

    @property
    def is_in_database(self) -> bool:
        return isinstance(self.file, Remote) and self.file.is_database

    def inside(self, member: str) -> "Location":
        return replace(self, members=(*self.members, member))

    @property
    def archive(self) -> "Location":
        """The innermost one that holds this member."""
        return replace(self, members=self.members[:-1])

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Stream the content, decompressed."""
        with ExitStack() as stack:
            stream: Any
            if self.members:
                archive = open_archive(self.archive)
                entry = archive.getinfo(self.members[-1])
                if entry.flag_bits & 1:
                    raise UnreadableFileError("it is protected by a password")
                check_expansion(entry.file_size, entry.compress_size)
                stream = stack.enter_context(archive.open(entry))
            else:
                stream = stack.enter_context(self.file.open("rb"))
            for magic, decompress in _DECOMPRESSORS.items():
                if stream.peek(8).startswith(magic):
                    stream = stack.enter_context(decompress(stream))
            yield stream

    def is_plain(self) -> bool:
        """Whether the content is stored as it is, so that it can be read from any offset."""
        if self.members or self.is_in_database:
            return False
        with self.file.open("rb") as stream:
            return not stream.read(8).startswith(tuple(_DECOMPRESSORS))

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            chunks, size = [], 0
            while chunk := stream.read(1 << 16):
                chunks.append(chunk)
                if (size := size + len(chunk)) > limit:
                    raise UnreadableFileError(f"it is over the limit of {limit >> 20} MB")
        return b"".join(chunks)

    def beside(self, ending: str) -> "Location | None":
        """Return the file whose name is this one's with `ending` added, if there is one."""
        if not self.members:
            if not ending:
                return self
            path = self.file.with_name(self.file.name + ending)
            return Location(path) if path.is_file() else None
        archive, name = self.archive, self.members[-1] + ending
        return archive.inside(name) if name in open_archive(archive).NameToInfo else None

    @contextmanager
    def seekable(self) -> Iterator[Path | IO[bytes]]:
        """Give a path, or a stream that fetches only the ranges that are read."""
        is_ranged = isinstance(self.file, Remote) and self.is_plain()
        with self.open() if is_ranged else self.on_disk() as content:
            yield content

    @contextmanager
    def on_disk(self, logs: Sequence[str] = (), *, copies: bool = False) -> Iterator[Path]:
        """Give a path to the content, which is a scratch copy where it is packed or remote.

        `logs` are the endings of the files that a database keeps beside it, which go with it.
        """
        if isinstance(self.file, Path) and self.is_plain() and not copies:
            yield self.file
            return
        with tempfile.TemporaryDirectory(prefix="lids-") as scratch:
            # The member's own name could lead out of the folder, so it is not used.
            for ending in ("", *logs):
                if source := self.beside(ending):
                    with Path(scratch, "content" + ending).open("wb") as target:
                        source._copy_to(target)
            yield Path(scratch, "content")

    def _copy_to(self, target: IO[bytes]) -> None:
        room = min(MOST_SPOOLED_BYTES, shutil.disk_usage(tempfile.gettempdir()).free // 2)
        stored = self.stored_bytes
        with self.open() as stream:
            while chunk := stream.read(8 << 20):
                target.write(chunk)
                check_expansion(target.tell(), stored)
                if target.tell() > room:
                    raise UnreadableFileError(f"unpacked, it takes over {room >> 20:,} MB")


def split_suffix(name: str) -> tuple[str, str]:
    """Return the stem and the lower-case suffix, looking through `.gz` and its like."""
    stem, suffix = splitext(name.rpartition("/")[2])  # noqa: PTH122 - ten times as fast as pathlib
    if suffix.lower() in COMPRESSED_SUFFIXES:
        stem, suffix = splitext(stem)  # noqa: PTH122
    return stem, suffix.lower()


def check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > max(FREELY_UNPACKED_BYTES, MOST_EXPANSION * packed):
        raise UnreadableFileError(f"it unpacks to over {MOST_EXPANSION:,} times its size")


def open_archive(location: Location) -> zipfile.ZipFile:
    """Open a zip archive. It stays open, since its members are usually read one after another."""
    return _open_archive(location, stamp_of(location.file))


@lru_cache(maxsize=4)
def _open_archive(location: Location, _stamp: str) -> zipfile.ZipFile:
    if not location.members:
        file = location.file
        if location.records:
            return open_slice(file.open("rb"), location.records)
        return zipfile.ZipFile(file.open() if isinstance(file, Remote) else file)
    copy = tempfile.SpooledTemporaryFile(16 << 20)  # noqa: SIM115 - lives as long as the archive
    location._copy_to(copy)
    return zipfile.ZipFile(copy)


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, on disk, on a server or in an archive."""
    # A database's options come after its table, and with others it may be another database.
    if "?" in path and is_database_url(path):
        (path, _, options), (folder, _, its_options) = path.partition("?"), folder.partition("?")
        if options != its_options:
            return False
    return path == folder or path.startswith((folder.rstrip(os.sep) + os.sep, folder + "/"))
