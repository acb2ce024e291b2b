"""A table to explore: what the graph says of it, and its rows in types that behave alike."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from .. import queries
from ..catalog.resolve import OpenTable
from ..catalog.table import Column, Table
from ..errors import LidsError, nearest
from ..graph import View
from ..ontology.terms import DATA, PIPELINE
from ..privacy.kinds import NEITHER
from ..tables.location import split_suffix
from ..tables.offsets import local_times
from .inspection import Inspection
from .stand_ins import conceal, staff_names


@dataclass(frozen=True)
class Parent:
    """A table that the explored one refers to."""

    table: Table
    columns: list[tuple[Column, pd.Series]]  # named as `lids.enrich` names them


@dataclass(frozen=True, eq=False)
class ExploredTable:
    table: Table
    columns: list[Column]
    graph: View
    frame: pd.DataFrame
    strays: dict[str, pd.Series]  # the cells that do not fit their columns, for the saved rows
    labels: dict[str, Hashable]  # each column's label in the frame that was given
    real_names: dict[str, dict[str, str]]  # for columns of a few people, by their stand-ins
    version: list[tuple[str, int]]  # the name and the rows of each of its own columns
    inspection: Inspection
    parents: list[Table]  # whose columns follow the table's own
    keys: set[str]  # the IRIs of the columns that are in a key,
    read: set[str]  # that notebooks read,
    predicted: set[str]  # and that they predict

    @classmethod
    def from_table(
        cls,
        opened: OpenTable,
        shown: Sequence[Hashable] = (),
        excluded: Sequence[Hashable] = (),
        joined: Sequence[Parent] = (),
    ) -> Self:
        """Secret and personal cells go no further than this, unless their column is `shown`."""
        uses = queries.run(opened.view, "column_uses", table=opened.table.node)
        kinds = DATA.hasKeyColumn, PIPELINE.readsColumn, PIPELINE.predictsColumn
        used = ({column for _, use, column in uses if use == kind.value} for kind in kinds)
        names = {find_name(opened.labels, label) for label in shown}
        inherited = {c.name: (c, own) for each in joined for c, own in each.columns}
        labels = {name: name for name in inherited} | opened.labels
        left_out = {find_name(labels, label) for label in excluded}
        columns, cells, strays, real_names = [], {}, {}, {}
        for column in (column for column in opened.columns if column.name not in left_out):
            if column.name in names:
                column = replace(column, sensitivity=None, declared_sensitivity=NEITHER)
            if column.strays and not column.sensitivity:
                strays[f"{column.name}._stray"] = conceal(column, opened.strays(column))[1]
            own = _plain(column, opened.frame[column.name])
            column, cells[column.name] = conceal(column, own)
            if column.sensitivity:
                real_names[column.name] = staff_names(column, own, cells[column.name])
            columns.append(column)
        for name, (column, own) in inherited.items():
            if name not in left_out and name not in opened.labels:
                column, cells[name] = conceal(column, _plain(column, own))
                columns.append(column)
        return cls(
            opened.table,
            columns,
            opened.view,
            pd.DataFrame(cells, copy=False),
            strays,
            {name: labels[name] for name in cells},
            real_names,
            [(column.name, column.total) for column in opened.columns],
            Inspection(opened, left_out),
            [each.table for each in joined],
            *used,
        )

    @property
    def name(self) -> str:
        return self.table.member or split_suffix(self.table.name.removesuffix(".zip"))[0]


def find_name(labels: Mapping[str, Hashable], label: Hashable) -> str:
    """Return the name of the column that a user means."""
    by_label = (name for name, own in labels.items() if repr(own) == repr(label))
    if (name := next(by_label, str(label).strip())) not in labels:
        raise LidsError(f"There is no column {label!r}.{nearest(name, labels)}")
    return name


def _plain(column: Column, cells: pd.Series) -> pd.Series:
    """Return numpy's numbers, booleans or times, or else text, with NaN where a value is missing.

    Nullable types would make `!=` drop the missing values. Times are those of the clock where
    they were written, so that hours, weekdays and days mean what they did there.
    """
    if column.type == "date" and not column.format.is_text:
        return local_times(cells)
    kind, is_missing = cells.dtype.kind, cells.isna()
    if kind in "iub" and not is_missing.any():
        return cells
    if kind == "f" or (kind in "iu" and not (cells.abs() > 2**53).any()):
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))
    texts = cells if isinstance(cells.dtype, pd.StringDtype) else cells.astype(object).map(str)
    return texts.astype("str").mask(is_missing)
