"""The numbers and dates that a table's rows can be held against: its own, and those along keys."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from ..arrays import Floats, last_digit, sample
from ..column import CheckedColumn
from ..table import CheckedTable

_MOST_OWN, _MOST_BORROWED = 80, 30
_MOST_FACTORS = 5  # columns of a child whose products are summed, as price times quantity is


@dataclass(frozen=True, eq=False)
class Operand:
    name: str
    values: Floats  # for each row; NaN where missing or suspect
    is_date: bool
    column: CheckedColumn | None = None  # None if it is another table's
    is_constant: bool = False
    is_total: bool = False  # over a row's children

    @classmethod
    def from_constant(cls, text: str, size: int) -> Self:
        return cls(text, np.broadcast_to(float(text), size), is_date=False, is_constant=True)

    @cached_property
    def step(self) -> float:
        """Its precision: 0.01 for cents, and for dates a day or a second."""
        if self.is_constant:
            return 1.0  # it was not rounded
        some = sample(self.values, 1000)
        some = some[np.isfinite(some) & (some != 0)]
        if self.is_date:
            return 1 / 86_400 if (some % 1).any() else 1.0
        return (
            min(10.0 ** np.quantile(last_digit(some), 0.1, method="lower"), 1) if len(some) else 1
        )


def find_operands(table: CheckedTable) -> list[Operand]:
    own = [Operand(c.name, c.row_values(), c.is_date, c) for c in _measures(table)[:_MOST_OWN]]
    borrowed = zip(range(_MOST_BORROWED), _borrowed(table), strict=False)
    return own + [operand for _, operand in borrowed] if own else []


def _measures(table: CheckedTable) -> list[CheckedColumn]:
    return [c for c in table.columns if (c.is_amount or c.is_date) and c.profile.distinct > 2]


def _borrowed(table: CheckedTable) -> Iterator[Operand]:
    """A parent's values, and the sums over a row's children."""
    for reference in table.references:
        if reference.parent is not table:
            for column in _measures(reference.parent):
                values = np.append(column.row_values(), np.nan)[reference.rows]
                yield Operand(f"{reference.parent.name}.{column.name}", values, column.is_date)
    for child, reference in table.referrers:
        amounts = [column for column in _measures(child) if column.is_amount]
        rows = np.flatnonzero(reference.rows >= 0)
        parents = reference.rows[rows]
        is_childless = np.bincount(parents, minlength=table.size) == 0
        if child is table or len(rows) <= np.count_nonzero(~is_childless):
            continue
        for factors in (*combinations(amounts, 1), *combinations(amounts[:_MOST_FACTORS], 2)):
            products = np.prod([factor.row_values(rows) for factor in factors], axis=0)
            sums = np.where(is_childless, np.nan, np.bincount(parents, products, table.size))
            names = " × ".join(f"{child.name}.{factor.name}" for factor in factors)
            yield Operand(f"the sum of {names}", sums, is_date=False, is_total=True)
