"""Bring a graph of an earlier format up to date, the first time that it is opened.

Format 2 withholds the cells of secret and personal columns, and masks more of a notebook's code.
"""

import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from pyoxigraph import Store

from ..errors import GraphBusyError, LidsError
from .home import FORMAT_VERSION, GraphFolder
from .view import View
from .writer import Writer

Copier = Callable[[View, Writer], None]
_unwritable: set[Path] = set()  # snapshots that this process has failed to replace


def upgrade(graph: GraphFolder) -> Path:
    """Return an up-to-date snapshot. Where the graph cannot be written, that is a passing copy."""
    # Not the writer's lock, which the caller may hold. Every writer comes through here first.
    try:
        with FileLock(graph.path / "upgrade.lock"):
            version, snapshot = graph.read_pointer()
            if version == FORMAT_VERSION:
                return snapshot
            if snapshot not in _unwritable:
                snapshot = rewrite(graph, _to_format_2)
                sweep_unless_busy(graph)
                return snapshot
    except (OSError, RuntimeError, LidsError):
        snapshot = graph.read_pointer()[1]
        _unwritable.add(snapshot)
    try:
        return _passing_copy(snapshot)[0]
    except (OSError, RuntimeError) as error:
        raise graph.damaged(error) from error


def rewrite(graph: GraphFolder, copy: Copier) -> Path:
    """Publish a snapshot whose store `copy` has filled from nothing.

    Removing triples would not do: Oxigraph keeps each text that it has ever stored in its files.
    """
    with TemporaryDirectory(prefix="work-", dir=graph.path) as scratch:
        made = _copied(graph.read_pointer()[1], Path(scratch), copy)
        snapshot = made.rename(graph.path / "snapshots" / made.name)
    graph.point_to(snapshot)
    return snapshot


def sweep_unless_busy(graph: GraphFolder) -> None:
    """Delete the snapshots that a rewrite replaced. A writer that has the graph does so itself."""
    with suppress(GraphBusyError):
        lock = graph.lock()
        try:
            graph.sweep()
        finally:
            lock.release()


@cache
def _passing_copy(snapshot: Path) -> tuple[Path, TemporaryDirectory[str]]:
    """The folder is private, and goes when this process ends."""
    scratch = TemporaryDirectory(prefix="lids-")
    return _copied(snapshot, Path(scratch.name), _to_format_2), scratch


def _copied(snapshot: Path, scratch: Path, copy: Copier) -> Path:
    draft = GraphFolder("draft", home=scratch)
    old = View(Store.read_only(str(snapshot / "store")), snapshot)
    with Writer(draft) as writer:
        for path in snapshot.rglob("*"):
            name = path.relative_to(snapshot)
            if path.is_file() and name.parts[0] != "store":
                (writer.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, writer.folder / name)
        copy(old, writer)
        writer.compact()
        writer.commit()
    return draft.read_pointer()[1]


def _to_format_2(old: View, writer: Writer) -> None:
    from ..ingest.scrubbing import copy_scrubbed

    copy_scrubbed(old, writer)
