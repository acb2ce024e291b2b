"""The triples of a table and its columns."""

from collections.abc import Callable, Iterable, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from ...ontology import iris
from ...ontology.terms import DATA, KGLIDS, PROV
from ...ontology.triples import Triples
from ...profiler.cells import BOOLEAN
from ...profiler.dates import MONTH_FIRST
from ...profiler.meaning import embed_table
from ...profiler.numbers import COMMA
from ...profiler.profile import ColumnProfile, TableProfile
from ..readers import Table
from ..scan import Entry
from ..settings import Settings
from .catalogue import add_named, describe_file, model_versions

_SPELLINGS = {COMMA: COMMA, MONTH_FIRST: MONTH_FIRST, BOOLEAN: "words"}


def describe_tables(
    entry: Entry, tables: Iterable[tuple[Table, TableProfile]], settings: Settings
) -> Triples:
    triples, file = describe_file(entry)
    for position, (table, profile) in enumerate(tables):
        node, location = entry.table_iri(table.member), entry.location
        name = table.member or location.name
        add_named(triples, node, KGLIDS.Table, name, table.member or location.stem)
        triples.add(node, KGLIDS.isPartOf, NamedNode(entry.datasets[0].iri))
        triples.add(node, PROV.wasDerivedFrom, file)
        triples.add(node, DATA.hasFilePath, str(location))
        triples.add(node, DATA.hasPathInDataset, entry.path_in_dataset or None)
        triples.add(node, DATA.hasMemberName, table.member)
        triples.add(node, DATA.hasPosition, position if table.member else None)
        describe_profile(triples, node, profile, settings)
        _describe_keys(triples, table, entry.table_iri)
    return triples


def describe_profile(
    triples: Triples, table: NamedNode, profile: TableProfile, settings: Settings
) -> None:
    """Add what the profiler found, which is the same for a file and for a frame."""
    triples.add(table, DATA.hasRowCount, profile.rows)
    triples.add(table, DATA.hasColumnCount, len(profile.columns))
    triples.add(table, DATA.hasEmbedding, vector_bytes(embed_table(profile)))
    triples.add_all(table, DATA.hasWarning, profile.warnings)
    triples.add_all(table, KGLIDS.hasModelVersion, model_versions(settings))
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


def _describe_keys(
    triples: Triples, table: Table, table_iri: Callable[[str | None], NamedNode]
) -> None:
    node = table_iri(table.member)

    def add_key(label: str, kind: NamedNode, columns: Sequence[str]) -> list[NamedNode]:
        key = iris.aside(node, label)
        triples.add(node, DATA.hasDeclaredKey, key)
        triples.add_type(key, kind)
        parts = [iris.aside(key, str(position)) for position in range(len(columns))]
        for position, (part, column) in enumerate(zip(parts, columns, strict=True)):
            triples.add(key, DATA.hasKeyPart, part)
            triples.add_type(part, DATA.KeyPart)
            triples.add(part, DATA.hasPosition, position)
            triples.add(part, DATA.hasKeyColumn, iris.child(node, column))
        return parts

    if table.primary_key:
        add_key("declared-primary-key", DATA.PrimaryKey, table.primary_key)
    for number, key in enumerate(table.foreign_keys):
        parts = add_key(f"declared-foreign-key-{number}", DATA.ForeignKey, key.columns)
        parent = table_iri(key.referenced_table)
        for part, column in zip(parts, key.referenced_columns, strict=True):
            triples.add(part, DATA.hasReferencedColumn, iris.child(parent, column))
