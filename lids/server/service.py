"""The workers of one graph, and the copy of its latest snapshot that they read."""

import asyncio
import os
import shutil
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

from ..errors import LidsError
from ..graph import View
from ..graph.scratch import Scratch
from ..ingest.migrations import open_graph
from . import answers, copies, pages
from .copies import Copy
from .limits import Limits, RefusedError
from .pool import IsAbandoned, Outcome, Pool

_QUERY_WORKERS = max(8, os.cpu_count() or 0)
_PAGE_LIMITS = Limits(seconds=120, memory_mb=4000)
_COPY_LIMITS = Limits(seconds=24 * 3600, memory_mb=float("inf"))
_KEPT_BY_COPIER_MB = 200
_WATCH_SECONDS = 0.1


@dataclass
class _Held:
    """Keeps a copy and its snapshot on disk, for as long as a request uses them."""

    copy: Copy
    lease: View
    origin: View  # the snapshot to whose files the copy may have symbolic links


class Service:
    def __init__(self, name: str, limits: Limits) -> None:
        self.graph = open_graph(name)
        self.queries = Pool(_QUERY_WORKERS, limits, kept_mb=limits.memory_mb / 2)
        # One worker makes all pages, since it keeps the names that are searched.
        self.pages = Pool(1, _PAGE_LIMITS, kept_mb=_PAGE_LIMITS.memory_mb / 2)
        self._copier = Pool(1, _COPY_LIMITS, kept_mb=_KEPT_BY_COPIER_MB)
        self._scratch = Scratch("lids-serve-")
        self._held: _Held | None = None
        self._unused: set[Path] = set()  # the folders of earlier copies
        self._undeleted: list[Path] = []
        self._copying: asyncio.Task[_Held] | None = None
        self._watch: asyncio.Task[None] | None = None

    async def start(self) -> None:
        held = await self._latest()
        # A worker that cannot get ready, as under a tiny limit, says so to the first client.
        await asyncio.gather(
            self.queries.run(answers.switch_to, held.copy),
            self._prepare_pages(held),
            self._copier.run(os.getpid),  # it may have been ended, to give memory back
            return_exceptions=True,
        )
        self._watch = asyncio.create_task(self._follow(held.copy))

    async def close(self) -> None:
        if self._watch:
            self._watch.cancel()
        await asyncio.gather(self.queries.close(), self.pages.close(), self._copier.close())
        self._held = self._copying = None
        self._scratch.close()

    async def ask(
        self,
        function: Callable[..., Outcome],
        *arguments: Any,
        is_abandoned: IsAbandoned | None = None,
    ) -> Outcome:
        """Have a worker call the function with the latest copy, and then the arguments."""
        held = await self._latest()
        return await self.queries.run(function, held.copy, *arguments, is_abandoned=is_abandoned)

    async def look_up(self, function: Callable[..., Outcome], *arguments: Any) -> Outcome:
        """Like `ask`, for the package's own queries, in the worker that keeps the names."""
        held = await self._latest()
        return await self.pages.run(function, held.copy, *arguments)

    async def _latest(self) -> _Held:
        """While an ingest runs, the last copy serves until the next is ready; afterwards, wait."""
        while True:
            try:
                snapshot = self.graph.current()
            except LidsError as error:
                raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from None
            if snapshot is None:
                self._held = None
            elif self._held and self._held.copy.snapshot == str(snapshot):
                return self._held
            if is_new := self._copying is None or self._copying.done():
                self._copying = asyncio.create_task(self._copy())
                # Those who wait for it get its failure; the others need not hear of it.
                self._copying.add_done_callback(lambda task: task.cancelled() or task.exception())
            if self._held and self.graph.is_being_written():
                return self._held
            assert self._copying
            held = await asyncio.shield(self._copying)
            if is_new:
                return held

    async def _copy(self) -> _Held:
        try:
            lease = await asyncio.to_thread(open_graph(self.graph.name).view)
        except LidsError as error:
            raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from None
        del lease.store  # only the workers read
        copy = Copy(str(self._scratch.path / uuid.uuid4().hex), str(lease.folder))
        held, earlier = _Held(copy, lease, origin=lease), self._held
        weakref.finalize(held, self._unused.add, Path(copy.store))
        is_derived = await self._copier.run(copies.make, copy, earlier and earlier.copy)
        if earlier and is_derived and any(map(Path.is_symlink, Path(copy.store).iterdir())):
            held.origin = earlier.origin
        self._held = held
        return held

    async def _prepare_pages(self, held: _Held) -> None:
        """Step by step, so that a visitor waits only for what that page needs."""
        for step in range(len(pages.FIRST_VISITS)):
            if self._held is held:
                await self.pages.run(pages.prepare, held.copy, step)

    def _delete_unused(self) -> None:
        """Windows may keep a file that a worker has open. It is tried again with the next copy."""
        while self._unused:
            self._undeleted.append(self._unused.pop())
        for folder in self._undeleted:
            shutil.rmtree(folder, ignore_errors=True)
        self._undeleted = list(filter(Path.exists, self._undeleted))

    async def _follow(self, opened: Copy) -> None:
        """Get ready after an ingest before anyone asks, and free the snapshots before it."""
        tried = Path(opened.snapshot)
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            with suppress(LidsError):
                snapshot = self.graph.current()
                if snapshot and snapshot != tried and not self.graph.is_being_written():
                    tried = snapshot
                    await self._latest()
                if (
                    (held := self._held)
                    and held.copy != opened
                    and not self.graph.is_being_written()
                ):
                    opened = held.copy
                    await asyncio.gather(
                        self._prepare_pages(held),
                        self.queries.tell_idle(answers.switch_to, opened),
                    )
            held = None
            if self._unused:
                await asyncio.to_thread(self._delete_unused)
