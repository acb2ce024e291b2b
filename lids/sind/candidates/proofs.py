"""What the statistics of two columns prove about their common values, so that neither is read."""

import numpy as np

from ...profiler.hashing import Hashes, hash_numbers
from ...tables.format import NAMED_ENTITY, NATURAL_LANGUAGE
from ..arrays import find
from ..schema import Column
from ..typos.typo_rates import EXACT_FLOATS
from ..values import NO_VALUES


def is_within(dependent: Column, referenced: Column) -> bool:
    """Whether the graph shows that the referenced column has every value of the dependent."""
    own, run = _integer_range(dependent), _whole_run(referenced)
    if own and run:
        return run.start <= own.start and own.stop <= run.stop
    sketch = dependent.sketch
    return sketch.is_complete and bool((find(referenced.sketch.hashes, sketch.hashes) >= 0).all())


def shows_common_keys(dependent: Column, referenced: Column) -> bool:
    return _are_disjoint(dependent, referenced) or bool(
        _integer_range(dependent) and _whole_run(referenced)
    )


def common_keys(dependent: Column, referenced: Column) -> Hashes:
    """Return, ascending, the referenced keys within the dependent's range, where they are shown."""
    own, run = _integer_range(dependent), _whole_run(referenced)
    if not own or not run:
        return NO_VALUES.hashes
    return np.sort(hash_numbers(np.arange(max(own.start, run.start), min(own.stop, run.stop))))


def _are_disjoint(dependent: Column, referenced: Column) -> bool:
    if not dependent.is_number:
        return False
    if referenced.type in (NAMED_ENTITY, NATURAL_LANGUAGE):
        # The profiler flags words with even one number among them, unless it was told their type.
        return "mixed" not in referenced.flags and not referenced.declared
    own, other = _extremes(dependent), _extremes(referenced)
    return bool(own and other and (own[1] < other[0] or other[1] < own[0]))


def _extremes(column: Column) -> tuple[float, float] | None:
    """Those of a sensitive column are withheld, and infinities are left out of them."""
    low, high = column.minimum, column.maximum
    is_known = column.is_number and low is not None and not column.infinite
    return (low, high) if is_known and -EXACT_FLOATS < low <= high < EXACT_FLOATS else None


def _integer_range(column: Column) -> range | None:
    """A column that a user declared to be of integers may hold fractions all the same."""
    extremes = _extremes(column) if column.type == "int" and not column.declared else None
    return range(int(extremes[0]), int(extremes[1]) + 1) if extremes else None


def _whole_run(column: Column) -> range | None:
    """Return a column's range, if it holds every integer in it."""
    span = _integer_range(column)
    is_counted = "distinct" not in column.estimated
    return span if span and is_counted and column.distinct == len(span) else None
