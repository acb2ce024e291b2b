"""A place on a server. It answers to the part of `pathlib.Path` that LiDS uses."""

import errno
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, ClassVar, Self

if TYPE_CHECKING:
    from ..readers import TableReader


@dataclass(frozen=True, slots=True)
class Status:
    size: int = 0
    stamp: str = ""  # changes whenever the content does
    is_folder: bool = False


FOLDER = Status(is_folder=True)


def not_found(reason: str = os.strerror(errno.ENOENT)) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, reason)


@dataclass(frozen=True, order=True)
class Remote(ABC):
    """It holds no password, so it may be shown, stored and sent to a worker.

    A fault of this one place is an `OSError`, and one of the server a `SourceUnavailableError`.
    """

    root: str  # what comes before the bucket or the database
    steps: tuple[str, ...]
    known: Status | None = field(default=None, compare=False, repr=False)  # as it was listed

    is_database: ClassVar[bool] = False  # or a table or view of one

    @abstractmethod
    def fetch_status(self) -> Status:
        """Ask the server."""

    @abstractmethod
    def walk(self) -> Iterator[Self]:
        """Yield everything below this folder as the server lists it, without holding it all."""

    def walk_and_remember(self) -> Iterator[Self]:
        """Walk, for a caller that will go on to ask about what was found."""
        return self.walk()

    @abstractmethod
    def open(self, mode: str = "rb") -> IO[bytes]:
        """Return a buffered stream that can seek."""

    def tables(self) -> "list[TableReader] | None":
        """Return the tables that the server itself reads; None where there are only bytes."""
        return None

    def write_bytes(self, content: bytes) -> None:
        """Only the parts of a graph are written, and only where a user has said so."""
        raise OSError(errno.EROFS, "nothing can be written there")

    def delta_options(self) -> dict[str, str]:
        """Return what the library of Delta tables, which has its own client, needs to get here."""
        return {}

    def status(self) -> Status:
        return self.known or self.fetch_status()

    def pinned(self) -> Self:
        """Return this place in the version that it has now."""
        return replace(self, known=self.status())

    def stamp(self) -> str:
        return self.status().stamp

    def content_digest(self) -> str:
        """Unlike the stamp, it is the same for the same content, as far as the server tells."""
        return self.stamp()

    def __str__(self) -> str:
        return self.root + "/".join(self.steps)

    def __fspath__(self) -> str:
        return str(self)

    def __truediv__(self, name: str) -> Self:
        return self.at((*self.steps, name))

    def at(self, steps: tuple[str, ...], known: Status | None = None) -> Self:
        return replace(self, steps=steps, known=known)

    @property
    def parts(self) -> tuple[str, ...]:
        return self.root, *self.steps

    @property
    def name(self) -> str:
        return self.steps[-1] if self.steps else ""

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def parent(self) -> Self:
        return self.at(self.steps[:-1])

    @property
    def parents(self) -> list[Self]:
        return [self.at(self.steps[:depth]) for depth in range(len(self.steps) - 1, 0, -1)]

    def with_name(self, name: str) -> Self:
        return self.parent / name

    def absolute(self) -> Self:
        return self

    def exists(self) -> bool:
        return self._is_folder() is not None

    def is_dir(self) -> bool:
        return self._is_folder() is True

    def is_file(self) -> bool:
        return self._is_folder() is False

    def _is_folder(self) -> bool | None:
        try:
            return self.status().is_folder
        except FileNotFoundError:
            return None
