"""Rows whose parent is absent."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from ...sind.joins.matching import ABSENT, AMBIGUOUS, TYPO
from ...wording import listed
from ..arrays import Integers, Mask, matches, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable, Reference

_MOST_ORPHANS = 0.2  # of the rows; with more, an inferred key is in doubt or the parent a sample
_COMPARED_ROWS = 20_000
_BETWEEN_KEYS = r"[\s,;|]+"


def check(table: CheckedTable) -> Iterator[Issue]:
    for reference in table.references:
        yield from _orphans(reference)


def _orphans(reference: Reference) -> Iterator[Issue]:
    parent, rows = reference.parent, _unmatched(reference)
    rule = Rule("reference", (*(each.name for each in reference.columns), parent.name))
    column = _likeliest_culprit(reference, rows)
    rows = rows[~column.is_suspect[rows]]
    texts: list[str | None] = [None] * len(rows)
    if is_single := len(reference.columns) == 1:
        rows = rows[reference.is_stated | ~_lists_keys(reference, rows)]
        meant = reference.referenced[0].written(np.maximum(reference.rows[rows], 0)).to_pylist()
        texts = [
            text if how == TYPO else None
            for text, how in zip(meant, reference.how[rows], strict=True)
        ]
    is_rare = len(rows) <= _MOST_ORPHANS * len(reference.rows)
    severity = ERROR if reference.is_stated else WARNING if is_rare else NOTE
    what = f"No row of {parent.name} has this {listed(c.name for c in reference.referenced)}"
    advice = f"Correct the key, or add the row to {parent.name}."
    if severity == WARNING and not is_single and _are_known_elsewhere(reference, rows):
        severity, advice = NOTE, f"Other tables have them too, so {parent.name} may be partial."
    yield Issue(Kind.ORPHAN, severity, rule, column, what, advice, rows, texts)


def _unmatched(reference: Reference) -> Integers:
    return np.flatnonzero(np.isin(reference.how, (ABSENT, AMBIGUOUS, TYPO)))


def _likeliest_culprit(reference: Reference, rows: Integers) -> CheckedColumn:
    """Of a key's columns, the one whose values the parent lacks most often, or else the finest."""

    def suspicion(pair: tuple[CheckedColumn, CheckedColumn]) -> tuple[int, int]:
        own, theirs = pair
        is_absent = pc.invert(pc.is_in(own.texts, theirs.texts)).to_numpy(zero_copy_only=False)
        return int(is_absent[own.codes[rows]].sum()), own.profile.distinct

    if len(reference.columns) == 1 or not len(rows):
        return reference.columns[0]
    return max(zip(reference.columns, reference.referenced, strict=True), key=suspicion)[0]


def _lists_keys(reference: Reference, rows: Integers) -> Mask:
    """Tell which rows hold several of the parent's keys in one cell, as "50, 51" does."""
    (column,), (referenced,) = reference.columns, reference.referenced
    places = np.unique(column.codes[rows])
    places = places[matches(column.texts.take(places), _BETWEEN_KEYS)]
    known = set(referenced.texts.to_pylist()) if len(places) else set()
    texts = column.texts.take(places).to_pylist()
    is_list = [known.issuperset(re.split(_BETWEEN_KEYS, text)) for text in texts]
    return np.isin(column.codes[rows], places[np.array(is_list, bool)])


def _are_known_elsewhere(reference: Reference, rows: Integers) -> bool:
    """Whether other tables refer to most of these absent rows, which no typo would explain."""

    def keys_of(each: Reference, rows: Integers) -> list[tuple[str, ...]]:
        some = sample(rows, _COMPARED_ROWS)
        own = dict(zip(each.referenced, each.columns, strict=True))
        return list(
            zip(*(own[c].written(some).to_pylist() for c in reference.referenced), strict=True)
        )

    elsewhere = {
        key
        for _, other in reference.parent.referrers
        if other is not reference and set(other.referenced) == set(reference.referenced)
        for key in keys_of(other, _unmatched(other))
    }
    own = keys_of(reference, rows)
    return 2 * sum(key in elsewhere for key in own) > len(own)
