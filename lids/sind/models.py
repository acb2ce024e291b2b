"""The trained models, shipped or the user's own."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from ..errors import LidsError
from ..models import find_model
from .arrays import Features, Floats
from .trees import Trees

SHIPPED = find_model("sind")


@dataclass(frozen=True)
class Models:
    isolation: Trees  # how unusual a candidate is
    forest: Trees  # whether it is an inclusion, by the graph
    verified: Trees  # the same, once the values have been compared
    foreign: Trees  # whether it is a foreign key
    foreign_forest: Trees  # a second opinion on that
    composite: Trees  # whether several are one together
    primary: Trees

    def score_from_graph(self, features: Features) -> Floats:
        return self.forest.score(with_anomaly(features, self.isolation))

    def score_as_key(self, features: Features) -> Floats:
        learned = (self.foreign.score(features) + self.foreign_forest.score(features)) / 2
        # Few known keys go by names that say nothing, so the trees undervalue shared text.
        return np.maximum(learned, 0.7 * features["plain_reference"])

    def score_as_composite(self, features: Features) -> Floats:
        if not features:
            return np.zeros(0)
        learned = self.composite.score(features) * (1 - 0.6 * features["sibling"])
        # The known keys are few, and hardly any is of the textbook kind: the same names, many rows.
        is_textbook = (features["least_affinity"] > 0.8) & (features["share_over_expected"] > 0.95)
        return np.maximum(learned, 0.55 * (is_textbook & (features["sibling"] < 0.5)))

    def score_as_primary(self, features: Features) -> Floats:
        if not features:
            return np.zeros(0)
        each, score = features, self.primary.score(features)
        # A code that other tables refer to comes before a row number that none does.
        score *= np.where((each["behind_most_referenced"] > 0.5) & (each["size"] == 1), 0.1, 1)
        # Enough columns are unique by chance, so the set that chance explains least is favoured.
        score *= np.exp(-each["behind_tightest"].clip(0) / 2)
        # So are few columns, a timestamp over its pieces, line numbers, and what others repeat.
        score *= np.where(each["is_whole"], 10, 0.35 ** each["beyond_fewest"].clip(0))
        score *= np.where(each["is_spelled_out"], 0.1, 1) * np.where(each["ordinal"], 20, 1)
        return score * np.sqrt(1 + each["echoes"])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for each in fields(self):
            getattr(self, each.name).save(folder / f"{each.name}.npz")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls(*(Trees.load(folder / f"{each.name}.npz") for each in fields(cls)))
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise LidsError(f"Cannot load the models in {folder}: {error}") from None


def with_anomaly(features: Features, isolation: Trees) -> Features:
    return features and features | {"anomaly": isolation.score(features)}
