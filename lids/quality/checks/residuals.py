"""Amounts that are many times off what another column leads one to expect, unlike all others.

A weight in pounds among kilograms can lie within its column's range, and yet be twice what every
other row of that product has. The expected amount is the median of a category's rows, or of the
rows that are nearest in another amount.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import WARNING
from ..table import CheckedTable

_MOST_COLUMNS, _PROBED_ROWS, _FEWEST_ROWS, _FEWEST_VALUES = 25, 1000, 50, 15
_MOST_CATEGORIES, _SMALLEST_GROUP = 200, 8
_NEIGHBOURS = 21
_MOST_UNEXPLAINED = 0.7  # of the typical distance from the median, in logarithms
_MOST_BEYOND = 0.04  # of the rows
_LEAST_FACTOR = 2
_INTERIOR = 1.5  # times the distance from the median within which three quarters lie
_APART, _SPREADS = 2.5, 10  # times the largest of the other residuals, and times their median


def check(table: CheckedTable) -> Iterator[Issue]:
    amounts = [c for c in table.columns if _is_size(c)][:_MOST_COLUMNS]
    if not amounts or table.size < _FEWEST_ROWS:
        return
    groups = [c for c in table.columns if c.is_text and 1 < len(c.counts) <= _MOST_CATEGORIES]
    probe = sample(np.arange(table.size), _PROBED_ROWS)
    found = defaultdict[CheckedColumn, dict[CheckedColumn, Integers]](dict)
    for column in amounts:
        logs = _logs(column, probe)
        spreads = {
            other: _spread(_residuals(logs, other, probe))
            for other in (*amounts, *groups[:_MOST_COLUMNS])
            if other is not column
        }
        for other in sorted(spreads, key=spreads.__getitem__)[:2]:
            if 0 < spreads[other] < _MOST_UNEXPLAINED * _spread(logs - np.nanmedian(logs)):
                every = np.arange(table.size)
                found[column][other] = _beyond(_residuals(_logs(column, every), other, every))
    for column, by_other in found.items():
        if not by_other:
            continue
        # Where two columns are witnesses, they have to agree.
        other, rows = max(by_other.items(), key=lambda pair: len(pair[1]))
        for witness, own in by_other.items():
            rows = np.intersect1d(rows, own) if witness is not other else rows
        if other.is_amount:  # a relation need not hold at its ends
            rows = rows[_strangeness(other, rows) < _INTERIOR]
            rows = rows[_strangeness(column, rows) >= _strangeness(other, rows)]
        rule = Rule("proportion", (column.name, other.name))
        what = f"Is off by a factor of two or more from the rows with a like {other.name}"
        yield Issue(Kind.OUTLIER, WARNING, rule, column, what, "Check both cells.", rows)


def _is_size(column: CheckedColumn) -> bool:
    if not column.is_amount or column.profile.distinct < _FEWEST_VALUES:
        return False
    return bool(column.live[column.values > 0].sum() >= max(0.95 * column.live.sum(), _FEWEST_ROWS))


def _logs(column: CheckedColumn, rows: Integers) -> Floats:
    values = column.row_values(rows)
    return np.log(values, out=np.full(len(values), np.nan), where=values > 0)


def _residuals(logs: Floats, other: CheckedColumn, rows: Integers) -> Floats:
    """NaN where a cell is missing, or its category is too small to tell."""
    if other.is_text:
        keys = other.keys(rows)
        grouped = pd.Series(np.where(keys >= 0, logs, np.nan)).groupby(keys)
        medians = grouped.transform("median").where(grouped.transform("count") >= _SMALLEST_GROUP)
        return logs - medians.to_numpy()
    given = _logs(other, rows)
    known = sample(np.flatnonzero(np.isfinite(logs + given)), 20 * _PROBED_ROWS)
    if len(known) < _FEWEST_ROWS:
        return np.full(len(rows), np.nan)
    # Medians of runs of neighbours, joined by straight lines, and continued at their overall slope.
    order = known[np.argsort(given[known], kind="stable")]
    width = max(min(_NEIGHBOURS, len(order) // 8), len(order) // 100)
    runs = order[len(order) % width // 2 :][: len(order) // width * width].reshape(-1, width)
    xs, ys = np.median(given[runs], axis=1), np.median(logs[runs], axis=1)
    slope = (ys[-1] - ys[0]) / max(xs[-1] - xs[0], 1e-9)
    return logs - np.interp(given, xs, ys) - slope * (given - np.clip(given, xs[0], xs[-1]))


def _spread(residuals: Floats) -> float:
    sizes = np.abs(residuals[np.isfinite(residuals)])
    is_enough = len(sizes) >= max(_FEWEST_ROWS, len(residuals) / 3)
    return float(np.quantile(sizes, 0.75)) if is_enough else np.inf


def _beyond(residuals: Floats) -> Integers:
    """The rows whose residuals lie past an empty stretch."""
    sizes = np.nan_to_num(np.abs(residuals))
    count = int(_MOST_BEYOND * np.isfinite(residuals).sum()) + 2
    largest = np.sort(np.partition(sizes, -count)[-count:])
    least = max(np.log(_LEAST_FACTOR), _SPREADS * np.nanmedian(np.abs(residuals)))
    steps = np.flatnonzero((largest[1:] >= _APART * largest[:-1]) & (largest[1:] >= least))
    return np.flatnonzero(sizes > largest[steps[0]]) if len(steps) else steps


def _strangeness(column: CheckedColumn, rows: Integers) -> Floats:
    usual = _logs(column, sample(np.arange(len(column.codes)), _PROBED_ROWS))
    centred = usual - np.nanmedian(usual)
    return np.abs(_logs(column, rows) - np.nanmedian(usual)) / max(_spread(centred), 1e-9)
