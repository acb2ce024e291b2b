"""Write a graph's store anew, so that nothing of what was left out stays in its files."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pyoxigraph import Store

from ..errors import GraphBusyError
from .home import GraphFolder
from .view import View
from .writer import Writer, derived_files

Copier = Callable[[View, Writer], None]


def rewrite(graph: GraphFolder, copy: Copier) -> Path:
    """Publish a snapshot whose store `copy` has filled from nothing.

    Removing triples would not do: Oxigraph keeps each text that it has ever stored in its files.
    """
    with TemporaryDirectory(prefix="work-", dir=graph.path) as scratch:
        made = copy_snapshot(graph.read_pointer()[1], Path(scratch), copy)
        snapshot = made.rename(graph.path / "snapshots" / made.name)
    graph.point_to(snapshot)
    return snapshot


def rewrite_as_writer(graph: GraphFolder, copy: Copier) -> None:
    """Rewrite under the writer's lock, and delete the snapshots that this replaces."""
    lock = graph.lock()
    try:
        rewrite(graph, copy)
        graph.sweep()
    finally:
        lock.release()


def sweep_unless_busy(graph: GraphFolder) -> None:
    """Delete the snapshots that a rewrite replaced. A writer that has the graph does so itself."""
    with suppress(GraphBusyError):
        lock = graph.lock()
        try:
            graph.sweep()
        finally:
            lock.release()


def copy_snapshot(snapshot: Path, scratch: Path, copy: Copier) -> Path:
    draft = GraphFolder("draft", home=scratch)
    old = View(Store.read_only(str(snapshot / "store")), snapshot)
    with Writer(draft) as writer:
        for name, path in derived_files(snapshot).items():
            (writer.folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, writer.folder / name)
        copy(old, writer)
        writer.compact()
        writer.commit()
    return draft.read_pointer()[1]
