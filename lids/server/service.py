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
from ..ingest.migrations import open_graph
from . import answers, copies, pages
from .copies import Copy
from .limits import Limits, RefusedError
from .pool import IsAbandoned, Outcome, Pool

_QUERY_WORKERS = max(8, os.cpu_count() or 0)
_PAGE_LIMITS = Limits(seconds=120, memory_mb=4000)
_COPY_LIMITS = Limits(seconds=24 * 3600, memory_mb=float("inf"))
_WATCH_SECONDS = 1


@dataclass
class _Held:
    """Keeps a copy and its snapshot on disk, for as long as a request uses them."""

    copy: Copy
    lease: View


class Service:
    def __init__(self, name: str, limits: Limits, scratch: Path) -> None:
        self.graph = open_graph(name)
        self.queries = Pool(_QUERY_WORKERS, limits, kept_mb=limits.memory_mb / 2)
        # One worker makes all pages, since it keeps the names that are searched.
        self.pages = Pool(1, _PAGE_LIMITS, kept_mb=_PAGE_LIMITS.memory_mb / 2)
        self._copier = Pool(1, _COPY_LIMITS, kept_mb=100)
        self._scratch = scratch
        self._held: _Held | None = None
        self._copying: asyncio.Task[_Held] | None = None
        self._watch: asyncio.Task[None] | None = None

    async def start(self) -> None:
        held = await self._latest()
        # A worker that cannot get ready, as under a tiny limit, says so to the first client.
        await asyncio.gather(
            self.queries.run(answers.switch_to, held.copy),
            self.pages.run(pages.prepare, held.copy),
            return_exceptions=True,
        )
        self._watch = asyncio.create_task(self._follow(held.copy))

    async def close(self) -> None:
        if self._watch:
            self._watch.cancel()
        await asyncio.gather(self.queries.close(), self.pages.close(), self._copier.close())
        self._held = self._copying = None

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
            if self._held and self._is_being_written():
                return self._held
            assert self._copying
            held = await asyncio.shield(self._copying)
            if is_new:
                return held

    def _is_being_written(self) -> bool:
        # Trying the writer's lock could turn a real writer away.
        return any(self.graph.path.glob("work-*"))

    async def _copy(self) -> _Held:
        try:
            lease = await asyncio.to_thread(open_graph(self.graph.name).view)
        except LidsError as error:
            raise RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, str(error)) from None
        del lease.store  # only the workers read
        held = _Held(Copy(str(self._scratch / uuid.uuid4().hex), str(lease.folder)), lease)
        weakref.finalize(held, shutil.rmtree, held.copy.store, ignore_errors=True)
        await self._copier.run(copies.make, held.copy)
        self._held = held
        return held

    async def _follow(self, opened: Copy) -> None:
        """Get ready after an ingest before anyone asks, and free the snapshots before it."""
        tried = Path(opened.snapshot)
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            with suppress(LidsError):
                snapshot = self.graph.current()
                if snapshot and snapshot != tried and not self._is_being_written():
                    tried = snapshot
                    await self._latest()
                if (held := self._held) and held.copy != opened and not self._is_being_written():
                    opened = held.copy
                    await self.queries.tell_idle(answers.switch_to, opened)
                    await self.pages.tell_idle(pages.prepare, opened)
                del held
