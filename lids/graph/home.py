"""Where graphs live, and the snapshots through which they are read.

LIDS_HOME/graphs/NAME/current.json      the format, and which snapshot is the graph
                      snapshots/ID/     the store, and files derived from it; never changed
                      leases/           one locked file for each reader, and for the writer
                      work-ID/          the writer's copy, which nobody else opens
"""

import errno
import gc
import json
import os
import re
import shutil
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pyoxigraph import Store

from ..errors import GraphBusyError, GraphFormatError, LidsError, UnknownGraphError
from ..outputs import Sources, allowed_mode
from .files import replace_file, retrying
from .view import View

FORMAT_VERSION = 2
WRITING = "writing"
_LONGEST_FOLDER_NAME = 200
# Faults of the machine or of a permission, which say nothing of a graph's own state.
_PASSING_FAULTS = (
    *(errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ENOSPC, errno.EDQUOT),
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.EIO, errno.ESTALE, errno.ETIMEDOUT),
    *(errno.EFBIG, errno.ENOLCK, errno.EINTR, errno.EBUSY, errno.ENOTCONN, errno.EHOSTDOWN),
)
_DAMAGE = re.compile("Corruption|No such file")


class UnwritableGraphError(GraphBusyError):
    """The graph's folder is read-only or full. As when it is busy, questions are still answered."""


def passing_fault(error: BaseException) -> str | None:
    """RocksDB and copytree give no error number, and bury the cause among the names of files."""
    return next((text for text in map(os.strerror, _PASSING_FAULTS) if text in str(error)), None)


def graphs_folder() -> Path:
    home = os.environ.get("LIDS_HOME")
    return (Path(home).expanduser().absolute() if home else user_data_path("lids")) / "graphs"


def graph_names() -> list[str]:
    return sorted(unquote(found.parent.name) for found in graphs_folder().glob("*/current.json"))


def check_format(version: object, what: str) -> None:
    if version not in range(1, FORMAT_VERSION + 1):
        raise GraphFormatError(
            f"{what} is stored in format {version}, and this release reads formats up to "
            f"{FORMAT_VERSION}. Upgrade LiDS to open it."
        )


class GraphFolder:
    """The place of one named graph, which may not exist yet.

    One in an earlier format opens only with `upgrade`, which `ingest.migrations.open_graph` gives.
    """

    def __init__(
        self,
        name: str,
        home: Path | None = None,
        upgrade: "Callable[[GraphFolder], Path] | None" = None,
    ) -> None:
        encoded = quote(name, safe="", errors="replace").replace(".", "%2E")
        if not name.strip() or len(encoded) > _LONGEST_FOLDER_NAME:
            raise LidsError(f"{name!r} cannot name a graph: it is blank or too long.")
        self.name = name
        self.path = (home or graphs_folder()) / encoded
        self._pointer = self.path / "current.json"
        self._view: View | None = None
        self._upgrade = upgrade

    def exists(self) -> bool:
        try:
            return self._pointer.exists()
        except OSError as error:
            raise self.damaged(error) from error

    def current(self) -> Path | None:
        """Return the snapshot that is the graph, if one has been published."""
        try:
            version, snapshot = self.read_pointer()
        except UnknownGraphError:
            return None
        if version == FORMAT_VERSION:
            return snapshot
        if not self._upgrade:
            raise GraphFormatError(f"Graph {self.name!r} has to be upgraded from format {version}.")
        return self._upgrade(self)

    def read_pointer(self) -> tuple[int, Path]:
        """Return the format and the snapshot, as they are stored."""
        try:
            pointer = json.loads(retrying(self._pointer.read_bytes))
            check_format(pointer["format"], f"Graph {self.name!r}")
            return pointer["format"], self.path / "snapshots" / pointer["snapshot"]
        except FileNotFoundError:
            raise UnknownGraphError(f"There is no graph called {self.name!r}.") from None
        except NotADirectoryError:
            raise UnknownGraphError(f"{self.path.parent} is no folder of graphs.") from None
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self.damaged(error) from error

    def view(self, *, as_stored: bool = False) -> View:
        """Open the latest snapshot. It stays as it is for as long as the view is kept.

        `as_stored` leaves an earlier format as it is, and is for a look at the settings.
        """
        current = (lambda: self.read_pointer()[1]) if as_stored else self.current
        while snapshot := current():
            if self._view and self._view.folder == snapshot:
                return self._view
            lease = self.lease(snapshot.name)
            # Only a snapshot that is still current is sure not to have been swept meanwhile.
            if current() != snapshot:
                end_lease(lease)
                continue
            try:
                self._view = View(Store.read_only(str(snapshot / "store")), snapshot)
            except (OSError, RuntimeError) as error:
                end_lease(lease)
                raise self.damaged(error) from error
            weakref.finalize(self._view, end_lease, lease)
            return self._view
        raise self._unknown()

    def lease(self, subject: str) -> FileLock:
        """Say that a snapshot is read, or that `WRITING` goes on, until `end_lease` or death."""
        lease = FileLock(self.path / "leases" / f"{subject}.{uuid.uuid4().hex}", thread_local=False)
        with suppress(OSError):  # a graph on a full or read-only disk can still be read
            lease.acquire()
        return lease

    def is_being_written(self) -> bool:
        """This goes by a lease, since trying the writer's lock could turn a real writer away."""
        for path in self.path.glob(f"leases/{WRITING}.*"):
            try:
                with FileLock(path, blocking=False):
                    pass  # its writer was killed
            except OSError:  # it is held, or another user's
                return True
        return False

    def lock(self) -> FileLock:
        """Become the one writer. The system frees the lock if the process dies."""
        lock = FileLock(self.path.with_suffix(".lock"), thread_local=False)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            lock.acquire(blocking=False)
        except Timeout:
            raise GraphBusyError(
                f"Another process is writing to graph {self.name!r}. Try again when it has "
                "finished; reading works meanwhile."
            ) from None
        except OSError as error:
            raise UnwritableGraphError(
                f"Cannot keep graphs in {self.path.parent}: {error.strerror}."
            ) from None
        return lock

    def guard(self, sources: Sources) -> None:
        """Close the graph's folder to whoever cannot read one of `sources`."""
        mode = self.path.stat().st_mode
        if mode & 0o077:
            with suppress(PermissionError):  # it is another user's, who has chosen to share it
                self.path.chmod(mode & (allowed_mode(self.path, sources) | ~0o777))

    def point_to(self, snapshot: Path) -> None:
        pointer = json.dumps({"format": FORMAT_VERSION, "snapshot": snapshot.name})
        replace_file(self._pointer, pointer.encode())

    def sweep(self) -> None:
        """Delete the snapshots that nobody reads any more. Only the writer may call this."""
        kept = {self.read_pointer()[1].name} if self.exists() else set()
        for path in self.path.glob("leases/*"):
            if path.stem in kept:
                continue
            try:
                lease = FileLock(path)
                lease.acquire(blocking=False)
                end_lease(lease)
            except Timeout:
                kept.add(path.stem)
        for snapshot in self.path.glob("snapshots/*"):
            if snapshot.name not in kept:
                shutil.rmtree(snapshot, ignore_errors=True)

    def remove(self) -> None:
        if not self.exists():
            raise self._unknown()
        lock = self.lock()
        try:
            self._view = None
            gc.collect()  # a store closes only when it is freed
            retrying(self._pointer.unlink)
            shutil.rmtree(self.path, ignore_errors=True)
            if self.path.exists():
                raise LidsError(
                    f"Graph {self.name!r} is gone, but some of its files are in use or protected. "
                    f"Close the programs that read it, and delete {self.path}."
                )
        finally:
            lock.release()

    def damaged(self, error: Exception) -> LidsError:
        """Say why the graph did not open. Only what is surely damage is called so."""
        if fault := passing_fault(error):
            return LidsError(f"Cannot open graph {self.name!r} in {self.path}: {fault}.")
        if isinstance(error, OSError) and not _DAMAGE.search(str(error)):
            return LidsError(f"Cannot open graph {self.name!r} in {self.path}: {error}.")
        return LidsError(
            f"Graph {self.name!r} is damaged ({error}). Import a backup, or ingest its sources "
            "under another name."
        )

    def _unknown(self) -> UnknownGraphError:
        known = ", ".join(graph_names())
        hint = f"The graphs are: {known}." if known else "Build one with `lids ingest FOLDER`."
        return UnknownGraphError(f"There is no graph called {self.name!r}. {hint}")


def end_lease(lease: FileLock) -> None:
    lease.release()
    with suppress(OSError):
        Path(lease.lock_file).unlink()
