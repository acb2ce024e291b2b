"""What is to be explored: a table's usable columns, the focus, and the part that the agent sees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..errors import LidsError
from ..privacy.kinds import SECRET
from .agent.terms import common_words
from .dependence import CLASSES, association, cells_of, coarse, cross_count, rank_correlation
from .meaning import MeaningModel, Uses
from .table import ExploredTable, find_name
from .variables import CODE, RARE, TEXT, Ints, Variable, as_focus, coordinates, encode

FEWEST_ROWS = 10
MOST_COLUMNS = 24  # that steps can use; the findings look at all
MOST_FOCUS_COLUMNS = 6
SAMPLE_ROWS = 4096
_NEARLY_CONSTANT = 0.95  # of the rows, in one bin
_NEAR_COPY = 0.98  # a rank correlation


@dataclass(frozen=True, eq=False)
class Subject:
    source: ExploredTable
    encoded: list[Variable]  # all columns that vary, on all rows
    columns: list[Variable]  # those of them that tell something
    uses: dict[str, Uses]  # what analysts tend to do with each, by its name
    focus: list[Variable]
    is_focus_given: bool
    seen: list[Variable]  # those that steps can use, on a sample of the rows; the focus comes first

    @classmethod
    def choose(
        cls,
        source: ExploredTable,
        columns: list[Variable],
        meaning: MeaningModel,
        focus: Sequence[Any] = (),
        most_rows: int = SAMPLE_ROWS,
    ) -> Self:
        # A parent's columns must not move the table's own from their places, such as the last.
        own = [column for column in columns if column.profile.table == source.table]
        uses = meaning.predict(columns) | (meaning.predict(own) if own else {})
        return cls(source, columns, columns, uses, [], False, []).refocused(focus, most_rows)

    def refocused(self, focus: Sequence[Any], most_rows: int = SAMPLE_ROWS) -> Self:
        source, columns, uses = self.source, self.encoded, self.uses
        chosen = list(dict.fromkeys(_find(source, columns, label) for label in focus))
        if len(chosen) > MOST_FOCUS_COLUMNS:
            raise LidsError(f"An exploration has at most {MOST_FOCUS_COLUMNS} focus columns.")
        changed = {column: as_focus(column) for column in chosen}
        columns, chosen = [changed.get(c, c) for c in columns], list(changed.values())
        rows = sample_rows(len(source.frame), most_rows)
        sample = {c: c.take(rows) for c in columns if c in chosen or _tells_something(c)}
        if not sample:
            raise LidsError(f"{source.name} has nothing to explore: no column has a value twice.")
        targets = chosen or [_likely_focus(sample, source, uses)]
        others = _worth_seeing(sample, targets, source, uses)
        seen = [sample[column] for column in (*targets, *others)]
        return type(self)(source, columns, list(sample), uses, targets, bool(chosen), seen)

    def column(self, at: int) -> Variable:
        """Return all rows of the column that the agent knows by its place."""
        return self.named(self.seen[at].name)

    def named(self, name: str) -> Variable:
        return next(column for column in self.columns if column.name == name)


def sample_rows(size: int, most: int) -> Ints:
    """Return some rows in their order, the same ones each time."""
    return np.sort(np.random.default_rng(0).choice(size, min(size, most), replace=False))


def usable_columns(source: ExploredTable) -> list[Variable]:
    if len(source.frame) < FEWEST_ROWS:
        raise LidsError(
            f"{source.name} is too small to explore: it has {len(source.frame)} rows, "
            f"and needs {FEWEST_ROWS}."
        )
    encoded = (encode(c, source.frame[c.name], is_key=c.iri in source.keys) for c in source.columns)
    columns = [replace(c, real_names=source.real_names.get(c.name, {})) for c in encoded if c]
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


def _likely_focus(
    sample: dict[Variable, Variable], source: ExploredTable, uses: dict[str, Uses]
) -> Variable:
    """Take what this table's notebooks predict, or else what those of others would."""
    candidates = [
        column
        for column in sample
        if (column.is_quantity or column.has_few_values)
        and not column.profile.sensitivity
        and column.profile.missing < column.profile.total / 2
        and column.profile.table == source.table
        and (len(column.levels) == 2 or column.sizes.max() < _NEARLY_CONSTANT * column.sizes.sum())
    ] or [min(sample, key=lambda column: len(column.levels))]
    candidates = [c for c in candidates if c.profile.iri in source.predicted] or candidates
    places = coordinates(sample)
    candidates = [c for c in candidates if c.name not in places] or candidates
    likely = {c: uses[c.name].predicted for c in candidates}
    columns = list(sample)[: 4 * MOST_COLUMNS]
    cells = cells_of([sample[column] for column in columns])

    def promise(column: Variable) -> float:
        """There has to be something to say about it."""
        ties = association(cross_count(cells, coarse(sample[column], CLASSES)))
        strongest = max(
            (tie for c, tie in zip(columns, ties, strict=True) if c is not column), default=0
        )
        return likely[column] * (0.2 + min(strongest, 0.4))

    return max(sorted(likely, key=likely.__getitem__)[-5:], key=promise)


def _worth_seeing(
    sample: dict[Variable, Variable],
    focus: list[Variable],
    source: ExploredTable,
    uses: dict[str, Uses],
) -> list[Variable]:
    """Return the other columns that bear most on the focus, in the table's order."""
    by_partition: dict[bytes, Variable] = {}
    # A code and its name would give every view twice.
    for column in (*focus, *sorted(sample, key=lambda column: -uses[column.name].grouped)):
        by_partition.setdefault(sample[column].codes.tobytes(), column)
    others = [c for c in sample if c in by_partition.values() and c not in focus]
    amounts = [sample[column].values for column in focus if column.is_quantity]
    others = [
        column
        for column in others
        if not column.is_quantity
        or all(abs(rank_correlation(sample[column].values, own)) < _NEAR_COPY for own in amounts)
    ]
    room = MOST_COLUMNS - len(focus)
    if len(others) <= room:
        return others
    cells = cells_of([sample[column] for column in others])
    ties = [association(cross_count(cells, coarse(sample[each], CLASSES))) for each in focus]
    bonus = [
        0.1 * (column.profile.iri in source.read) + 0.25 * uses[column.name].grouped
        for column in others
    ]
    return [others[at] for at in sorted(np.argsort(-(np.max(ties, axis=0) + bonus))[:room])]
