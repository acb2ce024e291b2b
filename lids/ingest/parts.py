"""Write a graph as N-Quads parts, for a store on other machines. Workers write the notebooks'.

Tables are few beside notebooks, and are linked to each other, so they go through a temporary graph.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pyoxigraph import NamedNode

from ..catalog.settings import Settings
from ..graph import GraphFolder, View, Writer
from ..graph.ledger import Ledger, digest
from ..ontology import iris
from ..ontology.terms import SKETCHES
from ..ontology.triples import Triples
from ..progress import progress_bar
from ..tables.failures import SourceUnavailableError
from ..tables.options import ReadOptions
from ..tables.sources import Place, consistent_reads
from .describe.files import describe_dataset
from .dispatch import allowed_seconds, bundles
from .links.libraries import LibraryGraph
from .links.notebooks import NotebookLinker
from .options import Options, choose_scheduler
from .part_files import Destination, PartSummary, write_lost, write_part
from .report import Report
from .run import DESCRIPTION_VERSION, ingest
from .scan import Entry
from .scan.spooled import SpooledScan
from .schedulers import Scheduler, Task, WorkerLostError
from .sources import name_sources

SECONDS_A_PART = 15.0  # about a thousand small notebooks
_QUADS_A_PART = 1_000_000
_MOST_WARNINGS = 1000  # all of them are in the parts
_SAMPLED = 1000  # notebooks that it takes to choose a scheduler
_CALLS = iris.aside(iris.LIBRARY_GRAPH, "calls")


@consistent_reads()
def write_parts(
    paths: Sequence[Place], folder: Place, options: Options, reading: ReadOptions, **choices: Any
) -> Report:
    """Describe all that lies under `paths`. Run again on the same files, it goes on."""
    started = time.monotonic()
    options.check()
    settings = Settings().updated(paths, reading, **choices)
    destination = Destination(folder)
    tops = name_sources(settings.paths, View.in_memory([]), settings.paths)
    with SpooledScan(tops) as listing, TemporaryDirectory(prefix="lids-") as home:
        destination.claim(
            digest(DESCRIPTION_VERSION, listing.digest, settings, settings.model_versions())
        )
        graph = GraphFolder("parts", home=Path(home))
        report = ingest(graph, paths, options, reading, listing.others, **choices)
        with Writer(graph) as writer:
            ledger = Ledger.from_graph(writer)
            _add_datasets(writer, ledger, listing.notebooks())
            destination.share(NotebookLinker.encode(writer, ledger))
            total = _Total(report)
            if listing.count:
                _write_notebooks(listing, destination, options, total)
            _add_libraries(writer, total)
            _write_graph(writer, destination)
        report.skipped += {f"({kind})": count for kind, count in listing.left_out.items()}
    destination.finish()
    report.graph, report.seconds = str(folder), time.monotonic() - started
    return report


class _Total:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.apis: set[str] = set()
        self.calls: set[tuple[str, str]] = set()

    def add(self, part: PartSummary) -> None:
        if part.unavailable:
            raise SourceUnavailableError(f"{part.unavailable} Run it again to finish.")
        report = self.report
        report.notebooks += part.notebooks
        report.read += 0 if part.is_earlier else part.notebooks
        report.unchanged += part.notebooks if part.is_earlier else 0
        report.failed += part.failed
        report.warnings += part.warnings[: max(_MOST_WARNINGS - len(report.warnings), 0)]
        report.skipped.update(part.skipped)
        self.apis.update(part.apis)
        self.calls.update(part.calls)


def _write_notebooks(
    listing: SpooledScan, destination: Destination, options: Options, total: _Total
) -> None:
    sample = list(islice(listing.notebooks(), _SAMPLED))
    with (
        closing(choose_scheduler(sample, options)) as scheduler,
        progress_bar("Writing parts", listing.count, shown=options.progress) as bar,
    ):
        suspects: list[Entry] = []
        waiting = bundles(listing.notebooks(), SECONDS_A_PART)
        for bundle, part in _run(scheduler, waiting, destination, options):
            if isinstance(part, WorkerLostError):
                suspects += bundle
            else:
                total.add(part)
                bar.update(len(bundle))
        # Each file of a lost task is tried alone, so that only the one at fault fails.
        for (entry,), part in _run(scheduler, ([e] for e in suspects), destination, options):
            is_lost = isinstance(part, WorkerLostError)
            total.add(write_lost(entry, str(part), destination) if is_lost else part)
            bar.update()


def _run(
    scheduler: Scheduler, waiting: Iterable[list[Entry]], destination: Destination, options: Options
) -> Iterator[tuple[list[Entry], Any]]:
    return scheduler.run(
        (each, Task(write_part, (each, destination), allowed_seconds(each, options.timeout)))
        for each in waiting
    )


def _add_datasets(writer: Writer, ledger: Ledger, notebooks: Iterable[Entry]) -> None:
    """Add those that only notebooks' metadata names."""
    for entry in notebooks:
        for dataset in entry.datasets:
            if dataset.iri not in ledger.datasets:
                ledger.datasets[dataset.iri] = digest(dataset)
                writer.replace(describe_dataset(dataset))


def _add_libraries(writer: Writer, total: _Total) -> None:
    """The hierarchy is built from the calls in the store, so one of each kind is put there."""
    calls = Triples(_CALLS)
    for predicate, api in total.calls:
        calls.add(_CALLS, NamedNode(predicate), NamedNode(api))
    writer.replace(calls)
    LibraryGraph(writer, total.apis).sync()
    writer.replace(_CALLS)
    writer.flush()


def _write_graph(view: View, destination: Destination) -> None:
    """As any export, it has no sketches: hashes can be guessed."""
    lines = (f"{quad} .\n" for quad in view.store if quad.predicate not in SKETCHES)
    destination.write_series("tables", iter(lambda: "".join(islice(lines, _QUADS_A_PART)), ""))
