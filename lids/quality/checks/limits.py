"""Impossible values: an age of 138, a negative duration, a birth that is yet to come."""

import time
from collections.abc import Iterator

import numpy as np

from ...tables.words import split_words
from ..arrays import Floats, Integers, crosses_smoothly, quantile
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..measures import Measure, can_be_negative, find_measure
from ..severity import ERROR, WARNING
from ..table import CheckedTable
from ..writing import write_number
from .outliers import find_power

_MOST_BEYOND = 0.05  # of the rows; if more break a limit, the name meant something else
_MOST_NEGATIVE = 0.2
_DROP = 25
_BIRTH_WORDS = frozenset({"birth", "born", "dob", "birthdate", "birthday", "dateofbirth"})
_ADVICE = "Check them at the source."


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_amount and column.live.sum() >= 10:
            measure = find_measure(column.name)
            if measure and len(column.tally[0]):
                yield from _beyond_limits(table, column, measure)
            elif (column.values < 0).any():
                yield from _wrong_signs(column)
        elif column.is_date and _BIRTH_WORDS.intersection(split_words(column.name)):
            rows = column.rows_of(column.values > time.time() / 86_400 + 1)
            rule, what = Rule("past", (column.name,)), "A date of birth lies in the future"
            yield Issue(Kind.OUTLIER, ERROR, rule, column, what, "Check the century.", rows)


def _beyond_limits(table: CheckedTable, column: CheckedColumn, measure: Measure) -> Iterator[Issue]:
    numbers, counts = column.tally
    low, high = measure.low, measure.high
    # A measure that was standardised passes zero smoothly, and one with wrong signs does not.
    is_abrupt = numbers[0] < low == 0 and not crosses_smoothly(column.row_values())
    most = _MOST_NEGATIVE if is_abrupt and numbers[-1] <= high else _MOST_BEYOND
    if counts[(numbers < low) | (numbers > high)].sum() > max(most * counts.sum(), 1):
        return
    if numbers[-1] > high and crosses_smoothly(high - column.row_values()):
        high = np.inf
    limits = f"from {low} to {high}" if high < np.inf else f"{low} or more"
    rule = Rule("range", (column.name,), (str(low), str(high)), f"{column.name} is {limits}")
    table.learn(rule)
    rows = column.rows_of((column.values < low) | (column.values > high))
    severity = ERROR if high < np.inf and measure.is_strict else WARNING
    what = f"Impossible for {measure.what}, which is {limits}"
    is_within, values, texts = (numbers >= low) & (numbers <= high), column.row_values(rows), []
    if len(np.unique(values)) > 2 and (values > high).all() and not column.format.notation:
        power = find_power(values, numbers[is_within], counts[is_within]) or 0
        if power >= 2:  # in another unit
            texts = [write_number(column, value / 10.0**power) for value in values.tolist()]
    yield Issue(Kind.OUTLIER, severity, rule, column, what, _ADVICE, rows, texts)


def _wrong_signs(column: CheckedColumn) -> Iterator[Issue]:
    """A few negative values mirror the positive ones, instead of being their tail."""
    numbers, counts = column.tally
    negatives = np.repeat(-numbers[numbers < 0], counts[numbers < 0])
    if len(numbers) < 10 or not 0 < len(negatives) <= _MOST_BEYOND * counts.sum():
        return
    middle, size = quantile(numbers, counts, 0.5), np.median(negatives)
    if not 0 < middle / 10 <= size <= 2 * numbers[-1]:
        return
    is_apart = np.abs(numbers).min() > middle / 10
    # A tail would be densest just below zero.
    is_mirror = quantile(numbers, counts, 0.15) <= size <= quantile(numbers, counts, 0.9)
    if is_apart or (
        is_mirror and not can_be_negative(column.name) and _drops(numbers, counts, size)
    ):
        rule, what = Rule("sign", (column.name,)), "Negative, unlike nearly all other values"
        rows = column.rows_of(column.values < 0)
        yield Issue(Kind.OUTLIER, WARNING, rule, column, what, "Check the sign.", rows)


def _drops(numbers: Floats, counts: Integers, width: float) -> bool:
    """Whether far fewer rows lie just below zero than just above it."""
    below, above = (counts[(s * numbers > 0) & (s * numbers <= width)].sum() for s in (-1, 1))
    return bool(above >= _DROP * below)
