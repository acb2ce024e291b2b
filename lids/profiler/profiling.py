"""Run the profiler over a table: part by part, then on the merged summary."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from ..tables.format import TEXT_TYPES
from ..tables.readers import SplitError, TableReader, wrap_library_errors
from ..tables.readers.base import UNNAMED
from .candidates import propose_formats
from .cells import ColumnSummary
from .codes import are_dotted_codes, may_be_dotted_codes
from .conclusions import conclude
from .profile import TableProfile
from .second_look import Trial, judge, try_formats
from .summary import Summary

_SLACK = 1.5  # a sample may hold this many times as many strays as its column


class Part(NamedTuple):
    """One of the pieces that a table is read in. By default it is the whole."""

    rows: Any = None  # as the reader names them
    number: int = 0
    of: int = 1


def split(table: TableReader) -> list[Part]:
    parts = table.parts()
    return [Part(rows, n, len(parts)) for n, rows in enumerate(parts)] if parts[1:] else [Part()]


def summarise_part(
    table: TableReader, part: Part, declared: Mapping[str, str], *, sketches: bool = True
) -> Summary | None:
    """Summarise one of the table's parts. None says that the file was cut in a bad place."""
    summary = Summary(declared, sketches)
    try:
        with wrap_library_errors():
            for number, batch in enumerate(table.batches(part.rows), 1):
                found = Summary.from_batch(
                    batch,
                    declared,
                    sketches=sketches,
                    batches=number * part.of,
                    threads=part.of == 1,  # parts are read side by side
                )
                is_first = not part.number and not summary.rows
                summary = summary.merge(found.with_head(batch) if is_first else found)
    except SplitError:
        return None
    return summary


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
    summary = summary or summarise_part(table, Part(), declared, sketches=sketches)
    assert summary is not None  # a table that is read whole has no cuts
    columns = dict.fromkeys(table.columns, ColumnSummary()) | summary.columns()
    with wrap_library_errors():
        columns |= _look_again(table, columns, declared, sketches=sketches)
    if table.separator:
        columns = {name: each for name, each in columns.items() if not _is_padding(name, each)}
    profile = conclude(summary, columns, declared, table.separator)
    return replace(profile, warnings=(*table.warnings, *profile.warnings))


def profile_table(
    table: TableReader, declared: Mapping[str, str] | None = None, *, sketches: bool = True
) -> TableProfile:
    """Profile a table in this process, by the same steps as a scheduler takes."""
    declared = declared or {}
    parts = split(table)

    def summarise(part: Part) -> Summary | None:
        return summarise_part(table, part, declared, sketches=sketches)

    summaries = map(summarise, parts) if len(parts) == 1 else _two_at_once(summarise, parts)
    return finish(table, merge_parts(summaries), declared, sketches=sketches)


def _look_again(
    table: TableReader,
    columns: Mapping[str, ColumnSummary],
    declared: Mapping[str, str],
    *,
    sketches: bool,
) -> dict[str, ColumnSummary]:
    """Settle the columns whose batches share no plain reading, and those that may be codes."""
    conflicts = [name for name, column in columns.items() if column.readings == {}]
    dotted = [
        n for n, c in columns.items() if may_be_dotted_codes(c.decimals) and n not in declared
    ]
    as_text = reduce(
        Summary.merge, _read_as_text(table, {*conflicts, *dotted}, sketches), Summary()
    )
    settled = {
        name: column
        for name, column in as_text.columns().items()
        if name in conflicts or ((tally := column.text_tally) and are_dotted_codes(name, tally))
    }
    too_varied = {}
    for name, column in (dict(columns) | settled).items():
        tally, wanted = column.text_tally, declared.get(name)
        if (
            not tally
            or wanted in TEXT_TYPES
            or not (formats := propose_formats(name, tally, wanted))
        ):
            continue
        trials = try_formats(formats, tally, sketches=sketches and not tally.thinned)
        if found := judge(name, column, trials, wanted, _SLACK if tally.thinned else 1):
            if tally.thinned:
                too_varied[name] = column, formats
            else:
                settled[name] = found
    # Of these the tally holds only a sample, so the formats are tried on the file itself.
    merged: dict[str, dict[str, Trial]] = {}
    for summary in _read_as_text(table, too_varied, sketches=False):
        for name, column in summary.columns().items():
            if tally := column.text_tally:
                trials = try_formats(too_varied[name][1], tally, sketches=sketches)
                earlier = merged.get(name, {})
                merged[name] = {k: earlier[k].merge(v) if earlier else v for k, v in trials.items()}
    for name, trials in merged.items():
        column = too_varied[name][0]
        settled[name] = judge(name, column, trials, declared.get(name)) or column
    return settled


def _read_as_text(table: TableReader, names: Collection[str], sketches: bool) -> Iterator[Summary]:
    as_text = dict.fromkeys(sorted(names), "string")
    for batch in table.batches(columns=list(as_text)) if names else ():
        some = replace(batch, columns={k: v for k, v in batch.columns.items() if k in as_text})
        yield Summary.from_batch(some, as_text, sketches=sketches)


def _two_at_once(
    summarise: Callable[[Part], Summary | None], parts: Iterable[Part]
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
