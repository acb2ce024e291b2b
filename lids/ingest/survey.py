"""The first step of an ingest: what is there now, what has gone, and what has only moved."""

from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ..catalog.settings import Settings
from ..graph import Writer
from ..graph.ledger import UNDESCRIBED, Ledger
from ..tables.location import is_within
from .keeping.fingerprints import known_file
from .keeping.moves import History, Moves, has_gone, path_of, renames
from .keeping.relatives import inherit
from .keeping.saved_work import SavedWork
from .keeping.succession import Succession
from .own_outputs import why_own
from .report import Report
from .scan import Entry, ScanCache, Source, scan
from .sources import name_sources


class Survey:
    """`settings` gain what was said of the files that moved, and lose the sources that did."""

    def __init__(
        self,
        writer: Writer,
        ledger: Ledger,
        settings: Settings,
        scopes: list[str],
        report: Report,
        listed: list[Entry] | None = None,
    ) -> None:
        self.settings = settings
        self.sources: list[Source] = []
        self.entries: list[Entry] = []  # under `scopes`
        self._writer, self._ledger, self._scopes, self._report = writer, ledger, scopes, report
        self._found: dict[str, Entry] = {}  # by path, in the whole of those sources
        self._listed = listed
        self._hidden: list[str] = []

    def run(self, work: SavedWork, drop: Callable[[str], None], *, keeps_missing: bool) -> None:
        history = History(self._writer, self._ledger, self.settings)
        self._scan()
        arrivals = {
            path: entry
            for path, entry in self._found.items()
            if path not in history.held and self._is_new_source(entry)
        }
        succession = Succession.of_arrivals(
            history, arrivals, lambda path: self._is_missing(path) or has_gone(path)
        )
        if vacated := succession.vacated(history, self._scopes):
            kept = tuple(path for path in self.settings.paths if path not in vacated)
            self.settings = replace(self.settings, paths=kept)
            self._scan(vacated)
        moves = succession.moves | self._renamed_in_place(history)
        leaving = {old.path for old in moves.values()}
        for graph, record in list(self._ledger.files.items()):
            path, entry = record.path, self._found.get(record.path)
            if path in leaving or (entry and entry.iri != graph and self._is_in_scope(path)):
                drop(graph)
                self._report.removed += entry is None
            elif any(is_within(path, source) for source in vacated) or (
                self._is_missing(path)
                and not (keeps_missing and record.is_read and not Path(path).is_file())
            ):
                drop(graph)
                self._report.removed += record.status not in UNDESCRIBED
        for heir in succession.copies.values():
            work.note_change(heir.graph, self._ledger.files.get(heir.graph))
        tables = {path: entry for path, entry in self._found.items() if entry.kind == "tables"}
        self._pass_on(moves, tables, work, as_copy=False)
        self._pass_on(succession.copies, tables, work, as_copy=True)
        newcomers = [p for p, entry in tables.items() if p in arrivals or self._is_legacy(entry)]
        self.settings = inherit(self._writer, self.settings, tables, newcomers)

    def _scan(self, vacated: Sequence[str] = ()) -> None:
        sources = name_sources(self.settings.paths, self._writer, self._scopes, vacated)
        # A file's dataset can depend on what lies around it, so a whole source is always listed.
        tops = {t: s for t, s in sources.items() if any(is_within(p, str(t)) for p in self._scopes)}
        cache = msgspec.json.decode(self._ledger.cache, type=ScanCache)
        unopened: list[tuple[str, str]] = []
        listed = scan(tops, cache, unopened) if self._listed is None else self._listed
        self._ledger.cache = msgspec.Raw(msgspec.json.encode(cache))
        self.sources = list(sources.values())
        self.entries = [entry for entry in listed if self._is_in_scope(str(entry.location))]
        self._found = {path_of(entry): entry for entry in listed}
        self._hidden = [path for path, entry in self._found.items() if entry.kind == "unreachable"]
        self._report.passed_over = [pair for pair in unopened if self._is_in_scope(pair[0])]

    def _is_in_scope(self, path: str) -> bool:
        return any(is_within(path, scope) for scope in self._scopes)

    def _is_missing(self, path: str) -> bool:
        if path in self._found or not self._is_in_scope(path):
            return False
        return not any(is_within(path, folder) for folder in self._hidden)

    def _is_new_source(self, entry: Entry) -> bool:
        record, path = self._ledger.files.get(entry.iri), str(entry.location)
        if entry.kind not in ("tables", "notebook") or not self._is_in_scope(path):
            return False
        if record and record.file_stamp == entry.stamp:
            return False  # it has been looked at, and was of no use
        return path in self._scopes or not why_own(entry.location)

    def _is_legacy(self, entry: Entry) -> bool:
        """Whether it was read by a release that shared nothing between graphs."""
        record = self._ledger.files.get(entry.iri)
        is_old = record is not None and record.is_read and not record.content
        return is_old and self._is_in_scope(str(entry.location))

    def _renamed_in_place(self, history: History) -> Moves:
        """A file gets other IRIs when a folder above it is ingested, or its dataset changes."""
        moves = {}
        for path, graph in history.held.items():
            if (entry := self._found.get(path)) and entry.kind == "tables":
                record, datasets = self._ledger.files[graph], tuple(d.iri for d in entry.datasets)
                if (graph, record.datasets) != (entry.iri, datasets) and self._is_in_scope(path):
                    moves[path] = known_file(self._writer.store, graph, record)
        return moves

    def _pass_on(
        self, moves: Moves, tables: dict[str, Entry], work: SavedWork, *, as_copy: bool
    ) -> None:
        moves = {path: old for path, old in moves.items() if path in tables}
        if not moves:
            return
        renamed, departed = renames(moves, tables), self._ledger.departed
        self.settings = self.settings.following(self.settings, moves, tables, renamed)
        work.carry(renamed, as_copy=as_copy)
        for path, old in moves.items() if not as_copy else ():
            departed[old.path] = replace(old, moved_to=path)
        # Until the file has been read, which may fail or be interrupted, this is where its work is.
        for path, old in moves.items():
            iris = {member: renamed[iri] for member, iri in old.tables.items()}
            departed[path] = replace(old, graph=tables[path].iri, path=path, tables=iris)
