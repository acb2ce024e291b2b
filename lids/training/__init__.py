"""Rebuild the profiler's models from tables. See docs/models.md."""

from .encoders import train_encoders

__all__ = ["train_encoders"]
