"""Write advice into a stored graph."""

from collections.abc import Sequence

from ..catalog.table import Table
from ..graph import GraphFolder, Writer
from ..ontology import iris
from ..ontology.terms import PIPELINE
from ..ontology.triples import Triples
from .advice import Advice


def save_advice(
    folder: GraphFolder, table: Table, kinds: Sequence[str], advice: Sequence[Advice]
) -> None:
    """Replace what was saved of these `kinds`."""
    with Writer(folder) as writer:
        for kind in kinds:
            writer.replace(_describe(table, kind, [each for each in advice if each.kind == kind]))
        writer.commit()


def _describe(table: Table, kind: str, advice: Sequence[Advice]) -> Triples:
    triples = table.result(f"{kind}-recommendations")
    for each in advice:
        node = iris.child(triples.graph, f"{each.rank}-{each.operation}")
        triples.add(table.node, PIPELINE.hasRecommendation, node)
        triples.add_type(node, PIPELINE.Recommendation)
        triples.add(node, PIPELINE.hasRecommendationKind, kind)
        triples.add(node, PIPELINE.hasRecommendationRank, each.rank)
        triples.add(node, PIPELINE.namesOperation, each.operation)
        triples.add(node, PIPELINE.hasRecommendationConfidence, each.confidence)
        triples.add(node, PIPELINE.hasRecommendationReason, each.reason)
        columns = (iris.child(table.node, name) for name in each.columns)
        triples.add_all(node, PIPELINE.concernsColumn, columns)
    return triples
