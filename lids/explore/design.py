"""How rows depend on each other: the entities that repeat, and the orders in which they drift.

Such rows hold less evidence than their number suggests. The design effect is the factor by which
the variance of a test statistic exceeds that for independent rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean

import numpy as np
import pandas as pd

from ..tables.roles import Role
from .dependence import rank_correlation
from .variables import CATEGORY, CODE, CONTINUOUS, DATE, Floats, Ints, Variable

NEGLIGIBLE = 1.2  # a design effect
_FEWEST_ENTITIES, _MOST_NAMED = 8, 60
_MOST_ENTITY_COLUMNS = 8
_CONSTANT = 0.9  # a correlation within entities, from which a column is an attribute of them
_EVEN = 0.55  # the effective number of entities, as a share of their number
_PAIRS = 400  # of rows of one entity, to see which columns are constant in it
_BLOCK, _NO_MEMORY = 0.2, 0.3  # a share of the rows; a correlation between neighbouring rows
SAME_TIME = 0.8  # a rank correlation, from which two dates put the rows in much the same order
_CLEAR = 3.0  # standard errors, for the autocorrelation at a band of lags to count


@dataclass(frozen=True, eq=False)
class Entity:
    """A column whose values each stand for one thing that has several rows."""

    column: Variable
    codes: Ints  # from 0; a row without a value is an entity of its own

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def is_anonymous(self) -> bool:
        """Whether its values are mere ids, so that it is no news that they differ."""
        is_id = self.column.kind == CODE or self.column.profile.role == Role.IDENTIFIER
        return is_id or self.column.is_ordered or len(self.sizes) > _MOST_NAMED

    def is_constant(self, scores: Floats) -> bool:
        return self.correlation(scores) >= _CONSTANT

    def correlation(self, scores: Floats) -> float:
        """The correlation between two rows of one entity. Scores are centred, and 0 if unknown."""
        sizes, squares = np.bincount(self.codes, scores != 0), np.bincount(self.codes, scores**2)
        if not (most := (sizes - 1) @ squares):
            return 0
        sums = np.bincount(self.codes, scores)
        return float(np.clip((sums @ sums - squares.sum()) / most, 0, 1))

    def effect(self, contrast: Floats, scores: Floats) -> float:
        sums = np.bincount(self.codes, contrast)
        return max(1 + self.correlation(scores) * (sums @ sums / (contrast @ contrast) - 1), 1)

    def remove(self, values: Floats) -> Floats:
        """Return how each row differs from the others of its entity."""
        is_known = values != 0
        means = np.bincount(self.codes, values) / np.maximum(np.bincount(self.codes, is_known), 1)
        return (values - means[self.codes]) * is_known


@dataclass(frozen=True, eq=False)
class Order:
    """An order of the rows, in which neighbours may resemble each other."""

    rows: Ints
    blocks: frozenset[str] = frozenset()  # labels by which the file was put together
    times: frozenset[Variable] = frozenset()  # those that it follows

    def effect(self, contrast: Floats, scores: Floats) -> float:
        """Bartlett's formula, over the bands of lags at which the scores are clearly correlated."""
        own, size, total = _autocorrelation(scores[self.rows]), len(self.rows), 0.0
        bands = [slice(1 << n, 2 << n) for n in range(max(size // 8, 1).bit_length())]
        if clear := [b for b in bands if own[b].sum() > _CLEAR * (b.start / size) ** 0.5]:
            other = _autocorrelation(contrast[self.rows])
            total = sum(float(own[band] @ other[band]) for band in clear)
        return max(1 + 2 * total, 1)

    def remove(self, values: Floats) -> Floats:
        """Return how each row differs from the one before."""
        ordered, changes = values[self.rows], np.zeros(len(values))
        changes[self.rows[1:]] = np.diff(ordered) * (ordered[1:] != 0) * (ordered[:-1] != 0)
        return changes


def find_entities(columns: Sequence[Variable]) -> list[Entity]:
    """Return ids and names that repeat, and numbers that repeat together with other columns."""
    exact = {column: _exact_codes(column) for column in columns}
    found = []
    for column in (column for column in columns if column.kind != DATE and not is_prose(column)):
        codes = exact[column].copy()
        count, is_missing = int(codes.max()) + 1, codes < 0
        codes[is_missing] = count + np.arange(is_missing.sum())
        entity = Entity(column, codes)
        if count < _FEWEST_ENTITIES or entity.sizes @ entity.sizes < 1.5 * len(codes):
            continue
        if _stands_for_things(entity, exact):
            found.append(entity)
    found.sort(key=lambda each: (each.column.is_ordered, not each.is_anonymous, -len(each.sizes)))
    return found[:_MOST_ENTITY_COLUMNS]


def find_orders(
    columns: Sequence[Variable], times: Sequence[Variable], entities: Sequence[Entity]
) -> list[Order]:
    """Return the times, the first also within each entity; or else the file's order.

    The date by which the file is sorted comes first, since it is most likely when rows were taken.
    """
    if times:
        in_order = (c for c in columns if c.kind == DATE and (np.diff(c.values) >= 0).all())
        dates = list(dict.fromkeys([*islice(in_order, 1), *times]))
        when = dates[0].values
        ids = [each.column for each in entities if each.column.kind == CODE][:1]
        named = (c for c in columns if not c.is_ordered and _is_panel_of(c, when))
        orders = [(np.lexsort((when, c.codes)), when) for c in (*ids, *islice(named, 1))]
        orders += [(np.argsort(date.values, kind="stable"), date.values) for date in dates]
        return [Order(rows, times=_alike(times, values)) for rows, values in orders]
    # Sorted by a quantity, the rows drift in all that goes with it, and rightly so.
    is_sorted = any(column.is_quantity and _is_ranking(column) for column in columns)
    return [] if is_sorted else [Order(np.arange(len(columns[0].codes)), _blocks(columns))]


def _alike(times: Sequence[Variable], when: Floats) -> frozenset[Variable]:
    return frozenset(time for time in times if rank_correlation(time.values, when) >= SAME_TIME)


def _blocks(columns: Sequence[Variable]) -> frozenset[str]:
    """Return the labels whose one value fills an end of a file that is otherwise no series."""
    found = []
    for label in (c for c in columns if c.kind == CATEGORY and c.has_few_values):
        changes, size = np.flatnonzero(np.diff(label.codes)) + 1, len(label.codes)
        if not len(changes) or max(changes[0], size - changes[-1]) < _BLOCK * size:
            continue
        cut = changes[0] if changes[0] >= size - changes[-1] else changes[-1]
        parts = [part for c in columns if c.is_quantity for part in np.split(c.values, [cut])]
        memories = [rank_correlation(part[1:], part[:-1]) for part in parts]
        if memories and np.quantile(memories, 0.75) < _NO_MEMORY:
            found.append(label.name)
    return frozenset(found)


def _stands_for_things(entity: Entity, exact: dict[Variable, Ints]) -> bool:
    """Tell patients and shops from kinds of thing, such as job titles, where a few are common."""
    column, sizes = entity.column, entity.sizes
    if column.is_ordered:
        return len(sizes) > 20 and len(_attributes(entity, exact)) >= 2
    is_even = sizes.sum() ** 2 / (sizes @ sizes) >= _EVEN * len(sizes)
    if is_even or column.profile.role in (Role.IDENTIFIER, Role.CODE) or column.profile.sensitivity:
        return True
    return any(each.is_quantity for each in _attributes(entity, exact))


def is_prose(column: Variable) -> bool:
    """A stock phrase that recurs is no thing that was seen again."""
    is_text = column.profile.type == "natural_language_text"
    return is_text and fmean(str(cell).count(" ") for cell in column.levels[:50]) >= 2.5


def _exact_codes(column: Variable) -> Ints:
    if column.kind in (CONTINUOUS, DATE):
        return pd.factorize(column.values)[0]
    return pd.factorize(np.where(column.codes < 0, np.nan, column.codes))[0]


def _attributes(entity: Entity, exact: dict[Variable, Ints]) -> list[Variable]:
    """Return the other columns that are the same in all rows of an entity, beyond chance."""
    rows = np.argsort(entity.codes, kind="stable")
    at = np.flatnonzero(np.diff(entity.codes[rows]) == 0)
    at = at[:: len(at) // _PAIRS + 1]
    first, second = rows[at], rows[at + 1]
    return [
        column
        for column, codes in exact.items()
        if column is not entity.column
        and (codes[first] == codes[second]).mean() > 0.95
        and (codes[first] == np.roll(codes[second], len(at) // 2)).mean() < 0.7
    ]


def _is_panel_of(column: Variable, when: Floats) -> bool:
    times = pd.factorize(when)[0]
    pairs = len(pd.unique(times * (len(column.levels) + 1) + column.codes))
    return pairs > 0.95 * len(when) and times.max() < 0.7 * len(when)


def _is_ranking(column: Variable) -> bool:
    """Whether the rows are sorted by it, and it does not just count them."""
    steps = np.diff(column.values[column.codes >= 0])
    is_sorted = max((steps >= 0).mean(), (steps <= 0).mean()) > 0.97 if len(steps) else False
    return bool(is_sorted) and len(np.unique(steps.round(9))) > 3


def _autocorrelation(values: Floats) -> Floats:
    size = 1 << int(1.3 * len(values)).bit_length()  # padded past the longest lag that is used
    products = np.fft.irfft(np.abs(np.fft.rfft(values.astype(np.float32), size)) ** 2)
    return products / (products[0] or 1)
