"""The rows of a table, together with its description in a graph."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Self, Unpack

import pandas as pd

from ..catalog.resolve import open_table
from ..catalog.table import Column
from ..errors import LidsError, nearest
from ..gnn.features import FeatureTable
from ..graph import View
from ..tables.cells import parse_series
from ..tables.options import ReadOptions


@dataclass(frozen=True)
class Described:
    frame: pd.DataFrame  # the pandas frame that was given, or else the typed rows
    table: FeatureTable

    @classmethod
    def open(
        cls,
        source: Any,
        target: Any = None,
        graph: View | None = None,
        **options: Unpack[ReadOptions],
    ) -> Self:
        """`target` is a column's label, or a list of those."""
        source = source.to_frame() if isinstance(source, pd.Series) else source
        if isinstance(frame := source, pd.DataFrame):
            if not frame.columns.is_unique:
                repeated = frame.columns[frame.columns.duplicated()][0]
                raise LidsError(f"Several columns are called {repeated!r}; rename them first.")
            source = frame.copy(deep=False)  # with a nameless index, which is then no column
            source.index = frame.index.set_names([None] * frame.index.nlevels)
        opened = open_table(source, graph, **options)
        frame = frame if isinstance(frame, pd.DataFrame) else opened.frame
        labels = find_labels(frame, target)
        targets = [c.name for c in opened.columns if frame.columns[c.position] in labels]
        table = FeatureTable.from_graph(opened.view, opened.table, opened.columns)
        return cls(frame, table.without(targets))

    def label(self, column: Column) -> Hashable:
        return self.frame.columns[column.position]

    def cells(self, column: Column) -> "pd.Series[Any]":
        """Return the column's values, read by its format."""
        return parse_series(self.frame.iloc[:, column.position], column.format)


def find_labels(frame: pd.DataFrame, wanted: Any) -> list[Hashable]:
    """Check one label, or several, or None, against the frame's columns."""
    if wanted is None:
        return []
    is_several = isinstance(wanted, Collection) and not isinstance(wanted, str | tuple)
    labels = list(wanted) if is_several else [wanted]
    for label in labels:
        if not isinstance(label, Hashable) or label not in frame.columns:
            raise LidsError(f"There is no column {label!r}.{nearest(label, frame.columns)}")
    return labels
