"""A column that mixes two units: a group of values lies apart, and one conversion maps it home."""

from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Floats, quantile, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import WARNING
from ..table import CheckedTable
from ..writing import write_number
from .context import is_explained
from .outliers import find_power

_FEWEST_ROWS, _FEWEST_VALUES, _FEWEST_APART = 30, 8, 3
_LEAST_APART, _MOST_APART = 0.03, 0.4  # of the rows; fewer are outliers
_STANDARD_ERRORS = 3
_LEAST_STEP = 1.25  # the ratio across the empty stretch
_WIDEST = 4  # the ratio of the quartiles; values that spread more can be of any size
_CONVERSIONS: dict[str, Callable[[Floats], Floats]] = {
    "degrees Fahrenheit among Celsius": lambda x: (x - 32) / 1.8,
    "degrees Celsius among Fahrenheit": lambda x: x * 1.8 + 32,
    "kelvins among degrees Celsius": lambda x: x - 273.15,
    "pounds among kilograms": lambda x: x / 2.20462,
    "kilograms among pounds": lambda x: x * 2.20462,
    "inches among centimetres": lambda x: x * 2.54,
    "centimetres among inches": lambda x: x / 2.54,
    "feet among centimetres": lambda x: x * 30.48,
    "seconds among minutes, or minutes among hours": lambda x: x / 60,
    "minutes among seconds, or hours among minutes": lambda x: x * 60,
}


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if column.is_amount and not column.format.notation and column.live.sum() >= _FEWEST_ROWS:
            yield from _other_unit(table, column)


def _other_unit(table: CheckedTable, column: CheckedColumn) -> Iterator[Issue]:
    numbers, counts = column.tally
    numbers, counts = numbers[numbers > 0], counts[numbers > 0]
    below = counts.cumsum()[:-1] / max(counts.sum(), 1)
    lesser = np.minimum(below, 1 - below)
    steps = np.diff(np.log(numbers)) * ((lesser >= _LEAST_APART) & (lesser <= _MOST_APART))
    if len(numbers) < _FEWEST_VALUES + _FEWEST_APART or not steps.any():
        return
    cut = int(steps.argmax()) + 1
    is_usual = (np.arange(len(numbers)) < cut) == (below[cut - 1] > 0.5)
    usual, weights, odd = numbers[is_usual], counts[is_usual], numbers[~is_usual]
    low, high = (quantile(usual, weights, share) for share in (0.25, 0.75))
    if len(usual) < _FEWEST_VALUES or len(odd) < _FEWEST_APART or low == high:
        return
    if steps.max() < np.log(max(high / low, _LEAST_STEP)) or high > _WIDEST * low:
        return
    rows = column.rows_of((column.values >= odd[0]) & (column.values <= odd[-1]))
    values, others = column.row_values(rows), sample(np.repeat(usual, weights), 2000)
    power = find_power(values, usual, weights)
    if power and abs(power) >= 2 and _are_alike(values / 10.0**power, others):
        size, texts = "large" if power > 0 else "small", values / 10.0**power
        what = f"Is {10 ** abs(power):,} times too {size}, as if in another unit"
        suggestions = [write_number(column, value) for value in texts.tolist()]
    else:
        fitting = [name for name, to in _CONVERSIONS.items() if _are_alike(to(values), others)]
        if not fitting:
            return
        what, suggestions = f"Lies apart from the other values, like {fitting[0]}", []
    if not is_explained(table, column, rows):
        rule = Rule("one unit", (column.name,))
        yield Issue(Kind.OUTLIER, WARNING, rule, column, what, "Convert them.", rows, suggestions)


def _are_alike(values: Floats, others: Floats) -> bool:
    """Whether the values could be a sample of the others, by their ranks among those."""
    ordered = np.sort(others)
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2 / len(others)
    error = _STANDARD_ERRORS * np.sqrt(1 / 12 / len(values))
    is_inside = np.mean((ranks > 0) & (ranks < 1)) >= 0.8
    is_spread = abs(ranks.std() - np.sqrt(1 / 12)) < 0.05 + error / 2
    return bool(is_inside and is_spread and abs(ranks.mean() - 0.5) < 0.05 + error)
