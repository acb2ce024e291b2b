"""Rows whose parent is absent."""

from collections.abc import Iterator

import numpy as np

from ...sind.joins.matching import ABSENT, AMBIGUOUS, TYPO
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable, Reference

_MOST_ORPHANS = 0.2  # of the rows; with more, an inferred key is in doubt or the parent a sample


def check(table: CheckedTable) -> Iterator[Issue]:
    for reference in table.references:
        yield from _orphans(reference)


def _orphans(reference: Reference) -> Iterator[Issue]:
    column, parent = reference.columns[0], reference.parent
    rule = Rule("reference", (*(each.name for each in reference.columns), parent.name))
    rows = np.flatnonzero(np.isin(reference.how, (ABSENT, AMBIGUOUS, TYPO)) & ~column.is_suspect)
    texts: list[str | None] = [None] * len(rows)
    if len(reference.columns) == 1:
        meant = reference.referenced[0].written(np.maximum(reference.rows[rows], 0)).to_pylist()
        texts = [
            text if how == TYPO else None
            for text, how in zip(meant, reference.how[rows], strict=True)
        ]
    is_rare = len(rows) <= _MOST_ORPHANS * len(reference.rows)
    severity = ERROR if reference.is_stated else WARNING if is_rare else NOTE
    what = f"No row of {parent.name} has this {' and '.join(c.name for c in reference.referenced)}"
    advice = f"Correct the key, or add the row to {parent.name}."
    yield Issue(Kind.ORPHAN, severity, rule, column, what, advice, rows, texts)
