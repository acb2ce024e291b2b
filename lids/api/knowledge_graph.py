"""`lids.KnowledgeGraph`."""

from .pipelines import Pipelines


class KnowledgeGraph(Pipelines):
    """A named graph of tables and notebooks. See docs/python.md for its calls."""
