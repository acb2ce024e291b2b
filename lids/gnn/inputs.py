"""A table as the network sees it: its node, its columns', similar columns', and the edges."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log10

import numpy as np
from numpy.typing import NDArray

from ..catalog.table import Column
from ..tables.roles import Role
from .context import CORRELATION, CURVE, FORMULA, TARGET, SimilarColumn
from .features import FeatureTable
from .operations import KIND_OF

Floats = NDArray[np.float32]

# A dependence from this strength on has a relation of its own.
_STRONG = {CORRELATION: 0.7, TARGET: 0.15, CURVE: 0.05, FORMULA: 0.04}
RELATIONS = (
    *("number", "flag", "other", "incomplete"),  # isPartOf, by what the column is
    "has column",
    *(f"{grade} {kind}" for kind in _STRONG for grade in ("weak", "strong")),
    "similar",
)
_CONTENT, _LABEL = 300, 256
VECTOR = _CONTENT + _LABEL
# A node's features are those of a table, a column and a similar column, of which two are zeros.
_TABLE, _COLUMN, _SIMILAR = slice(0, 16), slice(16, 47), slice(47, 48 + len(KIND_OF))
FEATURES = _SIMILAR.stop

# The kinds of node, by a column's role. A truth value is a kind of its own.
_KINDS = ("number", "flag", "category", "date", "text")
_KIND_OF_ROLE = {Role.QUANTITY: "number", Role.TIME: "date", Role.TEXT: "text"}
# Trials are run on samples and on tables of modest width, so larger sizes are not told apart.
_MOST_ROWS, _MOST_COLUMNS, _MOST_LEVELS = 2000, 120, 30


@dataclass(frozen=True)
class Inputs:
    """Each table's node comes first, then those of its columns, and then those of similar ones."""

    features: Floats  # [nodes, FEATURES]
    vectors: Floats  # [nodes, VECTOR]: the embeddings of a column's values and name
    edges: NDArray[np.int64]  # [3, edges]: from, to and relation


def to_inputs(table: FeatureTable) -> Inputs:
    """Identifiers have no node, since no operation touches them. The table's is the target's."""
    columns = table.features
    nodes = {column.iri: node for node, column in enumerate(columns, 1)}
    similar = [each for each in table.context.similar if each.ours in nodes]
    first_similar = 1 + len(columns)
    features = np.zeros((first_similar + len(similar), FEATURES), np.float32)
    features[:1, _TABLE] = _matrix([_table_features(table)], _TABLE)
    features[1:first_similar, _COLUMN] = _matrix([*map(_column_features, columns)], _COLUMN)
    features[first_similar:, _SIMILAR] = _matrix([*map(_habits, similar)], _SIMILAR)
    vectors = np.zeros((len(features), VECTOR), np.float32)
    vectors[1:first_similar, :_CONTENT] = _vectors([c.embedding for c in columns], _CONTENT)
    vectors[1:first_similar, _CONTENT:] = _vectors([c.label_embedding for c in columns], _LABEL)
    edges = [*_own_edges(table, nodes)]
    edges += [(at, nodes[each.ours], "similar") for at, each in enumerate(similar, first_similar)]
    numbered = [(source, end, RELATIONS.index(relation)) for source, end, relation in edges]
    return Inputs(features, vectors, np.array(numbered, np.int64).reshape(-1, 3).T)


def join_inputs(parts: Sequence[Inputs]) -> Inputs:
    """Make one graph of several, which share no edge."""
    starts = np.cumsum([0, *(len(part.features) for part in parts)])
    edges = [np.add(p.edges, [[at], [at], [0]]) for p, at in zip(parts, starts, strict=False)]
    features, vectors = [part.features for part in parts], [part.vectors for part in parts]
    return Inputs(np.vstack(features), np.vstack(vectors), np.hstack(edges))


def _own_edges(table: FeatureTable, nodes: dict[str, int]) -> Iterator[tuple[int, int, str]]:
    for node, column in enumerate(table.features, 1):
        yield node, 0, _kind(column) if _kind(column) in RELATIONS else "other"
        yield 0, node, "has column"
        if column.missing:
            yield node, 0, "incomplete"
    for kind, first, second, strength in table.context.dependences:
        ends = [nodes.get(iri, 0) for iri in (first, second) if iri]
        relation = f"{'strong' if strength >= _STRONG[kind] else 'weak'} {kind}"
        if all(ends) and kind == CORRELATION:
            yield ends[1], ends[0], relation
        elif all(ends):
            for end in ends:
                yield from ((end, 0, relation), (0, end, relation))


def _kind(column: Column) -> str:
    assert column.role
    return "flag" if column.type == "boolean" else _KIND_OF_ROLE.get(column.role, "category")


def _matrix(rows: list[list[float]], place: slice) -> Floats:
    matrix = np.array(rows, float).reshape(-1, place.stop - place.start)
    return np.nan_to_num(matrix).clip(-4, 4).astype(np.float32)


def _vectors(packed: list[bytes | None], size: int) -> Floats:
    joined = b"".join(v if v and len(v) == 2 * size else bytes(2 * size) for v in packed)
    return np.frombuffer(joined, "<f2").reshape(-1, size).astype(np.float32)


def _table_features(table: FeatureTable) -> list[float]:
    def size(count: float) -> float:
        return log10(1 + min(count, _MOST_COLUMNS))

    categories = [column for column in table.categories if column.type != "boolean"]
    numbers, flags = len(table.quantities), len(table.categories) - len(categories)
    width, classes = len(table.features) or 1, table.context.classes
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
        table.is_in_time_order is True,
        np.log10(table.spread_ratio) / 2,
        classes is not None,
        classes == 0,
        classes == 2,
        log10(classes or 1),
        2 * (table.context.majority_share - 1 / classes) if classes else 0,  # type: ignore[operator]
    ]


def _habits(similar: SimilarColumn) -> list[float]:
    most = max(similar.votes.values())
    return [log10(1 + most), *(similar.votes[operation] / most for operation in KIND_OF)]


def _column_features(column: Column) -> list[float]:
    commonest = column.frequent[0][1] / column.filled if column.frequent else 0
    return [
        *(_kind(column) == kind for kind in _KINDS),
        column.role == Role.CODE,
        column.type == "int",
        column.type == "named_entity",
        column.format.unit == "%",
        column.format.unit not in (None, "%"),
        column.strays > 0,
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
