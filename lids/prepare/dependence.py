"""Measure how columns depend on one another and on the target, and say so in triples."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..catalog.table import Column, Table
from ..gnn.context import CORRELATION, CURVE, FORMULA, TARGET, Context
from ..gnn.features import FeatureTable
from ..graph import View
from ..ontology import iris
from ..ontology.terms import DATA, PIPELINE
from ..ontology.triples import Triples
from .sample import Sample, Target
from .screening import Formula

_MOST_COLUMNS, _NEIGHBOURS = 200, 3
_LEAST_CORRELATION, _LEAST_SHARE = 0.3, 0.01


def with_dependences(
    table: FeatureTable,
    sample: Sample,
    target: Target | None = None,
    formulas: Sequence[Formula] = (),
) -> FeatureTable:
    """Write the measures into a graph in memory, and read them as a stored graph's are read."""
    view = View.in_memory([describe_dependences(table.source, sample, target, formulas)])
    return table.with_context(Context.from_graph(view, table.source).beside(table.context.similar))


def describe_dependences(
    table: Table, sample: Sample, target: Target | None, formulas: Sequence[Formula]
) -> Triples:
    triples = table.result("dependences") if table.file else Triples(table.node)
    measures = [*_between_columns(sample), *(_on_target(sample) if target else ())]
    measures += [(FORMULA, each.left, each.right, each.share) for each in formulas]
    for number, (kind, column, other, strength) in enumerate(measures):
        node = iris.child(iris.aside(table.node, "dependences"), str(number))
        triples.add(table.node, DATA.hasDependence, node)
        triples.add_type(node, DATA.Dependence)
        triples.add(node, DATA.hasDependenceKind, kind)
        triples.add(node, DATA.hasDependenceStrength, round(float(strength), 4))
        triples.add(node, DATA.isDependenceOf, iris.child(table.node, column.name))
        if other:
            triples.add(node, DATA.isDependenceOn, iris.child(table.node, other.name))
    if target:
        sizes = np.bincount(target.values[target.known]) if target.classifies else np.zeros(0)
        triples.add(table.node, PIPELINE.hasTargetClassCount, int(np.count_nonzero(sizes)))
        if target.classifies:
            share = round(float(sizes.max() / sizes.sum()), 4)
            triples.add(table.node, PIPELINE.hasTargetMajorityShare, share)
    return triples


def _between_columns(sample: Sample) -> Iterator[tuple[str, Column, Column | None, float]]:
    scores = sample.scores[:, :_MOST_COLUMNS] if len(sample.values) > 2 else sample.values[:, :0]
    strengths = np.abs(scores.T @ scores).round(4)
    np.fill_diagonal(strengths, 0)
    # On few rows, chance alone gives three standard errors.
    least = max(_LEAST_CORRELATION, 3 / max(len(scores), 1) ** 0.5)
    for at, own in enumerate(strengths):
        for other in np.argsort(-own, kind="stable")[:_NEIGHBOURS]:
            if own[other] >= least:
                yield CORRELATION, sample.columns[at], sample.columns[other], own[other]


def _on_target(sample: Sample) -> Iterator[tuple[str, Column, Column | None, float]]:
    in_line = np.square(sample.scores.T @ sample.outcome).sum(axis=1)
    least = max(_LEAST_SHARE, 8 / len(sample.values))  # about two standard errors
    for at in np.argsort(-sample.explained, kind="stable")[:_MOST_COLUMNS]:
        if (share := sample.explained[at]) >= least:
            yield TARGET, sample.columns[at], None, share
        if sample.is_ordered[at] and share - in_line[at] >= least:
            yield CURVE, sample.columns[at], None, share - in_line[at]
