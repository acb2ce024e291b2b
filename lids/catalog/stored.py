"""Find a table in a stored graph, by its path or its name."""

import os
from collections.abc import Callable

from ..errors import UnknownTableError, nearest
from ..graph import View
from ..tables.location import PathLike, is_within
from ..tables.sources import Place, Remote, is_url, to_place, without_secrets
from .table import Table, load_tables

_LISTED = 5


class NotIngestedError(UnknownTableError):
    """The file is there, and not in the graph."""


def find_table(view: View, wanted: PathLike, member: str | None = None) -> Table:
    """Find a table by its file's path, or else by its name, with or without the suffix."""
    tables = [table for table in load_tables(view) if member in (None, table.member)]
    name, path = without_secrets(wanted), to_place(wanted)
    is_wanted = is_at(path)
    found = [table for table in tables if is_wanted(table.path)]
    if not found and (is_url(name) or os.path.isfile(path)):  # noqa: PTH113 - never raises
        raise NotIngestedError(f"{name} is not in the graph; ingest it first.")
    found = found or [t for t in tables if name in (t.name, t.stem, t.iri)]
    if not found:
        raise UnknownTableError(
            f"There is no table {name!r}.{nearest(name, [t.stem for t in tables])}"
        )
    if len(found) > 1:
        raise several_tables(name, [(table.path, table.member) for table in found])
    return found[0]


def is_at(path: Place) -> Callable[[str], bool]:
    """Return a test for the stored paths that `path` means. An archive means the tables in it."""
    if isinstance(path, Remote):
        url, is_container = str(path), path.is_database or path.name.lower().endswith(".zip")
        return lambda stored: is_within(stored, url) if is_container else stored == url
    whole = {os.path.abspath(path), os.path.realpath(path)}  # noqa: PTH100 - it also folds ..
    whole.add(os.path.join(os.path.realpath(path.parent), path.name))  # noqa: PTH118
    archives = tuple(each + os.sep for each in whole if each.lower().endswith(".zip"))
    return lambda stored: stored in whole or stored.startswith(archives)


def several_tables(wanted: str, places: list[tuple[str, str | None]]) -> UnknownTableError:
    listed = sorted(f"{path} (member={member!r})" if member else path for path, member in places)
    return UnknownTableError(
        f"{len(places):,} tables answer to {wanted!r}. Give one's path, such as: "
        f"{', '.join(listed[:_LISTED])}."
    )
