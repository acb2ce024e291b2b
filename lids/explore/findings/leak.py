"""A column that gives an outcome away, as `lids check --target` finds them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...quality.leaks import find_leaks
from ..expressions import cells, literal
from ..sentences import name, share
from ..variables import DATE, TEXT, Ints, Variable
from .conditions import MISSING, Condition, partitions_of, round_quantiles
from .evidence import Evidence
from .finding import EXPLAINED, Finding, Numbers
from .measures import Measure, measures_of
from .significance import group_means

_ROWS, _MOST_COLUMNS = 3000, 120
_OUTCOMES = 8  # columns of two values that are tried beside the focus, where none was given
_BINS = 40
_SHOWN = 0.75  # of the variance, that a column's bins or values have to explain


@dataclass(frozen=True, eq=False)
class Leak(Finding):
    kind = "leak"
    measure: Measure
    column: Variable
    is_by_filling: bool  # it tells by being filled at all

    @property
    def by(self) -> list[Variable]:
        return [self.column]

    @property
    def conditions(self) -> list[Condition]:
        return [Condition(self.column, MISSING)] if self.is_by_filling else []

    def chance(self, evidence: Evidence) -> float:
        measure, column = self.measure, self.column
        groups: Ints = (column.codes >= 0).astype(np.intp)
        if not self.is_by_filling:
            groups = next(partitions_of(column)).codes
        contrast = group_means(measure.standard, groups, measure.known)
        if not self.is_by_filling and contrast @ contrast < _SHOWN * measure.size:
            return 1  # it tells by its last digits, which no chart would show
        # A copy is no luck, however few the independent rows; and drift cannot be one.
        is_copy = contrast @ contrast > 0.999 * measure.size and groups.max() < 8
        chance = evidence.judge.chance(measure, contrast, by=self.by)
        return 0 if is_copy else chance * len(evidence.columns)

    def code(self) -> list[str]:
        own = cells("df", self.column)
        if self.is_by_filling:
            groups = f'{own}.notna().map({{True: "filled", False: "missing"}})'
        elif self._is_curve:
            edges = round_quantiles(np.sort(self.column.values[self.column.codes >= 0]), _BINS)
            groups = f'pd.Series(np.searchsorted({edges}, {own}, "right"), df.index)'
        else:
            groups = own
        values = self.measure.code
        if self.measure.level is None:
            values += ".rank(pct=True)"
        return [
            f"values, groups = {values}.dropna(), {groups}",
            'view = values.groupby(groups, dropna=False).agg(rows="count", mean="mean")',
            *EXPLAINED,
            "rows, there, elsewhere = len(values), explained, np.nan",
            'view = view.nlargest(12, "rows").sort_values("mean", ascending=False)',
        ]

    def chart(self) -> str:
        measure, x = self.measure, literal(self.column.name)
        if self._is_curve:
            y = literal(measure.column.name) if measure.level is None else literal(measure.label)
            return f"scatter(axes(), {cells('df', self.column)}, {measure.code}, {x}, {y})"
        label = (
            measure.label if measure.level is not None else f"mean rank of {measure.column.name}"
        )
        return f"means(axes(), view, {literal(label)}, percent)"

    def say(self, numbers: Numbers) -> str | None:
        own, outcome = name(self.column.name), name(self.measure.column.name)
        how = f"alone it explains {share(numbers['there'])} of the variance"
        if self.is_by_filling:
            how = "it is filled for only one of its values"
        return f"{own} gives {outcome} away: {how}. If it is known only afterwards, it is a leak."

    @property
    def _is_curve(self) -> bool:
        return self.column.is_binned and not self.is_by_filling


def find(evidence: Evidence) -> Iterator[Leak]:
    outcomes = [c for c in evidence.own if c.name in evidence.focus and c.kind not in (DATE, TEXT)]
    if not evidence.subject.is_focus_given:
        # Of two amounts that are the same, it is not known which is the outcome.
        flags = [c for c in evidence.columns if len(c.levels) == 2 and c not in outcomes]
        flags.sort(key=lambda column: -evidence.importance(column))
        outcomes = [c for c in outcomes if c.has_few_values] + flags[:_OUTCOMES]
    said: set[frozenset[str]] = set()
    for outcome in outcomes:
        columns = {c.name: c for c in evidence.own[:_MOST_COLUMNS] if c.name not in evidence.focus}
        if outcome.name not in evidence.focus:  # two flags that agree are merely redundant
            columns = {n: c for n, c in columns.items() if len(c.levels) > 2 or c.profile.missing}
            columns.pop(outcome.name, None)
        for leak in find_leaks(_frame(evidence, outcome, list(columns.values())), outcome.name):
            column, pair = columns[str(leak.column)], frozenset((outcome.name, str(leak.column)))
            if (measures := measures_of(outcome)) and pair not in said:
                said.add(pair)
                yield Leak(measures[0], 1, column, _tells_by_filling(column, leak.score))


def _frame(evidence: Evidence, outcome: Variable, columns: list[Variable]) -> pd.DataFrame:
    """Return one row of each entity that has one outcome. A date or an id can only be filled."""
    rows = evidence.independent_rows(outcome)
    ids = {
        each.column.name
        for each in evidence.entities
        if each.is_anonymous and not each.column.is_ordered
    }
    cells = {
        column.name: np.where(
            column.codes < 0,
            np.nan,
            1
            if column is not outcome and (column.kind == DATE or column.name in ids)
            else column.values
            if column.is_ordered
            else column.codes,
        )
        for column in (*columns, outcome)
    }
    frame = pd.DataFrame(cells).iloc[rows[:: len(rows) // _ROWS + 1]]
    return frame.astype({c.name: "category" for c in (*columns, outcome) if not c.is_ordered})


def _tells_by_filling(column: Variable, score: float) -> bool:
    return column.kind == DATE or (score < 0.85 and bool((column.codes < 0).any()))
