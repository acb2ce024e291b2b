"""Turn a table's profile into triples."""

from collections.abc import Sequence
from typing import Any

import msgspec
from pyoxigraph import NamedNode

from ..ontology import iris
from ..ontology.terms import DATA, KGLIDS
from ..ontology.triples import Triples
from ..profiler.meaning import with_embeddings, with_roles
from ..profiler.profile import ColumnProfile, TableProfile
from ..profiler.row_order import with_row_order
from ..profiler.withholding import withhold
from ..tables.format import COMMA, MONTH_FIRST, YEAR_FIRST
from .labels import add_named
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


def column_facts(column: ColumnProfile) -> dict[NamedNode, Sequence[Any]]:
    """Return the values of each property that a profile can give a column."""
    format = column.format
    false_word, true_word = format.truth_words or (None, None)
    unusual = {COMMA, MONTH_FIRST, YEAR_FIRST} & {format.decimal_mark, format.date_order}
    facts = {
        DATA.hasDataType: column.type,
        DATA.hasDeclaredDataType: column.declared,
        DATA.hasSpelling: "words" if format.truth_words else min(unusual, default=None),
        DATA.hasUnit: format.unit,
        DATA.hasNotation: format.notation,
        DATA.hasFirstYear: format.first_year,
        DATA.hasUtcOffset: format.offset,
        DATA.hasStrayValueCount: column.strays or None,
        DATA.hasFalseWord: false_word,
        DATA.hasTrueWord: true_word,
        DATA.hasRole: column.role and column.role.value,
        DATA.hasEntityKind: column.entity_kind,
        DATA.hasSensitivity: column.sensitivity,
        DATA.hasSensitiveKind: column.sensitive_kind,
        DATA.hasDeclaredSensitivity: column.declared_sensitivity,
        DATA.hasTotalValueCount: column.total,
        DATA.hasDistinctValueCount: column.distinct,
        DATA.hasMissingValueCount: column.missing,
        DATA.hasInfiniteValueCount: column.infinite or None,
        DATA.hasMinValue: column.minimum,
        DATA.hasMaxValue: column.maximum,
        DATA.hasMeanValue: column.mean,
        DATA.hasMedianValue: column.median,
        DATA.hasInterquartileRange: column.iqr,
        DATA.hasStandardDeviation: column.deviation,
        DATA.hasSkew: column.skew,
        DATA.hasTrueRatio: column.true_ratio,
        DATA.hasSerialCorrelation: column.serial_correlation,
        DATA.hasFrequentValueCounts: _json(column.frequent),
        DATA.hasHistogram: _json(column.histogram),
        DATA.hasValueSketch: column.stored_sketch,
        DATA.hasWordSketch: column.word_sketch,
        DATA.hasEmbedding: column.embedding,
        DATA.hasLabelEmbedding: column.label_embedding,
    }
    return {
        **{predicate: () if value is None else (value,) for predicate, value in facts.items()},
        DATA.hasFrequentValue: [value for value, _ in column.frequent if isinstance(value, str)],
        DATA.hasMissingToken: format.missing_tokens,
        DATA.hasFlag: column.flags,
        DATA.hasEstimated: column.estimated,
    }


def _json(values: Sequence[object]) -> str | None:
    return msgspec.json.encode(values).decode() if values else None
