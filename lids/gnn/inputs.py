"""A table as the networks see it: its node, those of its columns, and the edges between them."""

from dataclasses import dataclass
from math import log10

import numpy as np
from numpy.typing import NDArray

from ..catalog.table import Column
from ..tables.roles import Role
from .features import FeatureTable

Floats = NDArray[np.float32]

# isPartOf, split by what the column is, and then its inverse.
RELATIONS = ("number", "flag", "other", "incomplete", "has column")
_CONTENT, _LABEL = 300, 256
TABLE_VECTOR, COLUMN_VECTOR = 6 * _CONTENT, _CONTENT + _LABEL
TABLE_FEATURES, COLUMN_FEATURES = 9, 26

# The kinds of node, by a column's role. A truth value is a kind of its own.
_KINDS = ("number", "flag", "category", "date", "text")
_KIND_OF_ROLE = {Role.QUANTITY: "number", Role.TIME: "date", Role.TEXT: "text"}
# Trials are run on samples and on tables of modest width, so larger sizes are not told apart.
_MOST_ROWS, _MOST_COLUMNS, _MOST_LEVELS = 2000, 120, 30


@dataclass(frozen=True)
class Inputs:
    """Tables come first among the nodes, then columns."""

    tables: Floats  # [tables, TABLE_FEATURES]
    table_vectors: Floats  # [tables, TABLE_VECTOR]
    columns: Floats  # [columns, COLUMN_FEATURES]
    column_vectors: Floats  # [columns, COLUMN_VECTOR]
    edges: NDArray[np.int64]  # [3, edges]: from, to and relation


def to_inputs(*tables: FeatureTable) -> Inputs:
    """Identifiers and targets have no node, since no operation touches them."""
    columns = [(at, column) for at, table in enumerate(tables) for column in table.features]
    edges = []
    for node, (table, column) in enumerate(columns, len(tables)):
        relations = [_kind(column) if _kind(column) in RELATIONS else "other"]
        relations += ["incomplete"] * bool(column.missing)
        edges += [(node, table, RELATIONS.index(relation)) for relation in relations]
        edges.append((table, node, RELATIONS.index("has column")))
    contents = _vectors([column.embedding for _, column in columns], _CONTENT)
    names = _vectors([column.label_embedding for _, column in columns], _LABEL)
    return Inputs(
        _matrix([_table_features(table) for table in tables], TABLE_FEATURES),
        _vectors([table.embedding for table in tables], TABLE_VECTOR),
        _matrix([_column_features(column) for _, column in columns], COLUMN_FEATURES),
        np.hstack([contents, names]),
        np.array(edges, np.int64).reshape(-1, 3).T,
    )


def _kind(column: Column) -> str:
    assert column.role
    return "flag" if column.type == "boolean" else _KIND_OF_ROLE.get(column.role, "category")


def _matrix(rows: list[list[float]], width: int) -> Floats:
    return np.nan_to_num(np.array(rows, float).reshape(-1, width)).clip(-4, 4).astype(np.float32)


def _vectors(packed: list[bytes | None], size: int) -> Floats:
    joined = b"".join(v if v and len(v) == 2 * size else bytes(2 * size) for v in packed)
    return np.frombuffer(joined, "<f2").reshape(-1, size).astype(np.float32)


def _table_features(table: FeatureTable) -> list[float]:
    def size(count: float) -> float:
        return log10(1 + min(count, _MOST_COLUMNS))

    categories = [column for column in table.categories if column.type != "boolean"]
    numbers, flags = len(table.quantities), len(table.categories) - len(categories)
    width = len(table.features) or 1
    return [
        log10(1 + min(table.source.rows, _MOST_ROWS)) - 2.5,
        size(numbers),
        size(flags),
        size(len(categories)),
        size(sum(min(column.distinct, _MOST_LEVELS) for column in categories)),
        numbers / width,
        flags / width,
        len(table.columns_with_missing) / width,
        3 * sum(column.missing / column.total for column in table.columns_with_missing) / width,
    ]


def _column_features(column: Column) -> list[float]:
    commonest = column.frequent[0][1] / column.filled if column.frequent else 0
    return [
        *(_kind(column) == kind for kind in _KINDS),
        column.type == "int",
        3 * column.missing / column.total,
        log10(min(column.distinct, _MOST_ROWS)) - 1.5,
        column.distinct / column.filled,
        2 * commonest,
        *(_shape(column) if column.role == Role.QUANTITY and column.deviation else [0.0] * 16),
    ]


def _shape(column: Column) -> list[float]:
    deviation, skew, iqr = column.deviation or 1.0, column.skew or 0.0, column.iqr or 0.0
    low, high, median = float(column.minimum), float(column.maximum), column.median or 0.0
    mean, bins = column.mean or 0.0, np.array(column.histogram or [1]) / column.filled
    # What a logarithm would leave of the lopsidedness.
    below, middle, above = (np.sign(x) * np.log1p(abs(x)) for x in (low, median, high))
    with np.errstate(all="ignore"):
        return [
            np.arcsinh(skew),
            np.arcsinh(abs(skew)),
            low < 0,
            low == 0,
            np.log10(1 + abs(median)) / 2,
            np.log10(deviation) / 2,
            2 * np.tanh(deviation / (1 + abs(mean))),
            3 * (mean - median) / deviation,
            iqr == 0,
            np.log(deviation / iqr) if iqr else 0,  # how RobustScaler differs from StandardScaler
            np.log(deviation) if not iqr else 0,
            np.log((high - low) / deviation) - 1.5,  # and how MinMaxScaler does
            2 * np.divide(median - low, high - low),
            2 * np.divide(middle - below, above - below),
            2 * bins[0],
            2 * (bins == 0).mean(),
        ]
