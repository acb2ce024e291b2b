"""Array types, and the few operations on them that several modules need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[Any]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Features = dict[str, NDArray[Any]]  # by name, one value for each thing to be scored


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
        return np.full(len(wanted), -1)
    places = np.minimum(ascending.searchsorted(wanted), len(ascending) - 1)
    return np.where(ascending[places] == wanted, places, -1)


def find_all(ascending: NDArray[Any], wanted: NDArray[Any]) -> tuple[Indices, Indices]:
    """Return every pair of places at which `wanted` and `ascending` hold the same value."""
    starts = ascending.searchsorted(wanted)
    sizes = ascending.searchsorted(wanted, "right") - starts
    asked = np.repeat(np.arange(len(wanted)), sizes)
    return asked, np.arange(len(asked)) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def shorten(hashes: NDArray[np.uint64]) -> NDArray[np.uint32]:
    """Return the hashes as sketches keep them."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


def group_max(values: NDArray[Any], groups: Indices) -> Floats:
    """Return for each value the greatest in its group."""
    greatest = np.full(int(groups.max(initial=0)) + 1, -np.inf)
    np.maximum.at(greatest, groups, values.astype(float))
    return greatest[groups]
