"""Pieces of pandas. Names and cells enter generated code only here, and only as literals."""

import json
import warnings
from typing import Any

import numpy as np
import pandas as pd

from .agent.terms import CONTAINS
from .variables import Variable


def literal(value: Any) -> str:
    is_plain = isinstance(value, str) and value.isprintable()
    return json.dumps(value, ensure_ascii=False) if is_plain else repr(value)


def cells(rows: str, column: Variable) -> str:
    """A derived column is worked out from `df`, the whole table."""
    return column.expression or f"{rows}[{literal(column.name)}]"


def passes(rows: str, column: Variable, operator: str, term: Any) -> str:
    if operator == CONTAINS:
        return f"{cells(rows, column)}.str.contains({literal(term)}, regex=False, na=False)"
    return f"{cells(rows, column)} {operator} {literal(term)}"


def run(code: str, frame: pd.DataFrame) -> dict[str, Any]:
    """Run code that was put together from these pieces, and return its variables."""
    names = {"df": frame, "np": np, "pd": pd}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty groups
        exec(code, names)
    return names
