"""The shipped models, and the one way to find a model in a user's `models=` folder."""

import os
from pathlib import Path

from ..errors import LidsError

SHIPPED = Path(__file__).parent
NAMES = ("words", "entities", "colr", "sind", "gnn", "explore", "names", "discovery")


def find_model(name: str, models: str | os.PathLike[str] | None = None) -> Path:
    """Return the model's folder in what `lids train` wrote, or else the shipped one."""
    root = SHIPPED if models is None else Path(models).expanduser().absolute()
    trained = [each for each in NAMES if any((root / each).glob("*"))]
    if not trained:
        raise LidsError(f"{root} holds no models. Give the folder that `lids train` wrote.")
    return (root if name in trained else SHIPPED) / name
