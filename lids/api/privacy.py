"""The calls of `KnowledgeGraph` on secret and personal columns. See docs/privacy.md."""

from typing import TYPE_CHECKING

from ..errors import LidsError, nearest
from ..privacy.kinds import LABELS
from ..tables.location import PathLike
from .stored import StoredGraph

if TYPE_CHECKING:
    import pandas as pd


class Privacy(StoredGraph):
    def get_sensitive_columns(self, *, show_query: bool = False) -> "pd.DataFrame":
        """List the columns that hold secrets or personal data, and whose cells are withheld.

        Parameters
        ----------
        show_query : bool
            Print the SPARQL that answers.

        Examples
        --------
        >>> import lids, pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "users.csv").write_text("email,age\\nann@example.org,30\\n")
        >>> kg = lids.KnowledgeGraph("people")
        >>> _ = kg.ingest(folder, progress=False, jobs=0)
        >>> kg.get_sensitive_columns()[["column", "sensitivity", "kind"]]
          column sensitivity           kind
        0  email    personal  email address
        """
        return self.run_stored("sensitive_columns", show_query=show_query).to_frame()

    def label_column(
        self, table: PathLike, column: str, label: str, *, member: str | None = None
    ) -> None:
        """Overrule LiDS on whether a column is sensitive. The graph keeps your word.

        Parameters
        ----------
        table : path or str
            One of the graph's tables, by path or by name.
        column : str
        label : {"secret", "personal", "none", "auto"}
            The first two withhold the column's cells, "none" shows them, and "auto" leaves the
            choice to LiDS again.
        member : str, optional
            A sheet or a SQL table.

        Examples
        --------
        >>> import lids, pathlib, tempfile
        >>> folder = pathlib.Path(tempfile.mkdtemp())
        >>> _ = (folder / "staff.csv").write_text("salary\\n51000\\n64000\\n")
        >>> kg = lids.KnowledgeGraph("staff")
        >>> _ = kg.ingest(folder, progress=False, jobs=0)
        >>> kg.label_column("staff", "salary", "personal")
        >>> kg.query("ASK { [] data:hasMaxValue [] }")["answer"].tolist()
        [False]
        """
        from ..catalog.imported_servers import only_imported
        from ..catalog.stored import find_table
        from ..catalog.table import load_columns
        from ..ingest.labelling import record_label
        from ..ingest.sources import is_reachable
        from ..tables.options import AUTO
        from ..tables.sources import to_place

        if label not in (*LABELS, AUTO):
            raise LidsError(f"{label!r} is no label; choose from {', '.join(LABELS)} and {AUTO}.")
        stored = find_table(self.view(), table, member)
        columns = {each.name: each for each in load_columns(self.view(), [stored])}
        if column not in columns:
            raise LidsError(f"{stored.name} has no column {column!r}.{nearest(column, columns)}")
        record_label(self.folder, columns[column], label)
        # A table may lie inside an archive, or be a folder of Parquet files.
        if not only_imported(self.view(), [stored.path]):
            path = to_place(stored.path)
            archives = [each for each in path.parents if each.name.lower().endswith(".zip")]
            files = [each for each in archives if is_reachable(each) and each.is_file()]
            if files := files or [path] * is_reachable(path):
                self.ingest(files[0], progress=False)
        self._release_old_snapshots()
