"""Follow what code makes of tables and columns back through the graph."""

from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import unquote_plus

from pyoxigraph import NamedNode

from .. import queries
from ..errors import UnknownTableError, nearest
from ..graph import Rows, View
from ..tables.location import split_suffix
from ..tables.suffixes import WORKBOOKS


class Step(NamedTuple):
    """Tables go by their IRIs. The columns are None where only the tables are known."""

    table: str
    column: str | None
    source_table: str
    source_column: str | None
    pipeline: str
    path: str
    code: str  # the named graph of the pipeline, or of the database that has the view


class KnownTables:
    """Every table that is stored, or that exists only in code, from the query `lineage/tables`."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self.names = {iri: _plain_name(*rest) for iri, *rest in self._rows}

    def find(self, wanted: str, full_path: str = "") -> list[str]:
        """Return the IRIs of all that answer to a plain name, a file's name or a path."""
        names, spellings = self.names, {wanted.lower(), (full_path or wanted).lower()}
        found = [
            iri
            for iri, name, _, path in self._rows
            if not spellings.isdisjoint([names[iri].lower(), name.lower(), (path or name).lower()])
        ]
        if not found:  # a file or a schema's table that is only in code goes by its plain name
            plain = (
                split_suffix(PurePath(wanted).name)[0].lower(),
                wanted.lower().rpartition(".")[2],
            )
            found = [i for i, _, _, path in self._rows if not path and names[i].lower() in plain]
        if not found:
            hint = nearest(wanted, sorted(set(names.values())))
            raise UnknownTableError(f"There is no table {wanted!r}, stored or in code.{hint}")
        return found


def upstream(view: View, tables: Iterable[str], column: str | None) -> Iterator[tuple[int, Step]]:
    """Yield each step with its hops. Of a table as a whole, every column is followed."""
    pending = {(table, column and column.casefold()) for table in tables}
    visited, reported, hops = set(pending), set[Step](), 0
    while pending:
        hops += 1
        nodes = map(NamedNode, sorted({table for table, _ in pending}))
        steps = [to_step(*row) for row in queries.run(view, "lineage/sources", tables=nodes)]
        taken = [
            step
            for step in steps
            if step.column
            and not pending.isdisjoint([(step.table, None), (step.table, step.column.casefold())])
        ]
        reported.update(step._replace(column=None, source_column=None) for step in taken)
        if column is None:
            taken += [step for step in steps if not step.column]
        pending = set()
        for step in set(taken) - reported:
            reported.add(step)
            pending.add((step.source_table, step.source_column and step.source_column.casefold()))
            yield hops, step
        pending -= visited
        visited |= pending


def to_step(
    table: str, column: str | None, source: str, pipeline: str | None, path: str, code: str
) -> Step:
    """With a `column`, the `source` is a column too."""
    maker = pipeline or split_suffix(PurePath(path).name)[0], path, code
    if column:
        return Step(*split_column(column), *split_column(source), *maker)
    return Step(table, None, source, None, *maker)


def split_column(column: str) -> tuple[str, str]:
    """A column's IRI is its table's, and then its name."""
    table, _, name = column.rpartition("/")
    return table, unquote_plus(name)


def _plain_name(name: str, member: str | None, path: str | None) -> str:
    if member:
        is_sheet = split_suffix(path or "")[1] in WORKBOOKS
        return member if is_sheet else member.rpartition(".")[2]
    return split_suffix(name)[0] if path else name
