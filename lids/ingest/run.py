"""One ingest: scan, read what changed, drop what has gone, link, and commit along the way."""

import time
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any

from pyoxigraph import NamedNode

from ..catalog.settings import Settings
from ..catalog.type_rules import flatten_types
from ..graph import GraphFolder, Writer
from ..graph.ledger import UNDESCRIBED, Ledger, Record, digest
from ..ontology.triples import storable
from ..progress import progress_bar
from ..tables.options import AUTO, DETECT, ReadOptions
from ..tables.sources import Place, consistent_reads, is_url, to_place
from ..tables.sources.scope import end_scope
from .describe.files import describe_dataset, describe_graph
from .dispatch import Dispatcher, expected_seconds
from .keeping.fingerprints import is_as_in_format_1, known_file
from .keeping.saved_work import SavedWork
from .links import link
from .links.libraries import LibraryGraph
from .options import Options, choose_scheduler
from .own_outputs import asked_for, why_own
from .report import Report
from .scan import Dataset, Entry
from .schedulers import InProcess
from .sources import is_reachable
from .survey import Survey
from .tasks import Outcome, unread

__all__ = ["DESCRIPTION_VERSION", "Options", "ingest"]

# Each commit adds files that the store has to compact, so they come ever further apart.
FIRST_COMMIT_SECONDS, LONGEST_COMMIT_SECONDS = 5.0, 60.0
# Raise it when the same file would now be described differently, and every file is read again.
DESCRIPTION_VERSION = 6
_FILES_WORTH_COMPACTING = 1000


def ingest(
    graph: GraphFolder,
    paths: Sequence[Place],
    options: Options,
    reading: ReadOptions,
    listed: list[Entry] | None = None,
    **choices: Any,
) -> Report:
    """Bring `graph` up to date with `paths`. `choices` are fields of Settings.

    `listed` stands in for a scan of the paths.
    """
    started = time.monotonic()
    types = flatten_types(reading.get("types") or {})
    options.check()
    with consistent_reads(), Writer(graph) as writer:
        before = Settings.from_graph(writer)
        run = _Run(writer, before.updated(paths, {}, **choices), options)
        run.ingest(paths, reading, before, listed)
    wanted = {column for _, column, chosen in types if chosen != AUTO}
    if run.settings.types != before.types:
        missed = sorted(wanted - run.declared)
        run.report.warnings += [(str(paths[0]), f"no table has a column {c!r}") for c in missed]
    run.report.seconds = time.monotonic() - started
    return run.report


class _Run:
    def __init__(self, writer: Writer, settings: Settings, options: Options) -> None:
        self.settings = settings
        self.report = Report(writer.graph.name)
        self.declared: set[str] = set()
        self._writer = writer
        self._options = options
        self._ledger = Ledger.from_graph(writer)
        self._libraries = LibraryGraph(writer, self._ledger.touched_apis)
        self._work = SavedWork(writer, self._ledger)
        self._earlier_models = self._ledger.models
        self._datasets: dict[str, Dataset] = {}
        self._versions = settings.encoders().versions
        self._started = self._committed = time.monotonic()

    def ingest(
        self,
        paths: Sequence[Place],
        reading: ReadOptions,
        before: Settings,
        listed: list[Entry] | None,
    ) -> None:
        ledger, scopes = self._ledger, [str(path) for path in paths]
        ledger.servers = sorted({*ledger.servers, *filter(is_url, scopes)})
        if ledger.models != self._versions:
            # Vectors of two model versions do not compare, so all that is still there is redone.
            known = (p for p in self.settings.paths if not is_url(p) or p in ledger.servers)
            scopes += [path for path in known if is_reachable(to_place(path))]
        survey = Survey(self._writer, ledger, self.settings, scopes, self.report, listed)
        survey.run(self._work, self._drop, keeps_missing=self._options.is_question)
        self.settings, entries = survey.settings.updated(paths, reading), survey.entries
        if self.settings != before or ledger.models != self._versions:
            self._writer.replace(describe_graph(self.settings, survey.sources))
            ledger.models, ledger.is_linked = self._versions, False
        self._datasets = {each.iri: each for entry in entries for each in entry.datasets}
        self._note_named(paths, entries)
        changed = [entry for entry in entries if self._has_changed(entry)]
        files = (each.file for entry in changed for each in entry.pieces or [entry.location])
        self._writer.graph.guard(chain(paths, files))
        self._read(changed)
        self._sync_datasets()
        if not ledger.is_linked:
            if time.monotonic() - self._committed > FIRST_COMMIT_SECONDS:
                self._commit()
            self._libraries.sync()
            link(self._writer, ledger, self.settings, progress=self._options.progress)
            ledger.is_linked = True
        self._commit()
        if self.report.read >= max(_FILES_WORTH_COMPACTING, len(ledger.files) / 4):
            self._writer.compact()
            self._commit()
        self._count(entries)

    def _note_named(self, paths: Sequence[Place], entries: Sequence[Entry]) -> None:
        """An output that a user names is a source from then on."""
        ledger = self._ledger
        named = {str(path) for path in paths if not path.is_dir()}
        known = [record.path for record in ledger.files.values() if record.tables]
        for folder in (path for path in paths if path.is_dir()):
            named.update(asked_for(folder, entries, [*known, *ledger.departed]))
        ledger.named = sorted(named.union(ledger.named))

    def _stamp(self, entry: Entry) -> str:
        path = str(entry.location)
        shaping = self._versions, self.settings.rules_for(path), self.settings.reading_of(path)
        return digest(
            DESCRIPTION_VERSION,
            entry.stamp,
            entry.detail,
            entry.facts,
            [dataset.iri for dataset in entry.datasets],
            storable(f"{entry.location}\0{entry.path_in_dataset}"),
            shaping if entry.kind == "tables" else None,
        )

    def _has_changed(self, entry: Entry) -> bool:
        record = self._ledger.files.get(entry.iri)
        is_same = record is not None and record.stamp == self._stamp(entry)
        if record and record.status == "output":
            is_same &= record.path not in self._ledger.named
        self.report.unchanged += bool(is_same and record and record.is_read)
        return not is_same or entry.kind == "unreachable"

    def _read(self, entries: list[Entry]) -> None:
        readable, named = [], set(self._ledger.named)
        for entry in entries:
            if self._is_other_table(entry):
                self._take(entry, Outcome("ignored", detail="another table was chosen"))
            elif entry.kind not in ("tables", "notebook"):
                self._take(entry, unread(entry, entry.kind, entry.detail))
            elif str(entry.location) not in named and (why := why_own(entry.location)):
                self._take(entry, Outcome("output", detail=why))
            else:
                readable.append(entry)
        if not readable:
            return
        seconds = sum(map(expected_seconds, readable))
        with (
            progress_bar("Reading", seconds * 1.0001, shown=self._options.progress) as bar,
            closing(self._outcomes(readable, bar.update)) as outcomes,
        ):
            for done, (entry, outcome) in enumerate(outcomes, 1):
                bar.set_postfix_str(f"{done:,} of {len(readable):,} files", refresh=False)
                self._take(entry, outcome)
                if self._is_commit_due():
                    self._commit()

    def _is_other_table(self, entry: Entry) -> bool:
        if not entry.location.is_in_database or entry.kind == "notebook":
            return False
        member = self.settings.reading_of(str(entry.location)).member
        return member not in (None, entry.location.name)

    def _outcomes(
        self, entries: list[Entry], advance: Callable[[float], object]
    ) -> Generator[tuple[Entry, Outcome]]:
        """A database comes first, and is read here: so one transaction does for all its tables."""
        for is_in_database in (True, False):
            if some := [each for each in entries if each.location.is_in_database == is_in_database]:
                scheduler = InProcess() if is_in_database else choose_scheduler(some, self._options)
                with closing(scheduler):
                    dispatcher = Dispatcher(
                        scheduler, self.settings, self._options.timeout, advance
                    )
                    yield from dispatcher.outcomes(some)
            if not self._options.is_question:  # the files may take hours, and it holds locks
                end_scope()

    def _take(self, entry: Entry, outcome: Outcome) -> None:
        path, status = storable(str(entry.location)), outcome.status
        earlier = self._ledger.files.get(entry.iri)
        if status == "ignored" and path in self.settings.paths:  # it was asked for by name
            outcome = unread(entry, status := "failed", outcome.detail)
        if status == "unreachable" and earlier and earlier.is_read:
            self.report.failed.append((path, f"{outcome.detail}; its earlier description is kept"))
            return
        if earlier and status == "tables":
            rules = self.settings.rules_for(path)
            if not is_as_in_format_1(earlier, entry, self._earlier_models, rules):
                self._work.note_change(entry.iri, earlier)
            self._forget(entry.iri)
        elif earlier:
            self._drop(entry.iri)
        elif status == "tables":
            self._work.note_change(entry.iri, None)
        if status == "tables":
            self._ledger.departed.pop(path, None)
        is_read = status in ("tables", "notebook")
        self._writer.replace(entry.graph, outcome.quads)
        self._libraries.note(outcome.apis)
        self._ledger.files[entry.iri] = Record(
            path,
            "" if status == "unreachable" else self._stamp(entry),
            status,
            outcome.detail,
            outcome.tables,
            tuple(dataset.iri for dataset in entry.datasets if is_read),
            entry.stamp,
            entry.size,
            outcome.content,
            self._reading_digest(path, outcome),
        )
        self._ledger.is_linked &= not is_read
        self.report.read += is_read
        self.report.warnings += [(path, warning) for warning in outcome.warnings]
        self.declared.update(outcome.declared)

    def _reading_digest(self, path: str, outcome: Outcome) -> str:
        rules = (rule for rule in self.settings.rules_for(path) if rule.column in outcome.declared)
        types = sorted({(rule.column, rule.type) for rule in rules})
        text = self.settings.reading_of(path).text
        return digest(types, text) if types or text != DETECT else ""

    def _drop(self, graph: str) -> None:
        """Remove a file's description. What a user saved beside it stays, and may follow it."""
        record = self._ledger.files[graph]
        if record.status == "tables":
            self._work.note_change(graph, record)
            self._ledger.departed[record.path] = known_file(self._writer.store, graph, record)
        self._forget(graph)

    def _forget(self, graph: str) -> None:
        record = self._ledger.files.pop(graph)
        if record.status == "notebook":
            self._libraries.note_calls_of(NamedNode(graph))
        self._writer.replace(NamedNode(graph))
        self._ledger.is_linked &= not record.is_read

    def _sync_datasets(self) -> None:
        """A dataset is in the graph for as long as one of its files is."""
        ledger = self._ledger
        used = {dataset for record in ledger.files.values() for dataset in record.datasets}
        for iri in ledger.datasets.keys() - used:
            self._writer.replace(NamedNode(iri))
            del ledger.datasets[iri]
        for iri in used & self._datasets.keys():
            if ledger.datasets.get(iri) != (stamp := digest(self._datasets[iri])):
                self._writer.replace(describe_dataset(self._datasets[iri]))
                ledger.datasets[iri], ledger.is_linked = stamp, False

    def _is_commit_due(self) -> bool:
        interval = max(FIRST_COMMIT_SECONDS, (self._committed - self._started) / 2)
        return time.monotonic() - self._committed > min(interval, LONGEST_COMMIT_SECONDS)

    def _commit(self) -> None:
        self._sync_datasets()
        self._work.settle()
        self._ledger.save(self._writer)
        self._writer.commit()
        self._committed = time.monotonic()

    def _count(self, entries: Sequence[Entry]) -> None:
        report = self.report
        for record in (self._ledger.files[entry.iri] for entry in entries):
            report.tables += record.tables
            report.notebooks += record.status == "notebook"
            if record.status in ("failed", "unreachable"):
                report.failed.append((record.path, record.detail))
            elif record.status == "skipped":
                report.skipped[f"in {record.detail.title()}"] += 1
                report.passed_over.append((record.path, f"it is code in {record.detail.title()}"))
            elif record.status in UNDESCRIBED:
                report.skipped[
                    "not a table" if record.status == "ignored" else "of LiDS's own"
                ] += 1
                report.passed_over.append((record.path, record.detail))
        # A folder of images must not hide the one file that could have been a table.
        kinds = Counter(kind for _, kind in report.passed_over)
        report.passed_over.sort(key=lambda each: (kinds[each[1]], each[0]))
        report.failed.sort()
        report.warnings.sort(key=lambda warning: warning[0])
