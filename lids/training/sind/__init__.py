"""Rebuild the models for inclusions and keys from databases that are clean."""

from .training import train_sind

__all__ = ["train_sind"]
