"""Some rows of a table as one matrix, on which dependences and formulas are measured."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..catalog.table import Column
from ..tables.roles import Role
from .cells import as_days, parse_text_columns
from .described import Described

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

BINS = 16
_ROWS = 2000
_ROWS_A_BIN = 20
_MOST_LEVELS = 60  # rarer levels share one bin
_MOST_CLASSES = 4  # the commonest; each costs a pass over all candidates


@dataclass(frozen=True)
class Target:
    values: NDArray[Any]  # for every row of the table: a class's number, or an amount
    known: NDArray[np.bool_]
    classifies: bool


@dataclass(frozen=True)
class Sample:
    columns: list[Column]
    values: Floats  # [rows, columns]: numbers, days, or levels numbered from the commonest
    outcome: Floats  # [rows, classes], or ranks in one column; centred, with squares that sum to 1

    @classmethod
    def draw(cls, described: Described, target: Target | None = None) -> Self:
        """The rows are shuffled, so that ties say nothing in a file that is sorted."""
        rows = np.flatnonzero(target.known) if target else np.arange(len(described.frame))
        rows = np.random.default_rng(0).choice(rows, min(_ROWS, len(rows)), replace=False)
        some = replace(described, frame=described.frame.iloc[rows])
        columns = [c for c in some.table.features if c.role != Role.TEXT and not c.is_opaque]
        values = np.empty((len(rows), len(columns)), order="F")
        numbered = some.frame.set_axis(range(some.frame.shape[1]), axis=1)
        texts = parse_text_columns(numbered, {c.position: c.format for c in columns})
        for at, column in enumerate(columns):
            is_parsed = column.position in texts
            cells = pd.Series(texts[column.position]) if is_parsed else some.cells(column)
            values[:, at] = _to_numbers(column, cells)
        values[np.isinf(values)] = np.nan
        outcome = _encode(target.values[rows], target.classifies) if target else values[:, :0]
        return cls(columns, values, outcome)

    @cached_property
    def is_ordered(self) -> NDArray[np.bool_]:
        return np.array([c.role in (Role.QUANTITY, Role.TIME) for c in self.columns], bool)

    @cached_property
    def ranks(self) -> Floats:
        """From 0 to 1. A category stands for whether it has its commonest level."""
        values = np.where(self.is_ordered, self.values, np.sign(self.values))
        return pd.DataFrame(values).rank(pct=True).to_numpy()

    @cached_property
    def scores(self) -> Floats:
        """The ranks, centred and of length 1, so that their products are correlations."""
        filled = np.nan_to_num(self.ranks, nan=0.5)
        centred = filled - filled.mean(axis=0)
        return centred / np.linalg.norm(centred, axis=0).clip(1e-9)

    @cached_property
    def bins(self) -> Codes:
        """Quantiles or levels, from 1. A missing value is in bin 0."""
        count = np.clip(len(self.values) // _ROWS_A_BIN, 3, BINS)
        levels = self.values.clip(max=_MOST_LEVELS) + 1
        bins = np.where(self.is_ordered, np.ceil(self.ranks * count), levels)
        return np.nan_to_num(bins).astype(np.intp)

    @cached_property
    def explained(self) -> Floats:
        """The share of the target's variance between each column's bins, beyond chance."""
        shares = np.zeros(len(self.columns))
        for at, bins in enumerate(self.bins.T):
            by_chance = (np.count_nonzero(np.bincount(bins)) - 1) / len(bins)
            shares[at] = np.square(bin_means(bins, self.outcome)).sum() - by_chance
        return shares.clip(0)


def bin_means(bins: Codes, outcome: Floats, prior_rows: float = 0) -> Floats:
    """Return for each row the mean of its bin, shrunk as if by so many more rows of 0."""
    sums = np.stack([np.bincount(bins, each) for each in outcome.T], axis=1)
    return sums[bins] / (np.bincount(bins)[bins, None] + prior_rows)


def _to_numbers(column: Column, cells: "pd.Series[Any]") -> Floats:
    if column.role == Role.QUANTITY:
        return cells.to_numpy(float, na_value=np.nan)
    if column.role == Role.TIME:
        return as_days(cells)
    codes = pd.factorize(cells)[0]
    places = np.argsort(np.argsort(-np.bincount(codes[codes >= 0]), kind="stable"))
    return np.append(places, np.nan)[codes]


def _encode(values: NDArray[Any], classifies: bool) -> Floats:
    if classifies:
        commonest = np.argsort(-np.bincount(values), kind="stable")
        outcome = values[:, None] == commonest[: 1 if len(commonest) == 2 else _MOST_CLASSES]
    else:
        outcome = pd.DataFrame(values).rank().to_numpy()
    centred = outcome - outcome.mean(axis=0)
    return centred / (np.linalg.norm(centred) or 1)
