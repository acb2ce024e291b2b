"""List the files under a path, and inside its zip archives."""

import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import UnreadableFileError
from ...graph.home import graphs_folder
from ...tables.failures import SourceUnavailableError, cause, may_pass
from ...tables.large_archives import directory_of, slices
from ...tables.location import Location, open_archive, split_suffix
from ...tables.sources import Place, Remote
from ...tables.stamps import file_stamp
from ...tables.suffixes import DATABASES, NOT_READ, TABLES

DEEPEST_ARCHIVE = 4
MOST_MEMBERS = 2_000_000  # in the archives inside one; its own are bounded by its size
MOST_NESTED_BYTES = 64 << 30
_LISTING_VERSION = 2  # raise it when an archive would be listed differently

_LOGS = ("-wal", ".wal")  # a database's latest rows may be only in such a file beside it
_COMPANIONS = (*_LOGS, "-shm", "-journal", ".sas7bcat", "_SUCCESS", "_common_metadata")
_NOT_CONTENT = {"__MACOSX", "__pycache__", "node_modules", "site-packages"}

Parts = tuple[str, ...]
# The names through each archive, the size, the checksum, and why it cannot be opened.
Member = tuple[tuple[str, ...], int, int, str | None]
Listings = dict[str, tuple[str, list[Member]]]


@dataclass(slots=True)
class Found:
    location: Location
    parts: Parts  # of its full path, where an archive counts as a folder
    size: int = 0
    stamp: str = ""  # changes when the content may have
    failure: str | None = None
    may_pass: bool = False
    suffix: str = field(init=False)

    def __post_init__(self) -> None:
        self.suffix = split_suffix(self.parts[-1])[1]


def walk(top: Place, listings: Listings, *, is_streamed: bool = False) -> Iterator[Found]:
    """Yield each file that is not hidden, and whatever cannot be listed.

    `listings` remembers what archives hold, since looking into nested ones means unpacking them.
    Unless it `is_streamed`, a server's listing is kept, to answer what lies beside a file.
    """
    if not top.is_dir():
        yield from _look_at(top, listings)
        return
    if isinstance(top, Remote):
        yield from _walk_remote(top, listings, is_streamed)
        return
    folders, linked = deque([top]), deque[Path]()
    seen, own = set(), graphs_folder()
    # Links come last, so that a folder is known by its real name where it has one in the tree.
    while queue := folders or linked:
        folder = queue.popleft()
        try:
            status = folder.stat()
            if (status.st_dev, status.st_ino) in seen or folder == own:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield _failed(Location(folder), folder.parts, error)
            continue
        if folder != top and any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            if _is_hidden(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(folder / entry.name)
            elif entry.is_symlink() and Path(entry).is_dir():
                # A link to a folder above would pull in everything beside the source.
                if Path(entry).resolve() not in top.parents:
                    linked.append(folder / entry.name)
            else:
                path, suffix = folder / entry.name, split_suffix(entry.name)[1]
                if suffix in NOT_READ:
                    yield Found(Location(path), path.parts)
                elif suffix in TABLES or entry.is_file() or entry.is_symlink():
                    yield from _look_at(path, listings)


def _walk_remote(top: Remote, listings: Listings, is_streamed: bool) -> Iterator[Found]:
    try:
        held = [] if is_streamed else list(top.walk_and_remember())
        environments = {each.steps[:-1] for each in held if each.name == "pyvenv.cfg"} - {top.steps}
        for place in top.walk() if is_streamed else held:
            if top.is_database or not any(
                _is_hidden(place.steps[depth]) or place.steps[:depth] in environments
                for depth in range(len(top.steps), len(place.steps))
            ):
                yield from _look_at(place, listings)
    except OSError as error:
        raise SourceUnavailableError(f"Cannot list {top}: {cause(error)}.") from None


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.endswith(_COMPANIONS) or name in _NOT_CONTENT


def _failed(location: Location, parts: Parts, error: Exception) -> Found:
    return Found(location, parts, failure=cause(error), may_pass=may_pass(error))


def _stamped(path: Place) -> Found:
    if isinstance(path, Remote):
        path = path.pinned()
        found = Found(Location(path), path.parts, path.status().size, path.stamp())
    elif stat.S_ISREG((status := path.stat()).st_mode):
        found = Found(Location(path), path.parts, status.st_size, file_stamp(status))
    else:
        raise UnreadableFileError("it is a pipe or a device, not a file")
    for ending in _LOGS if found.suffix in DATABASES else ():
        if log := found.location.beside(ending):
            file = log.file
            version = file.stamp() if isinstance(file, Remote) else file.stat().st_mtime_ns
            found.stamp += f"-{version}"
    return found


def _look_at(path: Place, listings: Listings) -> Iterator[Found]:
    location = Location(path)
    try:
        found = _stamped(path)
        location, path = found.location, found.location.file
        if found.suffix != ".zip" or location.is_in_database:
            yield found
            return
        key, stamp = ascii(str(path)), f"{found.stamp}-{_LISTING_VERSION}"
        if listings.get(key, ("",))[0] != stamp:
            with path.open("rb") as stream:
                if directory := directory_of(stream):  # it is too large to remember
                    lister = _Lister()
                    for records in slices(stream, directory):
                        archive = Location(path, records=records)
                        yield from _members(archive, lister.list(archive))
                    return
            listings[key] = stamp, _Lister().list(location)
    except SourceUnavailableError:
        raise
    except Exception as error:  # noqa: BLE001 - zipfile meets damage with errors of many kinds
        yield _failed(location, path.parts, error)
        return
    yield from _members(location, listings[key][1])


def _members(archive: Location, listed: Iterable[Member]) -> Iterator[Found]:
    outer = archive.file.parts
    for members, size, checksum, failure in listed:
        parts = outer + tuple(part for member in members for part in _split(member))
        location = Location(archive.file, members, archive.records)
        yield Found(location, parts, size, f"{size}-{checksum}", failure)


def _split(member: str) -> list[str]:
    return member.replace("\\", "/").split("/")


class _Lister:
    """Lists one archive and those inside it, within limits that hold for all of them together."""

    def __init__(self) -> None:
        self._members = 0
        self._nested_bytes = 0

    def list(self, archive: Location) -> list[Member]:
        if len(archive.members) >= DEEPEST_ARCHIVE:
            raise UnreadableFileError(f"archives are nested more than {DEEPEST_ARCHIVE} deep")
        entries = {entry.filename: entry for entry in open_archive(archive).infolist()}
        self._members += len(entries) if archive.members else 0
        members: list[Member] = []
        for name, entry in sorted(entries.items()):
            suffix = split_suffix(name)[1]
            hidden = any(_is_hidden(part) for part in _split(name) if part not in (".", ".."))
            if hidden or name.endswith("/"):
                continue
            inner, failure = archive.inside(name), None
            if suffix == ".zip":
                # Each nested archive is unpacked to be listed, so even a small one has a price.
                self._nested_bytes += max(entry.file_size, 1 << 20)
                self._check(archive)
                try:
                    members += self.list(inner)
                    continue
                except Exception as error:
                    if may_pass(error):
                        raise
                    failure = cause(error)
            checksum = entry.CRC + sum(entries[name + e].CRC for e in _LOGS if name + e in entries)
            members.append((inner.members, entry.file_size, checksum, failure))
        self._check(archive)
        return members

    def _check(self, archive: Location) -> None:
        if self._members > MOST_MEMBERS:
            raise UnreadableFileError(f"the archives inside it hold over {MOST_MEMBERS:,} files")
        if self._nested_bytes > min(MOST_NESTED_BYTES, (1 << 30) + 1000 * archive.stored_bytes):
            raise UnreadableFileError("the archives inside it unpack to too much")
