"""Train the model behind `fuzzy_join`, from lists of distinct names."""

from .training import train_names

__all__ = ["train_names"]
