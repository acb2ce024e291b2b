"""Deal entries out to a scheduler, and turn whatever comes back into one outcome for each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from ..catalog.settings import Settings
from ..tables.failures import SourceUnavailableError
from ..tables.location import COMPRESSED_SUFFIXES
from ..tables.suffixes import BINARY_TABLES, DELIMITED, MARK_BYTES, format_by_mark
from .scan import Entry
from .schedulers import Scheduler, Task, WorkerLostError
from .table_parts import Failure, read_part
from .tasks import Outcome, Split, declared_for, failed, finish_split, read_entries, unread

DEFAULT_TIMEOUT = 120.0
_SLOWEST = 40  # a file has hung when it takes this many times longer than expected


def expected_seconds(entry: Entry) -> float:
    """A rough cost, for bundling, for the progress bar and for telling slow from hung."""
    megabytes = entry.size / 1e6
    if entry.kind == "notebook":
        return 0.015 + megabytes / 100
    suffix = ".csv" if entry.location.is_in_database else entry.location.suffix
    is_packed = entry.location.name.lower().endswith(COMPRESSED_SUFFIXES) or entry.pieces
    is_slow = is_packed or suffix in BINARY_TABLES or suffix == ".arff"
    is_table = is_slow or suffix in DELIMITED
    return (0.03 if is_table else 0.002) + megabytes / (4 if is_slow else 25)


def is_plain_csv(entry: Entry) -> bool:
    location = entry.location
    try:
        is_named = location.suffix in DELIMITED
        return is_named and location.is_plain() and not format_by_mark(location.head(MARK_BYTES))
    except OSError:
        return False


def bundles(entries: Iterable[Entry], task_seconds: float) -> Iterator[list[Entry]]:
    bundle: list[Entry] = []
    seconds = 0.0
    for entry in entries:
        bundle.append(entry)
        if (seconds := seconds + expected_seconds(entry)) > task_seconds:
            yield bundle
            bundle, seconds = [], 0.0
    if bundle:
        yield bundle


def allowed_seconds(entries: Iterable[Entry], timeout: float) -> float:
    return timeout + _SLOWEST * sum(map(expected_seconds, entries))


class Dispatcher:
    def __init__(
        self,
        scheduler: Scheduler,
        settings: Settings,
        timeout: float,
        advance: Callable[[float], object],
    ) -> None:
        self._scheduler = scheduler
        self._settings = settings
        self._timeout = timeout
        self._advance = advance

    def outcomes(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Outcome]]:
        for entry, outcome in self._read(entries):
            if outcome.status == "unavailable":
                raise SourceUnavailableError(
                    f"{outcome.detail} What was committed is kept; run it again to finish."
                )
            yield entry, outcome

    def _read(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, Outcome]]:
        splits: list[tuple[Entry, Split]] = []
        waiting, is_retry = list(bundles(entries, self._scheduler.task_seconds)), False
        while waiting:
            tasks = (
                (bundle, self._task(bundle, read_entries, bundle, self._settings))
                for bundle in waiting
            )
            suspects = []
            for bundle, results in self._scheduler.run(tasks):
                if isinstance(results, WorkerLostError):
                    if not is_retry:
                        suspects += bundle
                        continue
                    results = [unread(bundle[0], "unreachable", str(results))]
                for entry, result in zip(bundle, results, strict=True):
                    if isinstance(result, Split):
                        splits.append((entry, result))
                    else:
                        self._advance(expected_seconds(entry))
                        yield entry, result
            # Each file of a lost task is tried alone, so that only the one at fault fails.
            waiting, is_retry = [[entry] for entry in suspects], True
        yield from self._read_splits(splits)

    def _task(self, entries: Sequence[Entry], function: Callable[..., Any], *given: Any) -> Task:
        return Task(function, given, allowed_seconds(entries, self._timeout))

    def _read_splits(
        self, splits: Sequence[tuple[Entry, Split]]
    ) -> Iterator[tuple[Entry, Outcome]]:
        if not splits:
            return
        from ..profiler.profiling import merge_parts

        results = self._in_order(
            [
                self._task([entry], read_part, split.table, part, declared)
                for entry, split in splits
                for declared in [declared_for(entry, split.table, self._settings)]
                for part in split.parts
            ]
        )
        for entry, split in splits:
            failures: list[Outcome] = []
            summaries = self._summaries(entry, len(split.parts), results, failures)
            summary = merge_parts(summaries)
            for _ in summaries:
                pass  # merging stops at a bad cut, and the other parts are not the next file's
            if failures:
                yield entry, failures[0]
            else:
                yield entry, finish_split(entry, split.table, summary, self._settings)

    def _summaries(
        self, entry: Entry, count: int, results: Iterator[Any], failures: list[Outcome]
    ) -> Iterator[Any]:
        for _ in range(count):
            result = next(results)
            self._advance(expected_seconds(entry) / count)
            if isinstance(result, WorkerLostError):
                result = Failure("unreachable", str(result))
            if isinstance(result, Failure):
                failures.append(failed(entry, result))
            yield None if failures else result

    def _in_order(self, tasks: Sequence[Task]) -> Iterator[Any]:
        """Parts merge in the file's order, so the profile is the same for any number of workers."""
        early: dict[int, Any] = {}
        due = 0
        for index, result in self._scheduler.run(enumerate(tasks)):
            if isinstance(result, WorkerLostError):
                ((_, result),) = self._scheduler.run([(index, tasks[index])])
            early[index] = result
            while due in early:
                yield early.pop(due)
                due += 1
