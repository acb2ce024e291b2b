"""A few numbers with far more decimals than the rest: converted, computed, or in another unit."""

from collections.abc import Iterator

import numpy as np

from ..arrays import last_digit, quantile, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import NOTE, WARNING
from ..table import CheckedTable

_FEWEST_ROWS, _FEWEST_VALUES = 50, 10
_RARE = 0.05  # of the rows
_MOST_DECIMALS = 2  # numbers with more are measured or computed, and their last digits vary
_FINER = 2  # digits; a half among whole numbers is natural
_USUAL_RANGE, _MOSTLY = (0.02, 0.98), 0.6
_FLOAT_NOISE = 2e-7  # relative, as of a 32-bit float


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        is_decimal = column.is_amount and column.format.type == "float"
        if is_decimal and not column.format.notation and column.live.sum() >= _FEWEST_ROWS:
            yield from _finer(column)


def _finer(column: CheckedColumn) -> Iterator[Issue]:
    numbers, counts = column.tally
    if len(numbers) < _FEWEST_VALUES:
        return
    probe = column.values[sample(column.codes, 2000)]
    probe = probe[np.isfinite(probe) & (probe != 0)]
    if len(probe) < _FEWEST_ROWS:
        return
    decimals = max(-int(np.quantile(last_digit(probe), _RARE, method="higher")), 0)
    if decimals > _MOST_DECIMALS:
        return
    is_off = ~np.isclose(numbers, numbers.round(decimals), rtol=_FLOAT_NOISE, atol=1e-9)
    is_far_off = is_off & ~np.isclose(numbers, numbers.round(decimals + _FINER - 1), 1e-12, 0)
    if not is_far_off.any() or counts[is_far_off].sum() < 0.5 * counts[is_off].sum():
        return
    # Small amounts get more decimals, as an infant's age does; and quarters are a habit.
    odd, usual = np.abs(numbers[is_off]), np.abs(numbers[~is_off & (numbers != 0)])
    if len(usual) < _FEWEST_VALUES or not (odd * 4 % 1).any():
        return
    if odd.max() < 10 * usual.min() and usual.min() <= 10.0 ** (1 - decimals):
        return
    rule, rows = (
        Rule("precision", (column.name,)),
        column.rows_of(np.isin(column.values, numbers[is_off])),
    )
    what = "Has far more decimals than the other numbers"
    low, high = (quantile(numbers[~is_off], counts[~is_off], share) for share in _USUAL_RANGE)
    is_outside = (numbers[is_off] < low) | (numbers[is_off] > high)
    if counts[is_off].mean() > 3 or is_outside.mean() < _MOSTLY:
        advice = "They may have been estimated, or filled in for missing values."
        yield Issue(Kind.FORMAT, NOTE, rule, column, what, advice, rows)
    else:
        advice = "Their size is unusual too, so check their unit."
        yield Issue(Kind.FORMAT, WARNING, rule, column, what, advice, rows)
