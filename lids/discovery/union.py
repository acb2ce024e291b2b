"""Rank tables by how well their rows could stand under a given table's.

Tables are first compared as wholes, by their words and their mean vectors. Among the nearest, the
scores then spread along mutual nearest neighbours (Iscen et al. 2017), which finds a table that
resembles the best matches more than it resembles the query.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..profiler.encoders.arrays import Floats, unit
from .links.index import Index
from .links.postings import Positions, flatten, spans
from .links.records import IN_CELLS, IN_NAME, WHOLE_NAME, Described, place_of
from .vectors import Bags, cosines

_WORD_WEIGHTS = {IN_CELLS: 2.0, IN_NAME: 1.0, WHOLE_NAME: 1.0}
_VECTOR_WEIGHTS = {"label": 0.25, "content": 0.1}
_POOL, _NEIGHBOURS, _SPREAD, _SHARPNESS = 200, 10, 0.8, 3
_LEAST_MATCH = 0.25
WIDEST = 128  # the columns of a table that are matched one to one


@dataclass(frozen=True)
class Union:
    table: int
    score: float
    matches: list[tuple[str, str]]  # a column of the query, and one of the table


class UnionSearch:
    def __init__(self, index: Index) -> None:
        self._index = index
        tokens, columns = index.all_words()
        self._tables: dict[int, Bags] = {}
        self._columns: dict[int, Bags] = {}
        for place in _WORD_WEIGHTS:
            chosen = place_of(tokens) == place
            tables = index.table_of[columns[chosen]]
            self._tables[place] = Bags(tokens[chosen], tables, len(index.tables))
            if place != WHOLE_NAME:
                self._columns[place] = Bags(tokens[chosen], columns[chosen], len(index))
        self._centres, self._means = {}, {}
        for kind in _VECTOR_WEIGHTS:
            means = np.array([_mean(rows) for rows in np.split(index[kind], index.starts[1:])])
            # What all tables share says nothing, but a few tables do not show what that is.
            self._centres[kind] = means.sum(axis=0) / (len(means) + _NEIGHBOURS)
            self._means[kind] = unit(means - self._centres[kind])

    def rank(self, query: Described, k: int, without: int | None) -> list[Union]:
        direct = self._compare_with_all(query)
        if without is not None:
            direct[without] = 0
        pool = np.argsort(-direct, kind="stable")[: max(_POOL, k)]
        if not len(pool := pool[direct[pool] > 0]):
            return []
        spread = _diffuse(direct[pool], self._compare_pool(pool))
        scores = spread / spread.max() * direct.max()
        pairs = self._compare_columns(query, pool)
        # Where nearly all columns agree, the neighbours have nothing to add.
        fit = np.array([each.max(axis=0).mean() * each.max(axis=1).mean() for each in pairs]) ** 2
        scores = fit + (1 - fit) * scores
        found = []
        for at in np.argsort(-scores.round(6), kind="stable").tolist():
            ours, theirs = query.entry.columns, self._index.tables[pool[at]].columns
            if matches := [(ours[row], theirs[column]) for row, column in _pair_off(pairs[at])]:
                found.append(Union(int(pool[at]), float(scores[at]), matches))
            if len(found) == k:
                break
        return found

    def _compare_with_all(self, query: Described) -> Floats:
        tokens, _ = flatten(query.words)
        rows = np.zeros(len(tokens), np.int64)
        total = np.zeros(len(self._index.tables), np.float32)
        for place, weight in _WORD_WEIGHTS.items():
            bags = self._tables[place]
            total += weight * (bags.rows @ bags.encode(tokens, rows, 1).toarray()[0])
        for kind, weight in _VECTOR_WEIGHTS.items():
            mean = unit(_mean(query.records[kind]) - self._centres[kind])
            total += weight * (self._means[kind] @ mean)
        return total / _total_weight()

    def _compare_pool(self, pool: Positions) -> Floats:
        total = np.zeros((len(pool), len(pool)), np.float32)
        for place, weight in _WORD_WEIGHTS.items():
            rows = self._tables[place].rows[pool]
            total += weight * (rows @ rows.T).toarray()
        for kind, weight in _VECTOR_WEIGHTS.items():
            total += weight * self._means[kind][pool] @ self._means[kind][pool].T
        return total.clip(0) / _total_weight()

    def _compare_columns(self, query: Described, pool: Positions) -> list[Floats]:
        """Return for each table how alike its columns and the query's are: half by name."""
        index, records = self._index, query.records[:WIDEST]
        widths = np.minimum(index.widths[pool], WIDEST)
        columns = spans(index.starts[pool], widths)
        tokens, rows = flatten(query.words[:WIDEST])
        by_words = {
            place: (bags.encode(tokens, rows, len(records)) @ bags.rows[columns].T).toarray()
            for place, bags in self._columns.items()
        }
        labels = np.maximum(cosines(records["label"], index["label"][columns]), by_words[IN_NAME])
        cells = cosines(records["content"], index["content"][columns])
        cells *= records["type"][:, None] == index["type"][columns]
        cells = np.maximum(cells, by_words[IN_CELLS])
        # An empty or constant column has only its name to go by.
        are_blank = (records["content_length"][:, None] == 0) & (
            index["content_length"][columns] == 0
        )
        scores = np.where(are_blank, labels, (labels + cells) / 2)
        return np.split(scores, np.cumsum(widths)[:-1], axis=1)


def _total_weight() -> float:
    return sum(_WORD_WEIGHTS.values()) + sum(_VECTOR_WEIGHTS.values())


def _mean(vectors: NDArray[np.int8]) -> Floats:
    return unit(vectors.astype(np.float32)).mean(axis=0)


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
