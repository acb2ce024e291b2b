"""Run the profiler over a table: part by part, then on the merged summary."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from typing import Any

from ..tables.readers import SplitError, TableReader, wrap_library_errors
from ..tables.readers.base import UNNAMED
from .cells import ColumnSummary
from .conclusions import conclude
from .profile import TableProfile
from .summary import Summary


def summarise_part(
    table: TableReader, part: Any, declared: Mapping[str, str], *, sketches: bool = True
) -> Summary | None:
    """Summarise one of the table's parts. None says that the file was cut in a bad place."""
    try:
        with wrap_library_errors():
            summaries = (
                Summary.from_batch(batch, declared, sketches=sketches)
                for batch in table.batches(part)
            )
            return reduce(Summary.merge, summaries, Summary())
    except SplitError:
        return None


def merge_parts(summaries: Iterable[Summary | None]) -> Summary | None:
    merged = Summary()
    for summary in summaries:
        if summary is None:
            return None
        merged = merged.merge(summary)
    return merged


def finish(
    table: TableReader,
    summary: Summary | None,
    declared: Mapping[str, str],
    *,
    sketches: bool = True,
) -> TableProfile:
    """Turn the merged summary into a profile, reading again whatever the parts could not settle."""
    summary = summary or summarise_part(table, None, declared, sketches=sketches)
    assert summary is not None  # a table that is read whole has no cuts
    columns = dict.fromkeys(table.columns, ColumnSummary()) | summary.columns
    if conflicts := summary.conflicts:
        with wrap_library_errors():
            as_text = dict.fromkeys(conflicts, "string")
            batches = (
                replace(batch, columns={k: v for k, v in batch.columns.items() if k in as_text})
                for batch in table.batches(columns=list(as_text))
            )
            again = reduce(
                Summary.merge, (Summary.from_batch(b, as_text, sketches=sketches) for b in batches)
            )
        columns |= again.columns
    if table.separator:
        columns = {name: each for name, each in columns.items() if not _is_padding(name, each)}
    profile = conclude(replace(summary, columns=columns), declared, table.separator)
    return replace(profile, warnings=(*table.warnings, *profile.warnings))


def profile_table(
    table: TableReader, declared: Mapping[str, str] | None = None, *, sketches: bool = True
) -> TableProfile:
    """Profile a table in this process, by the same steps as a scheduler takes."""
    declared = declared or {}
    parts = table.parts()

    def summarise(part: Any) -> Summary | None:
        return summarise_part(table, part, declared, sketches=sketches)

    summaries = map(summarise, parts) if len(parts) == 1 else _two_at_once(summarise, parts)
    return finish(table, merge_parts(summaries), declared, sketches=sketches)


def _two_at_once(
    summarise: Callable[[Any], Summary | None], parts: Iterable[Any]
) -> Iterator[Summary | None]:
    """Parsing keeps one core busy, so the next part is begun beside it. More would cost memory."""
    with ThreadPoolExecutor(2) as pool:
        begun: deque[Future[Summary | None]] = deque()
        for part in parts:
            begun.append(pool.submit(summarise, part))
            if len(begun) == 2:
                yield begun.popleft().result()
        yield from (each.result() for each in begun)


def _is_padding(name: str, column: ColumnSummary) -> bool:
    """Whether a column is only what trailing separators leave: no name and no cell."""
    return (
        name.startswith(UNNAMED) and column.readings is None and column.placeholders.keys() <= {""}
    )
