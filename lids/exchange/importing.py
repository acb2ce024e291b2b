"""Load an export as a new graph, and rebuild the files that lie beside its store."""

import warnings
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from pyoxigraph import RdfFormat, Store, parse

from .. import queries
from ..catalog.settings import Settings
from ..errors import LidsError, LidsWarning, UnreadableFileError
from ..graph import GraphFolder, View, Writer
from ..graph.home import FORMAT_VERSION, check_format
from ..graph.ledger import IMPORTED, Ledger, Record
from ..ingest.links import adopt_links
from ..ingest.schedulers import Task, WorkerLostError
from ..ingest.schedulers.local import LocalProcesses
from ..ingest.scrubbing import copy_scrubbed
from ..ontology.terms import KGLIDS
from .formats import format_of, inspect, unflatten

_LONGEST_CHECK_SECONDS = 24 * 3600


def import_graph(path: Path, graph: GraphFolder) -> None:
    rdf_format = format_of(path)
    with Writer(graph) as writer:
        if graph.exists():
            raise LidsError(f"There is already a graph {graph.name!r}; choose another name.")
        graph.guard([path])
        try:
            if _inspect(path) == str(FORMAT_VERSION):
                lacks_sketches, lacks_embeddings = _load(path, rdf_format, writer.writable_store())
            else:
                # What an earlier release exported may hold cells that must not reach this store.
                with TemporaryDirectory(dir=writer.folder) as scratch:
                    old = View(Store(scratch))
                    lacks_sketches, lacks_embeddings = _load(path, rdf_format, old.store)
                    copy_scrubbed(old, writer)
                    del old  # there is no other way to close it
            ledger = _rebuild_ledger(writer)
            adopt_links(writer, ledger)
        except (ValueError, TypeError, LookupError) as error:
            raise UnreadableFileError(f"Cannot import {path}: {error!s:.300}.") from None
        ledger.save(writer)
        writer.commit()
    if lacks_sketches:
        lacks = "sketches or embeddings" if lacks_embeddings else "sketches"
        warnings.warn(
            f"{path.name} has no {lacks}. Queries, pages and saved results work, but new tables "
            "cannot be compared with its cells. For that, import a backup, or ingest the tables.",
            LidsWarning,
            stacklevel=3,
        )


def _inspect(path: Path) -> str | None:
    with closing(LocalProcesses(1)) as worker:
        try:
            flaw, version = worker.call(Task(inspect, (path,), _LONGEST_CHECK_SECONDS))
        except WorkerLostError:
            flaw = "it is nested too deeply"
    if flaw:
        raise ValueError(flaw)
    return version


def _load(path: Path, rdf_format: RdfFormat, store: Store) -> tuple[bool, bool]:
    if rdf_format.supports_datasets:
        store.bulk_load(path=path, format=rdf_format)
    else:
        store.bulk_extend(unflatten(parse(path=path, format=rdf_format)))
    return _check(View(store), path)


def _check(view: View, path: Path) -> tuple[bool, bool]:
    """Refuse what is no whole export. Say whether it lacks sketches, and embeddings."""
    about = queries.run(view, "about").rows
    if len(about) != 1:
        raise ValueError("it is not a graph that `lids export` wrote, or it is cut short")
    version, lacks_sketches, lacks_embeddings = about[0]
    check_format(version, str(path))
    try:
        Settings.from_graph(view)
    except msgspec.MsgspecError as error:
        raise ValueError(f"its settings are damaged ({error})") from None
    return lacks_sketches, lacks_embeddings


def _rebuild_ledger(view: View) -> Ledger:
    found = defaultdict(list)
    for graph, *facts in queries.run(view, "exchange/files"):
        found[graph].append(facts)
    ledger = Ledger()
    for graph, rows in found.items():
        path, failure, skipped, kind, _ = rows[0]
        unread = "skipped" if skipped is not None else "failed"
        status = {KGLIDS.Table.value: "tables", KGLIDS.Pipeline.value: "notebook"}.get(kind, unread)
        datasets = tuple(sorted({row[-1] for row in rows} - {None}))
        tables = len(rows) * (status == "tables")
        detail = failure or skipped or ""
        ledger.files[graph] = Record(path, IMPORTED, status, detail, tables, datasets)
    ledger.datasets = {iri: IMPORTED for (iri,) in queries.run(view, "exchange/datasets")}
    versions = queries.run(view, "discovery/model_versions")
    ledger.models = dict(version.split("=", 1) for (version,) in versions)
    return ledger
