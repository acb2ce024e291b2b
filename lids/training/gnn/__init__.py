"""Train the recommender of preparation. See docs/preparation.md."""

from .training import train_preparation

__all__ = ["train_preparation"]
