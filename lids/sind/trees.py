"""Ensembles of decision trees as plain arrays, so that scoring needs numpy alone."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .arrays import Features, Floats, Indices

_ROWS_AT_ONCE = 1024  # so that the nodes being walked stay in the processor's cache
_STEPS_AT_ONCE = 4  # dropping the rows that have arrived costs as much as a step


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees, one after another. A leaf is its own child on both sides."""

    names: NDArray[np.str_]  # of the features
    roots: Indices
    feature: Indices
    threshold: Floats  # a greater value goes right
    children: Indices  # left and right
    value: Floats
    link: NDArray[np.str_]  # how the sum of the leaves becomes a score

    def score(self, features: Features) -> Floats:
        if not features:
            return np.zeros(0)
        matrix = to_matrix(features, self.names.tolist())
        chunks = range(0, len(matrix), _ROWS_AT_ONCE)
        sums = [self._add_leaves(matrix[start : start + _ROWS_AT_ONCE]) for start in chunks]
        total = np.concatenate(sums or [np.zeros(0)])
        if self.link == "logistic":
            return 1 / (1 + np.exp(-total))
        return 2.0**-total if self.link == "isolation" else total.clip(0, 1)

    def _add_leaves(self, matrix: Floats) -> Floats:
        cells, children = matrix.ravel(), self.children.ravel()
        reached = np.tile(self.roots.astype(np.intp), len(matrix))
        starts = np.repeat(np.arange(len(matrix)) * matrix.shape[1], len(self.roots))
        walking, nodes = np.arange(len(reached)), reached
        while len(walking):
            for _ in range(_STEPS_AT_ONCE):
                before = nodes
                goes_right = cells.take(starts + self.feature.take(nodes)) > self.threshold.take(
                    nodes
                )
                nodes = children.take(2 * nodes + goes_right)
            reached[walking] = nodes
            moved = nodes != before
            walking, nodes, starts = walking[moved], nodes[moved], starts[moved]
        return self.value[reached].reshape(len(matrix), -1).sum(axis=1, dtype=float)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        np.savez_compressed(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path, allow_pickle=False) as arrays:
            return cls(**{each.name: arrays[each.name] for each in fields(cls)})


def to_matrix(features: Features, names: list[str]) -> Floats:
    return np.nan_to_num(np.stack([features[name] for name in names], axis=1, dtype=np.float32))
