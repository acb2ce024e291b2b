"""The one writer of a graph.

It works on a private copy of the latest snapshot, made of hard links, and publishes a new
snapshot by swapping a pointer. Whatever happens in between, readers see only what was published.
"""

import os
import shutil
import uuid
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from types import TracebackType
from typing import Self

from pyoxigraph import NamedNode, RdfFormat, Store

from ..ontology.triples import Triples
from .home import GraphFolder, UnwritableGraphError, passing_fault, replace_file
from .view import Rows, View

# Bulk loading is twice as fast as a transaction, but each load adds files to the store.
_BULK_BYTES = 1 << 20
_LOAD_BYTES = 224 << 20  # about a million quads, which take the loader a gigabyte


class Writer(View):
    """Use as a context manager, and call `commit`; what is not committed is dropped."""

    folder: Path

    def __init__(self, graph: GraphFolder) -> None:
        self.graph = graph
        self.folder = graph.path / f"work-{uuid.uuid4().hex}"
        self._waiting: dict[NamedNode | None, list[bytes]] = {}
        self._waiting_bytes = 0
        self._loader = ThreadPoolExecutor(1)
        self._loading: Future[None] | None = None
        self._loading_graphs: set[NamedNode | None] = set()
        self._is_changed = False
        self._is_own_store = False

    def __enter__(self) -> Self:
        self._lock = self.graph.lock()
        try:
            snapshot = self.graph.current()
            for abandoned in self.graph.path.glob("work-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            self.graph.sweep()
            if snapshot:
                shutil.copytree(snapshot, self.folder, copy_function=_share)
                self.store = self._open(snapshot)
            else:
                self.folder.mkdir(parents=True)
                self.writable_store()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._loader.shutdown(wait=error is None)
        self.__dict__.pop("store", None)  # there is no other way to close it
        shutil.rmtree(self.folder if self.graph.exists() else self.graph.path, ignore_errors=True)
        self._lock.release()
        if isinstance(error, OSError) or (isinstance(error, RuntimeError) and passing_fault(error)):
            reason = passing_fault(error) or getattr(error, "strerror", None) or error
            raise UnwritableGraphError(
                f"Could not write graph {self.graph.name!r} in {self.graph.path}: {reason}. "
                "It is as it was at its last commit."
            ) from error

    def replace(self, graph: Triples | NamedNode, quads: bytes = b"") -> None:
        """Make a named graph hold just these triples; with none, it goes."""
        name, quads = (graph.graph, bytes(graph)) if isinstance(graph, Triples) else (graph, quads)
        if name in self._loading_graphs:
            self._await_load()
        self._waiting.pop(name, None)
        if self.store.contains_named_graph(name):
            self.writable_store().remove_graph(name)
            self._is_changed = True
        self._queue(name, quads)

    def add(self, triples: Triples) -> None:
        """Add triples to a named graph, beside those that it has."""
        self._queue(triples.graph, bytes(triples))

    def remove_subjects(self, graph: NamedNode, subjects: Iterable[NamedNode]) -> None:
        self.flush()
        for subject in subjects:
            for quad in list(self.store.quads_for_pattern(subject, None, None, graph)):
                self.writable_store().remove(quad)
                self._is_changed = True

    def write_file(self, name: str, content: bytes | None) -> None:
        """Set a derived file, which is published together with the store; None deletes it."""
        path = self.folder / name
        if content is None:
            path.unlink(missing_ok=True)
        else:
            path.parent.mkdir(exist_ok=True)
            replace_file(path, content)
        self._is_changed = True

    def select(self, query: str, *, union: bool = True) -> Rows:
        """Query what has been written so far, committed or not."""
        self.flush()
        return super().select(query, union=union)

    def flush(self) -> None:
        self._start_load()
        self._await_load()

    def compact(self) -> None:
        """Merge the store's files, which after many loads makes it smaller and quicker to read."""
        self.flush()
        self._loader.submit(self.writable_store().optimize).result()  # so that Ctrl-C is heard
        self._is_changed = True

    def commit(self) -> None:
        self.flush()
        if not self._is_changed:
            return
        snapshot = self.graph.path / "snapshots" / uuid.uuid4().hex
        shutil.copytree(
            self.folder, snapshot, ignore=shutil.ignore_patterns("store"), copy_function=_share
        )
        self.writable_store().flush()
        self.store.backup(snapshot / "store")
        self.graph.point_to(snapshot)
        self._is_changed = False
        self.graph.sweep()

    def writable_store(self) -> Store:
        """A writable store starts compacting at once, so the snapshot serves until a write."""
        if not self._is_own_store:
            self.store, self._is_own_store = Store(self.folder / "store"), True
        return self.store

    def _open(self, snapshot: Path) -> Store:
        try:
            return Store.read_only(str(snapshot / "store"))
        except (OSError, RuntimeError) as error:
            raise self.graph.damaged(error) from error

    def _queue(self, name: NamedNode, quads: bytes) -> None:
        if quads:
            self._waiting.setdefault(name, []).append(quads)
            self._waiting_bytes += len(quads)
            self._is_changed = True
        if self._waiting_bytes > _LOAD_BYTES:
            self._start_load()

    def _start_load(self) -> None:
        """Load on another thread, so that the workers' results keep being taken in."""
        if self._waiting:
            self._await_load()
            quads = b"".join(chunk for chunks in self._waiting.values() for chunk in chunks)
            store = self.writable_store()
            load = store.bulk_load if len(quads) > _BULK_BYTES else store.load
            self._loading = self._loader.submit(load, quads, RdfFormat.N_QUADS, lenient=True)
            self._loading_graphs = set(self._waiting)
            self._waiting, self._waiting_bytes = {}, 0

    def _await_load(self) -> None:
        if self._loading:
            self._loading.result()
            self._loading, self._loading_graphs = None, set()


def _share(source: str, target: str) -> None:
    """Hard-link what is never changed in place: RocksDB's tables, and the derived files."""
    if Path(source).parent.name != "store" or source.endswith(".sst"):
        try:
            return os.link(source, target)
        except OSError:
            pass  # the file system has no hard links
    shutil.copyfile(source, target)
    return None
