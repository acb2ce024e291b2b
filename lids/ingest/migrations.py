"""Open a named graph, and bring one of an earlier format up to date the first time.

Format 2 withholds the cells of secret and personal columns, and masks more of a notebook's code.
"""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from ..errors import LidsError
from ..graph import GraphFolder, View, Writer
from ..graph.home import FORMAT_VERSION
from ..graph.rewriting import copy_snapshot, rewrite, sweep_unless_busy

_unwritable: set[Path] = set()  # snapshots that this process has failed to replace


def open_graph(name: str) -> GraphFolder:
    """Return the graph of that name, which may not exist yet."""
    return GraphFolder(name, upgrade=_upgrade)


def _upgrade(graph: GraphFolder) -> Path:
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


@cache
def _passing_copy(snapshot: Path) -> tuple[Path, TemporaryDirectory[str]]:
    """The folder is private, and goes when this process ends."""
    scratch = TemporaryDirectory(prefix="lids-")
    return copy_snapshot(snapshot, Path(scratch.name), _to_format_2), scratch


def _to_format_2(old: View, writer: Writer) -> None:
    from .scrubbing import copy_scrubbed

    copy_scrubbed(old, writer)
