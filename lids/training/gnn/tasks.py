"""Make a task of a table in a graph: choose a target that can be learnt."""

import zlib
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from ...catalog.table import Column, Table
from ...graph import View
from ...prepare.described import Described
from ...prepare.planning import to_target
from ...prepare.sample import Target
from ...tables.roles import Role

_FEWEST_ROWS, _MOST_CLASSES, _ROWS_A_CLASS = 80, 26, 10
_TARGETS_TRIED = 2


def open_described(view: View, table: Table) -> Described:
    return Described.open(table, graph=view).with_placeholders()


def propose_targets(described: Described, predicted: Mapping[str, int]) -> Iterator[Column]:
    """Yield the column that most notebooks predict, or else the last, and then the next."""
    usable = [
        column
        for column in reversed(described.table.features)
        if column.role == Role.QUANTITY
        or (column.role in (Role.CATEGORY, Role.CODE) and column.distinct <= _MOST_CLASSES)
        if column.distinct > 1 and column.filled >= _FEWEST_ROWS
    ]
    yield from sorted(usable, key=lambda column: -predicted.get(column.name, 0))[:_TARGETS_TRIED]


def draw_target(described: Described, column: Column, rows: int) -> Target | None:
    """Label some of the rows. Most amounts are cut into classes, since most tasks have those."""
    labels = described.cells(column).reset_index(drop=True).dropna()
    labels = labels.sample(min(rows, len(labels)), random_state=0)
    is_amount = column.role == Role.QUANTITY and column.distinct > _MOST_CLASSES
    lot = zlib.crc32(column.name.encode()) % 4
    classifies = not is_amount or lot > 0
    if is_amount and classifies:
        cuts = ([0, 0.5, 1], [0, 0.8, 1], [0, 1 / 3, 2 / 3, 1])[lot - 1]
        labels = pd.qcut(labels.astype(float), cuts, labels=False, duplicates="drop")
    if classifies:
        labels = labels[labels.map(labels.value_counts()).astype(float) >= _ROWS_A_CLASS]
    if len(labels) < _FEWEST_ROWS or labels.nunique() < 2:
        return None
    return to_target(labels.reindex(range(len(described.frame))), classifies)


def is_informative(target: Target, scores: list[float]) -> bool:
    """Whether the plain recipe's scores show something to learn, and something left to gain."""
    by_chance = 100 / len(np.unique(target.values[target.known])) if target.classifies else 0
    return max(scores) > by_chance + 6 and 0 < min(scores) < 98
