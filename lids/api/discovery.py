"""Finding tables: the searches of `KnowledgeGraph`, and `lids.match_columns`."""

import sys
from numbers import Integral
from typing import TYPE_CHECKING, Any, Unpack

from pyoxigraph import NamedNode

from .. import queries
from ..errors import LidsError, UnknownTableError
from ..graph import Rows, graph_names
from ..tables.location import PathLike
from ..tables.options import ReadOptions
from .stored import StoredGraph

if TYPE_CHECKING:
    import pandas as pd

    from ..discovery.conditions import Conditions
    from ..discovery.lake import Lake, Query
    from ..discovery.search import Search

_TABLE = ["dataset", "table", "path"]
_FOUND = {"tables": _TABLE, "pipelines": ["pipeline", "dataset", "path"], "datasets": ["dataset"]}
_DIGITS, _REASONS = 4, 5


class Discovery(StoredGraph):
    """A `table` is a path, a frame, the name of a table in the graph, or a row of a result.

    `k` is the number of results, and `**reading` the options of `read_table`. `show_query` prints
    the SPARQL that a call reads the graph by; the comparing is done in the graph's index.
    """

    _lake: "Lake | None" = None
    _search: "Search | None" = None

    def recommend_k_unionable_tables(
        self, table: Any, k: int = 10, show_query: bool = False, **reading: "Unpack[ReadOptions]"
    ) -> "pd.DataFrame":
        """Find the tables with the same kind of rows. `matches` pairs the columns of the two."""
        _check_count("k", k)
        lake = self._open()
        query = lake.query(table, **reading)
        if not query.has_vectors:
            raise LidsError(
                f"Graph {self.name!r} was built with other models, whose vectors do not compare. "
                f"Bring it up to date with `lids ingest PATH --name {self.name}`, or `ingest()`."
            )
        _show(query, show_query)
        found = lake.union_search.rank(query.table, k, query.number) if lake.number_of else []
        rows = [(*lake.identify(u.table), round(u.score, _DIGITS), u.matches) for u in found]
        return Rows([*_TABLE, "score", "matches"], rows).to_frame()

    def recommend_k_joinable_tables(
        self, table: Any, k: int = 10, show_query: bool = False, **reading: "Unpack[ReadOptions]"
    ) -> "pd.DataFrame":
        """Find the tables to join, each with its best pair of columns, and all in `matches`."""
        from ..discovery.joins import find_joins

        _check_count("k", k)
        lake = self._open()
        query = lake.query(table, **reading)
        _show(query, show_query, joins=True)
        rows = [
            (
                *lake.identify(best.table),
                round(best.score, _DIGITS),
                best.column,
                best.other_column,
                best.evidence,
                [(join.column, join.other_column) for join in (best, *others)],
            )
            for best, *others in find_joins(lake, query, k)
        ]
        columns = [*_TABLE, "score", "column", "other_column", "evidence", "matches"]
        return Rows(columns, rows).to_frame()

    def get_path_between_tables(
        self, source: Any, target: Any, hops: int = 3, show_query: bool = False, *, k: int = 5
    ) -> "pd.DataFrame":
        """Find the `k` best of the shortest chains of joins, at most `hops` long: a row a hop."""
        from ..discovery.paths import find_paths

        _check_count("hops", hops)
        _check_count("k", k)
        lake = self._open()
        start, end = lake.query(source), lake.query(target)
        if end.number is None:
            raise UnknownTableError("A path must end at a table in the graph; ingest it first.")
        if start.number == end.number:
            raise LidsError("A path needs two different tables.")
        _show(start, show_query, joins=True)
        rows = []
        for route, path in enumerate(find_paths(lake, start, end.number, hops)[:k], 1):
            for hop, (table, join) in enumerate(path, 1):
                here = (None, start.name, None) if table is None else lake.identify(table)
                there = (*lake.identify(join.table), join.other_column)
                rows.append((route, hop, *here, join.column, *there, round(join.score, _DIGITS)))
        side = [*_TABLE, "column"]
        return Rows(
            ["route", "hop", *side, *(f"other_{c}" for c in side), "score"], rows
        ).to_frame()

    def search_tables_on(
        self, conditions: "Conditions", show_query: bool = False
    ) -> "pd.DataFrame":
        """Find the tables whose column names meet every condition.

        A condition is a regular expression, or a list of which one must occur:
        `["age", ["wage", "salary"]]`. `score` is the share of the columns that matched.
        """
        lake = self._open()
        found, rows = lake.name_search.find(conditions), []
        if show_query:
            matched = sorted({name for names in found.values() for name in names})
            sys.stdout.write(queries.text("discovery/named_columns", names=matched))
        for number, names in found.items():
            entry = lake.index.tables[number]
            score = round(len(names) / (width := len(entry.columns)), _DIGITS)
            rows.append((*lake.identify(number), score, names, entry.rows, width))
        rows.sort(key=lambda row: -row[3])
        return Rows([*_TABLE, "score", "matches", "rows", "columns"], rows).to_frame()

    def search(
        self,
        *words: str | list[str],
        k: int = 10,
        show_query: bool = False,
        sentence_model: PathLike | None = None,
    ) -> "pd.DataFrame":
        """Find tables by their names, columns, folders, datasets and the words in their cells.

        Parameters
        ----------
        *words : str
            A question as you would ask it, or some words. Typos and synonyms are understood.
        k : int
        show_query : bool
        sentence_model : str or path, optional
            A model of sentence-transformers, by name or folder, whose opinion is added to the
            scores. It needs the extra `sentences`.

        Returns
        -------
        DataFrame
            `dataset`, `table`, `path`, `score`, `matches` (where the words stand) and `why`.

        Examples
        --------
        >>> kg.search("which tables have house prices?", k=3)  # doctest: +SKIP
        """
        sys.stdout.write(queries.text("discovery/datasets") * show_query)
        return self.search_rows("tables", _as_text(words), k, sentence_model).to_frame()

    def search_pipelines(
        self,
        *words: str | list[str],
        k: int = 10,
        show_query: bool = False,
        sentence_model: PathLike | None = None,
    ) -> "pd.DataFrame":
        """Find notebooks and scripts by their titles, folders, tags, inputs and what they use.

        Parameters
        ----------
        *words, k, show_query, sentence_model
            As for `search`.

        Returns
        -------
        DataFrame
            `pipeline`, `dataset`, `path`, `score`, `matches` and `why`.

        Examples
        --------
        >>> kg.search_pipelines("random forests on titanic")  # doctest: +SKIP
        """
        sys.stdout.write(queries.text("discovery/pipeline_words", graphs=None) * show_query)
        return self.search_rows("pipelines", _as_text(words), k, sentence_model).to_frame()

    def search_datasets(
        self,
        *words: str | list[str],
        k: int = 10,
        show_query: bool = False,
        sentence_model: PathLike | None = None,
    ) -> "pd.DataFrame":
        """Find datasets by their names, titles, tags, descriptions and the names of their tables.

        Parameters
        ----------
        *words, k, show_query, sentence_model
            As for `search`.

        Returns
        -------
        DataFrame
            `dataset`, `score`, `matches` and `why`.

        Examples
        --------
        >>> kg.search_datasets("penguins of Antarctica")  # doctest: +SKIP
        """
        sys.stdout.write(queries.text("discovery/datasets") * show_query)
        return self.search_rows("datasets", _as_text(words), k, sentence_model).to_frame()

    def search_rows(
        self, kind: str, text: str, k: int, sentence_model: PathLike | None = None
    ) -> Rows:
        """The searches without pandas, which takes longer to import than a search takes."""
        _check_count("k", k)
        columns = _FOUND[kind]
        rows = [
            (
                *(getattr(hit, column, hit.name) for column in columns),
                round(hit.score, _DIGITS),
                hit.matches,
                "; ".join(hit.why[:_REASONS]),
            )
            for hit in getattr(self._open_search(), kind)(text, k, _as_name(sentence_model))
        ]
        return Rows([*columns, "score", "matches", "why"], rows)

    def _open(self) -> "Lake":
        from ..discovery.lake import Lake

        view = self.view()
        if self._lake is None or self._lake.view is not view:
            self._lake, self._search = Lake(view), None
        return self._lake

    def _close(self) -> None:
        self._lake = self._search = None
        super()._close()

    def _open_search(self) -> "Search":
        from ..discovery.search import Search

        lake = self._open()
        self._search = self._search or Search(lake)
        return self._search


def open_for_search(given: str) -> Discovery:
    """Open the graph of that name or, failing one, bring that of a folder or a file up to date."""
    if given in graph_names():
        return Discovery(given)
    from ..sind.database import Database

    folder = Database.open(given, needs_rows=False).graph
    graph = Discovery(folder.name)
    graph.folder = folder  # which is a passing copy, where the graph cannot be written
    return graph


def match_columns(
    source: Any,
    target: Any,
    k: int = 20,
    *,
    source_member: str | None = None,
    target_member: str | None = None,
    models: PathLike | None = None,
    sentence_model: PathLike | None = None,
    **reading: "Unpack[ReadOptions]",
) -> "pd.DataFrame":
    """Give each column of `source` the `k` columns of `target` that most likely mean the same.

    Parameters
    ----------
    source, target : path, pandas or polars DataFrame
    k : int
    source_member, target_member : str, optional
        A sheet or SQL table of one side.
    models : path, optional
        The folder that `lids train` wrote.
    sentence_model : str or path, optional
        A model of sentence-transformers, by name or folder, whose opinion is added to the
        scores. It needs the extra `sentences`.
    **reading
        The options of `read_table`, for both sides.

    Examples
    --------
    >>> import pandas as pd
    >>> ours = pd.DataFrame({"Sex": ["F", "M"]})
    >>> theirs = pd.DataFrame({"height": [1.7, 1.8], "gender": ["m", "f"]})
    >>> match_columns(ours, theirs, k=1)[["source_column", "target_column"]]
      source_column target_column
    0           Sex        gender
    """
    from ..catalog.settings import Settings
    from ..discovery.lake import open_columns
    from ..discovery.matching import Side, match

    _check_count("k", k)
    member = reading.get("member")
    settings = Settings(models=_as_name(models))
    ours = Side.of(open_columns(source, settings, **reading | {"member": source_member or member}))
    theirs = Side.of(
        open_columns(target, settings, **reading | {"member": target_member or member})
    )
    rows = [
        (name, theirs.names[at], round(float(scores[at]), 6))
        for name, scores in zip(
            ours.names, match(ours, theirs, settings, _as_name(sentence_model)), strict=True
        )
        for at in (-scores).argsort(kind="stable")[:k]
    ]
    rows.sort(key=lambda row: -row[2])
    return Rows(["source_column", "target_column", "score"], rows).to_frame()


def _as_name(path: PathLike | None) -> str | None:
    return None if path is None else str(path)


def _as_text(words: tuple[str | list[str], ...]) -> str:
    flat = [word for each in words for word in (each if isinstance(each, list) else [each])]
    return " ".join(map(str, flat))


def _check_count(name: str, count: object) -> None:
    if not isinstance(count, Integral) or int(count) < 1:
        raise LidsError(f"{name} must be a whole number from 1 up, not {count!r}.")


def _show(query: "Query", is_wanted: bool, *, joins: bool = False) -> None:
    if is_wanted:
        from ..catalog.table import columns_query

        entry = query.table.entry
        sys.stdout.write(columns_query(entry.iri, entry.graph))
        sys.stdout.write(queries.text("discovery/known_joins", table=NamedNode(entry.iri)) * joins)
