"""The trained RGCNs, run with NumPy. `lids.training.gnn.rgcn` is the same network in torch."""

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
from .operations import FAMILIES, OPERATIONS

LAYERS = 2


@dataclass(frozen=True)
class Forecast:
    """What a network expects of each operation, for each node."""

    gains: Floats  # [nodes, families, operations]: points of macro F1 over the default
    habits: Floats  # [nodes, operations]: the log of the chance that a notebook would use it


@dataclass(frozen=True)
class Network:
    weights: Mapping[str, Floats]  # of several members, along the first axis
    habit_weight: float  # the points of gain that a unit of `Forecast.habits` is worth
    temperature: float
    versions: frozenset[str]  # of the encoders whose embeddings it learnt from

    def forecast(self, inputs: Inputs) -> Forecast:
        w = self.weights

        def linear(name: str, x: Floats) -> Floats:
            return x @ w[f"{name}.weight"].swapaxes(1, 2) + w[f"{name}.bias"][:, None]

        tables = linear("table", inputs.tables) + linear("table_vector", inputs.table_vectors)
        columns = linear("column", inputs.columns) + linear("column_vector", inputs.column_vectors)
        x = np.concatenate([tables, columns], axis=1).clip(0)
        for name in (f"layers.{layer}" for layer in range(LAYERS)):
            out = x @ w[f"{name}.root"] + w[f"{name}.bias"][:, None]
            for relation in range(len(RELATIONS)):
                sources, targets, _ = inputs.edges[:, inputs.edges[2] == relation]
                shares = 1 / np.bincount(targets)[targets, None].astype(np.float32)
                messages = x[:, sources] @ w[f"{name}.weight"][:, relation] * shares
                np.add.at(out.swapaxes(0, 1), targets, messages.swapaxes(0, 1))
            x = x + out.clip(0)
        heads = linear("head", x).mean(axis=0).reshape(x.shape[1], len(FAMILIES) + 1, -1)
        return Forecast(heads[:, :-1], log_softmax(heads[:, -1]))

    def see(self, table: FeatureTable) -> Inputs:
        """Embeddings by other encoders mean nothing here. Training drops them too, at times."""
        inputs = to_inputs(table)
        if frozenset(table.source.models) == self.versions:
            return inputs
        return replace(
            inputs, table_vectors=0 * inputs.table_vectors, column_vectors=0 * inputs.column_vectors
        )

    def merit(self, forecast: Forecast, family: str | None = None) -> Floats:
        """Rank operations by this, for a family of models or for all."""
        families = [FAMILIES.index(family)] if family else slice(None)
        return forecast.gains[:, families].mean(axis=1) + self.habit_weight * forecast.habits

    def save(self, path: Path) -> None:
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        np.savez_compressed(
            path,
            allow_pickle=False,
            settings=[self.habit_weight, self.temperature],
            versions=np.array(sorted(self.versions), str),
            **arrays,
        )

    @classmethod
    def from_file(cls, path: Path) -> Self:
        with np.load(path) as file:
            arrays = dict(file)
        (habit_weight, temperature), versions = arrays.pop("settings"), arrays.pop("versions")
        weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        return cls(weights, float(habit_weight), float(temperature), frozenset(versions.tolist()))


def log_softmax(logits: Floats) -> Floats:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def load_networks(models: str | os.PathLike[str] | None = None) -> dict[str, Network]:
    """Return the network of each kind: the shipped ones, or those that `lids train` wrote."""
    folder = find_model("gnn", models)
    paths = {kind: folder / f"{kind}.npz" for kind in OPERATIONS}
    try:
        return {kind: _load(path, path.stat().st_mtime_ns) for kind, path in paths.items()}
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        raise LidsError(
            f"{folder} holds no readable recommenders. Give the folder that "
            "`lids train NAME --model preparation` wrote."
        ) from None


@lru_cache(maxsize=12)
def _load(path: Path, _modified: int) -> Network:
    return Network.from_file(path)
