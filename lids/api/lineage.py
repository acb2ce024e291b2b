"""What a table is derived from."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import NamedNode

from .. import queries
from ..catalog import lineage
from ..tables.location import PathLike
from .stored import StoredGraph

if TYPE_CHECKING:
    import pandas as pd

_FIELDS = ["table", "column", "source_table", "source_column", "pipeline", "path", "hops"]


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

        known = lineage.KnownTables(self.run_stored("lineage/tables", show_query=False))
        found = known.find(str(table), str(Path(table).expanduser().resolve()))
        file = Path(table).name.lower()
        if len(found) > 1 and "." in file:  # `best.csv` is not the view `best`
            written = self.run_stored("lineage/written_files", show_query=False, name=file)
            found = [iri for iri in found if (iri,) in written] or found
        if show_query:
            sys.stdout.write(queries.text("lineage/sources", tables=map(NamedNode, sorted(found))))
        names = known.names
        rows = {
            (names[s.table], s.column, names[s.source_table], *s[3:6], hops)
            for hops, s in lineage.upstream(self.view(), found, column)
            if s.table in names and s.source_table in names
        }
        ordered = sorted(rows, key=lambda row: (row[-1], row[0], row[1] is None, str(row)))
        return pd.DataFrame(ordered, columns=_FIELDS, dtype=object).astype({"hops": int})
