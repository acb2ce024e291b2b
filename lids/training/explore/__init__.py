"""Train the exploration agent. Importing this package loads torch."""

from .training import fine_tune, train_explorer

__all__ = ["fine_tune", "train_explorer"]
