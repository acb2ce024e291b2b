"""What all schedulers share: a bounded number of tasks under way, and results as they come."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from ...errors import UnreadableFileError

MOST_SLOTS = 256  # each is a thread of the driver
_SECONDS_BETWEEN_COUNTS = 1.0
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
    task_seconds = 0.5  # small files are bundled into tasks of about this much work

    @abstractmethod
    def slots(self) -> int:
        """Return how many tasks to keep under way. It may change during a run."""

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
        threads = ThreadPoolExecutor(MOST_SLOTS + 1)  # they start as they are needed
        try:
            while True:
                # One task more than there are slots keeps them busy, and few results in memory.
                for key, task in islice(
                    waiting, max(min(self.slots(), MOST_SLOTS) + 1 - len(running), 0)
                ):
                    running[threads.submit(self.call, task)] = key
                if not running:
                    return
                for future in wait(running, _SECONDS_BETWEEN_COUNTS, FIRST_COMPLETED).done:
                    error = future.exception()
                    is_lost = isinstance(error, WorkerLostError)
                    yield running.pop(future), error if is_lost else future.result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


class InProcess(Scheduler):
    """Starts at once, but nothing can stop a file that hangs."""

    def slots(self) -> int:
        return 1

    def call(self, task: Task) -> Any:
        return task()

    def close(self) -> None:
        """Nothing runs in the background."""

    def run(self, tasks: Iterable[tuple[_Key, Task]]) -> Iterator[tuple[_Key, Any]]:
        return ((key, task()) for key, task in tasks)
