"""Write links as triples: one named graph for each table and kind of link."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from ...graph import Writer
from ...ontology import iris
from ...ontology.terms import DATA
from ...ontology.triples import Triples
from .best import FULL_SCORE, LINKS_PER_COLUMN, TIE_BITS, Best
from .index import Index


@dataclass(frozen=True)
class Kind:
    name: str
    predicate: NamedNode  # from column to column
    link: NamedNode  # from the column to the node with the certainty
    default_threshold: float

    def graph(self, table: str) -> NamedNode:
        return iris.aside(NamedNode(table), f"{self.name}-links")

    def node(self, column: NamedNode, slot: int) -> NamedNode:
        return iris.aside(column, f"{self.name}-{slot + 1}")


KINDS = (
    Kind("label", DATA.hasLabelSimilarity, DATA.hasLabelLink, 0.75),
    Kind("content", DATA.hasContentSimilarity, DATA.hasContentLink, 0.75),
    Kind("overlap", DATA.hasValueOverlap, DATA.hasOverlapLink, 0.5),
)


def write_links(
    writer: Writer, index: Index, changes: list[tuple[Kind, Best, NDArray[np.bool_]]]
) -> None:
    """Write the links of the marked columns, in place of those that they had."""

    @cache
    def column(number: int) -> NamedNode:
        return iris.child(NamedNode(index.tables[index.table_of[number]].iri), index.names[number])

    parts = []
    for kind, best, is_changed in changes:
        for table in np.unique(index.table_of[is_changed]).tolist():
            first, width = index.starts[table], index.widths[table]
            numbers = (first + np.flatnonzero(is_changed[first : first + width])).tolist()
            graph = kind.graph(index.tables[table].iri)
            parts.append((kind, best, graph, numbers))
            if len(numbers) == width or (best.targets[first : first + width] < 0).all():
                writer.replace(graph)
            else:
                nodes = [column(number) for number in numbers]
                nodes += [kind.node(n, slot) for n in nodes for slot in range(LINKS_PER_COLUMN)]
                writer.remove_subjects(graph, nodes)
    # Added last, since each removal would otherwise wait for a load of its own.
    for kind, best, graph, numbers in parts:
        triples = Triples(graph)
        certainties = ((best.scores[numbers] >> TIE_BITS) / FULL_SCORE).tolist()
        for row, targets in enumerate(best.targets[numbers].tolist()):
            source = column(numbers[row])
            for slot, target in enumerate(target for target in targets if target >= 0):
                node = kind.node(source, slot)
                triples.add(source, kind.predicate, column(target))
                triples.add(source, kind.link, node)
                triples.add(node, DATA.linksTo, column(target))
                triples.add(node, DATA.withCertainty, certainties[row][slot])
        writer.add(triples)
