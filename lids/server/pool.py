"""Workers that are started when needed, and killed when a job passes its limits."""

import asyncio
import os
import pickle
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus
from subprocess import PIPE
from typing import Any, TypeVar

import psutil

from . import worker
from .limits import MEGABYTE, Limits, RefusedError

Outcome = TypeVar("Outcome")
IsAbandoned = Callable[[], Awaitable[bool]]

_POLL_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 60
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, pid: int) -> None:
        self.process = process
        # In a virtual environment on Windows, `process` only launches the one that does the work.
        self._interpreter = psutil.Process(pid)
        self.is_reusable = True
        self._verdict: RefusedError | None = None
        self._watch: asyncio.Task[None] | None = None

    @classmethod
    async def start(cls) -> "_Worker":
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", worker.__name__, str(os.getpid())),
            stdin=PIPE,
            stdout=PIPE,
            limit=1 << 20,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert process.stdout
        (pid,) = worker.NUMBER.unpack(await process.stdout.readexactly(worker.NUMBER.size))
        return cls(process, pid)

    async def call(self, job: bytes, limits: Limits, is_abandoned: IsAbandoned | None) -> Any:
        jobs, replies = self.process.stdin, self.process.stdout
        assert jobs and replies

        def watch() -> None:
            self._watch = asyncio.create_task(self._enforce(limits, is_abandoned))

        # Most jobs are over before anyone needs to look at them.
        self._watch, timer = None, asyncio.get_running_loop().call_later(_POLL_SECONDS, watch)
        try:
            jobs.write(job)
            (length,) = worker.NUMBER.unpack(await replies.readexactly(worker.NUMBER.size))
            return pickle.loads(await replies.readexactly(length))
        except (EOFError, ConnectionError):
            self.stop()
            return self._verdict or RefusedError(
                HTTPStatus.INTERNAL_SERVER_ERROR,
                "The process that ran the query ended. The query may be too deeply nested.",
            )
        except BaseException:
            self.stop()
            raise
        finally:
            timer.cancel()
            if self._watch:
                self._watch.cancel()

    @property
    def was_slow(self) -> bool:
        return self._watch is not None

    def memory_mb(self) -> float:
        try:
            return self._interpreter.memory_info().rss / MEGABYTE
        except psutil.Error:  # it has ended
            return 0

    def stop(self, status: HTTPStatus | None = None, reason: str = "") -> None:
        self.is_reusable = False
        if status and not self._verdict:
            self._verdict = RefusedError(status, reason)
        with suppress(psutil.Error):
            self._interpreter.kill()

    async def _enforce(self, limits: Limits, is_abandoned: IsAbandoned | None) -> None:
        deadline = time.monotonic() + limits.seconds - _POLL_SECONDS
        while self.is_reusable:
            if time.monotonic() > deadline:
                self.stop(
                    HTTPStatus.GATEWAY_TIMEOUT,
                    f"The query was stopped at the time limit of {limits.seconds:g} s (--timeout).",
                )
            elif self.memory_mb() > limits.memory_mb:
                self.stop(
                    HTTPStatus.INSUFFICIENT_STORAGE,
                    f"The query was stopped at the memory limit of {limits.memory_mb:g} MB "
                    "(--max-memory).",
                )
            elif is_abandoned and await is_abandoned():
                self.stop(HTTPStatus.REQUEST_TIMEOUT, "The client has gone.")
            await asyncio.sleep(_POLL_SECONDS)


class Pool:
    """A worker that is left holding more than `kept_mb` is replaced, to give the memory back."""

    def __init__(self, size: int, limits: Limits, kept_mb: float) -> None:
        self.limits = limits
        self._kept_mb = kept_mb
        self._places = asyncio.Semaphore(size)
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_closed = False

    async def run(
        self,
        function: Callable[..., Outcome],
        *arguments: Any,
        is_abandoned: IsAbandoned | None = None,
    ) -> Outcome:
        job = pickle.dumps((function, arguments))
        try:
            await asyncio.wait_for(
                self._places.acquire(), _LONGEST_WAIT_SECONDS if self._places.locked() else None
            )
        except TimeoutError:
            raise _unavailable("The server is busy with other queries. Try again later.") from None
        try:
            outcome = await self._call(await self._take(), job, is_abandoned)
        finally:
            self._places.release()
        if isinstance(outcome, RefusedError):
            # Raising `outcome` itself would tie it in a cycle with the frames of the request.
            raise RefusedError(outcome.status, outcome.message)
        return outcome

    async def tell_idle(self, function: Callable[..., object], *arguments: Any) -> None:
        """Have each worker that has nothing to do call the function."""
        job = pickle.dumps((function, arguments))
        for each in list(self._idle):
            async with self._places:
                if each in self._idle:
                    self._idle.remove(each)
                    await self._call(each, job, None)

    async def close(self) -> None:
        self._is_closed = True
        workers = [*self._idle, *self._busy]
        for each in workers:
            each.stop(HTTPStatus.SERVICE_UNAVAILABLE, "The server is shutting down.")
        await asyncio.gather(*(each.process.wait() for each in workers))

    async def _take(self) -> _Worker:
        """Prefer the worker that ran last, whose caches are the warmest."""
        if self._is_closed:
            raise _unavailable("The server is shutting down.")
        while self._idle:
            if (last := self._idle.pop()).process.returncode is None:
                return last
        try:
            return await _Worker.start()
        except (OSError, EOFError, psutil.Error) as error:
            raise _unavailable(f"No worker could be started: {error}.") from None

    async def _call(self, chosen: _Worker, job: bytes, is_abandoned: IsAbandoned | None) -> Any:
        self._busy.add(chosen)
        try:
            return await chosen.call(job, self.limits, is_abandoned)
        finally:
            self._busy.remove(chosen)
            if self._is_closed or (chosen.was_slow and chosen.memory_mb() > self._kept_mb):
                chosen.stop()
            if chosen.is_reusable:
                self._idle.append(chosen)


def _unavailable(reason: str) -> RefusedError:
    return RefusedError(HTTPStatus.SERVICE_UNAVAILABLE, reason)
