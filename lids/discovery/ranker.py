"""A small learnt function from named signals to one score, which needs numpy alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..errors import LidsError
from ..models import find_model
from ..profiler.encoders.arrays import Floats

Signals = Mapping[str, NDArray[Any]]  # all of one shape, with an item for each candidate


@dataclass(frozen=True)
class Ranker:
    """`x @ linear + tanh(x @ hidden + offsets) @ output + bias`. It may have no hidden units."""

    names: NDArray[np.str_]
    linear: Floats
    hidden: Floats
    offsets: Floats
    output: Floats
    bias: Floats

    def logits(self, signals: Signals) -> Floats:
        inputs = stack(signals, self.names.tolist())
        bends = np.tanh(inputs @ self.hidden + self.offsets) @ self.output
        return inputs @ self.linear + bends + self.bias

    def weighted_mean(self, signals: Signals) -> Floats:
        """Score from 0 to 1, given such signals and no hidden units."""
        weights = zip(self.names.tolist(), self.linear / self.linear.sum(), strict=True)
        return np.asarray(sum(weight * signals[name] for name, weight in weights), np.float32)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {each.name: getattr(self, each.name) for each in fields(self)}
        np.savez(path, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                return cls(**{each.name: arrays[each.name] for each in fields(cls)})
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise LidsError(
                f"The ranker {path} is damaged ({error}). "
                "Rebuild it with `lids train`, or reinstall LiDS."
            ) from error


def stack(signals: Signals, names: Sequence[str]) -> Floats:
    return np.stack([signals[name] for name in names], axis=-1, dtype=np.float32)


@cache
def load_ranker(task: str, models: str | None = None) -> Ranker:
    return Ranker.load(find_model("discovery", models) / f"{task}.npz")
