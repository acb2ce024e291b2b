"""Private, passing copies of a graph, in the folder for temporary files."""

import shutil
import uuid
import weakref
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

from ..errors import LidsError
from .home import GraphFolder, end_lease


class Scratch:
    """A private folder that goes with this object. The next one deletes any that a kill has left.

    Those matter, since their hard links keep a graph's files on the disk.
    """

    def __init__(self, prefix: str) -> None:
        for left in Path(gettempdir()).glob(f"{prefix}{'[0-9a-f]' * 32}.lock"):
            with suppress(OSError):  # it is in use, or another user's
                (lease := FileLock(left)).acquire(blocking=False)
                _delete(left.with_suffix(""), lease)
        self.path = Path(gettempdir(), prefix + uuid.uuid4().hex)
        lease = FileLock(self.path.with_suffix(".lock"), mode=0o600, thread_local=False)
        lease.acquire()
        self.close = weakref.finalize(self, _delete, self.path, lease)
        self.path.mkdir(mode=0o700)


def _delete(folder: Path, lease: FileLock) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # some file is still open, so the lock's file stays for the next to find
        lease.release()
        Path(lease.lock_file).touch()
    else:
        end_lease(lease)


def scratch_copy(graph: GraphFolder) -> GraphFolder:
    """Return a stand-in for a graph that cannot be written, which goes when this process ends."""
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
