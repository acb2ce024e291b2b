"""Recognise a file that has gone from one path in a file that is new at another."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from itertools import product, takewhile
from pathlib import PurePath

from ...catalog.settings import Settings
from ...graph import View
from ...graph.ledger import KnownFile, Ledger
from ...ontology import iris
from ...ontology.triples import storable
from ...tables.sources import is_url
from ...tables.stamps import without_change_time
from ..dispatch import DEFAULT_TIMEOUT, Dispatcher
from ..scan import Entry
from ..schedulers import InProcess
from .fingerprints import DESCRIBED, fingerprint, fingerprint_description, known_file, stored_size

Moves = dict[str, KnownFile]  # by the path that each file has now


def path_of(entry: Entry) -> str:
    return storable(str(entry.location))


def has_gone(path: str) -> bool:
    """Whether nothing is at `path`. What cannot be looked at may well be there."""
    if is_url(path):  # only an ingest of its own source asks a server
        return False
    try:
        os.stat(path)  # noqa: PTH116 - called for many files
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError)
    return False


def renames(moves: Moves, entries: Mapping[str, Entry]) -> dict[str, str]:
    """Return the new IRI of each table and file node that `moves` concern."""
    renamed = {}
    for path, old in moves.items():
        entry = entries[path]
        renamed[old.node.value] = iris.aside(entry.graph, "file").value
        for name, iri in old.tables.items():
            # The members of a file keep their names. To move a database's table is to rename it.
            member = entry.location.name if entry.location.is_in_database else name or None
            renamed[iri] = entry.table_iri(member).value
    return renamed


class History:
    """The files that one graph holds, and those that it once held."""

    def __init__(self, view: View, ledger: Ledger, settings: Settings) -> None:
        self.view, self.ledger, self.settings = view, ledger, settings
        self.held = {record.path: graph for graph, record in ledger.files.items() if record.is_read}

    def file_at(self, path: str) -> KnownFile | None:
        if graph := self.held.get(path):
            return known_file(self.view.store, graph, self.ledger.files[graph])
        return self.ledger.departed.get(path)

    def heir_of(self, entry: Entry) -> KnownFile | None:
        """For a file that is back where it once moved from, return the one that took its work."""
        file = self.ledger.departed.get(path_of(entry))
        if not (file and file.moved_to and self._is_same(file, entry)):
            return None
        for _ in self.ledger.departed:  # a bound, in case files have moved in a circle
            file = self.file_at(file.moved_to)
            if not (file and file.moved_to):
                return file
        return None

    def find_moves(self, arrivals: Mapping[str, Entry], is_gone: Callable[[str], bool]) -> Moves:
        """Match by content, and then take along what was edited in a folder that moved."""
        by_size = defaultdict[int, list[str]](list)
        for path, entry in arrivals.items():
            by_size[entry.size].append(path)
        alike = defaultdict[tuple[int, str], list[KnownFile]](list)
        for path, size in self.sizes.items() if arrivals else ():
            if size in by_size and is_gone(path) and (old := self.file_at(path)) and old.content:
                alike[size, old.content].append(old)
        moves: Moves = {}
        for size in {size for size, _ in alike}:
            found = defaultdict[str, list[str]](list)
            for path in by_size[size]:
                found[_fingerprint_or_blank(arrivals[path])].append(path)
            for content, paths in found.items():
                moves |= _pair(alike.pop((size, content), []), {p: arrivals[p] for p in paths})
        described = [old for olds in alike.values() for old in olds if DESCRIBED in old.content]
        for old in described:
            paths = [path for path in by_size[old.size] if path not in moves]
            paths.sort(key=lambda path: -_shared_ending(old.path, path))
            if new := next((path for path in paths if self._is_same(old, arrivals[path])), None):
                moves[new] = old
        return moves | self._taken_along(moves, arrivals, is_gone)

    @cached_property
    def sizes(self) -> dict[str, int]:
        sizes = {path: old.size for path, old in self.ledger.departed.items() if not old.moved_to}
        for path, graph in self.held.items():
            record = self.ledger.files[graph]
            sizes[path] = record.size if record.content else stored_size(self.view.store, graph)
        return sizes

    def _is_same(self, old: KnownFile, entry: Entry) -> bool:
        if old.size != entry.size or not old.content.startswith(DESCRIBED):
            return old.size == entry.size and old.content == _fingerprint_or_blank(entry)
        path = path_of(entry)
        labels = renames({path: old}, {path: entry}) if entry.kind == "tables" else {}
        settings = Settings(models=self.settings.models).following(
            self.settings, {path: old}, [path], labels
        )
        with closing(InProcess()) as scheduler:
            dispatcher = Dispatcher(scheduler, settings, DEFAULT_TIMEOUT, lambda _: None)
            ((_, outcome),) = dispatcher.outcomes([entry])
        store = View.in_memory([outcome.quads]).store
        return fingerprint_description(store, entry.iri) == old.content

    def _taken_along(
        self, moves: Moves, arrivals: Mapping[str, Entry], is_gone: Callable[[str], bool]
    ) -> Moves:
        """A folder moved if half of its files did, with their times. A look-alike has new times."""
        votes = Counter(
            folders
            for path, old in moves.items()
            if not old.file_stamp
            or without_change_time(old.file_stamp) == without_change_time(arrivals[path].stamp)
            for folders in _folders_between(old.path, path)
        )
        origins = defaultdict[str, list[str]](list)
        for old_folder, new_folder in votes:
            origins[new_folder].append(old_folder)
        taken = {old.path for old in moves.values()}
        edited = defaultdict[tuple[str, str], dict[str, str]](dict)
        for path in arrivals.keys() - moves.keys() if votes else ():
            for folder in map(str, PurePath(path).parents):
                for origin in origins.get(folder, ()):
                    before = str(PurePath(origin, PurePath(path).relative_to(folder)))
                    if before in self.sizes and before not in taken and is_gone(before):
                        edited[origin, folder][path] = before
        along: Moves = {}
        for folders, paths in sorted(edited.items()):
            for path, before in paths.items() if len(paths) <= votes[folders] else ():
                if path not in along and before not in taken and (old := self.file_at(before)):
                    along[path] = old
                    taken.add(before)
        return {path: old for path, old in along.items() if _fits(old, arrivals[path])}


def _fingerprint_or_blank(entry: Entry) -> str:
    with suppress(OSError):  # reading it will say why
        return fingerprint(entry)
    return ""


def _pair(olds: list[KnownFile], arrivals: Mapping[str, Entry]) -> Moves:
    """Among files of one content, prefer the one that was moved to a copy, then the like path.

    Moving a folder keeps a file's whole stamp, and moving the file its modification time.
    """
    moves: Moves = {}
    depths = range(max((len(PurePath(old.path).parts) for old in olds), default=0), -1, -1)
    for part_of, depth in product((str, without_change_time, lambda _: ""), depths):
        free = defaultdict[object, list[str]](list)
        for path in sorted(arrivals.keys() - moves.keys(), reverse=True) if olds else ():
            free[part_of(arrivals[path].stamp), PurePath(path).parts[::-1][:depth]].append(path)
        waiting, olds = olds, []
        for old in waiting:
            paths = free[part_of(old.file_stamp), PurePath(old.path).parts[::-1][:depth]]
            if paths and _fits(old, arrivals[paths[-1]]):
                moves[paths.pop()] = old
            else:
                olds.append(old)
    return moves


def _fits(old: KnownFile, entry: Entry) -> bool:
    return bool(old.tables) == (entry.kind == "tables")


def _shared_ending(first: str, second: str) -> int:
    pairs = zip(reversed(PurePath(first).parts), reversed(PurePath(second).parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _folders_between(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield each pair of folders whose move would take a file from `old` to `new`."""
    pairs = zip(PurePath(old).parents, PurePath(new).parents, strict=False)
    for _, (before, after) in zip(range(_shared_ending(old, new)), pairs, strict=False):
        yield str(before), str(after)
