"""Which named graphs the last commits changed, so that a reader can catch up without reading all.

Where the journal does not reach back, or a commit filled the store itself, any may have changed.
"""

from collections.abc import Collection
from pathlib import Path

import msgspec

from .files import replace_file

FILE = "journal.json"
# Past these, catching up takes about as long as starting anew.
_MOST_GRAPHS, _MOST_COMMITS = 2000, 100


class _Commit(msgspec.Struct, array_like=True):
    parent: str  # the snapshot that it began with
    graphs: list[str]


def record_commit(snapshot: Path, parent: Path | None, graphs: Collection[str] | None) -> None:
    """Write the journal of a new snapshot. `graphs` is None if any may have changed."""
    commits = []
    if parent and graphs is not None:
        commits = [_Commit(parent.name, sorted(graphs)), *_read(parent)][:_MOST_COMMITS]
    while sum(len(commit.graphs) for commit in commits) > _MOST_GRAPHS:
        commits.pop()
    replace_file(snapshot / FILE, msgspec.json.encode(commits))


def changed_graphs(earlier: Path, snapshot: Path) -> set[str] | None:
    """Return the named graphs that may differ between two snapshots, or None if any may."""
    graphs: set[str] = set()
    if earlier.name == snapshot.name:
        return graphs
    for commit in _read(snapshot):
        graphs.update(commit.graphs)
        if commit.parent == earlier.name:
            return graphs
    return None


def _read(snapshot: Path) -> list[_Commit]:
    """The latest comes first."""
    try:
        return msgspec.json.decode((snapshot / FILE).read_bytes(), type=list[_Commit])
    except (FileNotFoundError, msgspec.DecodeError):
        return []
