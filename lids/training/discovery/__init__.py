"""Train the rankers of search, union search and column matching on generated pairs."""

from .training import train_discovery

__all__ = ["train_discovery"]
