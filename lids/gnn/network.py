"""The trained RGCN, run with NumPy. `lids.training.gnn.rgcn` is the same network in torch."""

import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from ..errors import LidsError
from ..models import find_model
from .features import FeatureTable
from .inputs import RELATIONS, Floats, Inputs, to_inputs
from .operations import FAMILIES, PLACES

LAYERS = 2
GAIN_UNIT = 2.0  # points. It predicts the arcsinh of gains, or a few huge ones would drown the rest
FILE = "network.npz"
DECIDING = 1.0  # the weight of habits in a network that has learnt those of a team


@dataclass(frozen=True)
class Forecast:
    """What a network expects of each operation, for each node."""

    gains: Floats  # [nodes, families, operations]: points over the default
    habits: Floats  # [nodes, operations]: the log of the chance that a notebook would use it

    def gains_for(self, family: str | None) -> Floats:
        families = [FAMILIES.index(family)] if family else slice(None)
        return self.gains[:, families].mean(axis=1)


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Floats]  # of several members, along the first axis
    habit_weight: float  # the points of gain that a unit of `Forecast.habits` is worth
    temperatures: tuple[float, ...]  # for each kind: they make chances of merits
    versions: frozenset[str]  # of the encoders whose embeddings it learnt from

    def forecast(self, inputs: Inputs) -> Forecast:
        w = self.weights

        def linear(name: str, x: Floats) -> Floats:
            return x @ w[f"{name}.weight"].swapaxes(1, 2) + w[f"{name}.bias"][:, None]

        x = (linear("node", inputs.features) + linear("vector", inputs.vectors)).clip(0)
        for name in (f"layers.{layer}" for layer in range(LAYERS)):
            out = x @ w[f"{name}.root"] + w[f"{name}.bias"][:, None]
            for relation in range(len(RELATIONS)):
                sources, targets, _ = inputs.edges[:, inputs.edges[2] == relation]
                ends, places, counts = np.unique(targets, return_inverse=True, return_counts=True)
                sums = np.zeros((len(ends), len(x), x.shape[2]), np.float32)
                np.add.at(sums, places, x[:, sources].swapaxes(0, 1))
                means = sums.swapaxes(0, 1) / counts[:, None].astype(np.float32)
                out[:, ends] += means @ w[f"{name}.weight"][:, relation]
            x = x + out.clip(0)
        heads = linear("head", x).mean(axis=0).reshape(x.shape[1], len(FAMILIES) + 1, -1)
        habits = np.hstack([log_softmax(heads[:, -1, place]) for place in PLACES.values()])
        return Forecast(GAIN_UNIT * np.sinh(heads[:, :-1]), habits)

    def see(self, table: FeatureTable) -> Inputs:
        """Embeddings by other encoders mean nothing here. Training drops them too, at times."""
        inputs = to_inputs(table)
        if frozenset(table.source.models) == self.versions:
            return inputs
        return replace(inputs, vectors=0 * inputs.vectors)

    def merit(self, forecast: Forecast, family: str | None = None) -> Floats:
        """Rank operations by this, for a family of models or for all."""
        return forecast.gains_for(family) + self.habit_weight * forecast.habits

    def save(self, path: Path) -> None:
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        np.savez_compressed(
            path,
            allow_pickle=False,
            settings=[self.habit_weight, *self.temperatures],
            versions=np.array(sorted(self.versions), str),
            **arrays,
        )

    @classmethod
    def from_file(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = dict(file)
        habit_weight, *temperatures = arrays.pop("settings").tolist()
        versions = frozenset(arrays.pop("versions").tolist())
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls(weights, habit_weight, tuple(temperatures), versions)


def log_softmax(logits: Floats) -> Floats:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def load_network(models: str | os.PathLike[str] | None = None) -> Network:
    """Return the shipped network, or the one that `lids train` wrote."""
    folder = find_model("gnn", models)
    try:
        return _load(folder / FILE, (folder / FILE).stat().st_mtime_ns)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise LidsError(
            f"{folder} holds no readable recommenders. Give the folder that "
            "`lids train NAME --model preparation` wrote with this version of LiDS."
        ) from None


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int) -> Network:
    return Network.from_file(path)
