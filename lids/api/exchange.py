"""Exports and imports. See docs/exports.md."""

from pathlib import Path

from ..exchange import exporting, importing
from ..ingest.migrations import open_graph
from ..tables.location import PathLike
from .knowledge_graph import KnowledgeGraph


def export_ontology(file: PathLike) -> None:
    """Write the ontology alone, in the format that the file's suffix names."""
    exporting.export_ontology(Path(file).expanduser())


def import_graph(file: PathLike, name: str | None = None) -> KnowledgeGraph:
    """Load an export as a new graph, by default named after the file."""
    path = Path(file).expanduser()
    graph = open_graph(path.stem if name is None else name)
    importing.import_graph(path, graph)
    return KnowledgeGraph(graph.name)
