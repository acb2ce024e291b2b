"""Find each table's primary key among its nearly unique columns and sets of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..profiler.hashing import Hashes
from .arrays import Features, Floats, from_records
from .candidates import NEARLY_UNIQUE, Candidates, kind_of
from .catalogue import Catalogue, Column
from .contents import Contents
from .findings import Key
from .names import sounds_like_key
from .primary_features import Roles, Shares, describe_options
from .values import GAP, combine

_LEADING_COLUMNS, _MOST_COLUMNS, _WIDEST = 6, 10, 5
_MOST_GAPS = 0.02
_SEARCHED_ROWS = 60_000
_LEAST_SCORE = 0.005


@dataclass
class PrimaryOptions:
    keys: list[Key]
    features: Features


def key_parts(columns: Sequence[Column]) -> list[Column]:
    """The columns of a table that a key of several is sought in: the first, and the key-like."""
    usable = [column for column in columns if _is_usable(column) and kind_of(column) != 1]
    later = [c for c in usable if sounds_like_key(c.name) or c.type == "date"]
    return list(dict.fromkeys([*usable[:_LEADING_COLUMNS], *later]))[:_MOST_COLUMNS]


def primary_options(
    catalogue: Catalogue, candidates: Candidates, contents: Contents | None
) -> PrimaryOptions:
    """List the possible keys. Without `contents` they have one column each."""
    keys, records = [], []
    roles = Roles(catalogue, candidates)
    for columns in catalogue.columns_of.values():
        usable = [column for column in columns if _is_usable(column)]
        shares: Shares = {(column,): column.uniqueness for column in usable}
        if contents:
            shares |= _distinct_shares(key_parts(columns), contents)
        for parts, record in describe_options(usable, shares, roles):
            keys.append(Key(tuple(column.number for column in parts), share=shares[parts]))
            records.append(record)
    return PrimaryOptions(keys, from_records(records))


def choose_primary(
    catalogue: Catalogue,
    options: PrimaryOptions,
    scores: Floats,
    contents: Contents | None,
    typo_rate: float,
) -> list[Key]:
    """Give each table its best option that holds up, with its share of the table's scores."""
    by_table: dict[str, list[int]] = {}
    for place in np.argsort(-scores, kind="stable").tolist():
        table = catalogue.columns[options.keys[place].columns[0]].table
        by_table.setdefault(table.iri, []).append(place)
    chosen = []
    for places in by_table.values():
        for place in places:
            if scores[place] < _LEAST_SCORE:
                break
            key = options.keys[place]
            columns = [catalogue.columns[number] for number in key.columns]
            share = key.share or 0
            if contents and len(columns) > 1 and columns[0].total > _SEARCHED_ROWS:
                share, before = _distinct_share(contents.rows(columns)), share
                if 1 - share > 2 * (1 - before) + typo_rate / 2:  # it only held in the first rows
                    continue
            score = float(scores[place] / max(scores[places].sum(), 1))
            chosen.append(Key(key.columns, score=score, share=float(share)))
            break
    return chosen


def _is_usable(column: Column) -> bool:
    return column.is_comparable and column.missing <= _MOST_GAPS * column.total


def _distinct_shares(parts: list[Column], contents: Contents) -> Shares:
    parts = sorted(parts, key=lambda column: column.position)
    contents.load(rows=parts)
    rows = {column: contents.rows([column])[:_SEARCHED_ROWS] for column in parts}
    shares: Shares = {(column,): column.uniqueness for column in parts}
    for chosen in _combinations(parts):
        if any(shares.get(subset) == 1 for subset in combinations(chosen, len(chosen) - 1)):
            shares[chosen] = 1.0
        elif np.prod([float(c.distinct) for c in chosen]) >= NEARLY_UNIQUE * chosen[0].total:
            shares[chosen] = _distinct_share(combine(rows[column] for column in chosen))
    return shares


def _combinations(parts: list[Column]) -> Iterator[tuple[Column, ...]]:
    yield from combinations(parts, 2)
    yield from combinations(parts[: _LEADING_COLUMNS + 1], 3)
    for size in range(4, _WIDEST + 1):
        yield from combinations(parts[:_LEADING_COLUMNS], size)


def _distinct_share(keys: Hashes) -> float:
    keys = np.sort(keys[keys != GAP])
    return (1 + np.count_nonzero(keys[1:] != keys[:-1])) / len(keys) if len(keys) else 0.0
