"""CoLR, the column embedding, run in numpy because torch takes over a second to import."""

from pathlib import Path

import numpy as np

from lids.errors import LidsError

from .arrays import Floats, unit
from .column_features import EMBEDDED_TYPES, Sample, describe_sample
from .word_vectors import WordVectors

DIMENSIONS = 300


class ColumnEncoder:
    """One network per type, with the weights of `lids.training.colr_network.ColrNetwork`."""

    def __init__(self, folder: Path, words: WordVectors) -> None:
        self.weights: dict[str, dict[str, Floats]] = {}
        for column_type in EMBEDDED_TYPES:
            with np.load(folder / f"{column_type}.npz") as saved:
                self.weights[column_type] = {name: saved[name].astype(np.float32) for name in saved}
        self._words = words

    def embed(self, column_type: str, sample: Sample) -> Floats | None:
        if column_type == "boolean":
            return None
        if column_type not in EMBEDDED_TYPES:
            raise LidsError(
                f"{column_type!r} is not boolean or one of {', '.join(EMBEDDED_TYPES)}."
            )
        features = describe_sample(column_type, sample, self._words)
        if features is None:
            return None
        weights = self.weights[column_type]
        centred = features - weights["centre"]
        hidden = np.maximum(weights["hidden.weight"] @ centred + weights["hidden.bias"], 0)
        output = weights["output.weight"] @ hidden + weights["output.bias"]
        return unit(output + weights["direct.weight"] @ centred)
