"""`lids.KnowledgeGraph`."""

from .discovery import Discovery
from .lineage import Lineage
from .pipelines import Pipelines
from .privacy import Privacy


class KnowledgeGraph(Discovery, Lineage, Pipelines, Privacy):
    """A named graph of tables and notebooks. See docs/reference.md for its calls."""
