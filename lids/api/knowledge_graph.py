"""`lids.KnowledgeGraph`."""

from .stored import StoredGraph


class KnowledgeGraph(StoredGraph):
    """A named graph of tables and notebooks. See docs/python.md for its calls."""
