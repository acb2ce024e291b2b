"""Pieces of pandas. Names and cells enter generated code only here, and only as literals."""

import json
from collections.abc import Sequence
from typing import Any

from ..agent.history import Step
from ..agent.terms import CONTAINS
from ..agent.views import Filter
from ..variables import Variable


def literal(value: Any) -> str:
    is_plain = isinstance(value, str) and value.isprintable()
    return json.dumps(value, ensure_ascii=False) if is_plain else repr(value)


def rows_name(steps: Sequence[Step], filters: tuple[Filter, ...]) -> str:
    """Return the variable that holds the rows which pass these filters."""
    numbers = (s.number for s in steps if isinstance(s.move, Filter) and s.view.filters == filters)
    return f"rows_{next(numbers)}" if filters else "df"


def cells(rows: str, column: Variable) -> str:
    return f"{rows}[{literal(column.name)}]"


def passes(rows: str, column: Variable, operator: str, term: Any) -> str:
    if operator == CONTAINS:
        return f"{cells(rows, column)}.str.contains({literal(term)}, regex=False, na=False)"
    return f"{cells(rows, column)} {operator} {literal(term)}"


def is_in_level(rows: str, column: Variable, level: int) -> str:
    if level < 0:
        return f"{cells(rows, column)}.isna()"
    if not column.is_binned:
        return passes(rows, column, "==", column.value(level))
    if 0 < level < len(column.edges):
        low, high = map(literal, column.edges[level - 1 : level + 1])
        return f'{cells(rows, column)}.between({low}, {high}, "left")'
    return passes(rows, column, ">=" if level else "<", column.edges[-1 if level else 0])
