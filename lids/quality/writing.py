"""Write a suggested value as its column writes the others."""

import re
import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from ..tables.format import COMMA, DAY_FIRST
from .arrays import Floats, Integers
from .column import CheckedColumn, read_values


def write_groups(column: CheckedColumn, groups: Integers) -> list[str | None]:
    """Return the commonest way in which each group is written, and None for -1."""
    if not len(groups):
        return []
    order, usual = np.argsort(column.live, kind="stable"), np.zeros(len(column.counts), int)
    usual[column.groups[order]] = order
    cells = column.distinct.take(pa.array(usual[groups], mask=groups < 0))
    return cells.cast(pa.large_string()).to_pylist()


def write_number(column: CheckedColumn, number: float) -> str:
    """Write a number so that the column's format reads it."""
    sign = "%" if column.mostly("%$") else ""
    text = np.format_float_positional(
        number * 100 if sign else number + 0.0, 13, fractional=False, trim="-"
    )
    return (text.replace(".", ",") if column.format.decimal_mark == COMMA else text) + sign


def write_days(column: CheckedColumn, days: Floats) -> list[str | None]:
    """Write days as the column's commonest cell is written, where they then read as the same."""
    if column.is_text or not len(column.probe):
        return [None] * len(days)
    examples = column.probe.to_pylist()
    layouts = [re.sub("[0-9]+", "9", re.sub("[A-Za-z]+", "a", text)) for text in examples]
    example = examples[layouts.index(Counter(layouts).most_common(1)[0][0])]
    is_day_first = column.format.date_order == DAY_FIRST and not re.match(r"\d{4}", example)
    with warnings.catch_warnings(action="ignore"):
        layout = guess_datetime_format(example, dayfirst=is_day_first) or "%Y-%m-%d"
    instants = pd.to_datetime(np.round(days * 86_400), unit="s", errors="coerce", utc=True)
    if fraction := re.search(r":\d\d\.(\d+)", example):
        layout = layout.replace("%f", "0" * len(fraction[1]))
    if example.endswith("Z"):
        layout = layout.replace("%z", "Z")
    texts = instants.strftime(layout).fillna("").tolist()
    is_same = np.isclose(read_values(texts, column.format), days, rtol=0, atol=1e-6)
    return [text if same else None for text, same in zip(texts, is_same, strict=True)]
