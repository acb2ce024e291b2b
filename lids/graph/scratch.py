"""A private stand-in for a graph that cannot be written, so that answers are still fresh."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ..errors import LidsError
from .home import GraphFolder


def scratch_copy(graph: GraphFolder) -> GraphFolder:
    """Return a writable copy of the graph's latest commit, which goes when this process ends."""
    view = graph.view() if graph.exists() else None  # held, so that its snapshot is not swept
    try:
        return _copy(graph.name, graph.path, view.folder if view else None)[0]
    except OSError as error:
        raise LidsError(
            f"Graph {graph.name!r} cannot be written in {graph.path}, nor copied to the folder "
            f"for temporary files: {error.strerror or error}."
        ) from error


@cache
def _copy(name: str, _: Path, snapshot: Path | None) -> tuple[GraphFolder, TemporaryDirectory[str]]:
    scratch = TemporaryDirectory(prefix="lids-")
    copy = GraphFolder(name, home=Path(scratch.name))
    if snapshot:
        own = copy.path / "snapshots" / snapshot.name
        # File by file, since copytree would also copy the folders' permissions.
        for file in filter(Path.is_file, snapshot.rglob("*")):
            (target := own / file.relative_to(snapshot)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        copy.point_to(own)
    return copy, scratch
