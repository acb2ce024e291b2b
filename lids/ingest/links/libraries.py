"""The library hierarchy, which all notebooks share."""

from collections.abc import Iterable
from urllib.parse import unquote_plus

from pyoxigraph import NamedNode

from ...graph import Writer
from ...ontology import iris
from ...ontology.terms import KGLIDS, RDF, RDFS, SCHEMA
from ...ontology.triples import Triples
from ..abstractor.api_index import kind_of
from ..describe.notebooks import CALLS

_KINDS = {kind: getattr(KGLIDS, kind) for kind in CALLS}


class LibraryGraph:
    """Holds exactly the APIs that some statement calls, and their parents."""

    def __init__(self, writer: Writer, touched: set[str]) -> None:
        self._writer = writer
        self._touched = touched

    def note(self, names: Iterable[str]) -> None:
        self._touched.update(names)

    def note_calls_of(self, notebook: NamedNode) -> None:
        """Call this before a notebook's graph goes."""
        prefix = len(iris.LIBRARY_GRAPH.value) + 1
        for calls in CALLS.values():
            for quad in self._writer.store.quads_for_pattern(None, calls, None, notebook):
                parts = [unquote_plus(part) for part in str(quad.object)[1:-1][prefix:].split("/")]
                self.note(".".join(parts[: depth + 1]) for depth in range(len(parts)))

    def sync(self) -> None:
        if not self._touched:
            return
        self._writer.flush()
        triples, parents = Triples(iris.LIBRARY_GRAPH), set()
        # Members come first, since a parent stays only while something is in it.
        for name in sorted(self._touched, key=lambda name: -name.count(".")):
            node, (parent, _, own) = iris.api(name), name.rpartition(".")
            # Outside the index, one notebook may import what another calls.
            kinds = {kind for kind, calls in CALLS.items() if self._is_object(calls, node)}
            if kinds or name in parents or self._is_object(KGLIDS.isPartOf, node):
                kinds.add(kind_of(name, called=False, has_members=not kinds))
                parents.add(parent)
            types = {_KINDS[kind] for kind in (kinds - {"API"} or kinds)}
            stored = self._writer.store.quads_for_pattern(node, RDF.type, None, iris.LIBRARY_GRAPH)
            if (before := {quad.object for quad in stored}) == types:
                continue
            if before:
                self._writer.remove_subjects(iris.LIBRARY_GRAPH, [node])
            if types:
                triples.add_all(node, RDF.type, types)
                triples.add(node, SCHEMA.name, own)
                triples.add(node, RDFS.label, name)
                triples.add(node, KGLIDS.isPartOf, iris.api(parent) if parent else None)
        self._writer.add(triples)
        self._touched.clear()

    def _is_object(self, predicate: NamedNode, node: NamedNode) -> bool:
        return next(self._writer.store.quads_for_pattern(None, predicate, node), None) is not None
