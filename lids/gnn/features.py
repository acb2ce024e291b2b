"""A table as a model sees it: the columns that may be changed, or used to change others."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from .. import queries
from ..catalog.table import Column, Table, load_columns
from ..graph import View
from ..tables.roles import Role
from .context import Context

# The serial correlation that interpolating needs, where rows follow a date and where they do not.
_LEAST_IN_TIME_ORDER, _LEAST_OTHERWISE = 0.6, 0.96


@dataclass(frozen=True)
class FeatureTable:
    source: Table
    columns: Sequence[Column]
    is_in_time_order: bool | None
    left_out: frozenset[str] = frozenset()  # the names of targets
    may_interpolate: bool = True
    context: Context = Context()  # noqa: RUF009 - it is frozen

    @classmethod
    def from_graph(cls, view: View, table: Table, columns: Sequence[Column] = ()) -> Self:
        (facts,) = queries.run(view, "preparation/table", table=table.node)
        return cls(table, columns or load_columns(view, [table]), *facts)

    @cached_property
    def features(self) -> list[Column]:
        usable = (column for column in self.columns if column.role not in (Role.IDENTIFIER, None))
        return [column for column in usable if column.name not in self.left_out]

    def without(self, targets: Collection[str]) -> Self:
        return replace(self, left_out=frozenset(targets))

    def with_context(self, context: Context) -> Self:
        return replace(self, context=context)

    def columns_with_role(self, *roles: Role) -> list[Column]:
        return [column for column in self.features if column.role in roles]

    @property
    def quantities(self) -> list[Column]:
        return self.columns_with_role(Role.QUANTITY)

    @property
    def categories(self) -> list[Column]:
        """Codes and truth values are among them."""
        return self.columns_with_role(Role.CATEGORY, Role.CODE)

    @property
    def numeric_flags(self) -> list[Column]:
        """The truth values that are written as 0 and 1, and not as words."""
        return [c for c in self.features if c.type == "boolean" and not c.format.truth_words]

    @property
    def columns_with_missing(self) -> list[Column]:
        return [column for column in self.features if column.missing]

    @property
    def spread_ratio(self) -> float:
        """How many times wider the widest quantities are than the narrowest, but for a few."""
        spreads = sorted(c.deviation for c in self.quantities if c.deviation)
        return spreads[-1] / spreads[len(spreads) // 4] if spreads else 1.0

    @property
    def follows_order(self) -> bool:
        """Whether neighbouring rows say much about a missing number, and not by sorted classes."""
        serial = [column.serial_correlation or 0.0 for column in self.quantities if column.missing]
        least = _LEAST_IN_TIME_ORDER if self.is_in_time_order else _LEAST_OTHERWISE
        return self.may_interpolate and sum(serial) > least * len(serial)
