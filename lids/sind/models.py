"""The trained models, shipped or the user's own."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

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
    pair: Trees  # whether it is a foreign key, by its two columns alone
    foreign: Trees  # the same, beside the rest of the schema
    composite: Trees  # whether several are one together
    primary: Trees

    def score_from_graph(self, features: Features) -> Floats:
        return self.forest.score(with_anomaly(features, self.isolation))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for each in fields(self):
            getattr(self, each.name).save(folder / f"{each.name}.npz")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            return cls(*(Trees.load(folder / f"{each.name}.npz") for each in fields(cls)))
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise LidsError(
                f"Cannot load the models in {folder}: {error}. `lids train` makes them anew."
            ) from None


def with_anomaly(features: Features, isolation: Trees) -> Features:
    return features and features | {"anomaly": isolation.score(features)}
