"""How the columns of some rows are distributed, and how each depends on the focus."""

from collections.abc import Sequence

import numpy as np

from .variables import Floats, Ints, Mask, Variable

LEVELS = 32  # the first is for missing values, and the last for all the rarest values
CLASSES = 7  # of the focus, in the same way


def coarse(column: Variable, size: int = LEVELS) -> Ints:
    """Return a column's codes, squeezed into `size` levels."""
    count = len(column.levels)
    if count < size or not column.is_ordered:
        return np.minimum(column.codes + 1, size - 1)
    shares = (np.cumsum(column.sizes) - column.sizes / 2) / column.sizes.sum()
    return np.append(1 + (shares * (size - 1)).astype(np.int32), [0])[column.codes]


def cells_of(columns: Sequence[Variable]) -> Ints:
    """Return [rows, columns] of places in one histogram, so that one count serves all columns."""
    return np.stack([coarse(column) + LEVELS * at for at, column in enumerate(columns)], axis=1)


def cross_count(cells: Ints, classes: Ints) -> Floats:
    """Return counts as [classes, columns, levels]."""
    size = cells.shape[1] * LEVELS
    counts = np.bincount((cells + size * classes[:, None]).ravel(), minlength=size * CLASSES)
    return counts.astype(np.float32).reshape(CLASSES, -1, LEVELS)


def association(counts: Floats) -> Floats:
    """Return each column's correlation with the classes, from their mutual information."""
    information, by_level, by_class = _shared_information(counts)
    freedom = ((by_level > 0).sum(axis=1) - 1) * ((by_class > 0).sum() - 1)
    return _as_correlation(information, freedom, by_class.sum())


def is_restatement(counts: Floats) -> Mask:
    """Return whether each column all but settles the classes, or they settle it."""
    information, by_level, by_class = _shared_information(counts)
    return information > 0.85 * by_class.sum() * np.minimum(entropy(by_level), entropy(by_class))


def divergence(counts: Floats, wider: Floats) -> Floats:
    """Return how far each column lies from its distribution in more rows, on the same scale."""
    rows = counts[0].sum()
    expected = np.maximum(wider * (rows / wider[0].sum()), 1e-9)
    information = (counts * np.log(np.maximum(counts, 1) / expected)).sum(axis=1)
    return _as_correlation(information, (wider > 0).sum(axis=1) - 1, rows)


def rank_correlation(one: Floats, other: Floats) -> float:
    """Spearman's, on a few thousand of the rows that have both."""
    both = np.array([one, other])[:, :: len(one) // 5000 + 1]
    both = both[:, ~np.isnan(both).any(axis=0)]
    if both.shape[1] < 3 or not np.ptp(both, axis=1).all():
        return 0
    return float(np.corrcoef([np.sort(each).searchsorted(each) for each in both])[0, 1])


def totals(groups: Ints, values: Floats | Mask, size: int = 0) -> Floats:
    return np.bincount(groups, values, size).astype(float, copy=False)


def entropy(counts: Floats) -> Floats:
    rows = np.maximum(counts.sum(axis=-1), 1)
    return np.log(rows) - _x_log_x(counts).sum(axis=-1) / rows


def _shared_information(counts: Floats) -> tuple[Floats, Floats, Floats]:
    counts = counts[1:]  # a missing focus is no class
    by_level, by_class = counts.sum(axis=0), counts[:, 0].sum(axis=1)
    together = _x_log_x(counts).sum(axis=0).sum(axis=1) + _x_log_x(by_class.sum())
    return together - _x_log_x(by_level).sum(axis=1) - _x_log_x(by_class).sum(), by_level, by_class


def _as_correlation(information: Floats, freedom: Ints, rows: float) -> Floats:
    # Chance alone gives half a nat for each degree of freedom.
    beyond_chance = np.maximum(information - 0.6 * np.maximum(freedom, 0), 0) / max(rows, 1)
    return np.sqrt(1 - np.exp(-2 * beyond_chance))


def _x_log_x(counts: Floats) -> Floats:
    return counts * np.log(np.maximum(counts, 1))
