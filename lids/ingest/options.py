"""How an ingest runs, and the scheduler that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import LidsError
from .dispatch import DEFAULT_TIMEOUT, expected_seconds, is_plain_csv
from .scan import Entry
from .schedulers import InProcess, Scheduler

_SECONDS_WORTH_A_WORKER = 3.0
_LARGE_BYTES = 16 << 20


@dataclass(frozen=True)
class Options:
    """How to run. None of this changes how a file is described."""

    jobs: int | None = None  # None for one on each core, and 0 for this process alone
    spark: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    progress: bool = True
    is_question: bool = False  # then a file that is missing keeps its description

    def check(self) -> None:
        """Refuse what cannot run, before anything is listed or changed."""
        if self.spark is not None:
            from .schedulers.spark import check_setup

            check_setup(self.spark)


def choose_scheduler(entries: Sequence[Entry], options: Options) -> Scheduler:
    jobs, seconds = options.jobs, sum(map(expected_seconds, entries))
    if options.spark is not None:
        from .schedulers.spark import SparkTasks

        return SparkTasks(options.spark, tuple(each.location.file for each in entries[:1]))
    # A worker guards against files that crash or hang a parser, and takes a second to start.
    in_small_files = sum(expected_seconds(each) for each in entries if each.size < _LARGE_BYTES)
    is_quick = in_small_files < _SECONDS_WORTH_A_WORKER and options.timeout == DEFAULT_TIMEOUT
    needs_no_guard = jobs is None and is_quick and all(map(is_plain_csv, entries))
    if jobs == 0 or (needs_no_guard and seconds < _SECONDS_WORTH_A_WORKER):
        return InProcess()
    if jobs is not None and jobs < 0:
        raise LidsError("The number of jobs cannot be negative.")
    from loky import cpu_count

    from .schedulers.local import LocalProcesses

    jobs = jobs or min(cpu_count(), 1 + int(seconds / _SECONDS_WORTH_A_WORKER))
    return LocalProcesses(jobs, takes_part=needs_no_guard)
