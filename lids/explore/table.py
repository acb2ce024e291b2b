"""A table to explore: what the graph says of it, and its rows in types that behave alike."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from .. import queries
from ..catalog.resolve import OpenTable
from ..catalog.table import Column, Table
from ..graph import View
from ..ontology.terms import DATA, PIPELINE
from ..tables.location import split_suffix


@dataclass(frozen=True, eq=False)
class ExploredTable:
    table: Table
    columns: list[Column]
    graph: View
    frame: pd.DataFrame
    labels: dict[str, Hashable]  # each column's label in the frame that was given
    keys: set[str]  # the IRIs of the columns that are in a key,
    read: set[str]  # that notebooks read,
    predicted: set[str]  # and that they predict

    @classmethod
    def from_table(cls, opened: OpenTable) -> Self:
        uses = queries.run(opened.view, "column_uses", table=opened.table.node)
        kinds = DATA.hasKeyColumn, PIPELINE.readsColumn, PIPELINE.predictsColumn
        used = ({column for _, use, column in uses if use == kind.value} for kind in kinds)
        frame = pd.DataFrame(
            {name: _plain(cells) for name, cells in opened.frame.items()}, copy=False
        )
        return cls(opened.table, opened.columns, opened.view, frame, opened.labels, *used)

    @property
    def name(self) -> str:
        return self.table.member or split_suffix(self.table.name.removesuffix(".zip"))[0]


def _plain(cells: pd.Series) -> pd.Series:
    """Return numpy's numbers, booleans or times, or else text, with NaN where a value is missing.

    Nullable types would make `!=` drop the missing values.
    """
    kind, is_missing = cells.dtype.kind, cells.isna()
    if kind == "M":
        return cells.dt.tz_localize(None)
    if kind in "iub" and not is_missing.any():
        return cells
    if kind == "f" or (kind in "iu" and not (cells.abs() > 2**53).any()):
        numbers = cells.to_numpy(np.float64, na_value=np.nan)
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))
    texts = cells if isinstance(cells.dtype, pd.StringDtype) else cells.astype(object).map(str)
    return texts.astype("str").mask(is_missing)
