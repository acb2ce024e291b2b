"""Rank tables by how well one of their columns joins one of a given table's.

A join is good if one column's values are found in the other, the other is a key, the values are
many, and the names agree. Looking up a key ranks above its reverse, which multiplies rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyoxigraph import NamedNode

from .. import queries
from .lake import Lake, Query
from .links.index import Index
from .links.postings import Positions, distinct
from .links.quantities import may_join, names_agree
from .links.records import SMALL_INTEGER, TYPES

Scores = NDArray[np.float64]

_LOOKED_UP = 1 << 14  # hashes of one column
_LEAST_SHARE, _LEAST_SCORE = 0.1, 0.05
_REVERSE, _ELSEWHERE, _UNNAMED, _INFERRED = 0.8, 0.9, 0.5, 0.95


@dataclass(frozen=True)
class Join:
    table: int
    score: float
    column: str
    other_column: str
    evidence: str


@dataclass(frozen=True)
class _Pairs:
    """One column of the query, and the columns that it may join."""

    column: int
    others: Positions
    found: Scores  # the share of its values that each of them holds
    held: Scores  # the share of theirs that it holds
    evidence: str


def find_joins(lake: Lake, query: Query, k: int) -> list[list[Join]]:
    """Return the joins with each of the best `k` tables, best first."""
    index, names = lake.index, query.table.entry.columns
    keys, inclusions = _known(lake, query)
    scored = [*keys]
    if query.number is None:
        lake.require("sketches")
    overlaps = _by_links(lake, query) if lake.lacks else _by_values(index, query)
    for pairs in (*inclusions, *overlaps, *_by_range(index, query)):
        scored.append((pairs.column, pairs.others, _score(lake, query, pairs), pairs.evidence))
    if not scored:
        return []
    sets = np.repeat(np.arange(len(scored)), [len(each[1]) for each in scored])
    others, scores = (np.concatenate([each[at] for each in scored]) for at in (1, 2))
    tables, best = index.table_of[others], np.zeros(len(index.tables))
    np.maximum.at(best, tables, scores)
    if query.number is not None:
        best[query.number] = 0
    ranked = []
    for table in np.argsort(-best, kind="stable")[: min(k, (best >= _LEAST_SCORE).sum())].tolist():
        places = np.flatnonzero((tables == table) & (scores >= best[table] / 2))
        joins: dict[str, Join] = {}
        for at in places[np.argsort(-scores[places], kind="stable")]:
            column, _, _, evidence = scored[sets[at]]
            join = Join(table, float(scores[at]), names[column], index.names[others[at]], evidence)
            joins.setdefault(join.column, join)
        ranked.append(list(joins.values()))
    return ranked


def _known(
    lake: Lake, query: Query
) -> tuple[list[tuple[int, Positions, Scores, str]], list[_Pairs]]:
    """Return the foreign keys in the graph with their scores, and its inclusion dependencies."""
    keys, inclusions = [], []
    rows = queries.run(lake.view, "discovery/known_joins", table=NamedNode(query.table.entry.iri))
    for column, table, position, evidence, leaves, certainty in sorted(rows, key=lambda r: r[:5]):
        if table not in lake.number_of:
            continue
        other = lake.index.starts[[lake.number_of[table]]] + position
        if evidence == "inclusion":
            shares = np.array([[leaves], [not leaves]], float)
            inclusions.append(_Pairs(column, other, shares[0], shares[1], evidence))
        else:
            score = 1 if evidence == "declared key" else _INFERRED * (certainty or 1)
            keys.append((column, other, np.array([score * (1 if leaves else _REVERSE)]), evidence))
    return keys, inclusions


def _by_values(index: Index, query: Query) -> Iterator[_Pairs]:
    """Count the hashes that each column's sketch shares with every other."""
    for column, record in enumerate(query.table.records):
        hashes = query.table.values[column][:_LOOKED_UP]
        if not len(hashes):
            continue
        limit = hashes[-1] if len(hashes) == _LOOKED_UP else record["limit"]
        subject = record["subject"] if record["type"] == TYPES.index("int") else 0
        salts = {0, int(subject), int(record["salt"])}
        _, holders = index.find("values", distinct(np.concatenate([hashes ^ s for s in salts])))
        hits = np.bincount(holders)
        others = np.flatnonzero(hits >= 2)
        hits, limits = hits[others], np.minimum(index["limit"][others], limit)
        found = hits / np.maximum(hashes.searchsorted(limits, "right"), hits)
        held = hits / np.maximum(index["distinct"][others] * (limits / 2**32), hits)
        keep = np.maximum(found, held) >= _LEAST_SHARE
        yield _Pairs(column, others[keep], found[keep], held[keep], "values")


def _by_links(lake: Lake, query: Query) -> Iterator[_Pairs]:
    """Without sketches, the stored links say how much of the smaller column is in the larger."""
    index, node = lake.index, NamedNode(query.table.entry.iri)
    for column, table, position, share in sorted(
        queries.run(lake.view, "discovery/overlaps", table=node)
    ):
        other = index.starts[[lake.number_of[table]]] + position
        ours, theirs = query.table.records["distinct"][column], index["distinct"][other]
        shared = share * np.minimum(ours, theirs)
        yield _Pairs(column, other, shared / ours, shared / theirs, "values")


def _by_range(index: Index, query: Query) -> Iterator[_Pairs]:
    """Pair integers whose names differ, as `manager_id` and `id` do, by their ranges."""
    others = np.flatnonzero(_may_be_key(index))
    theirs = {
        field: index[field][others] for field in ("minimum", "maximum", "distinct", "uniqueness")
    }
    for column in np.flatnonzero(_may_be_key(query.table.records)).tolist():
        ours = query.table.records[column]
        found, held = _lies_within(ours, theirs), _lies_within(theirs, ours)
        keep = found | held
        yield _Pairs(
            column, others[keep], found[keep].astype(float), held[keep].astype(float), "range"
        )


def _may_be_key(columns: Any) -> NDArray[np.bool_]:
    is_integer = (columns["type"] == TYPES.index("int")) & (columns["distinct"] > 1)
    return is_integer & (columns["is_key_name"] | (columns["minimum"] >= SMALL_INTEGER))


def _lies_within(column: Any, key: Any) -> NDArray[np.bool_]:
    """Only a key that skips no number is known to hold what lies within its range."""
    is_run = (key["maximum"] - key["minimum"] + 1 == key["distinct"]) & (key["uniqueness"] == 1)
    is_inside = (key["minimum"] <= column["minimum"]) & (column["maximum"] <= key["maximum"])
    return is_run & is_inside


def _score(lake: Lake, query: Query, pairs: _Pairs) -> Scores:
    index, ours = lake.index, query.table.records[pairs.column]
    theirs = index.fields(pairs.others)
    size, sizes = ours["distinct"], theirs("distinct")
    forward = _lookup(pairs.found, size, sizes, theirs("uniqueness"))
    reverse = _lookup(pairs.held, sizes, size, ours["uniqueness"])
    agree = names_agree(ours.__getitem__, theirs)
    labels = agree.astype(np.float64)
    if query.has_vectors:
        lengths = np.maximum(theirs("label_length") * ours["label_length"], 1)
        labels = theirs("label").astype(np.float32) @ ours["label"].astype(np.float32) / lengths
    scores = np.maximum(forward, _REVERSE * reverse) * (0.6 + 0.2 * agree + 0.2 * labels.clip(0, 1))
    # Without the names, only covering a counter, or lying far from zero, speaks against chance.
    is_chance = (ours["is_counting"] | theirs("is_counting")) & ~agree
    coverage = np.minimum(size, sizes) / np.maximum(np.maximum(size, sizes), 1)
    is_far = np.minimum(ours["minimum"], theirs("minimum")) >= SMALL_INTEGER
    scores[is_chance] *= _UNNAMED * np.where(is_far, 1, coverage**0.5)[is_chance]
    are_unique = np.minimum(theirs("uniqueness"), ours["uniqueness"]) == 1
    is_scattered = is_far & (ours["is_counting"] != theirs("is_counting"))
    scores[is_chance & are_unique & ~is_scattered] = 0
    scores[(np.minimum(size, sizes) < 2) | ~may_join(ours.__getitem__, theirs)] = 0
    if query.number is not None:
        datasets = lake.dataset_of[index.table_of[pairs.others]]
        scores[datasets != lake.dataset_of[query.number]] *= _ELSEWHERE
    return scores


def _lookup(share: Scores, size: Any, key_size: Any, uniqueness: Any) -> Scores:
    """Score looking up a column of `size` distinct values, of which `share` are in the key."""
    shared = np.maximum(share * size, 1)
    coverage = np.minimum(shared / np.maximum(key_size, 1), 1)
    is_key = 0.3 + 0.3 * uniqueness + 0.4 * (uniqueness > 0.99)
    return share * is_key * (0.8 + 0.2 * coverage) * (1 - 0.5 / shared)
