"""Columns that are copied from a parent table, and disagree with it."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from ...tables.words import split_words
from ..arrays import Integers, Mask, sample
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import WARNING
from ..table import CheckedTable, Reference

_MOST_DIFFERING = 0.05  # of the rows; a price at the time of sale differs more often
_FEWEST_ROWS = 10
_COMMONER = 2  # times as many of a parent's rows agree with it as differ, to prove it right


def check(table: CheckedTable) -> Iterator[Issue]:
    for reference in table.references:
        if reference.parent is not table:
            yield from _copies(table, reference)


def _copies(table: CheckedTable, reference: Reference) -> Iterator[Issue]:
    parent, matched = reference.parent, np.flatnonzero(reference.rows >= 0)
    probe = sample(matched, 200)
    keys = [column for each in table.references for column in each.columns]
    for column in table.columns:
        if column in reference.columns or column.profile.distinct < 2:
            continue
        for original in parent.columns:
            is_alike = (column.is_text, column.is_date) == (original.is_text, original.is_date)
            if not is_alike or original in reference.referenced or not _may_copy(column, original):
                continue
            is_compared, differs = _compare(column, original, probe, reference.rows[probe])
            if is_compared.sum() < _FEWEST_ROWS or differs.sum() > 0.2 * is_compared.sum():
                continue
            is_compared, differs = _compare(column, original, matched, reference.rows[matched])
            commonest = np.bincount(column.codes[matched[is_compared]]).max()
            most = max(_MOST_DIFFERING * is_compared.sum(), 1)
            if differs.sum() > min(most, 0.12 * (is_compared.sum() - commonest)):
                continue
            name = f"{parent.name}.{original.name}"
            rule = Rule("copy", (column.name, name), text=f"{column.name} is a copy of {name}")
            column.is_withheld |= original.is_withheld
            if not table.learn(rule):
                continue
            suspects = matched[
                column.is_suspect[matched] & (original.keys()[reference.rows[matched]] >= 0)
            ]
            if not reference.is_loose:
                meant = original.written(reference.rows[suspects]).to_pylist()
                table.suggest(column, suspects, meant)
            rows = matched[differs]
            texts = original.written(reference.rows[rows]).to_pylist()
            # Where a parent's rows keep differing from it, they may have their own name for it.
            agreeing = np.bincount(
                reference.rows[matched[is_compared & ~differs]], minlength=parent.size
            )
            differing = np.bincount(reference.rows[rows], minlength=parent.size)
            is_rare = (differing == 1) | (agreeing >= _COMMONER * differing)
            is_proven = is_rare[reference.rows[rows]] & (column not in keys)
            is_proven &= not reference.is_loose
            texts = [
                text if proven else None for text, proven in zip(texts, is_proven, strict=True)
            ]
            what, advice = f"Differs from {name}, of which it is a copy", "Update one of the two."
            yield Issue(Kind.DEPENDENCY, WARNING, rule, column, what, advice, rows, texts)
            break


def _may_copy(column: CheckedColumn, original: CheckedColumn) -> bool:
    """Dates and small numbers agree by chance or by habit, so their names have to agree too."""
    own, theirs = split_words(column.name), split_words(original.name)
    return column.is_text or set(own) <= set(theirs) or set(theirs) <= set(own)


def _compare(
    column: CheckedColumn, original: CheckedColumn, rows: Integers, parents: Integers
) -> tuple[Mask, Mask]:
    """Tell where both cells are sound, and where they then differ."""
    own, theirs = column.codes[rows], original.codes[parents]
    is_compared = ~(column.is_missing[own] | column.is_suspect[rows])
    is_compared &= ~(original.is_missing[theirs] | original.is_suspect[parents])
    if column.is_text:
        is_equal = pc.equal(column.texts.take(own), original.texts.take(theirs))
        return is_compared, is_compared & ~is_equal.to_numpy(zero_copy_only=False)
    is_equal = np.isclose(column.values[own], original.values[theirs], rtol=1e-12, atol=0)
    return is_compared, is_compared & ~is_equal
