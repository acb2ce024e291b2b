"""Find the graph that a name or a path stands for, and bring it up to date."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self, TypeGuard, Unpack

from .. import queries
from ..catalog.imported_servers import only_imported, refuse_imported
from ..catalog.settings import Settings
from ..catalog.table import load_tables
from ..errors import GraphBusyError, LidsError, LidsWarning, UnknownGraphError
from ..graph import GraphFolder, View, Writer, graph_names
from ..graph.home import UnwritableGraphError
from ..graph.scratch import scratch_copy
from ..ingest.keeping.outlines import stored_graphs
from ..ingest.keeping.sharing import sharing_decisions
from ..ingest.migrations import open_graph
from ..ingest.run import Options, ingest
from ..ingest.sources import check_paths, default_name
from ..tables.location import PathLike, is_within
from ..tables.opening import locate, wrap_read_errors
from ..tables.options import ReadOptions
from ..tables.sources import Place, Remote, consistent_reads, is_url, to_place, without_secrets
from .schema import Schema, Table

_SHOWN_FAILURES = 5  # more warnings would push the result off the screen


class UnreadFileWarning(LidsWarning):
    """A file of the database could not be read, and the result does without it."""


class NamedGraph(Protocol):
    """A `KnowledgeGraph`, as the layers below it see one."""

    folder: GraphFolder


DatabaseLike = PathLike | NamedGraph


def is_graph(source: Any) -> TypeGuard[NamedGraph]:
    return isinstance(getattr(source, "folder", None), GraphFolder)


def name_database(database: Any) -> str:
    """Return a graph's name, or the path or URL without its secrets."""
    return database.folder.name if is_graph(database) else without_secrets(database)


@dataclass
class Database:
    graph: GraphFolder
    view: View
    schema: Schema

    @classmethod
    @consistent_reads()
    def open(
        cls,
        database: DatabaseLike,
        *,
        dataset: str | None = None,
        needs_rows: bool = True,
        jobs: int | None = None,
        models: PathLike | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Self:
        """A name means a folder or a file if there is one, and otherwise a graph."""
        graph, path = _resolve(database)
        paths = [path] if path else Settings.from_graph(graph.view()).paths
        sources = list(map(to_place, paths))
        foreign = set() if path else only_imported(graph.view(), map(str, sources))
        own = (source for source in sources if str(source) not in foreign)
        there = [source for source in own if _answers(source, needs_rows=needs_rows)]
        view = _refreshed(graph, there, Options(jobs, is_question=True), models, reading).view()
        tables = _within(load_tables(view), path)
        foreign = set() if path else only_imported(view, (table.path for table in tables))
        tables = _of_dataset(_of_sources(tables, sources, foreign), dataset)
        if needs_rows:
            refuse_imported(view, foreign.intersection(table.path for table in tables))
        if not tables:
            raise LidsError(f"There are no readable tables in {name_database(database)}.")
        _, lacks_sketches, _ = queries.run(view, "about").rows[0]
        if lacks_sketches:
            raise LidsError(
                f"Graph {graph.name!r} was imported without sketches, and its tables are not at "
                "their paths. Saved keys show in `lids serve` and in SPARQL; to work out new ones, "
                "ingest the tables or import a backup."
            )
        if needs_rows and (gone := next((t for t in tables if not _is_there(t)), None)):
            raise LidsError(
                f"The sources of graph {graph.name!r} have gone: there is no {gone.path}. Put them "
                "back, ingest their new place, or use verify=False (--no-verify), which needs only "
                "the graph."
            )
        return cls(graph, view, Schema.from_graph(view, tables))

    @contextmanager
    def deciding(self) -> Iterator[Writer]:
        """Yield the writer for a decision, which the graphs of folders above and below get too."""
        with Writer(self.graph) as writer, sharing_decisions(writer) as others:
            for other in others:  # so that their next question publishes its keys anew
                for findings in other.file_names("sind"):
                    other.write_file(findings, None)
            yield writer


def _resolve(database: DatabaseLike) -> tuple[GraphFolder, Place | None]:
    if is_graph(database):
        return database.folder, None
    if not isinstance(database, str | os.PathLike) or not os.fspath(database):
        raise LidsError(f"Give a graph's name, a folder, a file or a URL, not {database!r:.40}.")
    given, names = without_secrets(database), graph_names()
    if is_url(given) and (name := _built_from(place := to_place(given))):
        return open_graph(name), place
    if is_url(given) or os.path.exists(os.path.expanduser(given)):  # noqa: PTH110, PTH111
        (path,) = check_paths([given])
        return open_graph(_built_from(path) or default_name(path)), path
    if given in names:
        return open_graph(given), None
    with suppress(OSError, ValueError, RuntimeError):
        if name := _built_from(path := Path(given).expanduser().resolve()):
            return open_graph(name), path
    known = f"The graphs are: {', '.join(names)}." if names else "There are no graphs yet."
    raise UnknownGraphError(f"There is no graph, folder or file called {given!r}. {known}")


def _answers(source: Place, *, needs_rows: bool) -> bool:
    """A server that is away is like an unmounted drive, except that it can say why."""
    try:
        with wrap_read_errors(source) if isinstance(source, Remote) else nullcontext():
            return source.exists()
    except LidsError as error:
        if needs_rows:
            raise
        warn(f"{error} The graph is used as it was.")
        return False


def _built_from(path: Place) -> str | None:
    """Return a graph that was built from just this path, under whatever name."""
    names = [graph.name for graph, outline in stored_graphs() if str(path) in outline.paths]
    return min(names, key=lambda name: (name != path.stem, name), default=None)


def _refreshed(
    graph: GraphFolder,
    paths: list[Place],
    options: Options,
    models: PathLike | None,
    reading: ReadOptions,
) -> GraphFolder:
    """Return the graph, or where that cannot be written a copy of it, brought up to date."""
    if not paths:
        return graph
    try:
        failed = ingest(graph, paths, options, reading, models=models).failed
    except UnwritableGraphError:
        graph = scratch_copy(graph)
        failed = ingest(graph, paths, options, reading, models=models).failed
    except GraphBusyError:
        if not graph.exists():
            raise
        warn(f"Another process is writing to graph {graph.name!r}; it is used as it was.")
        return graph
    for path, reason in failed[:_SHOWN_FAILURES]:
        warn(f"{path} is left out: {reason}", UnreadFileWarning)
    if len(failed) > _SHOWN_FAILURES:
        warn(f"{len(failed) - _SHOWN_FAILURES:,} more files are left out")
    return graph


def warn(message: str, category: type[LidsWarning] = LidsWarning) -> None:
    warnings.warn(message, category, stacklevel=2)


def _within(tables: list[Table], path: Place | None) -> list[Table]:
    return [table for table in tables if not path or is_within(table.path, str(path))]


def _of_sources(tables: list[Table], sources: list[Place], foreign: set[str]) -> list[Table]:
    """Leave out the tables that have been deleted. A source with none left is merely away."""
    missing = {table for table in tables if table.path not in foreign and not _is_there(table)}
    for source in sources if missing else ():
        if missing.issuperset(own := _within(tables, source)):
            missing.difference_update(own)
    return [table for table in tables if table not in missing]


def _of_dataset(tables: list[Table], dataset: str | None) -> list[Table]:
    if dataset is None:
        return tables
    chosen = [table for table in tables if dataset in (table.dataset, table.dataset_name)]
    if len(iris := {table.dataset for table in chosen}) > 1:
        listed = ", ".join(sorted(iris))
        raise LidsError(f"Several datasets are called {dataset!r}; give one of {listed}.")
    if not chosen:
        listed = ", ".join(sorted({table.dataset_name or table.dataset for table in tables}))
        raise LidsError(f"There is no dataset {dataset!r}. The datasets are: {listed}.")
    return chosen


def _is_there(table: Table) -> bool:
    try:
        file = locate(table.path).file
        if isinstance(file, Remote):
            return True
        return not file.is_dir() or any(file.iterdir())  # a folder of pieces may be a drive too
    except (LidsError, OSError):
        return False
