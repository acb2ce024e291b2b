"""Building a named graph and querying it: what the rest of `KnowledgeGraph` stands on."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Unpack
from urllib.parse import unquote

from .. import queries
from ..graph import Rows, View
from ..graph.rewriting import sweep_unless_busy
from ..ingest.migrations import open_graph
from ..tables.location import PathLike
from ..tables.sources import consistent_reads

if TYPE_CHECKING:
    import pandas as pd

    from ..ingest.report import Report
    from ..tables.options import ReadOptions


class StoredGraph:
    """A graph under `LIDS_HOME`. The first ingest creates it; each call sees the latest commit."""

    def __init__(self, name: str) -> None:
        self.folder = open_graph(name)
        self._answered: View | None = None
        self._answers: dict[str, Rows] = {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @property
    def name(self) -> str:
        return self.folder.name

    def view(self) -> View:
        return self.folder.view()

    @consistent_reads()
    def ingest(
        self,
        *paths: PathLike | list[PathLike],
        jobs: int | None = None,
        spark: str | None = None,
        timeout: float | None = None,
        progress: bool = True,
        models: PathLike | None = None,
        spacy_pipeline: str | None = None,
        label_threshold: float | None = None,
        content_threshold: float | None = None,
        overlap_threshold: float | None = None,
        **reading: "Unpack[ReadOptions]",
    ) -> "Report":
        """Read what is new or changed under `paths`, and drop what has gone from there.

        What you saved or decided is kept: it follows a file that has moved, and is marked as out
        of date beside one that has changed. LiDS's own outputs are read only if `paths` name them.
        `models` and the parameters after it are stored in the graph, and hold for later ingests.

        Parameters
        ----------
        *paths : path
            Files, folders, or URLs of databases and buckets. By default, the graph's sources.
        jobs : int, optional
            Worker processes; by default one a core, and with 0 none.
        spark : str, optional
            The master to read the files on, such as "local[*]".
        timeout : float, optional
            The seconds allowed for a file, beyond what its size earns it.
        progress : bool
        models, spacy_pipeline : optional
            As in `profile`.
        label_threshold, content_threshold, overlap_threshold : float, optional
            The least certainty of each kind of link between columns.
        **reading
            The options of `read_table`, for the files under `paths`. "auto" takes one back.

        Examples
        --------
        >>> KnowledgeGraph("shop").ingest("exports", types={"zip": "string"})  # doctest: +SKIP
        """
        from ..catalog.imported_servers import refuse_imported
        from ..catalog.settings import Settings
        from ..ingest.dispatch import DEFAULT_TIMEOUT
        from ..ingest.run import Options, ingest
        from ..ingest.sources import check_paths

        flat = [p for each in paths for p in (each if isinstance(each, list) else [each])]
        if not flat:
            flat = list(known := Settings.from_graph(self.view()).paths)
            refuse_imported(self.view(), known)
        return ingest(
            self.folder,
            check_paths(flat),
            Options(jobs, spark, timeout or DEFAULT_TIMEOUT, progress),
            reading,
            models=models,
            spacy_pipeline=spacy_pipeline,
            label_threshold=label_threshold,
            content_threshold=content_threshold,
            overlap_threshold=overlap_threshold,
        )

    def query(self, query: str | Path) -> "pd.DataFrame":
        """Run SPARQL, given as text or as the Path of a file. The usual prefixes are declared."""
        from ..queries.entailment import ask

        text = query.read_text(encoding="utf-8-sig") if isinstance(query, Path) else query
        return ask(self.view(), text).to_frame()

    def get_operations(self, *, show_query: bool = False) -> "pd.DataFrame":
        """List the preparation steps that notebooks apply to the graph's tables.

        There is one row for each notebook, table and operation, with the columns that it touched.
        """
        rows = []
        for *key, packed in sorted(self.run_stored("operations", show_query=show_query)):
            columns = sorted((int(at), name) for at, name in re.findall(r"(\d+)/(\S*)", packed))
            rows.append((*key, [unquote(name) for _, name in columns]))
        return Rows(["notebook", "path", "table", "operation", "columns"], rows).to_frame()

    def remove(self) -> None:
        """Delete the graph, with all that was saved or decided in it. Sources are not touched."""
        self._close()
        self.folder.remove()

    def _close(self) -> None:
        """Let go of the graph's files, which Windows does not delete while they are open."""
        self._answered = None

    def remove_outdated(self) -> int:
        """Delete the saved results and decisions that are out of date, and return their number.

        Nothing else ever deletes them, since their files may come back. The store is written anew,
        which also erases from its files the texts of all that was dropped before.

        Examples
        --------
        >>> KnowledgeGraph("shop").remove_outdated()  # doctest: +SKIP
        2
        """
        self.view()  # a writer would create a graph that is not there
        from ..ingest.keeping.removal import remove_outdated

        removed = remove_outdated(self.folder)
        self._release_old_snapshots()
        return removed

    def _release_old_snapshots(self) -> None:
        """This object may be the last reader of a snapshot that holds what was just taken out."""
        self._answered, self._answers = self.view(), {}
        sweep_unless_busy(self.folder)

    def run_stored(self, name: str, /, *, show_query: bool, **bindings: queries.Binding) -> Rows:
        text = queries.text(name, **bindings)
        if show_query:
            sys.stdout.write(text)
        view = self.view()
        if bindings:
            return view.select(text)
        # A snapshot never changes, and many calls begin with the same list of everything.
        if self._answered is not view:
            self._answered, self._answers = view, {}
        if name not in self._answers:
            self._answers[name] = view.select(text)
        return self._answers[name]
