"""Train the recommender of preparation. See docs/models.md."""

from .training import train_preparation

__all__ = ["train_preparation"]
