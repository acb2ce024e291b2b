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
from .names import Names, sounds_like_key
from .values import GAP, combine

_LEADING_COLUMNS, _MOST_COLUMNS, _WIDEST = 6, 10, 5
_MOST_GAPS = 0.02
_SEARCHED_ROWS = 60_000
_LEAST_SCORE = 0.02

Shares = dict[tuple[Column, ...], float]  # of the rows that differ in these columns


@dataclass
class PrimaryOptions:
    keys: list[Key]
    features: Features


def key_parts(columns: Sequence[Column]) -> list[Column]:
    """The columns of a table that a key of several is sought in: the first, and the key-like."""
    usable = [column for column in columns if _is_usable(column)]
    later = [c for c in usable if sounds_like_key(c.name) or c.type == "date"]
    return list(dict.fromkeys([*usable[:_LEADING_COLUMNS], *later]))[:_MOST_COLUMNS]


def primary_options(
    catalogue: Catalogue, candidates: Candidates, contents: Contents | None
) -> PrimaryOptions:
    """List the possible keys. Without `contents` they have one column each."""
    keys, records = [], []
    incoming, outgoing = _references(candidates, len(catalogue.columns))
    for columns in catalogue.columns_of.values():
        usable = [column for column in columns if _is_usable(column)]
        if not usable:
            continue
        shares: Shares = {(column,): column.uniqueness for column in usable}
        if contents:
            shares |= _distinct_shares(key_parts(columns), contents)
        names = Names(columns)
        options = [parts for parts, share in shares.items() if share >= NEARLY_UNIQUE]
        for parts in options:
            numbers = [column.number for column in parts]
            places = [number - columns[0].number for number in numbers]
            keys.append(Key(tuple(numbers), share=shares[parts]))
            records.append(
                _describe(parts, shares, usable, candidates.typo_rate)
                | {
                    "keylike": names.is_keylike[places].mean(),
                    "last_keylike": names.is_keylike[places[-1]],
                    "other_keylike": names.is_keylike.sum() - names.is_keylike[places].sum(),
                    "like_table": names.like_table[places].max(),
                    "least_referenced": incoming[numbers].min(),
                    "most_referenced": incoming[numbers].max(),
                    "behind_most_referenced": max(incoming[c.number] for c in columns)
                    - incoming[numbers].max(),
                    "least_referring": outgoing[numbers].min(),
                    "most_referring": outgoing[numbers].max(),
                    "first_referring": outgoing[columns[0].number],
                    "next_referring": outgoing[numbers[-1] + 1]
                    if places[-1] + 1 < len(columns)
                    else -1,
                }
            )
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
                if share < before - 0.001 - typo_rate / 2:  # it only held in the first rows
                    continue
            score = float(scores[place] / max(scores[places].sum(), 1))
            chosen.append(Key(key.columns, score=score, share=share))
            break
    return chosen


def _is_usable(column: Column) -> bool:
    return column.is_comparable and column.missing <= _MOST_GAPS * column.total


def _references(candidates: Candidates, size: int) -> tuple[Floats, Floats]:
    """For each column, how plainly others refer to it, and how plainly it refers to a key."""
    incoming, outgoing = np.zeros((2, size))
    if len(candidates):
        each = candidates.features
        # Shared text is evidence in itself; shared numbers need a name to go with them.
        is_text = (each["dependent_kind"] == 3) & (each["dependent_real_distinct"] > 4)
        strength = np.maximum(each["name_affinity"] ** 2, 0.6 * is_text) * each["real_containment"]
        strength *= (each["same_table"] == 0) & (each["real_containment"] > 0.7)
        np.maximum.at(incoming, candidates.referenced, strength)
        is_key = candidates.could_be_key() * (0.5 + each["referenced_like_table"] / 2)
        np.maximum.at(outgoing, candidates.dependent, strength * is_key)
    return incoming, outgoing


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


def _describe(
    parts: tuple[Column, ...],
    shares: Shares,
    usable: list[Column],
    typo_rate: float,
) -> dict[str, float]:
    share, size, rows = shares[parts], len(parts), parts[0].total
    ranks = [usable.index(column) for column in parts]
    without = [shares.get(subset, 0) for subset in combinations(parts, size - 1)]
    kinds = [kind_of(column) for column in parts]
    before = usable[: ranks[0]]
    following = usable[ranks[-1] + 1] if ranks[-1] + 1 < len(usable) else None
    return {
        "size": size,
        "rows": rows,
        "width": len(usable),
        "duplicates": 1 - share,
        "duplicate_rows": (1 - share) * rows,
        "duplicates_over_rate": (1 - share) / (typo_rate + 0.002),
        "typo_rate": typo_rate,
        "best_subset": max(without),
        "gain": share - max(without),
        "gain_over_duplicates": (share - max(without)) / (1 - max(without) + 0.5 / rows),
        "without_last": without[0],
        "first_rank": ranks[0],
        "skipped": ranks[-1] + 1 - size,
        "left_over": len(usable) - size,
        "first_uniqueness": usable[0].uniqueness,
        "best_before": max((column.uniqueness for column in before), default=0),
        "most_unique_part": max(column.uniqueness for column in parts),
        "least_distinct": min(column.distinct for column in parts),
        "gaps": max(column.missing for column in parts) / rows,
        "floats": kinds.count(1),
        "dates": kinds.count(2),
        "integers": kinds.count(0) / size,
        "last_kind": kinds[-1],
        "next_kind": kind_of(following) if following else -1,
    }
