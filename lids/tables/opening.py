"""Open whatever a caller gives as a table: a path or a URL, also into an archive, or a frame."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import LidsError, UnknownTableError, UnreadableFileError
from .failures import cause
from .location import Location, open_archive, split_suffix
from .options import DETECT, TextOptions
from .readers import TableReader, open_tables, wrap_library_errors
from .sources import Place, Remote, consistent_reads, to_place, without_secrets
from .suffixes import TABLES


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def is_remote(source: Any) -> bool:
    """Whether it names a place on a server."""
    return is_path(source) and isinstance(to_place(source), Remote)


def full_path(source: str | os.PathLike[str]) -> str:
    """Return a path or a URL as a graph stores it: absolute, and without a password."""
    return str(to_place(source).absolute())


def file_name(source: str | os.PathLike[str]) -> str:
    return to_place(source).absolute().name


def locate(path: str | os.PathLike[str]) -> Location:
    """Read a path as the graph writes them, where it may continue inside zip archives."""
    whole = to_place(path)
    file: Place = _remote_file(whole) if isinstance(whole, Remote) else _local_file(whole, path)
    location, rest = Location(file), "/".join(whole.parts[len(file.parts) :]) or "."
    while location.suffix == ".zip" and file.is_file() and not location.is_in_database:
        with wrap_library_errors():
            names = open_archive(location).namelist()
        if rest == ".":
            names = [n for n in names if split_suffix(n)[1] in TABLES and "__MACOSX" not in n]
        else:
            names = [n for n in names if rest == n or (rest.startswith(f"{n}/") and ".zip" in n)]
        if not names:
            raise UnreadableFileError("the archive holds no such table")
        if len(names) > 1:
            raise UnreadableFileError(f"{len(names)} tables in the archive match; add one's name")
        location, rest = location.inside(names[0]), rest[len(names[0]) + 1 :] or "."
    return location


def _local_file(whole: Path, given: str | os.PathLike[str]) -> Path:
    file = next((each for each in (whole, *whole.parents) if each.is_file()), whole)
    if not file.exists() or (file != whole and file.suffix.lower() != ".zip"):
        raise LidsError(f"There is no file {given}.")
    if not file.is_file() and not file.is_dir():
        raise UnreadableFileError("it is a pipe or a device, not a file")
    return file


def _remote_file(whole: Remote) -> Remote:
    archives = (each for each in whole.parents if each.name.lower().endswith(".zip"))
    return next((each for each in archives if each.is_file()), whole).pinned()


@contextmanager
def wrap_read_errors(source: Any) -> Iterator[None]:
    """Say which file an error is about, once."""
    try:
        with wrap_library_errors():
            yield
    except (UnreadableFileError, OSError, MemoryError, RecursionError) as error:
        if str(error).startswith("Cannot read "):
            raise
        name = without_secrets(source) if is_path(source) else "the frame"
        raise UnreadableFileError(f"Cannot read {name}: {cause(error)}.") from error


def open_readers(
    source: Any, member: str | None = None, options: TextOptions = DETECT
) -> list[TableReader]:
    """Return a reader for each table of a path or a frame, or for the one that is `member`."""
    if not is_path(source):
        from .readers.frames import open_frame

        return [open_frame(source)]
    source = without_secrets(source)
    with wrap_read_errors(source), consistent_reads():
        location = locate(source)
        if member and location.is_in_database and (location.file / member).exists():
            location = Location(location.file / member)  # also a view, which is not listed
        readers = open_tables(location, options=options, is_named=True)
    if chosen := [each for each in readers if member in (None, each.member)]:
        return chosen
    members = ", ".join(each.member for each in readers if each.member) or "only one table"
    raise UnknownTableError(f"{source} has no table {member!r}; it has {members}.")


def open_reader(
    source: Any, member: str | None = None, options: TextOptions = DETECT
) -> TableReader:
    """Without `member`, the largest of the tables that share a text file or a sheet is taken."""
    readers = open_readers(source, member, options)
    if len(main := [each for each in readers if not each.is_secondary]) == 1:
        return main[0]
    if len(readers) > 1:
        members = ", ".join(str(each.member) for each in readers)
        raise UnknownTableError(
            f"{without_secrets(source)} holds several tables; choose one of {members}."
        )
    return readers[0]
