"""Find a table in a stored graph, so that a result can be saved beside it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pyoxigraph import NamedNode

from .. import queries
from ..errors import UnknownTableError, nearest
from ..graph import View
from ..ontology import iris
from ..ontology.terms import PROV
from ..ontology.triples import Triples
from ..tables.location import PathLike, split_suffix

_LISTED = 5


@dataclass(frozen=True)
class StoredTable:
    node: NamedNode
    file: NamedNode
    name: str
    path: str
    member: str | None

    def result(self, kind: str) -> Triples:
        """Begin the named graph of a saved result, which goes when the table's file changes."""
        triples = Triples(iris.aside(self.node, kind))
        triples.add(triples.graph, PROV.wasDerivedFrom, self.file)
        return triples


def stored_tables(view: View) -> list[StoredTable]:
    rows = queries.run(view, "tables")
    return [StoredTable(NamedNode(node), NamedNode(file), *rest) for node, file, *rest in rows]


def find_table(view: View, wanted: PathLike, member: str | None = None) -> StoredTable:
    """Find a table by its file's path, or else by its name, with or without the suffix."""
    tables = [table for table in stored_tables(view) if member in (None, table.member)]
    name, path = os.fspath(wanted), Path(wanted).expanduser()
    is_wanted = is_at(path)
    found = [table for table in tables if is_wanted(table.path)]
    if not found and os.path.isfile(path):  # noqa: PTH113 - never raises
        raise UnknownTableError(f"{name} is not in the graph; ingest it first.")
    found = found or [t for t in tables if name in (t.name, _stem(t), t.node.value)]
    if not found:
        raise UnknownTableError(f"There is no table {name!r}.{nearest(name, map(_stem, tables))}")
    if len(found) > 1:
        raise several_tables(name, [(table.path, table.member) for table in found])
    return found[0]


def is_at(path: Path) -> Callable[[str], bool]:
    """Return a test for the stored paths that `path` means. An archive means the tables in it."""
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


def _stem(table: StoredTable) -> str:
    return table.member or split_suffix(table.name)[0]
