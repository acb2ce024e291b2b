"""A subgroup in which a column stands out, and the sentence that says so."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...wording import counted
from ..agent.views import Filter
from ..sentences import cell, condition, conditions, in_level, name, numbers
from ..subject import Subject
from ..variables import DATE, Variable
from .contrasts import Measure, Partition, Scores

_SOLID = 20  # rows, for a bin to count towards a trend


@dataclass(frozen=True, eq=False)
class Finding:
    measure: Measure
    partition: Partition
    at: int  # the subgroup's code
    effect: float
    chance: float  # multiplied by the number of comparisons, once that is known
    size: int
    others: int
    step: int = 0
    within: tuple[Filter, ...] = ()
    means: tuple[float, float] = (0, 0)  # in the subgroup, and in the other rows
    text: str = ""

    @property
    def column(self) -> Variable:
        return self.partition.column

    @property
    def test(self) -> tuple[str, Any]:
        return self.partition.test(self.at)

    @property
    def subgroup(self) -> str:
        operator, term = self.test
        if operator == "missing":
            return f"{name(self.column.name)} is missing"
        if operator == "in":
            return in_level(self.column, term)
        return condition(self.column, operator, term)

    @property
    def is_bulk(self) -> bool:
        """Whether it is rather the few other rows that stand out."""
        return bool(self.size > 2 * self.others)

    @property
    def weight(self) -> float:
        """A large difference counts for most, and then one that concerns many rows."""
        effect = min(abs(self.effect), 2 + abs(self.effect) / 10)
        is_named = self.test[0] == "=="  # a value is easier to act on than a range or a word
        return (
            effect
            * min(self.size, self.others) ** 0.2
            * (1 if is_named else 0.8)
            * (0.6 if self.is_bulk else 1)
        )

    def described(self, scores: Scores, subject: Subject) -> Self:
        measured, level, partition = self.measure.column, self.measure.level, self.partition
        codes = partition.codes[scores.rows]
        inside = codes == self.at
        means = float(scores.values[inside].mean()), float(scores.values[~inside].mean())
        own, other = numbers(*means, percent=level is not None)
        rest = "in the other rows"
        if partition.size == 2 and partition.is_by_level and codes.min() >= 0:
            rest = f"where it is {cell(self.column.value(1 - self.at))}"
        rows = counted(self.size)
        if level is None:
            claim = f"{name(measured.name)} averages {own} where {self.subgroup} ({rows})"
        else:
            what = in_level(measured, measured.value(level))
            claim = f"{what} in {own} of the {rows} where {self.subgroup}"
        among = f"Among the rows where {conditions(subject, self.within)}: " if self.within else ""
        text = f"{among}{claim}, against {other} {rest}.{self.trend(scores)}"
        return replace(self, means=means, text=text)

    def trend(self, scores: Scores) -> str:
        """Return a sentence if the measure moves one way all along the column."""
        if not (self.column.is_ordered and self.partition.is_by_level and self.at >= 0):
            return ""
        codes, values = self.partition.codes[scores.rows], scores.values
        sizes = np.bincount(codes + 1)[1:]
        means = np.bincount(codes + 1, values)[1:][sizes >= _SOLID] / sizes[sizes >= _SOLID]
        if len(means) < 4 or abs(means[-1] - means[0]) <= 0.9 * np.abs(np.diff(means)).sum():
            return ""
        first, last = numbers(means[0], means[-1], percent=self.measure.level is not None)
        way = "rises" if means[-1] > means[0] else "falls"
        along = "over time" if self.column.kind == DATE else f"with {name(self.column.name)}"
        return f" It {way} steadily {along}, from {first} to {last}."
