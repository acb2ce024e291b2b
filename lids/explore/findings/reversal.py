"""Simpson's paradox: a tie that goes one way in all rows, and the other way in each group."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..expressions import cells, literal
from ..sentences import level, name
from ..variables import Floats, Variable
from .conditions import FEWEST_ROWS, Condition, round_quantiles
from .evidence import Evidence
from .finding import Finding, Numbers
from .measures import Measure, measures_of
from .significance import centred, group_means, needed

_MOST_GROUPS, _MOST_COLUMNS, _ROWS = 8, 40, 16_000
_LEAST_TIE = 0.08  # a correlation, overall and within the groups alike


@dataclass(frozen=True, eq=False)
class Reversal(Finding):
    kind = "reversal"
    measure: Measure
    cause: Measure  # a quantity, or a column of two values
    key: Variable
    tests: int

    @property
    def by(self) -> list[Variable]:
        return [self.cause.column, self.key]

    @property
    def conditions(self) -> list[Condition]:
        column = self.cause.column
        if self.cause.level is not None:
            return [Condition(column, "==", column.value(self.cause.level))]
        return [
            Condition(column, ">=", round_quantiles(np.sort(column.values[self.cause.known]), 2)[0])
        ]

    def chance(self, evidence: Evidence) -> float:
        known, scores = (
            self.measure.known & self.cause.known & (self.key.codes >= 0),
            self.cause.ranks,
        )
        overall = centred(scores, known)
        within = overall - group_means(overall, self.key.codes + 1, known)
        if (overall @ self.measure.ranks) * (within @ self.measure.ranks) >= 0:
            return 1
        judge, groups = evidence.judge, self.key.codes + 1
        # That the two disagree is the claim, so the weaker need not stand up to every test.
        weaker, stronger = sorted(
            (
                judge.chance(self.measure, each, groups=groups, among=known)
                for each in (overall, within)
            ),
            reverse=True,
        )
        return max(weaker * self.tests**0.5, stronger * self.tests)

    def code(self) -> list[str]:
        condition, other = self.conditions[0], self._other
        sides = f"{{True: {literal(self._short(condition))}, False: {literal(self._short(other))}}}"
        return [
            f"values = {self.measure.code}.dropna()",
            f"inside = ({condition.code})[{cells('df', self.cause.column)}.notna()]",
            "overall = values.groupby(inside).mean()",
            "rows = values.groupby(inside).count().loc[True]",
            "there, elsewhere = overall.loc[True], overall.loc[False]",
            f"groups = values.groupby([{cells('df', self.key)}, inside])",
            "sizes = groups.count().unstack().fillna(0)",
            f"view = groups.mean().unstack()[sizes.min(axis=1) >= {FEWEST_ROWS}].rename(str)",
            'view.loc["all rows together"] = overall',
            f"view = view.iloc[:, ::-1].rename(columns={sides})",
        ]

    def chart(self) -> str:
        return f"pairs(axes(), view, {self.measure.formatter}, {literal(self.measure.label)})"

    def say(self, numbers: Numbers) -> str | None:
        view, there, elsewhere = numbers["view"].iloc[:-1], numbers["there"], numbers["elsewhere"]
        gaps = (view.iloc[:, 0] - view.iloc[:, 1]) * np.sign(there - elsewhere)
        if len(view) < 2 or not (gaps < 0).all():
            return None
        at = int(gaps.to_numpy().argmin())
        own, other, inner, outer = self.measure.written(there, elsewhere, *view.iloc[at])
        ways = ("higher", "lower") if there > elsewhere else ("lower", "higher")
        every = (
            "every value"
            if len(view) == len(self.key.levels)
            else f"each of the {len(view)} values"
        )
        compared = "" if len(view) == len(self.key.levels) else " that can be compared"
        label = next(
            each
            for each in self.key.levels
            if str(each) == view.index[at] or f"{each}.0" == view.index[at]
        )
        return (
            f"{self.measure.noun} is {ways[0]} where {self.conditions[0].text} ({own} against "
            f"{other}), yet {ways[1]} for {every} of {name(self.key.name)}{compared}, such as "
            f"{level(self.key, label)} ({inner} against {outer})."
        )

    @property
    def _other(self) -> Condition:
        column, _, term = self.conditions[0]
        if self.cause.level is None:
            return Condition(column, "<", term)
        return Condition(column, "==", column.value(1 - self.cause.level))

    def _short(self, condition: Condition) -> str:
        return f"{condition.column.name} {condition.operator.replace('==', '=')} {condition.term}"


def find(evidence: Evidence) -> Iterator[Reversal]:
    columns = sorted(evidence.columns, key=lambda column: -evidence.importance(column))
    keys = [c for c in columns if not c.is_binned and len(c.levels) <= _MOST_GROUPS][:_MOST_COLUMNS]
    plain = [c for c in columns if c.is_quantity or len(c.levels) == 2][:_MOST_COLUMNS]
    causes = [each for column in plain for each in measures_of(column)]
    measures = {each.column: each for each in evidence.measures if each.column in plain}
    if len(causes) < 2 or not measures:
        return
    some, tests = (
        slice(None, None, len(evidence.rows) // _ROWS + 1),
        len(measures) * len(causes) * len(keys),
    )
    scores = np.array([each.ranks[some] for each in causes], np.float32)
    products = scores @ scores.T
    overall = _correlations(products)
    least = max(_LEAST_TIE, (needed(tests**0.5) / scores.shape[1]) ** 0.5)
    for key in keys:
        members = (key.codes[some][:, None] == np.arange(-1, len(key.levels))).astype(np.float32)
        sums = scores @ members
        left = products - sums / np.maximum(members.sum(axis=0), 1) @ sums.T
        within = _correlations(left) * (left.diagonal() > 0.05 * products.diagonal())
        within *= (within.diagonal() > 0)[:, None]
        ties = np.minimum(np.abs(overall), np.abs(within)) * (overall * within < 0)
        for one, other in np.argwhere(ties >= least).tolist():
            measure, cause = measures.get(causes[one].column), causes[other]
            if measure and all(
                evidence.can_explain(c, measure.column) for c in (cause.column, key)
            ):
                strength = max(abs(overall[one, other]), abs(within[one, other])) * 1.1
                yield Reversal(measure, float(strength), cause, key, tests)


def _correlations(products: Floats) -> Floats:
    spreads = np.sqrt(np.maximum(products.diagonal(), 1e-6))
    return products / np.outer(spreads, spreads)
