"""What a table is derived from."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote_plus

from pyoxigraph import NamedNode

from ..errors import UnknownTableError, nearest
from ..tables.location import PathLike, split_suffix
from ..tables.suffixes import WORKBOOKS
from .stored import StoredGraph

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = ["table", "column", "source_table", "source_column", "pipeline", "path", "hops"]


class _Step(NamedTuple):
    table: str
    column: str | None
    source_table: str
    source_column: str | None
    pipeline: str
    path: str


class Lineage(StoredGraph):
    def get_lineage(
        self, table: PathLike, column: str | None = None, *, show_query: bool = False
    ) -> "pd.DataFrame":
        """List what a table is derived from, through all hops of SQL and Python.

        Parameters
        ----------
        table : str or path
            A table's plain name, or its file's name or path. It may exist only in code.
        column : str, optional
            Follow this column alone.
        show_query : bool
            Print the SPARQL.

        Returns
        -------
        DataFrame
            A row for each step, nearest first: `table` and `column`, the `source_table` and
            `source_column` that they take values from, the `pipeline` that does it, its `path`,
            and the `hops` from the table asked for. The column fields are None where only the
            tables are known.

        Examples
        --------
        >>> KnowledgeGraph("shop").get_lineage("revenue", "total")  # doctest: +SKIP
             table column source_table source_column pipeline              path  hops
        0  revenue  total       orders        amount  revenue  /etl/revenue.sql     1
        """
        import pandas as pd

        tables = self.run_stored("lineage/tables", show_query=False)
        names = {iri: _plain_name(name, member, path) for iri, name, member, path in tables}
        wanted = str(table)
        spellings = wanted.lower(), str(Path(wanted).expanduser().resolve()).lower()
        found = [
            iri
            for iri, name, _, path in tables
            if not {names[iri].lower(), name.lower(), (path or name).lower()}.isdisjoint(spellings)
        ]
        if not found:  # a file or a schema's table that is only in code goes by its plain name
            plain = (
                split_suffix(PurePath(wanted).name)[0].lower(),
                wanted.lower().rpartition(".")[2],
            )
            found = [iri for iri, _, _, path in tables if not path and names[iri].lower() in plain]
        if not found:
            hint = nearest(wanted, sorted(set(names.values())))
            raise UnknownTableError(f"There is no table {wanted!r}, stored or in code.{hint}")
        rows = [
            (names[s.table], s.column, names[s.source_table], *s[3:], hops)
            for hops, s in self._upstream(found, column, show_query)
            if s.table in names and s.source_table in names
        ]
        rows = sorted(set(rows), key=lambda row: (row[-1], row[0], row[1] is None, str(row)))
        return pd.DataFrame(rows, columns=_FIELDS, dtype=object).astype({"hops": int})

    def _upstream(
        self, tables: list[str], column: str | None, show_query: bool
    ) -> Iterator[tuple[int, _Step]]:
        """Follow the columns that feed the start. Of a table as a whole, follow every column."""
        pending = {(table, column and column.casefold()) for table in tables}
        visited, reported, hops = set(pending), set[_Step](), 0
        while pending:
            hops += 1
            steps = self._steps({table for table, _ in pending}, show_query and hops == 1)
            taken = [
                step
                for step in steps
                if step.column
                and not pending.isdisjoint(
                    [(step.table, None), (step.table, step.column.casefold())]
                )
            ]
            reported.update(step._replace(column=None, source_column=None) for step in taken)
            if column is None:
                taken += [step for step in steps if not step.column]
            pending = set()
            for step in set(taken) - reported:
                reported.add(step)
                pending.add(
                    (step.source_table, step.source_column and step.source_column.casefold())
                )
                yield hops, step
            pending -= visited
            visited |= pending

    def _steps(self, tables: set[str], show_query: bool) -> list[_Step]:
        nodes = map(NamedNode, sorted(tables))
        rows = self.run_stored("lineage/sources", show_query=show_query, tables=nodes)
        steps = []
        for table, column, source, pipeline, path in rows:
            code = pipeline or split_suffix(PurePath(path).name)[0], path
            if column:
                steps.append(_Step(*_split(column), *_split(source), *code))
            else:
                steps.append(_Step(table, None, source, None, *code))
        return steps


def _split(column: str) -> tuple[str, str]:
    """A column's IRI is its table's, and then its name."""
    table, _, name = column.rpartition("/")
    return table, unquote_plus(name)


def _plain_name(name: str, member: str | None, path: str | None) -> str:
    if member:
        is_sheet = split_suffix(path or "")[1] in WORKBOOKS
        return member if is_sheet else member.rpartition(".")[2]
    return split_suffix(name)[0] if path else name
