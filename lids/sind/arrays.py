"""Array types, and the few operations on them that several modules need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Features = dict[str, NDArray[Any]]  # by name, one value for each thing to be scored

SMOOTHING = 0.1  # added to a count that divides, and may be 0
EPSILON = 1e-9  # the same for a sum or a length, where only exactly 0 is a danger


def take(features: Features, rows: Indices | Mask) -> Features:
    return {name: values[rows] for name, values in features.items()}


def concatenate(parts: list[Features]) -> Features:
    parts = [part for part in parts if part]
    names = parts[0] if parts else ()
    return {name: np.concatenate([part[name] for part in parts]) for name in names}


def from_records(records: list[dict[str, float]]) -> Features:
    names = records[0] if records else ()
    return {name: np.array([record[name] for record in records], np.float32) for name in names}


def find(ascending: NDArray[Any], wanted: NDArray[Any]) -> Indices:
    """Return where each of `wanted` stands in `ascending`, or -1."""
    if not len(ascending):
        return np.full(wanted.shape, -1)
    places = np.minimum(ascending.searchsorted(wanted), len(ascending) - 1)
    return np.where(ascending[places] == wanted, places, -1)


def find_all(ascending: NDArray[Any], wanted: NDArray[Any]) -> tuple[Indices, Indices]:
    """Return every pair of places at which `wanted` and `ascending` hold the same value."""
    starts = ascending.searchsorted(wanted)
    sizes = ascending.searchsorted(wanted, "right") - starts
    return np.repeat(np.arange(len(wanted)), sizes), spans(starts, sizes)


def spans(starts: Indices, sizes: Indices) -> Indices:
    """Return the places of each span, one span after another."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def shorten(hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """Return the hashes as sketches keep them."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


def group_max(values: NDArray[Any], groups: Indices) -> Floats:
    """Return for each value the greatest in its group."""
    greatest = np.full(int(groups.max(initial=0)) + 1, -np.inf)
    np.maximum.at(greatest, groups, values.astype(float))
    return greatest[groups]


def group_sum(values: NDArray[Any], groups: Indices) -> Floats:
    """Return for each value the sum of its group."""
    return np.bincount(groups, values)[groups]


def best_other(values: NDArray[Any], groups: Indices, kin: Indices | None = None) -> Floats:
    """Return for each value the greatest of the others in its group, or 0. None is negative.

    With `kin`, the others are those whose entry there differs from its own.
    """
    kin = np.arange(len(values)) if kin is None else kin
    greatest = group_max(values, groups)
    is_leading = kin == group_max(np.where(values == greatest, kin, -1), groups)
    return np.where(is_leading, group_max(values * ~is_leading, groups), greatest)


def max_by(values: NDArray[Any], places: Indices, size: int) -> Floats:
    """Return for each of `size` places the greatest of its values, or 0."""
    greatest = np.zeros(size)
    np.maximum.at(greatest, places, values)
    return greatest


def number_groups(*labels: Any) -> Indices:
    """Give the same number, from 0, to the entries that agree in every one of `labels`."""
    groups = np.zeros(len(labels[0]), np.int64)
    for each in labels:
        own = np.unique(each, return_inverse=True)[1]
        groups = np.unique(groups * len(groups) + own, return_inverse=True)[1]
    return groups
