"""Much of the table in one value of a column, or much of an amount in a few rows or groups."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...wording import counted
from ..derived import is_rate
from ..design import Entity
from ..expressions import cells, literal
from ..sentences import level, name, share
from ..sentences import numbers as written
from ..variables import CATEGORY, CODE, CONTINUOUS, Variable
from .conditions import Condition
from .evidence import Evidence
from .finding import Finding, Numbers
from .measures import Measure

_LEAD, _LEAST_SHARE = 1.7, 0.15  # times the next value's rows; of all rows
_TOP, _MOST_OF_IT = 0.1, 0.55  # of the rows or groups, and of the total that they have to hold
_FEWEST_GROUPS, _FEWEST_ROWS = 20, 100
_SHUFFLES = 30
_AMOUNTS = 4  # the likeliest outcomes, which are summed by each column of many values


@dataclass(frozen=True, eq=False)
class Dominance(Finding):
    kind = "concentration"
    condition: Condition
    lead: float  # the z by which it has more rows than the next value

    @property
    def by(self) -> list[Variable]:
        return [self.condition.column]

    @property
    def conditions(self) -> list[Condition]:
        return [self.condition]

    def chance(self, evidence: Evidence) -> float:
        return len(evidence.columns) * len(self.by[0].levels) * math.exp(-(self.lead**2) / 2)

    def code(self) -> list[str]:
        return [
            f'view = {cells("df", self.by[0])}.value_counts().to_frame("rows")',
            'view["mean"] = view["rows"] / view["rows"].sum()',
            f'view["marked"] = view.index == {literal(self.condition.term)}',
            'rows, (there, elsewhere) = view["rows"].iloc[0], view["mean"].iloc[:2]',
            "view = view.head(12)",
        ]

    def chart(self) -> str:
        return 'means(axes(), view, "share of the rows", percent)'

    def say(self, numbers: Numbers) -> str | None:
        view, column = numbers["view"], self.by[0]
        if not view["marked"].iloc[0]:
            return None
        own, other = written(numbers["there"], numbers["elsewhere"], percent=True)
        which = "rows that have it" if column.profile.missing else "rows"
        return (
            f"{self.condition.text} in {own} of the {which} ({int(numbers['rows']):,}), far ahead "
            f"of the next of its {len(column.levels):,} values, {level(column, view.index[1])} "
            f"({other})."
        )


@dataclass(frozen=True, eq=False)
class Pareto(Finding):
    """An amount by rows or by a key; or with no measure, the rows by a key."""

    kind = "concentration"
    key: Variable | None
    bound: float = 0  # a description of one column is not a matter of luck

    @property
    def by(self) -> list[Variable]:
        return [self.key] if self.key else []

    def chance(self, evidence: Evidence) -> float:
        return self.bound

    def code(self) -> list[str]:
        amounts = f"{self.measure.code}.dropna()" if self.measure else ""
        if self.key:
            key = cells("df", self.key)
            amounts = f"{amounts}.groupby({key}).sum()" if amounts else f"{key}.value_counts()"
        return [
            f"amounts = np.sort({amounts})[::-1]",
            "held = np.append(0, amounts.cumsum() / amounts.sum())",
            f"rows = round({_TOP} * len(amounts))",
            "there, elsewhere = held[rows], 1 - held[rows]",
            "top = np.linspace(0, 1, 101)",
            "held = held[(top * len(amounts)).round().astype(int)]",
            'view = pd.DataFrame({"top": top, "held": held})',
        ]

    def chart(self) -> str:
        among = f"values of {self.key.name}" if self.key else "rows"
        what = f"all {self.measure.column.name}" if self.measure else "all rows"
        return f"lorenz(axes(), view, {literal(among)}, {literal(what)}, {_TOP}, there)"

    def say(self, numbers: Numbers) -> str | None:
        if not numbers["there"] >= _MOST_OF_IT - 0.05:
            return None
        count = int(numbers["rows"])
        top = f"{counted(count, 'value')} of {name(self.key.name)}" if self.key else counted(count)
        what = f"the total of {self.measure.noun}" if self.measure else "the rows"
        return f"the top {top}, a tenth of them, hold {share(numbers['there'])} of {what}."


def find(evidence: Evidence) -> Iterator[Finding]:
    keys = [c for c in evidence.columns if not c.is_ordered and len(c.levels) >= _FEWEST_GROUPS]
    amounts = [each for each in evidence.measures if _is_amount(each)]
    for measure in amounts[:_AMOUNTS]:
        for key in (key for key in keys if evidence.can_explain(key, measure.column)):
            others = evidence.judge.dependences(measure)
            if all(isinstance(each, Entity) and each.column.name == key.name for each in others):
                yield from _by_key(measure, key, _AMOUNTS * len(keys))
    if evidence.subject.is_focus_given:
        return  # how one column is spread says nothing of what goes with the focus
    for column in evidence.columns:
        if column.kind in (CATEGORY, CODE) and len(column.levels) > 2:
            yield from _dominance(column, evidence)
    for key in keys:
        if (held := _held(key.sizes.astype(float))) >= _MOST_OF_IT:
            yield Pareto(None, 0.5 * held, key)
    for measure in amounts:
        values = measure.column.values[measure.known]
        if (held := _held(values)) >= _MOST_OF_IT and (values > 0).mean() > 0.5:
            yield Pareto(measure, 0.6 * held, None)


def _dominance(column: Variable, evidence: Evidence) -> Iterator[Dominance]:
    (first, second), rows = column.sizes[:2].tolist(), column.sizes.sum()
    if first >= _LEAD * second and first >= _LEAST_SHARE * rows:
        condition = Condition(column, "==", column.value(0))
        # Rows of one entity are one observation of what is the same in all of them.
        inside = np.where(condition.mask, 1 - first / rows, -first / rows)
        ids = [e for e in evidence.entities if e.is_anonymous and e.column.name != column.name]
        effect = max([1, *(entity.effect(np.ones(len(inside)), inside) for entity in ids)])
        lead = (first - second) / ((first + second) * effect) ** 0.5
        # Nearly one value throughout is for the overview to say.
        yield Dominance(
            None, min((first - second) / rows, 2 * (1 - first / rows)) ** 0.5, condition, lead
        )


def _by_key(measure: Measure, key: Variable, tests: int) -> Iterator[Pareto]:
    """A few large rows would concentrate any key, so the key has to beat shuffled amounts."""
    known = measure.known & (key.codes >= 0)
    codes, values = (
        np.unique(key.codes[known], return_inverse=True)[1],
        measure.column.values[known],
    )
    if not len(codes) or codes.max() < _FEWEST_GROUPS or len(codes) < 3 * codes.max():
        return
    if (held := _held(np.bincount(codes, values))) < _MOST_OF_IT:
        return
    rng = np.random.default_rng(0)
    shuffled = [_held(np.bincount(codes, rng.permutation(values))) for _ in range(_SHUFFLES)]
    excess = held - np.mean(shuffled)
    if excess > _TOP:
        z = excess / max(np.std(shuffled), 1e-3) / 1.5  # the spread is known only roughly
        yield Pareto(measure, 0.9 * held, key, tests * math.exp(-(z**2) / 2))


def _is_amount(measure: Measure) -> bool:
    column = measure.column
    is_number = column.kind == CONTINUOUS and measure.size >= _FEWEST_ROWS and not column.parts
    return is_number and not is_rate(column) and bool(np.nanmin(column.values) >= 0)


def _held(amounts: Any) -> float:
    top = np.sort(amounts)[::-1][: round(_TOP * len(amounts))]
    return float(top.sum() / (amounts.sum() or 1))
