"""Find each table's primary key among its nearly unique columns and sets of columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from ..arrays import EPSILON, Features, Floats, Indices, from_records, group_sum
from ..candidates.kinds import Kind
from ..candidates.name_parts import sounds_like_time
from ..contents import LEADING_ROWS, SEARCHED_ROWS, Contents
from ..findings import Key
from ..schema import Column, Schema
from .column_usage import ColumnUsage
from .context import LIKELY
from .foreign import level_with
from .primary_features import Options, TableOptions
from .uniqueness import NEARLY_UNIQUE, KeyRows, Parts, Uniqueness

# These bound the search at about 150 sets a table.
_LEADING_COLUMNS, _MOST_COLUMNS, _WIDEST = 6, 10, 5
# Set by hand on the relational databases with typos.
_MOST_MISSING = 0.02  # of a key's rows; a typo can turn a short value into a missing one
_TRIES = 8  # of a long table's options, each of which is a sort of a million rows
_MARGIN = 2  # times the duplicates of the first rows, for a key that holds in all


@dataclass
class PrimaryOptions:
    keys: list[Key]
    tables: Indices  # of each option
    features: Features
    rates: Floats  # the share of typos in each column

    def normalised(self, scores: Floats) -> Floats:
        """A table has at most one primary key."""
        return scores / np.maximum(group_sum(scores, self.tables), 1)

    def by_column(self, scores: Floats) -> Features:
        """Return the chance that each column is its table's key, and that it is a part of it."""
        alone, as_part = np.zeros((2, len(self.rates)))
        for key, score in zip(self.keys, scores, strict=True):
            (alone if len(key.columns) == 1 else as_part)[list(key.columns)] += score
        return {"is_primary": alone, "in_primary": as_part}


def key_parts(columns: Sequence[Column], usage: ColumnUsage) -> list[Column]:
    """The columns of a table that a key of several is sought in: the first, and the key-like."""
    usable = [c for c in _usable(columns, usage) if usage.kind[c.number] != Kind.FRACTION]
    if any(usage.is_id[column.number] and column.uniqueness == 1 for column in usable):
        return []
    later = [
        c
        for c in usable[_LEADING_COLUMNS:]
        if usage.is_keylike[c.number] or usage.is_link[c.number] or _is_time(c)
    ]
    later.sort(key=lambda column: column.missing > 0)
    return [*usable[:_LEADING_COLUMNS], *later][:_MOST_COLUMNS]


def primary_options(
    schema: Schema, usage: ColumnUsage, contents: Contents | None
) -> PrimaryOptions:
    """List the possible keys. Without `contents` they have one column each."""
    keys: list[Key] = []
    tables: list[int] = []
    records: list[dict[str, float]] = []
    for number, columns in enumerate(schema.columns_of.values()):
        usable = _usable(columns, usage)
        found: Options = {(c,): Uniqueness.from_graph(c, usage.rate[c.number]) for c in usable}
        rows = None
        if contents and (parts := key_parts(columns, usage)):
            rows = KeyRows({part: usage.rate[part.number] for part in parts}, contents)
            _search(parts, rows, found)
        table = TableOptions(usable, found, usage, rows)
        keys += [
            Key(tuple(c.number for c in each), share=found[each].share) for each in table.possible
        ]
        tables += [number] * len(table.possible)
        records += table.describe()
    return PrimaryOptions(keys, np.array(tables, int), from_records(records), usage.rate)


def choose_primary(
    schema: Schema, options: PrimaryOptions, scores: Floats, contents: Contents | None
) -> list[Key]:
    """Give each table that is likely to have a key its best option that holds up."""
    by_table = defaultdict[int, list[Key]](list)
    for place in np.argsort(-scores, kind="stable").tolist():
        by_table[options.tables[place]].append(
            replace(options.keys[place], score=float(scores[place]))
        )
    chosen = []
    for keys in by_table.values():
        for at in range(min(len(keys), _TRIES)):
            key = keys[at]
            if sum(other.score for other in keys[at:]) < LIKELY:
                break
            parts, share = tuple(schema.columns[n] for n in key.columns), key.share or 0
            if contents and len(parts) > 1 and parts[0].total > SEARCHED_ROWS:
                rates = {part: options.rates[part.number] for part in parts}
                whole = KeyRows(rates, contents, LEADING_ROWS).uniqueness(parts)
                if whole.unexplained(_MARGIN) > _MARGIN * (1 - share):
                    # Its probability passes to the other options, and to there being no key.
                    left = max(1 - key.score, EPSILON)
                    keys[at + 1 :] = [
                        replace(other, score=min(other.score / left, 1)) for other in keys[at + 1 :]
                    ]
                    continue
                share = whole.share
            others = keys[at + 1 : _TRIES]
            # A key that is less likely than not always names what else it could be.
            level = level_with(key, others) or others[: key.score < LIKELY]
            alternatives = tuple(other.columns for other in level)
            chosen.append(replace(key, share=float(share), alternatives=alternatives))
            break
    return chosen


def _is_time(column: Column) -> bool:
    """One typo makes text of a column of dates, so the name counts too."""
    return column.type == "date" or (column.is_text and sounds_like_time(column.name))


def _usable(columns: Sequence[Column], usage: ColumnUsage) -> list[Column]:
    return [
        column
        for column in columns
        if column.is_comparable
        and column.missing <= _MOST_MISSING * column.total
        and not usage.is_row_number[column.number]
    ]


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
