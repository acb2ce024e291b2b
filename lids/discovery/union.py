"""Rank tables by how well their rows could stand under a given table's.

One ranker compares tables as wholes, by their words and their mean vectors. Among the nearest, its
scores spread along mutual nearest neighbours (Iscen et al. 2017), which finds a table that is like
the best matches more than it is like the query. A second ranker adds how the columns pair off.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from ..catalog.settings import Settings
from ..profiler.encoders.arrays import Floats, unit
from .links.index import Index
from .links.names import are_placeholders
from .links.postings import Positions, Tokens, flatten, spans
from .links.records import IN_CELLS, IN_NAME, WHOLE_NAME, Described, place_of
from .ranker import Ranker, load_ranker
from .vectors import Bags, cosines, load_topics

_PLACES = {"cell_words": IN_CELLS, "name_words": IN_NAME, "whole_names": WHOLE_NAME}
_POOL, _NEIGHBOURS, _SPREAD, _SHARPNESS = 200, 10, 0.8, 3
_LEAST_MATCH = 0.25
_TEMPERATURE = 2  # keeps the best tables apart when their scores are rounded
WIDEST = 128  # the columns of a table that are matched one to one


@dataclass(frozen=True)
class Union:
    table: int
    score: float
    matches: list[tuple[str, str]]  # a column of the query, and one of the table


class _Encoded(NamedTuple):
    """The query, in the terms of the index."""

    table: dict[str, Floats]  # a unit row of each kind
    bags: dict[str, sparse.csr_array]  # with a row for each column, as have the vectors
    vectors: dict[str, NDArray[Any]]
    records: NDArray[np.void]


class Candidates(NamedTuple):
    tables: Positions
    signals: dict[str, NDArray[Any]]
    pairs: list[Floats]  # how alike the query's columns and each table's are


class UnionSearch:
    def __init__(self, index: Index, settings: Settings) -> None:
        self._index, self._models = index, settings.models
        self._topics = load_topics(settings.encoders().words)
        is_named = ~np.concatenate([are_placeholders(table.columns) for table in index.tables])
        tokens, columns = _without_placeholders(*index.all_words(), is_named)
        self._tables: dict[str, Bags] = {}
        self._columns: dict[str, Bags] = {}
        for kind, place in _PLACES.items():
            chosen = place_of(tokens) == place
            tables = index.table_of[columns[chosen]]
            self._tables[kind] = Bags(tokens[chosen], tables, len(index.tables))
            if place != WHOLE_NAME:
                self._columns[kind] = Bags(tokens[chosen], columns[chosen], len(index))
        self._vectors = self._column_vectors(index, tokens, columns, is_named)
        means = _table_vectors(self._vectors, index.starts)
        # What all tables share says nothing, but a few tables do not show what that is.
        self._centres = {k: m.sum(axis=0) / (len(m) + _NEIGHBOURS) for k, m in means.items()}
        self._rows = {kind: bags.rows for kind, bags in self._tables.items()} | self._centred(means)

    def rank(self, query: Described, k: int, without: int | None) -> list[Union]:
        nearness = load_ranker("union_tables", self._models)
        if not (found := self.candidates(query, nearness, max(_POOL, k), without)):
            return []
        logits = load_ranker("union", self._models).logits(found.signals).astype(np.float64)
        scores, best = special.expit(logits / _TEMPERATURE), []
        for at in np.argsort(-logits.round(4), kind="stable").tolist():
            ours, theirs = query.entry.columns, self._index.tables[found.tables[at]].columns
            if matches := [(ours[row], theirs[other]) for row, other in _pair_off(found.pairs[at])]:
                best.append(Union(int(found.tables[at]), float(scores[at]), matches))
            if len(best) == k:
                break
        return best

    def compare_wholes(self, query: Described) -> dict[str, Floats]:
        """Return the cosines of each kind between the query and every table."""
        return self._compare_wholes(self._encode(query))

    def candidates(
        self, query: Described, nearness: Ranker, count: int = _POOL, without: int | None = None
    ) -> Candidates | None:
        encoded = self._encode(query)
        wholes = self._compare_wholes(encoded)
        direct = nearness.weighted_mean(wholes)
        if without is not None:
            direct[without] = 0
        pool = np.argsort(-direct, kind="stable")[:count]
        if not len(pool := pool[direct[pool] > 0]):
            return None
        between = {kind: _dense(rows[pool] @ rows[pool].T) for kind, rows in self._rows.items()}
        spread = _diffuse(direct[pool], nearness.weighted_mean(between).clip(0))
        signals = {kind: signal[pool] for kind, signal in wholes.items()}
        signals["spread"] = np.sqrt(spread / max(spread.max(), 1e-12) * direct.max())
        widths = np.minimum(self._index.widths[pool], WIDEST)
        starts = np.cumsum(widths) - widths
        pairs = self._compare_columns(encoded, spans(self._index.starts[pool], widths))
        for kind, alike in pairs.items():
            ours = np.maximum.reduceat(alike, starts, axis=1).mean(axis=0)
            theirs = np.add.reduceat(alike.max(axis=0), starts) / widths
            signals[f"paired_{kind}"] = np.sqrt(ours * theirs)
        signals["nearly_all_paired"] = signals["paired_columns"] ** 4
        return Candidates(pool, signals, np.split(pairs["columns"], starts[1:], axis=1))

    def _column_vectors(
        self, records: Any, tokens: Tokens, columns: Positions, is_named: NDArray[np.bool_]
    ) -> dict[str, NDArray[Any]]:
        in_cells = place_of(tokens) == IN_CELLS
        tokens, columns = tokens[in_cells], columns[in_cells]
        weights = self._tables["cell_words"].rarity(tokens)
        return {
            "label": records["label"] * is_named[:, None],
            "content": records["content"],
            "topic": self._topics.embed(tokens, columns, len(is_named), weights).astype(np.float16),
        }

    def _centred(self, means: dict[str, Floats]) -> dict[str, Floats]:
        return {
            kind: unit(rows - self._centres[kind]) * rows.any(axis=1, keepdims=True)
            for kind, rows in means.items()
        }

    def _encode(self, query: Described) -> _Encoded:
        is_named = ~np.array(are_placeholders(query.entry.columns))
        tokens, columns = _without_placeholders(*flatten(query.words), is_named)
        vectors = self._column_vectors(query.records, tokens, columns, is_named)
        table = {k: b.encode(tokens, 0 * columns, 1).toarray() for k, b in self._tables.items()}
        table |= self._centred(_table_vectors(vectors, np.zeros(1, np.int64)))
        bags = {
            k: b.encode(tokens, columns, len(is_named))[:WIDEST] for k, b in self._columns.items()
        }
        vectors = {kind: rows[:WIDEST] for kind, rows in vectors.items()}
        return _Encoded(table, bags, vectors, query.records[:WIDEST])

    def _compare_wholes(self, query: _Encoded) -> dict[str, Floats]:
        return {kind: rows @ query.table[kind][0] for kind, rows in self._rows.items()}

    def _compare_columns(self, query: _Encoded, columns: Positions) -> dict[str, Floats]:
        index, records = self._index, query.records
        alike = {k: _dense(query.bags[k] @ b.rows[columns].T) for k, b in self._columns.items()}
        alike |= {k: cosines(query.vectors[k], rows[columns]) for k, rows in self._vectors.items()}
        alike["content"] *= records["type"][:, None] == index["type"][columns]
        names = np.maximum(alike["label"], alike["name_words"])
        cells = np.max([alike["content"], alike["cell_words"], alike["topic"]], axis=0)
        # An empty or constant column has only its name to go by.
        are_blank = [records["content_length"] == 0, index["content_length"][columns] == 0]
        return alike | {"columns": np.where(np.outer(*are_blank), names, (names + cells) / 2)}


def _without_placeholders(
    tokens: Tokens, columns: Positions, is_named: NDArray[np.bool_]
) -> tuple[Tokens, Positions]:
    kept = is_named[columns] | (place_of(tokens) == IN_CELLS)
    return tokens[kept], columns[kept]


def _table_vectors(vectors: dict[str, NDArray[Any]], starts: Positions) -> dict[str, Floats]:
    """Return the mean directions. `subject` lets one table's names meet another's cells."""
    size = len(vectors["label"])
    members = sparse.csr_array((np.ones(size, np.float32), np.arange(size), [*starts, size]))
    means = {k: unit(members @ unit(rows.astype(np.float32))) for k, rows in vectors.items()}
    width = min(means["label"].shape[1], means["topic"].shape[1])
    return means | {"subject": unit(means["label"][:, :width] + means["topic"][:, :width])}


def _dense(matrix: Any) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def _diffuse(direct: Floats, between: Floats) -> NDArray[np.float64]:
    """Spread the query's similarities to some tables over those between the tables."""
    alike = np.block([[np.zeros((1, 1)), direct[None]], [direct[:, None], between]])
    np.fill_diagonal(alike, 0)
    # A table that is like very many says little by being like this one.
    crowding = np.sqrt(np.sort(alike)[:, -_NEIGHBOURS:].mean(axis=1))
    alike = (alike / crowding / crowding[:, None]) ** _SHARPNESS
    is_near = alike >= np.sort(alike)[:, -_NEIGHBOURS:][:, :1] - 1e-6  # copies tie
    edges = alike * (is_near & is_near.T)
    degrees = np.sqrt(edges.sum(axis=1)) + 1e-12
    walk = np.eye(len(alike)) - _SPREAD * edges / degrees / degrees[:, None]
    return np.linalg.solve(walk, alike[0])[1:].clip(0)


def _pair_off(scores: Floats) -> list[tuple[int, int]]:
    """Match rows and columns one to one, the best pair first."""
    rows, columns = np.nonzero(scores >= _LEAST_MATCH)
    order = np.argsort(-scores[rows, columns], kind="stable")
    partners: dict[int, int] = {}
    taken = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if row not in partners and column not in taken:
            partners[row] = column
            taken.add(column)
    return sorted(partners.items())
