"""The work that a scheduler hands out. It is the same in this process, another, or on Spark."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from ..catalog.settings import Settings
from ..ontology.terms import DATA
from .describe.files import describe_file
from .keeping.fingerprints import fingerprint
from .scan import Entry
from .table_parts import Failure

if TYPE_CHECKING:
    from ..profiler.profiling import Part
    from ..profiler.summary import Summary
    from ..tables.readers import TableReader

LARGEST_NOTEBOOK_BYTES = 512 << 20  # nearly all of a large one is its outputs

# `ignored` is a file that proved to hold no table; `unreachable` may be read another time;
# an `output` is LiDS's own; `unavailable` says that its server is, and ends the ingest.
Status = Literal[
    "tables", "notebook", "skipped", "ignored", "failed", "unreachable", "output", "unavailable"
]


@dataclass(frozen=True)
class Outcome:
    status: Status
    quads: bytes = b""
    detail: str = ""  # why it failed, or the language that it is in
    tables: int = 0
    warnings: tuple[str, ...] = ()
    apis: tuple[str, ...] = ()
    declared: tuple[str, ...] = ()  # the columns whose type the user set
    content: str = ""  # the fingerprint of a file that was read


@dataclass(frozen=True)
class Split:
    """A table that is large enough to be read as several tasks."""

    table: "TableReader"
    parts: Sequence["Part"]


def read_entries(entries: Sequence[Entry], settings: Settings) -> list[Outcome | Split]:
    return [_read_entry(entry, settings) for entry in entries]


def finish_split(
    entry: Entry, table: "TableReader", summary: "Summary | None", settings: Settings
) -> Outcome:
    try:
        with ThreadPoolExecutor(1) as pool:  # concluding keeps only one core busy
            content = pool.submit(copy_context().run, fingerprint, entry)
            return replace(_conclude(entry, [(table, summary)], settings), content=content.result())
    except Exception as error:  # noqa: BLE001 - whatever goes wrong costs only this file
        return failed(entry, Failure.from_error(error))


def failed(entry: Entry, failure: Failure) -> Outcome:
    is_final = failure.status == "unavailable"
    return Outcome(failure.status, detail=failure.detail) if is_final else unread(entry, *failure)


def unread(entry: Entry, status: Status, detail: str) -> Outcome:
    triples, file = describe_file(entry)
    triples.add(file, DATA.isSkippedAs if status == "skipped" else DATA.hasFailure, detail)
    return Outcome(status, bytes(triples), detail)


def _read_entry(entry: Entry, settings: Settings) -> Outcome | Split:
    try:
        return _read_notebook(entry) if entry.kind == "notebook" else _read_tables(entry, settings)
    except Exception as error:  # noqa: BLE001 - whatever goes wrong costs only this file
        return failed(entry, Failure.from_error(error))


def _read_notebook(entry: Entry) -> Outcome:
    from .abstractor import abstract
    from .abstractor.model import LANGUAGES
    from .describe.notebooks import describe_notebook, notebook_warnings

    location = entry.location
    notebook = abstract(location.read(LARGEST_NOTEBOOK_BYTES), location.suffix, location.stem)
    if notebook.language not in LANGUAGES:
        return unread(entry, "skipped", notebook.language)
    return Outcome(
        "notebook",
        bytes(describe_notebook(entry, notebook)),
        warnings=tuple(notebook_warnings(notebook)),
        apis=tuple(notebook.apis),
        content=fingerprint(entry),
    )


def _read_tables(entry: Entry, settings: Settings) -> Outcome | Split:
    # Arrow and pandas load only in a process that meets a table.
    from ..profiler.profiling import Part, split, summarise_part
    from ..tables.readers import NotATableError, open_tables

    rule = settings.reading_of(str(entry.location))
    is_named = str(entry.location) in settings.paths
    try:
        tables = open_tables(entry.location, entry.pieces, rule.text, is_named=is_named)
    except NotATableError as error:
        return Outcome("ignored", detail=str(error))
    tables = [each for each in tables if rule.member in (None, each.member) or not each.member]
    if not tables and rule.member:
        return Outcome("ignored", detail=f"it has no table {rule.member!r}")
    if len(tables) == 1 and len(parts := split(tables[0])) > 1:
        return Split(tables[0], parts)
    summarised = ((t, summarise_part(t, Part(), declared_for(entry, t, settings))) for t in tables)
    return replace(_conclude(entry, summarised, settings), content=fingerprint(entry))


def _conclude(
    entry: Entry, summarised: Iterable[tuple["TableReader", "Summary | None"]], settings: Settings
) -> Outcome:
    from ..profiler.profiling import finish
    from .describe.tables import describe_tables

    profiled = [
        (t, finish(t, summary, declared_for(entry, t, settings))) for t, summary in summarised
    ]
    return Outcome(
        "tables",
        bytes(describe_tables(entry, profiled, settings)),
        tables=len(profiled),
        warnings=tuple(
            f"{table.member}: {warning}" if table.member else warning
            for table, profile in profiled
            for warning in profile.warnings
        ),
        declared=tuple(c.name for _, profile in profiled for c in profile.columns if c.declared),
    )


def declared_for(entry: Entry, table: "TableReader", settings: Settings) -> dict[str, str]:
    return settings.types_of(str(entry.location), table.member)
