"""Worker processes on this machine."""

import os
import shutil
import signal
import tempfile
import threading
import time
from queue import LifoQueue
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor

from ...tables.startup import allow_skipping_pandas, start_arrow
from .base import InProcess, Scheduler, Task, WorkerLostError

WORKER_ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    # glibc would hand each block back to the system, and pay for its pages again with the next.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MIMALLOC_PURGE_DELAY": "2000",  # and so would Arrow
    # loky would take the models and one large batch for a leak, and start the worker anew.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(2 << 30),
}


class LocalProcesses(Scheduler):
    """Each worker is a pool of its own, so that it can be killed without harming the others."""

    def __init__(self, jobs: int, *, takes_part: bool = False) -> None:
        """With `takes_part`, this process is one of the `jobs`, and nothing can stop its tasks."""
        # While this process adds up summaries, the workers need tasks in stock.
        self._slots = jobs * (1 + takes_part)
        self._scratch = tempfile.mkdtemp(prefix="lids-")
        self._started: set[ProcessPoolExecutor] = set()
        self._is_closed = False
        self._lock = threading.Lock()
        # Last in, first out: a process is started only when those that exist are all busy.
        self._idle: LifoQueue[ProcessPoolExecutor | InProcess | None] = LifoQueue()
        for _ in range(jobs - takes_part):
            self._idle.put(self._start() if takes_part else None)
        for worker in self._started:
            worker.submit(_load_profiler)
        if takes_part:
            self._idle.put(InProcess())

    def slots(self) -> int:
        return self._slots

    def call(self, task: Task) -> Any:
        worker = self._idle.get()
        if isinstance(worker, InProcess):
            try:
                return worker.call(task)
            finally:
                self._idle.put(worker)
        try:
            with self._lock:
                if self._is_closed:
                    raise WorkerLostError
                worker = worker or self._start()
                future = worker.submit(task)
            return future.result(task.seconds)
        except (TimeoutError, BrokenProcessPool) as error:
            if worker:
                self._started.discard(worker)
                worker.shutdown(kill_workers=True)
            worker = None
            raise WorkerLostError(
                task.seconds if isinstance(error, TimeoutError) else None
            ) from None
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in list(self._started):
            worker.shutdown(kill_workers=True)
        shutil.rmtree(self._scratch, ignore_errors=True)

    def _start(self) -> ProcessPoolExecutor:
        # Unlike multiprocessing, loky neither forks this process nor runs its script again.
        worker = ProcessPoolExecutor(
            1, initializer=_prepare, initargs=(os.getpid(), self._scratch), env=WORKER_ENVIRONMENT
        )
        self._started.add(worker)
        return worker


def _load_profiler() -> None:
    from ...profiler import profiling  # noqa: F401

    start_arrow(needs_pandas=False)


def _prepare(parent: int, scratch: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    tempfile.tempdir = scratch
    allow_skipping_pandas()

    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
