"""A frame together with its description in a graph."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pyoxigraph import NamedNode, Quad

from ..catalog.resolve import graph_of_one
from ..catalog.settings import Settings
from ..errors import LidsError, nearest
from ..gnn.facts import DATE, NUMBER, Column, Table, read_table
from ..graph import View
from ..ontology.terms import DATA
from ..ontology.triples import to_term
from ..tables.missing import PLACEHOLDERS, real_values
from .cells import as_dates

_ROWS_FOR_ORDER = 5000


@dataclass(frozen=True)
class Described:
    frame: pd.DataFrame
    table: Table

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, target: Any = None) -> Self:
        """Profile `frame` into a graph in memory. `target` is a column's label, or a list."""
        if not frame.columns.is_unique:
            repeated = frame.columns[frame.columns.duplicated()][0]
            raise LidsError(f"Several columns are called {repeated!r}; rename them first.")
        places = {frame.columns.get_loc(label) for label in find_labels(frame, target)}
        view, node = graph_of_one(frame.reset_index(drop=True), Settings(), sketches=False)
        table = read_table(view, node)
        targets = [column.name for column in table.columns if column.position in places]
        if any(column.missing for column in table.columns_with_role(NUMBER)):
            _describe_order(view, table, frame)
            table = read_table(view, node)
        return cls(frame, table.without(targets))

    def label(self, column: Column) -> Hashable:
        return self.frame.columns[column.position]

    def cells(self, column: Column) -> "pd.Series[Any]":
        return self.frame.iloc[:, column.position]

    def placeholders(self, column: Column) -> list[str]:
        """Return the texts, such as N/A, that the profiler counted among this column's gaps."""
        cells = self.cells(column)
        if not (unexplained := column.missing - int(cells.isna().sum())):
            return []
        texts = {cell: count for cell, count in cells.value_counts().items() if type(cell) is str}
        found = [text for text in texts if text.strip() in PLACEHOLDERS]
        if sum(texts[text] for text in found) == unexplained:
            return found
        others = [text.strip() for text in texts if text.strip() not in PLACEHOLDERS]
        real = real_values({text.strip() for text in found}, others[:64], ())
        return [text for text in found if text.strip() not in real]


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


def _describe_order(view: View, table: Table, frame: pd.DataFrame) -> None:
    """Add what the order of the rows means, which the profiler's tallies do not keep."""

    def add(node: str, term: NamedNode, value: float) -> None:
        view.store.add(Quad(NamedNode(node), term, to_term(value), NamedNode(table.iri)))

    head = frame.head(_ROWS_FOR_ORDER)
    times = [head.index] if isinstance(head.index, pd.DatetimeIndex | pd.PeriodIndex) else []
    for column in table.columns_with_role(DATE):
        times.append(pd.Index(as_dates(head.iloc[:, column.position], column.is_day_first)))
    if any(_mostly_advances(each) for each in times):
        add(table.iri, DATA.isInTimeOrder, True)
    for column in table.columns_with_role(NUMBER):
        if column.missing:
            values = pd.to_numeric(head.iloc[:, column.position], errors="coerce").astype(float)
            add(column.iri, DATA.hasSerialCorrelation, _serial(values.to_numpy()))


def _mostly_advances(times: "pd.Index[Any]") -> bool:
    """Several series may follow one another, and time may run backwards."""
    steps = np.sign(np.diff(pd.factorize(times.dropna(), sort=True)[0]))
    return bool(steps.any() and abs(steps.sum()) >= 0.8 * np.count_nonzero(steps))


def _serial(values: Any) -> float:
    """A cautious estimate of how each known value correlates with the one before it."""
    places = np.flatnonzero(np.isfinite(values))
    if len(places) < 5:
        return 0.0
    inner_missing = places[-1] - places[0] + 1 - len(places)
    # Sorting by a column leaves its gaps at one end, where the rows around say nothing.
    if inner_missing < len(values) - len(places) - inner_missing:
        return 0.0
    known = pd.Series(values[places]).rank().to_numpy()
    with np.errstate(all="ignore"):
        found = float(np.nan_to_num(np.corrcoef(known[1:], known[:-1])[0, 1]))
    return found - (1 - found**2) / len(known) ** 0.5
