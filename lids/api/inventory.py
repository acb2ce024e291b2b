"""KGLiDS's calls about datasets and tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import LidsError, UnknownTableError, nearest
from ..tables.location import PathLike, split_suffix
from .stored import StoredGraph

if TYPE_CHECKING:
    import pandas as pd


class Inventory(StoredGraph):
    def show_graph_info(self, show_query: bool = False) -> "pd.DataFrame":
        """Count the datasets, pipelines, tables and columns."""
        return self.run_stored("inventory/counts", show_query=show_query).to_frame()

    def get_datasets_info(self, show_query: bool = False) -> "pd.DataFrame":
        """List the datasets, each with its number of tables and its metadata."""
        found = self.run_stored("inventory/datasets", show_query=show_query).to_frame()
        return found.sort_values(["dataset", "iri"], ignore_index=True).drop(columns="iri")

    def get_tables_info(self, dataset: str = "", show_query: bool = False) -> "pd.DataFrame":
        """List the tables, of one dataset or of all, with their paths and sizes."""
        tables = self.run_stored("inventory/tables", show_query=show_query).to_frame()
        if dataset:
            tables = tables[tables["dataset_iri"].isin(self._find_datasets(dataset))]
        is_file = tables["member"].isna()
        tables.loc[is_file, "table"] = [split_suffix(n)[0] for n in tables.loc[is_file, "table"]]
        tables = tables.sort_values(["dataset", "table", "path"], ignore_index=True)
        return tables.drop(columns=["member", "dataset_iri"])

    def get_table_info(self, table: Any, show_query: bool = False) -> "pd.DataFrame":
        """Give the path and size of a table: a name, a path, or a row of another result."""
        tables = self.get_tables_info(show_query=show_query)
        if isinstance(table, str | Path):
            name = str(table)
            is_file = tables["path"].map(lambda path: Path(path).name) == name
            found = tables[(tables["table"] == name) | is_file]
            found = found if len(found) else tables[tables["path"] == str(Path(name).resolve())]
        else:
            row = fields_of(table)
            keys = [key for key in ("dataset", "table", "path") if key in row]
            name = str(row.get("table"))
            found = tables[(tables[keys] == [row[key] for key in keys]).all(axis=1) & bool(keys)]
        if found.empty:
            raise UnknownTableError(f"There is no table {name!r}.{nearest(name, tables['table'])}")
        return found.reset_index(drop=True)

    def export(
        self,
        file: PathLike,
        *,
        dataset: str | None = None,
        embeddings: bool | None = None,
        backup: bool = False,
    ) -> None:
        """Write the graph, or one dataset, as .owl, .ttl, .nq, .trig or .jsonld.

        All but .owl have the embeddings by default. Only a backup has the sketches of cells.
        """
        from ..exchange.exporting import export_graph

        datasets = None if dataset is None else self._find_datasets(dataset)
        path = Path(file).expanduser()
        export_graph(self.view(), path, datasets=datasets, embeddings=embeddings, backup=backup)

    def _find_datasets(self, name: str) -> list[str]:
        """Return the IRIs of the datasets with this name, title, slug or `owner/slug`."""
        rows = self.run_stored("inventory/datasets", show_query=False)
        found = [
            iri
            for dataset, _, title, owner, slug, *_, iri in rows
            if name.lower()
            in (str(n).lower() for n in (dataset, title, slug, f"{owner}/{slug}") if n)
        ]
        if not found:
            raise LidsError(f"There is no dataset {name!r}.{nearest(name, [r[0] for r in rows])}")
        return found


def fields_of(row: Any) -> dict[str, Any]:
    """Read a row of an earlier result, whose labels KGLiDS's users would capitalise."""
    if not isinstance(row, Mapping) and getattr(row, "ndim", None) != 1:
        raise LidsError(f"Give one row of a result, as from .iloc[0], not a {type(row).__name__}.")
    return {str(key).lower(): value for key, value in row.items()}
