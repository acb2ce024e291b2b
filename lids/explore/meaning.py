"""How likely analysts are to group by, filter, plot or predict a column, as notebooks taught."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from ..tables.roles import Role
from .variables import KINDS, Floats, Variable

_FILE = "meaning.npy"
NAME_DIMENSIONS = 256  # of the label embeddings that the shipped word vectors give
_NAME_SCALE = 4.0  # a unit vector's entries would be drowned by the statistics under one penalty


class Uses(NamedTuple):
    """For each use, the probability that a notebook which makes it at all picks this column."""

    grouped: float
    filtered: float
    plotted: float
    predicted: float


@dataclass(frozen=True)
class MeaningModel:
    """One logistic regression for each use."""

    weights: Floats  # [features, uses]; the last feature is constant

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(np.load(folder / _FILE).reshape(-1, len(Uses._fields)))

    def save(self, folder: Path) -> None:
        np.save(folder / _FILE, self.weights.astype(np.float32))

    def predict(self, columns: Sequence[Variable]) -> dict[str, Uses]:
        chances = 1 / (1 + np.exp(-features_of(columns) @ self.weights))
        return {c.name: Uses(*row) for c, row in zip(columns, chances.tolist(), strict=True)}


def features_of(columns: Sequence[Variable]) -> Floats:
    """Return [columns, features] for the columns of one table: the name, then all else."""
    rows = [
        [*_NAME_SCALE * _name_vector(column), *_statistics(column, at, len(columns)), 1]
        for at, column in enumerate(columns)
    ]
    return np.array(rows, np.float32)


def _name_vector(column: Variable) -> Floats:
    vector = np.frombuffer(column.profile.label_embedding or b"", np.float16).astype(np.float32)
    return vector if len(vector) == NAME_DIMENSIONS else np.zeros(NAME_DIMENSIONS, np.float32)


def _statistics(column: Variable, place: int, width: int) -> list[float]:
    profile, skew = column.profile, column.profile.skew or 0
    distinct = np.log2(max(profile.distinct, 1))
    return [
        *(column.kind == kind for kind in KINDS),
        *(profile.role == role for role in Role),
        *(low < distinct <= high for low, high in ((0, 1), (1, 3), (3, 5), (5, 8))),
        *(profile.type == name for name in ("int", "float", "boolean")),
        profile.distinct / profile.total,
        profile.missing / profile.total,
        profile.missing == 0,
        column.sizes.max() / column.sizes.sum(),
        column.yes_level is not None,
        np.tanh(skew / 2),
        *(place == 0, place == 1, place == width - 1, place == width - 2, place / width),
        np.log(width),
    ]
