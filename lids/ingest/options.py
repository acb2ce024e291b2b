"""How an ingest runs, and the scheduler that follows from it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import LidsError
from .dispatch import DEFAULT_TIMEOUT, expected_seconds, is_plain_csv
from .scan import Entry
from .schedulers import InProcess, Scheduler

_SECONDS_WORTH_A_WORKER = 3.0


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
    is_brief = seconds < _SECONDS_WORTH_A_WORKER and options.timeout == DEFAULT_TIMEOUT
    # A worker guards against files that crash or hang a parser, and takes seconds to start.
    if jobs == 0 or (jobs is None and is_brief and all(map(is_plain_csv, entries))):
        return InProcess()
    if jobs is not None and jobs < 0:
        raise LidsError("The number of jobs cannot be negative.")
    from loky import cpu_count

    from .schedulers.local import LocalProcesses

    return LocalProcesses(jobs or min(cpu_count(), 1 + int(seconds / _SECONDS_WORTH_A_WORKER)))
