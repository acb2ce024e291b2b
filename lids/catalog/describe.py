"""Turn a table's profile into triples."""

from typing import Any

from pyoxigraph import NamedNode

from ..ontology import iris
from ..ontology.terms import DATA, KGLIDS
from ..ontology.triples import Triples
from ..profiler.meaning import with_embeddings, with_roles
from ..profiler.profile import TableProfile
from ..profiler.row_order import with_row_order
from ..profiler.withholding import withhold
from .labels import add_named
from .properties import column_facts
from .settings import Settings


def describe_profile(
    triples: Triples,
    table: NamedNode,
    profile: TableProfile,
    settings: Settings,
    index: Any = None,
    *,
    is_stored: bool = True,
) -> None:
    """Add what the profiler and its models find. `index` is that of a pandas frame.

    Only a graph that stays in memory, for the table's own user, gets cells of sensitive columns.
    """
    encoders, said = settings.encoders(), dict(settings.labels)
    nodes = {column.name: iris.child(table, column.name) for column in profile.columns}
    labels = {name: said[node.value] for name, node in nodes.items() if node.value in said}
    profile = with_embeddings(with_roles(profile, encoders, labels), encoders)
    profile = with_row_order(profile, index)
    triples.add(table, DATA.hasRowCount, profile.rows)
    triples.add(table, DATA.hasColumnCount, len(profile.columns))
    triples.add(table, DATA.hasEmbedding, profile.embedding)
    triples.add(table, DATA.isInTimeOrder, profile.is_in_time_order or None)
    triples.add_all(table, DATA.hasWarning, profile.warnings)
    triples.add_all(table, KGLIDS.hasModelVersion, settings.model_versions())
    for position, column in enumerate(profile.columns):
        node = nodes[column.name]
        add_named(triples, node, KGLIDS.Column, column.name)
        triples.add(node, KGLIDS.isPartOf, table)
        triples.add(node, DATA.hasPosition, position)
        for predicate, values in column_facts(withhold(column) if is_stored else column).items():
            triples.add_all(node, predicate, values)
