"""One ingest: scan, read what changed, drop what has gone, link, and commit along the way."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from pyoxigraph import NamedNode

from ..catalog.settings import Settings, flatten_types
from ..errors import LidsError
from ..graph import GraphFolder, Writer
from ..graph.ledger import Ledger, Record, digest
from ..ontology import iris
from ..ontology.terms import PROV
from ..ontology.triples import storable
from ..progress import progress_bar
from ..tables.location import is_within
from ..tables.options import AUTO, ReadOptions
from .describe.files import describe_dataset, describe_graph
from .dispatch import DEFAULT_TIMEOUT, Dispatcher, expected_seconds, is_plain_csv
from .links import link
from .links.libraries import LibraryGraph
from .report import Report
from .scan import Dataset, Entry, ScanCache, scan
from .schedulers import InProcess, Scheduler
from .sources import name_sources
from .tasks import Outcome, unread

# Each commit adds files that the store has to compact, so they come ever further apart.
FIRST_COMMIT_SECONDS, LONGEST_COMMIT_SECONDS = 5.0, 60.0
# Raise it when the same file would now be described differently, and every file is read again.
_DESCRIPTION_VERSION = 3
_SECONDS_WORTH_A_WORKER = 3.0
_FILES_WORTH_COMPACTING = 1000


@dataclass(frozen=True)
class Options:
    """How to run. None of this changes the graph that results."""

    jobs: int | None = None  # None for one on each core, and 0 for this process alone
    spark: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    progress: bool = True


def ingest(
    graph: GraphFolder,
    paths: Sequence[Path],
    options: Options,
    reading: ReadOptions,
    **choices: Any,
) -> Report:
    """Bring `graph` up to date with `paths`. `choices` are fields of Settings."""
    started = time.monotonic()
    if options.spark is not None:
        from .schedulers.spark import check_setup

        check_setup(options.spark)
    with Writer(graph) as writer:
        before = Settings.from_graph(writer)
        run = _Run(writer, before.updated(paths, reading, **choices), options)
        run.ingest([str(path) for path in paths], has_new_settings=run.settings != before)
    types = flatten_types(reading.get("types") or {})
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
        self._datasets: dict[str, Dataset] = {}
        self._versions = settings.encoders().versions
        self._started = self._committed = time.monotonic()

    def ingest(self, scopes: list[str], *, has_new_settings: bool) -> None:
        ledger = self._ledger
        if ledger.models != self._versions:
            # Vectors of two model versions do not compare, so all that is still there is redone.
            scopes += [path for path in self.settings.paths if Path(path).exists()]
        sources = name_sources(self.settings.paths, self._writer)
        if has_new_settings or ledger.models != self._versions:
            self._writer.replace(describe_graph(self.settings, sources.values()))
            ledger.models, ledger.is_linked = self._versions, False

        def in_scope(path: str) -> bool:
            return any(is_within(path, scope) for scope in scopes)

        # A file's dataset can depend on what lies around it, so a whole source is always listed.
        tops = {t: s for t, s in sources.items() if any(is_within(p, str(t)) for p in scopes)}
        cache = msgspec.json.decode(ledger.cache, type=ScanCache)
        unopened: list[tuple[str, str]] = []
        entries = [e for e in scan(tops, cache, unopened) if in_scope(str(e.location))]
        self.report.passed_over = [(path, kind) for path, kind in unopened if in_scope(path)]
        ledger.cache = msgspec.Raw(msgspec.json.encode(cache))
        self._datasets = {each.iri: each for entry in entries for each in entry.datasets}
        found = {entry.iri for entry in entries}
        hidden = [str(entry.location) for entry in entries if entry.kind == "unreachable"]
        for graph, record in list(ledger.files.items()):
            is_gone = graph not in found and in_scope(record.path)
            if is_gone and not any(is_within(record.path, folder) for folder in hidden):
                self._drop(graph)
                self.report.removed += record.status != "ignored"
        self._read([entry for entry in entries if self._has_changed(entry)])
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

    def _stamp(self, entry: Entry) -> str:
        path = str(entry.location)
        shaping = self._versions, self.settings.rules_for(path), self.settings.reading_of(path)
        return digest(
            _DESCRIPTION_VERSION,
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
        self.report.unchanged += bool(
            is_same and record and record.status in ("tables", "notebook")
        )
        return not is_same or entry.kind == "unreachable"

    def _read(self, entries: list[Entry]) -> None:
        readable = []
        for entry in entries:
            if entry.kind in ("tables", "notebook"):
                readable.append(entry)
            else:
                self._take(entry, unread(entry, entry.kind, entry.detail))
        if not readable:
            return
        seconds = sum(map(expected_seconds, readable))
        with (
            closing(self._scheduler(readable, seconds)) as scheduler,
            progress_bar("Reading", seconds * 1.0001, shown=self._options.progress) as bar,
        ):
            dispatcher = Dispatcher(scheduler, self.settings, self._options.timeout, bar.update)
            for done, (entry, outcome) in enumerate(dispatcher.outcomes(readable), 1):
                bar.set_postfix_str(f"{done:,} of {len(readable):,} files", refresh=False)
                self._take(entry, outcome)
                if self._is_commit_due():
                    self._commit()

    def _scheduler(self, entries: list[Entry], seconds: float) -> Scheduler:
        jobs = self._options.jobs
        if self._options.spark is not None:
            from .schedulers.spark import SparkTasks

            return SparkTasks(self._options.spark, tuple(str(e.location.file) for e in entries[:1]))
        is_brief = seconds < _SECONDS_WORTH_A_WORKER and self._options.timeout == DEFAULT_TIMEOUT
        # A worker guards against files that crash or hang a parser, and takes seconds to start.
        if jobs == 0 or (jobs is None and is_brief and all(map(is_plain_csv, entries))):
            return InProcess()
        if jobs is not None and jobs < 0:
            raise LidsError("The number of jobs cannot be negative.")
        from loky import cpu_count

        from .schedulers.local import LocalProcesses

        return LocalProcesses(jobs or min(cpu_count(), 1 + int(seconds / _SECONDS_WORTH_A_WORKER)))

    def _take(self, entry: Entry, outcome: Outcome) -> None:
        path, status = storable(str(entry.location)), outcome.status
        earlier = self._ledger.files.get(entry.iri)
        if status == "ignored" and path in self.settings.paths:  # it was asked for by name
            outcome = unread(entry, status := "failed", outcome.detail)
        if status == "unreachable" and earlier and earlier.status in ("tables", "notebook"):
            self.report.failed.append((path, f"{outcome.detail}; its earlier description is kept"))
            return
        if earlier:
            # Without a stamp of the file, a new description is no sign that the file changed.
            is_same = earlier.file_stamp in ("", entry.stamp)
            self._drop(entry.iri, keeps_results=is_same)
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
        )
        self._ledger.is_linked &= not is_read
        self.report.read += is_read
        self.report.warnings += [(path, warning) for warning in outcome.warnings]
        self.declared.update(outcome.declared)

    def _drop(self, graph: str, *, keeps_results: bool = False) -> None:
        record = self._ledger.files.pop(graph)
        if record.status == "notebook":
            self._libraries.note_calls_of(NamedNode(graph))
        # A result that is saved in the graph names the files that it rests on, and goes with them.
        file = iris.aside(NamedNode(graph), "file")
        resting = self._writer.store.quads_for_pattern(None, PROV.wasDerivedFrom, file)
        for quad in [] if keeps_results else list(resting):
            if isinstance(quad.subject, NamedNode) and quad.subject == quad.graph_name:
                self._writer.replace(quad.subject)
        self._writer.replace(NamedNode(graph))
        self._ledger.is_linked &= record.status not in ("tables", "notebook")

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
            elif record.status == "ignored":
                report.skipped["not a table"] += 1
                report.passed_over.append((record.path, record.detail))
        # A folder of images must not hide the one file that could have been a table.
        kinds = Counter(kind for _, kind in report.passed_over)
        report.passed_over.sort(key=lambda each: (kinds[each[1]], each[0]))
        report.failed.sort()
        report.warnings.sort(key=lambda warning: warning[0])
