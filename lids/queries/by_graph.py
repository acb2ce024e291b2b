"""Keep the answer to a query from one snapshot to the next."""

from collections import defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode

from .. import queries
from ..graph import View
from ..graph.journal import changed_graphs

Row = tuple[Any, ...]


class RowsByGraph:
    """The rows of a stored query that takes `$graphs`, and reads each row from one of them.

    The query's first variable is that graph, and is left out of the rows.
    """

    def __init__(self, query: str) -> None:
        self._query = query
        self._snapshot: Path | None = None
        self._of_graph: dict[str, list[Row]] = {}
        self._rows: list[Row] = []

    def read(self, view: View) -> list[Row]:
        """Ask only of the named graphs that have changed. The same rows come as the same list."""
        changed = None
        if self._snapshot and view.folder:
            changed = changed_graphs(self._snapshot, view.folder)
        graphs = None if changed is None else map(NamedNode, sorted(changed))
        found = defaultdict(list)
        for row in queries.run(view, self._query, graphs=graphs):
            found[row[0]].append(row[1:])
        is_same = True
        for graph in found.keys() | self._of_graph.keys() if changed is None else changed:
            is_same &= set(found.get(graph, ())) == set(self._of_graph.pop(graph, ()))
        self._of_graph |= found
        self._snapshot = view.folder
        if not is_same:
            self._rows = list(chain.from_iterable(self._of_graph.values()))
        return self._rows
