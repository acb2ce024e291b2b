"""The rows of a table, together with its description in a graph."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, Unpack

import pandas as pd
import pyarrow as pa

from ..catalog.resolve import OpenTable, open_table
from ..catalog.rows import loses_when_typed
from ..catalog.table import Column
from ..errors import LidsError, nearest
from ..gnn.features import FeatureTable
from ..graph import View
from ..quality.placeholders import Placeholder, find_placeholders
from ..quality.severity import ERROR, Severity
from ..tables.cells import parse_series, to_series
from ..tables.offsets import local_times
from ..tables.options import ReadOptions
from ..tables.roles import Role

_MOST_CLASSES = 30
_YEARS_WITHOUT_PLACEHOLDERS = range(1971, 2098)


@dataclass(frozen=True)
class Described:
    frame: pd.DataFrame  # the pandas frame that was given, or else the typed rows
    table: FeatureTable
    opened: OpenTable
    # The numbers that stand for a missing value, by their columns' names.
    placeholders: Mapping[str, list[Any]] = field(default_factory=dict)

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
        if not isinstance(source, pd.DataFrame):
            frame = frame.assign(**_kept_as_written(opened, targets))
        return cls(frame, table.without(targets), opened)

    def without(self, names: Collection[str]) -> Self:
        """Set more columns aside, as the target is."""
        return self.with_table(self.table.without([*self.table.left_out, *names]))

    def with_table(self, table: FeatureTable) -> Self:
        """The rows are the same, so what was found among them holds."""
        other = replace(self, table=table)
        other._found.update(self._found)
        return other

    def with_placeholders(self, *doubted: Severity) -> Self:
        """Count as missing the numbers that are beyond doubt placeholders, such as -999."""
        found = {c: self.find_placeholders(c, ERROR, *doubted) for c in self.table.quantities}
        found = {column: values for column, values in found.items() if values}
        columns = [
            replace(c, missing=c.missing + int(self.cells(c).isin(found[c]).sum()))
            if c in found
            else c
            for c in self.table.columns
        ]
        named = {column.name: values for column, values in found.items()}
        other = replace(self, table=replace(self.table, columns=columns), placeholders=named)
        other._found.update(self._found)
        return other

    def find_placeholders(self, column: Column, *severities: Severity) -> list[Any]:
        if column.name not in self._found:
            self._found[column.name] = []
            if _may_have_placeholders(column):
                values = parse_series(self.frame.iloc[:, column.position], column.format)
                values = local_times(values) if column.role == Role.TIME else values
                self._found[column.name] = find_placeholders(column, values)
        return [value for value, severity in self._found[column.name] if severity in severities]

    @cached_property
    def _found(self) -> dict[str, list[Placeholder]]:
        return {}

    @property
    def is_untyped(self) -> bool:
        """Whether the source is a text file or a sheet, whose cells are all text."""
        return self.opened.reader.separator is not None

    def written(self, columns: Sequence[Column]) -> dict[str, pa.Array]:
        return self.opened.written(columns)

    def label(self, column: Column) -> Hashable:
        return self._labels[column.position]

    @cached_property
    def _labels(self) -> list[Hashable]:
        return list(self.frame.columns)  # an index of texts is slow to give one at a time

    def cells(self, column: Column, rows: slice | None = None) -> "pd.Series[Any]":
        """Return the column's values, read by its format."""
        cells = self.frame.iloc[:, column.position]
        values = parse_series(cells if rows is None else cells.iloc[rows], column.format)
        placeholders = self.placeholders.get(column.name)
        return values.mask(values.isin(placeholders)) if placeholders else values


def _may_have_placeholders(column: Column) -> bool:
    """Counting a million values is slow, and a column's ends tell whether that is needed."""
    ends = [end for end in (column.minimum, column.maximum) if end is not None]
    if column.type == "float":  # they are round or all nines
        return any(end % 1 == 0 or "99" in str(end)[:3] for end in ends)
    if column.type == "date" and ends:
        return any(end.year not in _YEARS_WITHOUT_PLACEHOLDERS for end in ends)
    return True


def _kept_as_written(opened: OpenTable, targets: Collection[str]) -> dict[str, "pd.Series[Any]"]:
    """Return the columns from which typing would take something: stray cells, or a class 2.20."""
    lossy = [column for column in opened.columns if loses_when_typed(column)]
    decimals = [column for column in opened.columns if column.type == "float"]
    lossy += [column for column in decimals if column.role in (Role.IDENTIFIER, Role.CODE)]
    classes = [c for c in decimals if c.name in targets and c.distinct <= _MOST_CLASSES]
    written = {name: to_series(cells) for name, cells in opened.written(lossy + classes).items()}
    for column in classes:
        is_known = opened.frame[column.name].notna()
        if written[column.name][is_known].nunique() > column.distinct:
            lossy.append(column)
    return {c.name: written[c.name].mask(written[c.name] == "") for c in lossy}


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
