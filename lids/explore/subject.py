"""What is to be explored: a table's usable columns, the focus, and the part that the agent sees."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..errors import LidsError
from ..privacy.kinds import SECRET
from ..tables.words import split_words
from .agent.terms import common_words
from .dependence import CLASSES, association, cells_of, coarse, cross_count
from .table import ExploredTable, find_name
from .variables import CODE, RARE, TEXT, Variable, as_focus, encode

FEWEST_ROWS = 10
MOST_COLUMNS = 24  # that steps can use; the findings look at all
MOST_FOCUS_COLUMNS = 6
SAMPLE_ROWS = 4096

_OUTCOME = re.compile("target|label|class|outcome|result|y|price|sales|revenue|profit|churn")


@dataclass(frozen=True, eq=False)
class Subject:
    source: ExploredTable
    columns: list[Variable]  # on all rows
    focus: list[Variable]
    is_focus_given: bool
    seen: list[Variable]  # those that steps can use, on a sample of the rows; the focus comes first

    @classmethod
    def choose(
        cls,
        source: ExploredTable,
        columns: list[Variable],
        focus: Sequence[Any] = (),
        sample_rows: int = SAMPLE_ROWS,
    ) -> Self:
        chosen = list(dict.fromkeys(_find(source, columns, label) for label in focus))
        if len(chosen) > MOST_FOCUS_COLUMNS:
            raise LidsError(f"An exploration has at most {MOST_FOCUS_COLUMNS} focus columns.")
        changed = {column: as_focus(column) for column in chosen}
        columns, chosen = [changed.get(c, c) for c in columns], list(changed.values())
        size = len(source.frame)
        rows = np.sort(np.random.default_rng(0).choice(size, min(size, sample_rows), replace=False))
        sample = {c: c.take(rows) for c in columns if c in chosen or _tells_something(c)}
        if not sample:
            raise LidsError(f"{source.name} has nothing to explore: no column has a value twice.")
        targets = chosen or [_likely_focus(sample, source)]
        others = _worth_seeing(sample, targets, source)
        seen = [sample[column] for column in (*targets, *others)]
        return cls(source, list(sample), targets, bool(chosen), seen)

    def column(self, at: int) -> Variable:
        """Return all rows of the column that the agent knows by its place."""
        return next(column for column in self.columns if column.profile is self.seen[at].profile)


def usable_columns(source: ExploredTable) -> list[Variable]:
    if len(source.frame) < FEWEST_ROWS:
        raise LidsError(
            f"{source.name} is too small to explore: it has {len(source.frame)} rows, "
            f"and needs {FEWEST_ROWS}."
        )
    encoded = (encode(c, source.frame[c.name], is_key=c.iri in source.keys) for c in source.columns)
    columns = [column for column in encoded if column]
    if not columns:
        raise LidsError(f"{source.name} is too uniform to explore: no column has two values.")
    return columns


def _find(source: ExploredTable, columns: list[Variable], label: Any) -> Variable:
    name = find_name(source.labels, label)
    for column in columns:
        if column.name == name:
            return column
    raise LidsError(f"{label!r} is too uniform to be the focus: it needs two plain values or more.")


def _tells_something(column: Variable) -> bool:
    """Leave out what only identifies rows, and secrets."""
    if column.profile.sensitivity == SECRET:
        return False
    if column.kind not in (CODE, TEXT):
        return True
    is_repeated = column.sizes[column.sizes >= RARE].sum() > 0.2 * column.sizes.sum()
    return is_repeated or (column.kind == TEXT and bool(common_words(column)))


def _likely_focus(sample: dict[Variable, Variable], source: ExploredTable) -> Variable:
    """Take what notebooks predict, or what is named like an outcome, or what most depends on."""
    candidates = [
        column
        for column in sample
        if (column.is_quantity or column.has_few_values)
        and not column.profile.sensitivity
        and column.profile.missing < column.profile.total / 2
    ] or [min(sample, key=lambda column: len(column.levels))]
    candidates = (
        [c for c in candidates if c.profile.iri in source.predicted]
        or [c for c in candidates if any(map(_OUTCOME.fullmatch, split_words(c.name)[-1:]))]
        or candidates
    )[-MOST_COLUMNS:]
    cells = cells_of(list(sample.values())[: 4 * MOST_COLUMNS])

    def promise(column: Variable) -> float:
        ties = association(cross_count(cells, coarse(sample[column], CLASSES)))
        is_last = (
            column.profile is list(sample)[-1].profile
        )  # where tables tend to keep their outcome
        return float(np.minimum(ties, 0.3).mean()) * (1.5 if is_last else 1)

    return max(candidates, key=promise)


def _worth_seeing(
    sample: dict[Variable, Variable], focus: list[Variable], source: ExploredTable
) -> list[Variable]:
    """Return the other columns that bear most on the focus, in the table's order."""
    by_partition: dict[bytes, Variable] = {}
    for column in (*focus, *sample):  # a code and its name would give every view twice
        by_partition.setdefault(sample[column].codes.tobytes(), column)
    others = [column for column in by_partition.values() if column not in focus]
    room = MOST_COLUMNS - len(focus)
    if len(others) <= room:
        return others
    cells = cells_of([sample[column] for column in others])
    ties = [association(cross_count(cells, coarse(sample[each], CLASSES))) for each in focus]
    bonus = [
        0.1 * (column.profile.iri in source.read) + 0.1 * (not column.is_binned)
        for column in others
    ]
    return [others[at] for at in sorted(np.argsort(-(np.max(ties, axis=0) + bonus))[:room])]
