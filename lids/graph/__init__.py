"""The Oxigraph store: one writer, and snapshots for readers."""

from .home import GraphFolder, graph_names
from .view import Rows, View
from .writer import Writer

__all__ = ["GraphFolder", "Rows", "View", "Writer", "graph_names"]
