"""The part of a graph that describes some datasets, and says nothing of the others."""

from collections.abc import Iterable, Iterator

import msgspec
from pyoxigraph import Literal, NamedNode, Quad

from .. import queries
from ..catalog.settings import Settings
from ..graph import View
from ..ontology import iris
from ..ontology.terms import KGLIDS
from ..tables.location import is_within
from .formats import iri_of

_LIBRARY, _GRAPH = iris.LIBRARY_GRAPH.value, iris.KNOWLEDGE_GRAPH.value


class DatasetPart:
    def __init__(self, view: View, datasets: Iterable[str]) -> None:
        self._datasets = set(datasets)
        self._settings = Settings.from_graph(view)
        self._named = {_GRAPH, *self._datasets}  # things that are in, without what lies below them
        self._roots: set[str] = set()
        self._paths: set[str] = set()
        for source, member, file, path in queries.run(
            view, "exchange/members", datasets=map(NamedNode, self._datasets)
        ):
            self._named.add(source)
            self._roots |= {member, file.removesuffix("/@file")}
            self._paths.add(path)

    def holds(self, graph: str) -> bool:
        owner = graph.partition("/@")[0]
        return owner in self._roots or owner in self._datasets or graph in (_LIBRARY, _GRAPH)

    def trim(self, quads: list[Quad]) -> list[Quad]:
        """Drop from a named graph what mentions other things. The library must come last."""
        if not quads:
            return quads
        graph = quads[0].graph_name
        if graph in (iris.LIBRARY_GRAPH, iris.KNOWLEDGE_GRAPH):
            kept = [quad for quad in quads if iri_of(quad.subject) in self._named]
            return self._with_own_settings(kept) if graph == iris.KNOWLEDGE_GRAPH else kept
        targets = {quad.object for quad in quads if type(quad.object) is NamedNode}
        outside: set[object] = {target for target in targets if not self._is_inside(target.value)}
        # A link or a key that leads outside goes as a whole, and so does what holds it.
        while (
            leaving := {
                quad.subject
                for quad in quads
                if quad.object in outside and "/@" in iri_of(quad.subject) and quad.subject != graph
            }
            - outside
        ):
            outside |= leaving
        for target in targets:
            if target.value.startswith(f"{_LIBRARY}/"):
                self._named.update(_with_ancestors(target.value))
        return [q for q in quads if q.subject not in outside and q.object not in outside]

    def _is_inside(self, iri: str) -> bool:
        if not iri.startswith(iris.RESOURCE) or iri in self._named:
            return True
        is_shared = iri.removeprefix(iris.RESOURCE).partition("/")[0] in iris.RESERVED_NAMES
        return is_shared or not self._roots.isdisjoint(_with_ancestors(iri))

    def _with_own_settings(self, quads: list[Quad]) -> list[Quad]:
        def is_used(folder: str) -> bool:
            return any(is_within(path, folder) for path in self._paths)

        # Rules for types name the columns of other tables, and their outcome is in the graph.
        labels = tuple(pair for pair in self._settings.labels if self._is_inside(pair[0]))
        own = msgspec.structs.replace(
            self._settings,
            labels=labels,
            paths=tuple(filter(is_used, self._settings.paths)),
            types=(),
        )
        node = iris.KNOWLEDGE_GRAPH
        settings = [Quad(node, KGLIDS.hasSetting, Literal(text), node) for text in own.as_texts()]
        return settings + [quad for quad in quads if quad.predicate != KGLIDS.hasSetting]


def _with_ancestors(iri: str) -> Iterator[str]:
    while len(iri) > len(iris.RESOURCE):
        yield iri
        iri = iri.rpartition("/")[0]
