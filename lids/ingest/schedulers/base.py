"""What all schedulers share: a bounded number of tasks under way, and results as they come."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from ...errors import UnreadableFileError

_Key = TypeVar("_Key")


class WorkerLostError(UnreadableFileError):
    """A task ran out of time, or its process died."""

    def __init__(self, seconds: float | None = None) -> None:
        super().__init__(
            "the process that was reading it died"
            if seconds is None
            else f"reading it took more than {seconds:,.0f} seconds"
        )


@dataclass(frozen=True)
class Task:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float  # after which it counts as hung

    def __call__(self) -> Any:
        return self.function(*self.arguments)


class Scheduler(ABC):
    slots: int  # tasks that may run at once
    task_seconds = 0.5  # small files are bundled into tasks of about this much work

    @abstractmethod
    def call(self, task: Task) -> Any:
        """Run one task and wait for it, or raise WorkerLostError. Called from several threads."""

    @abstractmethod
    def close(self) -> None:
        """Stop whatever still runs."""

    def run(self, tasks: Iterable[tuple[_Key, Task]]) -> Iterator[tuple[_Key, Any]]:
        """Yield each key with its result or its WorkerLostError, in the order of finishing."""
        waiting = iter(tasks)
        running: dict[Future[Any], _Key] = {}
        threads = ThreadPoolExecutor(self.slots)
        try:
            while True:
                # One task more than there are slots keeps them busy, and few results in memory.
                for key, task in islice(waiting, self.slots + 1 - len(running)):
                    running[threads.submit(self.call, task)] = key
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    error = future.exception()
                    is_lost = isinstance(error, WorkerLostError)
                    yield running.pop(future), error if is_lost else future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


class InProcess(Scheduler):
    """Starts at once, but nothing can stop a file that hangs."""

    slots = 1

    def call(self, task: Task) -> Any:
        return task()

    def close(self) -> None:
        """Nothing runs in the background."""

    def run(self, tasks: Iterable[tuple[_Key, Task]]) -> Iterator[tuple[_Key, Any]]:
        return ((key, task()) for key, task in tasks)
