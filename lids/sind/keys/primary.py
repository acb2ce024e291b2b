"""Find each table's primary key among its nearly unique columns and sets of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..arrays import Features, Floats, from_records
from ..candidates.features import kind_of
from ..candidates.names import sounds_like_key, sounds_like_time
from ..contents import LEADING_ROWS, Contents
from ..findings import Key
from ..schema import Column, Schema
from .column_usage import Roles
from .primary_features import Options, TableOptions
from .uniqueness import NEARLY_UNIQUE, SEARCHED_ROWS, KeyRows, Parts, Uniqueness

_LEADING_COLUMNS, _MOST_COLUMNS, _WIDEST = 6, 10, 5
_MOST_GAPS = 0.02
_LEAST_SCORE, _LEAST_TOTAL, _TRIES = 0.1, 0.2, 8


@dataclass
class PrimaryOptions:
    keys: list[Key]
    features: Features
    rates: Floats  # the share of typos in each column


def key_parts(columns: Sequence[Column], roles: Roles) -> list[Column]:
    """The columns of a table that a key of several is sought in: the first, and the key-like."""
    usable = [column for column in columns if _is_usable(column) and kind_of(column) != 1]
    if any(roles.is_id[column.number] and column.uniqueness == 1 for column in usable):
        return []
    later = [c for c in usable if sounds_like_key(c.name) or _is_time(c)]
    later.sort(key=lambda column: column.missing > 0)
    return list(dict.fromkeys([*usable[:_LEADING_COLUMNS], *later]))[:_MOST_COLUMNS]


def primary_options(schema: Schema, roles: Roles, contents: Contents | None) -> PrimaryOptions:
    """List the possible keys. Without `contents` they have one column each."""
    keys: list[Key] = []
    records: list[dict[str, float]] = []
    for columns in schema.columns_of.values():
        usable = [column for column in columns if _is_usable(column)]
        found: Options = {(c,): Uniqueness.from_graph(c, roles.rate[c.number]) for c in usable}
        rows = None
        if contents and (parts := key_parts(columns, roles)):
            rows = KeyRows({part: roles.rate[part.number] for part in parts}, contents)
            _search(parts, rows, found)
        table = TableOptions(usable, found, roles, rows)
        keys += [
            Key(tuple(c.number for c in each), share=found[each].share) for each in table.possible
        ]
        records += table.describe()
    return PrimaryOptions(keys, from_records(records), roles.rate)


def choose_primary(
    schema: Schema,
    options: PrimaryOptions,
    scores: Floats,
    contents: Contents | None,
) -> list[Key]:
    """Give each table its best option that holds up, with its share of the table's scores."""
    by_table: dict[str, list[int]] = {}
    for place in np.argsort(-scores, kind="stable").tolist():
        table = schema.columns[options.keys[place].columns[0]].table
        by_table.setdefault(table.iri, []).append(place)
    chosen = []
    for places in by_table.values():
        for place in places[:_TRIES]:
            key = options.keys[place]
            score = float(scores[place] / max(scores[places].sum(), _LEAST_TOTAL))
            if score < _LEAST_SCORE:
                break
            parts, share = tuple(schema.columns[n] for n in key.columns), key.share or 0
            if contents and len(parts) > 1 and parts[0].total > SEARCHED_ROWS:
                rates = {part: options.rates[part.number] for part in parts}
                whole = KeyRows(rates, contents, LEADING_ROWS).uniqueness(parts)
                if whole.unexplained(2) > 2 * (1 - share):  # it only held in the first rows
                    continue
                share = whole.share
            chosen.append(Key(key.columns, score=score, share=float(share)))
            break
    return chosen


def _is_time(column: Column) -> bool:
    """One typo makes text of a column of dates, so the name counts too."""
    return column.type == "date" or (column.is_text and sounds_like_time(column.name))


def _is_usable(column: Column) -> bool:
    return column.is_comparable and column.missing <= _MOST_GAPS * column.total


def _search(parts: list[Column], rows: KeyRows, found: Options) -> None:
    """Add the sets of `parts` that could be unique."""
    parts = sorted(parts, key=lambda column: column.position)
    for part in parts:
        if found[(part,)].by_typos and part.total <= SEARCHED_ROWS:
            found[(part,)] = rows.uniqueness((part,))
    for chosen in _combinations(parts):
        subsets = (found.get(subset) for subset in combinations(chosen, len(chosen) - 1))
        if any(subset and subset.share == 1 for subset in subsets):
            found[chosen] = Uniqueness(1.0)
        elif np.prod([float(c.distinct) for c in chosen]) >= NEARLY_UNIQUE * chosen[0].total:
            found[chosen] = rows.uniqueness(chosen)


def _combinations(parts: list[Column]) -> Iterator[Parts]:
    yield from combinations(parts, 2)
    yield from combinations(parts[: _LEADING_COLUMNS + 1], 3)
    for size in range(4, _WIDEST + 1):
        yield from combinations(parts[:_LEADING_COLUMNS], size)
