"""Turn a table's profile into triples."""

from collections.abc import Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from ..ontology import iris
from ..ontology.terms import DATA, KGLIDS
from ..ontology.triples import Triples
from ..profiler.cells import BOOLEAN
from ..profiler.meaning import embed_table
from ..profiler.profile import ColumnProfile, TableProfile
from ..tables.dates import MONTH_FIRST
from ..tables.numbers import COMMA
from .labels import add_named
from .settings import Settings

_SPELLINGS = {COMMA: COMMA, MONTH_FIRST: MONTH_FIRST, BOOLEAN: "words"}


def describe_profile(
    triples: Triples, table: NamedNode, profile: TableProfile, settings: Settings
) -> None:
    """Add what the profiler found, which is the same for a file and for a frame."""
    triples.add(table, DATA.hasRowCount, profile.rows)
    triples.add(table, DATA.hasColumnCount, len(profile.columns))
    triples.add(table, DATA.hasEmbedding, vector_bytes(embed_table(profile)))
    triples.add_all(table, DATA.hasWarning, profile.warnings)
    triples.add_all(table, KGLIDS.hasModelVersion, settings.model_versions())
    for position, column in enumerate(profile.columns):
        node = iris.child(table, column.name)
        add_named(triples, node, KGLIDS.Column, column.name)
        triples.add(node, KGLIDS.isPartOf, table)
        triples.add(node, DATA.hasPosition, position)
        _describe_column(triples, node, column)


def vector_bytes(vector: NDArray[np.float32] | None) -> bytes | None:
    return None if vector is None else vector.astype("<f2").tobytes()


def _describe_column(triples: Triples, node: NamedNode, column: ColumnProfile) -> None:
    words = column.word_sketch
    facts = {
        DATA.hasDataType: column.type,
        DATA.hasDeclaredDataType: column.declared,
        DATA.hasSpelling: _SPELLINGS.get(column.spelling or ""),
        DATA.hasEntityKind: column.entity_kind,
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
        DATA.hasFrequentValueCounts: _json(column.frequent),
        DATA.hasHistogram: _json(column.histogram),
        DATA.hasValueSketch: column.sketch.to_bytes() if column.sketch else None,
        DATA.hasWordSketch: None if words is None else words.astype("<u4").tobytes(),
        DATA.hasEmbedding: vector_bytes(column.embedding),
        DATA.hasLabelEmbedding: vector_bytes(column.label_embedding),
    }
    for predicate, value in facts.items():
        triples.add(node, predicate, value)
    texts = (value for value, _ in column.frequent if isinstance(value, str))
    triples.add_all(node, DATA.hasFrequentValue, texts)
    triples.add_all(node, DATA.hasFlag, column.flags)
    triples.add_all(node, DATA.hasEstimated, column.estimated)


def _json(values: Sequence[object]) -> str | None:
    return msgspec.json.encode(values).decode() if values else None
