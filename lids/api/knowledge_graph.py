"""`lids.KnowledgeGraph`."""

from .discovery import Discovery
from .pipelines import Pipelines


class KnowledgeGraph(Discovery, Pipelines):
    """A named graph of tables and notebooks. See docs/reference.md for its calls."""
