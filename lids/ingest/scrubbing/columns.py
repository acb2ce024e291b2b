"""Label the columns of a stored table by what the graph says of them, and withhold their cells."""

from dataclasses import replace

import numpy as np
from pyoxigraph import Literal, NamedNode

from ...catalog.properties import column_facts
from ...catalog.settings import Settings
from ...catalog.table import Column, Table, load_columns
from ...graph import View
from ...ontology import iris
from ...ontology.terms import DATA
from ...ontology.triples import to_term
from ...profiler.meaning import embed_table
from ...profiler.profile import ColumnProfile
from ...profiler.sensitivity import with_sensitivity
from ...profiler.withholding import is_blended, withhold

# A subject's new values for some of its properties.
Edits = dict[object, dict[NamedNode, list[NamedNode | Literal]]]
_LARGEST_BLENDED_SHARE = 0.1  # of rows; a commoner value shows through the embedding


def scrub_table(view: View, table: Table, settings: Settings, edits: Edits) -> dict[object, str]:
    """Add to `edits` what must change. Return the names of the sensitive columns, by node."""
    before, labels = load_columns(view, [table]), dict(settings.labels)
    after = [_scrubbed(column, labels.get(column.iri)) for column in before]
    for old, new in zip(before, after, strict=True):
        was = column_facts(old)
        changed = {
            predicate: list(map(to_term, values))
            for predicate, values in column_facts(new).items()
            if values != was[predicate]
        }
        if changed:
            edits[NamedNode(old.iri)] = changed
    if [column.embedding for column in before] != [column.embedding for column in after]:
        embedding = embed_table(after)
        edits[table.node] = {DATA.hasEmbedding: [to_term(embedding)] if embedding else []}
    return {iris.child(table.node, each.name): each.name for each in after if each.sensitivity}


def _scrubbed(column: Column, declared: str | None) -> ColumnProfile:
    common = [value for value, _ in column.frequent]
    known: ColumnProfile = replace(column, distinct_sample=tuple(map(str, common)))
    if column.is_number:
        numbers = [column.minimum, column.maximum, *common]
        known = replace(column, sample=np.array([n for n in numbers if n is not None], float))
    known = with_sensitivity(known, declared)
    if known.sensitivity and not column.sensitivity:
        is_dominated = any(n > _LARGEST_BLENDED_SHARE * column.filled for _, n in column.frequent)
        if is_dominated or not is_blended(known):
            known = replace(known, embedding=None)
    return withhold(known)
