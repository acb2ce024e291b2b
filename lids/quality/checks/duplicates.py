"""Rows and keys that occur twice, where chance does not explain it."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from ...tables.roles import COUNTER_WORDS, KEY_WORDS, Role
from ...tables.words import split_words
from ..arrays import Integers, Mask
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable
from .variants import essence_of

_NEARLY_UNIQUE = 0.95
_FEWEST_ROWS, _FEWEST_COLUMNS = 20, 5
_MOST_COMPARED = 100_000  # rows that agree in half of the columns; more do so by nature
_MOST_LEFT_OUT = 6  # columns that are left out in turn, to see how often the rest agrees

Hashes = NDArray[np.uint64]


def check(table: CheckedTable) -> Iterator[Issue]:
    columns = [column for column in table.columns if column.profile.filled]
    if not columns or table.size < 2 or len(table.columns) < len(table.profiles):
        is_copy = np.zeros(table.size, bool)
    else:
        varied = sorted(columns, key=_chance_of_agreeing)
        halves = [_hash_rows(half) for half in (varied[::2], varied[1::2]) if half]
        hashes = np.sum(halves, axis=0)
        is_copy = _repeats(hashes)
        yield _rows(columns, hashes, is_copy, "Repeats an earlier row")
        # A record that was entered twice has a new number.
        numbers = [c for c in columns if c.profile.role == Role.IDENTIFIER and _is_named_key(c)]
        numbers = [c for c in numbers if c.profile.distinct >= table.size - is_copy.sum()]
        if numbers and len(rest := [c for c in columns if c not in numbers]) >= 3:
            hashes = hashes - _hash_rows(numbers)
            what = f"Repeats an earlier row in all but {numbers[0].name}"
            issue = _rows(rest, hashes, _repeats(hashes) & ~is_copy, what, numbers[0].name)
            if issue.severity != NOTE:
                yield issue
        yield from _near_copies(varied, halves, np.flatnonzero(~is_copy))
    yield from _keys(table, is_copy)


def _hash_rows(columns: Sequence[CheckedColumn], rows: Integers | slice = slice(None)) -> Hashes:
    """A sum of one hash for each cell, so that a column can be taken out again."""
    total = np.zeros(len(columns[0].codes[rows]), np.uint64)
    for column in columns:
        groups = np.where(column.is_missing, np.int32(-1), column.groups)[column.codes[rows]]
        total += pd.util.hash_array(groups + np.int64(column.profile.position << 32))
    return total


def _repeats(hashes: Hashes) -> Mask:
    return pd.Series(hashes).duplicated().to_numpy()


def _pairs(hashes: Hashes) -> float:
    counts = np.unique(hashes, return_counts=True)[1].astype(float)
    return float((counts * (counts - 1)).sum() / 2)


def _rows(
    columns: Sequence[CheckedColumn], hashes: Hashes, is_copy: Mask, what: str, *apart: str
) -> Issue:
    """Where rows repeat by nature, many more of them agree in all columns but one."""
    rule, rows = Rule("distinct rows", apart), np.flatnonzero(is_copy)
    filled = sum((~column.is_missing[column.codes[rows]]).astype(int) for column in columns)
    rows = rows[filled > (len(columns) / 2 if apart else 0)]
    expected = 0.0
    if len(rows):
        exact, varied = _pairs(hashes), sorted(columns, key=_chance_of_agreeing)
        for column in varied[:_MOST_LEFT_OUT]:
            chance = _chance_of_agreeing(column)
            if chance < 0.9:
                near = _pairs(hashes - _hash_rows([column])) - exact
                # Given the others, a column that repeats agrees more often than it does alone.
                odds = max(
                    chance / (1 - chance),
                    0.2 * (column.profile.distinct < 0.9 * (len(hashes) - len(rows))),
                )
                expected = max(expected, near * odds + chance / 20)
        if apart and len(columns) > 1 and varied[0].profile.uniqueness > 0.8:
            # The same remark is made twice, and the few other columns agree by chance.
            echoes = _pairs(_hash_rows(varied[:1])) - exact
            expected = max(expected, echoes * _chance_of_agreeing(varied[1]))
        if np.prod([_chance_of_agreeing(column) for column in columns]) * len(hashes) > 0.01:
            expected = np.inf  # so few combinations are there
    if len(rows) < 10 * expected or pdtrc(max(len(rows) - 1, 0), expected) > 0.01:
        advice = "With so few different values, that can be chance."
        return Issue(Kind.DUPLICATE, NOTE, rule, None, what, advice, rows)
    has_key = any(c.profile.role == Role.IDENTIFIER and c.profile.uniqueness > 0.5 for c in columns)
    severity = ERROR if has_key and not apart else WARNING
    return Issue(Kind.DUPLICATE, severity, rule, None, what, "Keep one of each.", rows)


def _near_copies(
    varied: Sequence[CheckedColumn], halves: list[Hashes], rows: Integers
) -> Iterator[Issue]:
    """Rows that repeat another but for one cell, which is empty or written in another way.

    Two such rows agree in one of the `halves`, which are the hashes of every second column.
    """
    if len(varied) < _FEWEST_COLUMNS or np.prod([*map(_chance_of_agreeing, varied)]) > 1e-9:
        return
    halves = [half[rows] for half in halves]
    found, others = [], 0
    for start, half in enumerate(halves):
        is_shared = pd.Series(half).duplicated(keep=False).to_numpy()
        some, hashes = rows[is_shared], (halves[0] + halves[1])[is_shared]
        for column in varied[1 - start :: 2] if 0 < len(some) <= _MOST_COMPARED else ():
            rest = hashes - _hash_rows([column], some)
            _, first, of_row = np.unique(rest, return_index=True, return_inverse=True)
            later = np.flatnonzero(first[of_row] != np.arange(len(some)))
            pairs = some[later], some[first[of_row[later]]]
            is_same = _may_be_same(column, *pairs)
            found += pairs[0][is_same].tolist()
            others += int(np.count_nonzero(~is_same))
    if len(found) > 2 * others:  # or else rows differ in one cell by nature
        what = "Repeats an earlier row but for one cell, which is empty or written in another way"
        rule, copies = Rule("no near copies", ()), np.unique(found)
        yield Issue(Kind.DUPLICATE, WARNING, rule, None, what, "Keep one of each.", copies)


def _may_be_same(column: CheckedColumn, rows: Integers, others: Integers) -> Mask:
    own, theirs = column.codes[rows], column.codes[others]
    is_same = column.is_missing[own] | column.is_missing[theirs]
    is_same |= column.is_suspect[rows] | column.is_suspect[others]
    if column.is_text and len(rows):
        texts = zip(*(column.texts.take(each).to_pylist() for each in (own, theirs)), strict=True)
        is_same |= [essence_of(a or "") == essence_of(b or "") for a, b in texts]
    return is_same


def _chance_of_agreeing(column: CheckedColumn) -> float:
    size = len(column.codes)
    return max(int(column.counts @ column.counts) - size, 1) / size / (size - 1)


def _is_named_key(column: CheckedColumn) -> bool:
    return not (KEY_WORDS | COUNTER_WORDS).isdisjoint(split_words(column.name)) or (
        column.name.lower().endswith("id")
    )


def _keys(table: CheckedTable, is_copy: Mask) -> Iterator[Issue]:
    keys = {rule.columns: (columns, ERROR) for rule, columns in table.held_rules("unique")}
    if table.primary_key:
        names = tuple(column.name for column in table.primary_key)
        if table.has_stated_key or len(names) == 1:
            keys.setdefault(names, (table.primary_key, ERROR if table.has_stated_key else WARNING))
    elif column := _likely_key(table, is_copy):
        keys.setdefault((column.name,), ([column], WARNING))
    for names, (columns, severity) in keys.items():
        rule = Rule("unique", names, text=f"{' and '.join(names)} names one row")
        table.learn(rule)
        rows = _repeated_keys(columns, is_copy)
        what = f"Repeats the {' and '.join(names)} of an earlier, different row"
        yield Issue(Kind.DUPLICATE, severity, rule, columns[0], what, "Give each its own.", rows)


def _repeated_keys(columns: Sequence[CheckedColumn], is_copy: Mask) -> Integers:
    is_filled = np.all([column.keys() >= 0 for column in columns], axis=0)
    if any(
        column.counts.max(initial=0) == 1 and column.profile.uniqueness == 1 for column in columns
    ):
        return np.zeros(0, np.intp)
    return np.flatnonzero(_repeats(_hash_rows(columns)) & is_filled & ~is_copy)


def _likely_key(table: CheckedTable, is_copy: Mask) -> CheckedColumn | None:
    """The first column that looks like an id, and has a value of its own in nearly every row."""
    rows = table.size - is_copy.sum()
    for column in table.columns:
        is_counter = not COUNTER_WORDS.isdisjoint(split_words(column.name))
        is_first_code = (
            column is table.columns[0] and column.is_text and column.mostly(r"^\S*\pL\S*\d\S*$")
        )
        is_id = column.profile.role == Role.IDENTIFIER and not is_counter
        is_id &= _is_named_key(column) or is_first_code
        if is_id and rows >= _FEWEST_ROWS and column.profile.distinct >= _NEARLY_UNIQUE * rows:
            return column
    return None
