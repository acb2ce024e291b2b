"""Impossible values: an age of 138, a negative duration, a birth that is yet to come."""

import time
from collections.abc import Iterator

import numpy as np

from ...tables.words import split_words
from ..arrays import crosses_smoothly, quantile
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..measures import find_measure
from ..severity import ERROR, WARNING
from ..table import CheckedTable

_MOST_BEYOND = 0.05  # of the rows; if more break a limit, the name meant something else
_BIRTH_WORDS = frozenset({"birth", "born", "dob", "birthdate", "birthday", "dateofbirth"})
_ADVICE = "Check them at the source."


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_amount and column.live.sum() >= 10:
            yield from _beyond_limits(table, column)
        elif column.is_date and _BIRTH_WORDS.intersection(split_words(column.name)):
            rows = column.rows_of(column.values > time.time() / 86_400 + 1)
            rule, what = Rule("past", (column.name,)), "A date of birth lies in the future"
            yield Issue(Kind.OUTLIER, ERROR, rule, column, what, "Check the century.", rows)


def _beyond_limits(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    numbers, counts = column.tally()
    measure = find_measure(column.name)
    if not len(numbers):
        return
    if measure:
        low, high = measure.low, measure.high
        is_beyond = (numbers < low) | (numbers > high)
        if counts[is_beyond].sum() > max(_MOST_BEYOND * counts.sum(), 1):
            return
        if numbers[-1] > high and crosses_smoothly(high - column.row_values()):
            high = np.inf
        limits = f"from {low} to {high}" if high < np.inf else f"{low} or more"
        rule = Rule("range", (column.name,), (str(low), str(high)), f"{column.name} is {limits}")
        table.learn(rule)
        rows = column.rows_of((column.values < low) | (column.values > high))
        severity = ERROR if high < np.inf and measure.is_strict else WARNING
        what = f"Impossible for {measure.what}, which is {limits}"
        yield Issue(Kind.OUTLIER, severity, rule, column, what, _ADVICE, rows)
    elif numbers[0] < 0 < numbers[-1] and len(numbers) >= 10:
        is_negative = numbers < 0
        if counts[is_negative].sum() > _MOST_BEYOND * counts.sum():
            return
        # The positive values keep away from zero, and the negative ones mirror them.
        middle = quantile(numbers, counts, 0.5)
        is_typical = middle / 10 <= np.median(-numbers[is_negative]) <= 2 * numbers[-1]
        if is_typical and np.abs(numbers).min() > middle / 10:
            rule, what = Rule("sign", (column.name,)), "Negative, unlike nearly all other values"
            rows = column.rows_of(column.values < 0)
            yield Issue(Kind.OUTLIER, WARNING, rule, column, what, "Check the sign.", rows)
