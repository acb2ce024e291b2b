"""The one writer of a graph.

It works on a private copy of the latest store, made of hard links, and publishes a new snapshot
by swapping a pointer. Whatever happens in between, readers see only what was published. Derived
files are read where they are, and its folder holds only those written since the last commit.
"""

import shutil
import uuid
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Self

from pyoxigraph import NamedNode, RdfFormat, Store

from ..ontology.triples import Triples
from . import journal
from .files import link_store, replace_file, retrying, share_file
from .home import WRITING, GraphFolder, UnwritableGraphError, end_lease, passing_fault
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
        self._snapshot: Path | None = None  # the last commit
        self._changed_graphs: set[str] | None = set()  # since then; None if any may be
        self._deleted_files: set[str] = set()

    def __enter__(self) -> Self:
        self._lock = self.graph.lock()
        self._lease = self.graph.lease(WRITING)
        try:
            snapshot = self._snapshot = self.graph.current()
            for abandoned in self.graph.path.glob("work-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            self.graph.sweep()
            self.folder.mkdir(parents=True)
            self.store = self._open(snapshot) if snapshot else self._own_store()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._loader.shutdown(wait=error is None)
        self.__dict__.pop("store", None)  # there is no other way to close it
        end_lease(self._lease)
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
            self._own_store().remove_graph(name)
            self._note_change(name)
        self._queue(name, quads)

    def add(self, triples: Triples) -> None:
        """Add triples to a named graph, beside those that it has."""
        self._queue(triples.graph, bytes(triples))

    def remove_subjects(self, graph: NamedNode, subjects: Iterable[NamedNode]) -> None:
        self.flush()
        for subject in subjects:
            for quad in list(self.store.quads_for_pattern(subject, None, None, graph)):
                self._own_store().remove(quad)
                self._note_change(graph)

    def file(self, name: str) -> Path | None:
        if (own := super().file(name)) or not self._snapshot or name in self._deleted_files:
            return own
        return path if (path := self._snapshot / name).exists() else None

    def file_names(self, folder: str) -> list[str]:
        earlier = View(self.store, self._snapshot).file_names(folder)
        return sorted({*earlier} - self._deleted_files | {*super().file_names(folder)})

    def write_file(self, name: str, content: bytes | None) -> None:
        """Set a derived file, which is published together with the store; None deletes it."""
        path = self.folder / name
        if content is None:
            path.unlink(missing_ok=True)
            self._deleted_files.add(name)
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
        self._loader.submit(self._own_store().optimize).result()  # so that Ctrl-C is heard
        self._is_changed = True

    def commit(self) -> None:
        self.flush()
        if not self._is_changed:
            return
        snapshot = self.graph.path / "snapshots" / uuid.uuid4().hex
        snapshot.mkdir(parents=True)
        self._publish_files(snapshot)
        journal.record_commit(snapshot, self._snapshot, self._changed_graphs)
        self._own_store().flush()
        self.store.backup(snapshot / "store")
        self.graph.point_to(snapshot)
        self._snapshot, self._changed_graphs, self._deleted_files = snapshot, set(), set()
        self._is_changed = False
        self.graph.sweep()

    def writable_store(self) -> Store:
        """The store itself, to fill at once. Readers will take all of it for changed."""
        self._changed_graphs = None
        return self._own_store()

    def _own_store(self) -> Store:
        """A writable store starts compacting at once, so the snapshot serves until a write."""
        if not self._is_own_store:
            if self._snapshot:
                link_store(self._snapshot / "store", self.folder / "store")
            self.store, self._is_own_store = Store(self.folder / "store"), True
        return self.store

    def _note_change(self, graph: NamedNode) -> None:
        self._is_changed = True
        if self._changed_graphs is not None:
            self._changed_graphs.add(graph.value)

    def _publish_files(self, snapshot: Path) -> None:
        written = derived_files(self.folder)
        earlier = derived_files(self._snapshot) if self._snapshot else {}
        for name in written.keys() | (earlier.keys() - self._deleted_files):
            (target := snapshot / name).parent.mkdir(parents=True, exist_ok=True)
            if name in written:
                retrying(partial(written[name].rename, target))
            else:
                share_file(earlier[name], target)

    def _open(self, snapshot: Path) -> Store:
        try:
            return Store.read_only(str(snapshot / "store"))
        except (OSError, RuntimeError) as error:
            raise self.graph.damaged(error) from error

    def _queue(self, name: NamedNode, quads: bytes) -> None:
        if quads:
            self._waiting.setdefault(name, []).append(quads)
            self._waiting_bytes += len(quads)
            self._note_change(name)
        if self._waiting_bytes > _LOAD_BYTES:
            self._start_load()

    def _start_load(self) -> None:
        """Load on another thread, so that the workers' results keep being taken in."""
        if self._waiting:
            self._await_load()
            quads = b"".join(chunk for chunks in self._waiting.values() for chunk in chunks)
            store = self._own_store()
            load = store.bulk_load if len(quads) > _BULK_BYTES else store.load
            self._loading = self._loader.submit(load, quads, RdfFormat.N_QUADS, lenient=True)
            self._loading_graphs = set(self._waiting)
            self._waiting, self._waiting_bytes = {}, 0

    def _await_load(self) -> None:
        if self._loading:
            self._loading.result()
            self._loading, self._loading_graphs = None, set()


def derived_files(folder: Path) -> dict[str, Path]:
    """Return the files that lie beside a store, by name. The journal is each snapshot's own."""
    tops = (path for path in folder.iterdir() if path.name not in ("store", journal.FILE))
    paths = (path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}
