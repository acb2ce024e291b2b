"""Name the folders that a graph is built from, and the graph after them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import queries
from ..catalog.settings import Settings
from ..errors import LidsError
from ..graph import View
from ..graph.ledger import digest
from ..ontology.iris import RESERVED_NAMES
from ..ontology.triples import storable
from ..tables.failures import MissingExtraError
from ..tables.location import PathLike, is_within, split_suffix
from ..tables.sources import Place, Remote, to_place
from .keeping.relatives import graph_moved_to
from .migrations import open_graph
from .scan import Source


def check_paths(paths: Iterable[PathLike]) -> list[Place]:
    """Return the paths and URLs in full, or refuse them all before anything changes."""
    checked: list[Place] = []
    for given in paths:
        if not isinstance(given, str | os.PathLike) or not os.fspath(given):
            shown = repr(given) if isinstance(given, str) else f"a {type(given).__name__}"
            raise LidsError(f"Give the path or URL of what to ingest, not {shown}.")
        path = to_place(given)
        try:
            if isinstance(path, Remote):
                given = path
                path.status()
            else:
                path = _checked_locally(path)
        except (OSError, ValueError, MissingExtraError) as error:
            reason = getattr(error, "strerror", None) or error
            raise LidsError(f"Cannot read {given}: {reason}. Nothing was changed.") from None
        if storable(str(path)) != str(path):
            raise LidsError(f"The path {storable(str(path))} is not valid Unicode; rename it.")
        checked.append(path)
    return checked


def _checked_locally(path: Path) -> Path:
    path = path.absolute()
    # A linked file keeps its own name, which says what it holds.
    path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    path.stat()
    if path.is_dir():
        os.scandir(path).close()
    return path


def is_reachable(path: Place) -> bool:
    """Whether a source is there, and its server answers."""
    try:
        return path.exists()
    except (OSError, LidsError):
        return False


def default_name(path: Place) -> str:
    """Name a graph after `path`, and take none from elsewhere unless its source moved here."""
    own = (path.name if path.is_dir() else split_suffix(path.name)[0])[:20] or "root"
    own = path.name if path.is_dir() and path.name.isascii() and 0 < len(path.name) < 60 else own
    free = None
    for name in (own, f"{own}-{digest(str(path))[:6]}"):
        graph = open_graph(name)
        if not graph.exists():
            free = free or name
        elif any(is_within(str(path), built) for built in Settings.from_graph(graph.view()).paths):
            return name
    if moved := graph_moved_to(path):
        return moved
    if free is None:
        raise LidsError(f"Graph {own!r} was built from another folder. Choose a name.")
    return free


def name_sources(
    paths: Sequence[str], view: View, asked: Sequence[str], vacated: Sequence[str] = ()
) -> dict[Place, Source]:
    """Give each path its source: a folder is its own, and a lone file has the folder it is in.

    A source keeps its name for good, so a second folder of the same name gets a suffix. Only one
    that has moved away, and is among `vacated`, gives its name up. Only the servers of the paths
    that are `asked` for are contacted.
    """
    names = {to_place(folder): name for name, folder in queries.run(view, "sources")}
    in_use = {folder for path in map(to_place, paths) for folder in (path, path.parent)}
    for path in map(to_place, vacated):
        if (folder := path if path in names else path.parent) not in in_use:
            names.pop(folder, None)
    sources = {}
    for path in map(to_place, paths):
        if isinstance(path, Remote) and str(path) not in asked:
            is_folder = path in names or path.parent not in names
        else:
            is_folder = path.is_dir() or (path in names and not path.exists())
        folder = path if is_folder else path.parent
        if folder not in names:
            name = folder.name or "root"
            is_taken = name in RESERVED_NAMES or name in names.values()
            names[folder] = f"{name}-{digest(str(folder))[:6]}" if is_taken else name
        sources[path] = Source(names[folder], folder)
    return sources
