"""Tables that are handed to a function: a path or a frame, in no stored graph."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from ..errors import LidsError, UnknownTableError, UnreadableFileError, nearest
from ..graph import View
from ..ontology import iris
from ..ontology.terms import KGLIDS
from ..ontology.triples import Triples
from ..profiler.meaning import with_embeddings, with_text_types
from ..profiler.profile import TableProfile
from ..profiler.profiling import profile_table
from ..tables.failures import cause
from ..tables.location import Location, open_archive, split_suffix
from ..tables.readers import TableReader, open_tables, wrap_library_errors
from ..tables.suffixes import TABLES
from .describe import describe_profile
from .labels import add_named
from .settings import Settings, TypeRule, Types, declared_types, flatten_types


def locate(path: str | os.PathLike[str]) -> Location:
    """Read a path as the graph spells them, where it may continue inside zip archives."""
    whole = Path(path).expanduser()
    file = next((each for each in (whole, *whole.parents) if each.is_file()), whole)
    if not file.exists() or (file != whole and file.suffix.lower() != ".zip"):
        raise LidsError(f"There is no file {path}.")
    if not file.is_file() and not file.is_dir():
        raise UnreadableFileError("it is a pipe or a device, not a file")
    location, rest = Location(file), whole.relative_to(file).as_posix()
    while location.suffix == ".zip" and file.is_file():
        with wrap_library_errors():
            names = open_archive(location).namelist()
        if rest == ".":
            names = [n for n in names if split_suffix(n)[1] in TABLES and "__MACOSX" not in n]
        else:
            names = [n for n in names if rest == n or (rest.startswith(f"{n}/") and ".zip" in n)]
        if not names:
            raise UnreadableFileError("the archive holds no such table")
        if len(names) > 1:
            raise UnreadableFileError(f"{len(names)} tables in the archive match; add one's name")
        location, rest = location.inside(names[0]), rest[len(names[0]) + 1 :] or "."
    return location


@contextmanager
def wrap_read_errors(table: Any) -> Iterator[None]:
    """Say which file an error is about."""
    try:
        yield
    except (UnreadableFileError, OSError, MemoryError, RecursionError) as error:
        name = table if isinstance(table, str | os.PathLike) else "the frame"
        raise UnreadableFileError(f"Cannot read {name}: {cause(error)}.") from error


def open_readers(table: Any, member: str | None = None) -> list[TableReader]:
    """Open a path or a frame. `member` picks one sheet, or one table of a database."""
    if not isinstance(table, str | os.PathLike):
        from ..tables.readers.frames import open_frame

        return [open_frame(table)]
    with wrap_read_errors(table):
        tables = open_tables(locate(table))
    chosen = [each for each in tables if member in (None, each.member)]
    if not chosen:
        members = ", ".join(each.member for each in tables if each.member) or "only one table"
        raise UnknownTableError(f"{table} has no table {member!r}; it has {members}.")
    return chosen


def open_reader(table: Any, member: str | None = None) -> TableReader:
    opened = open_readers(table, member)
    if len(opened) > 1:
        members = ", ".join(str(each.member) for each in opened)
        raise UnknownTableError(f"{table} holds several tables; choose one of {members}.")
    return opened[0]


def profile_opened(
    table: Any, opened: list[TableReader], types: Types | None
) -> list[TableProfile]:
    """Profile the tables opened from `table`, without sketches or kinds of text."""
    rules = [TypeRule("", *rule) for rule in flatten_types(types or {})]
    names = [_file_name(table), split_suffix(_file_name(table))[0]]
    with wrap_read_errors(table):
        profiles = [
            profile_table(each, declared_types(rules, [*names, each.member]), sketches=False)
            for each in opened
        ]
    columns = [column.name for profile in profiles for column in profile.columns]
    for rule in rules:
        if rule.column not in columns:
            raise LidsError(f"There is no column {rule.column!r}.{nearest(rule.column, columns)}")
    return profiles


def profile_lone(
    table: Any, settings: Settings, types: Types | None = None, member: str | None = None
) -> list[tuple[TableReader, TableProfile]]:
    """Profile each table of a path or a frame, with all seven types and no embeddings."""
    opened = open_readers(table, member)
    profiles = profile_opened(table, opened, types)
    typed = (with_text_types(profile, settings.encoders()) for profile in profiles)
    return list(zip(opened, typed, strict=True))


def graph_of_one(
    table: Any, settings: Settings, member: str | None = None, *, sketches: bool = True
) -> tuple[View, NamedNode]:
    """Profile one table into a graph in memory, which the stored queries then read as any other."""
    opened, encoders = open_reader(table, member), settings.encoders()
    with wrap_read_errors(table):
        profile = with_text_types(profile_table(opened, sketches=sketches), encoders)
    name = opened.member or _file_name(table) or "frame"
    node = iris.aside(iris.KNOWLEDGE_GRAPH, "lone")
    triples = Triples(node)
    add_named(triples, node, KGLIDS.Table, name, split_suffix(name)[0])
    describe_profile(triples, node, with_embeddings(profile, encoders), settings)
    return View.in_memory([triples]), node


def _file_name(table: Any) -> str:
    return Path(table).name if isinstance(table, str | os.PathLike) else ""
