"""What trends and shifts share: a stretch of periods that is compared with another."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from ..design import NEGLIGIBLE, Order
from ..expressions import literal
from ..sentences import name
from ..sentences import numbers as written
from ..variables import Floats, Mask, Variable
from .conditions import Condition
from .evidence import Evidence
from .finding import Finding, Numbers
from .series import PERIODS, Series, is_regular
from .significance import centred

_POISSON = 1.4  # the most variance, for counts to be taken as those of independent events
_MANYFOLD = 3  # counts that grow or shrink so many times have changed, even if by wandering
_LONG = 0.15  # of the periods
_LEAST_CHANGE = 1.15  # the ratio of two counts
_ELSEWHERE = 0.4  # of a subgroup's change; if the other rows have more, it is not the subgroup's


@dataclass(frozen=True, eq=False)
class Course(Finding):
    """With no measure, it is about the number of rows."""

    series: Series
    pattern: Floats  # for each of the calendar's periods
    first: int  # the period at which it begins
    stop: int
    within: Condition | None
    seasonal: list[Floats]  # waves of the year, which are not mistaken for it
    tests: float

    @abstractmethod
    def stretches(self) -> tuple[str, str]:
        """Pandas for the periods of `there`, and for those of `elsewhere`."""

    @abstractmethod
    def sentence(self, subject: str, there: str, elsewhere: str, way: int) -> str: ...

    @property
    def by(self) -> list[Variable]:
        return [self.series.calendar.time, *(each.column for each in self.conditions)]

    @property
    def conditions(self) -> list[Condition]:
        return [self.within] if self.within else []

    def fitted(self) -> Floats | None:
        if not self.measure:
            return None
        contrast = centred(self._contrast, self._rows)
        return contrast * (contrast @ self.measure.standard) / (contrast @ contrast or 1)

    def chance(self, evidence: Evidence) -> float:
        series, pattern = self.series, self.pattern[self.series.at]
        in_periods = 2 * math.exp(-series.evidence_for(pattern, self.seasonal) / 2)
        if not self.measure:
            left, before = series.residuals([pattern]), series.residuals([])
            variance = float(np.mean(np.diff(left) ** 2)) / 2  # a smooth misfit is no noise
            gain = float(before @ before - left @ left)
            as_events = 2 * math.exp(-max(gain, 0) / max(variance, 1) / 2)
            fitted = (series.values - left) ** 2  # counts are kept as roots
            is_plain = fitted.max() >= _MANYFOLD * fitted.min() and gain >= left @ left
            is_enough = variance < _POISSON or is_plain
            return self.tests * (as_events if is_enough else max(as_events, in_periods))
        if self.within and not self._is_its_own():
            return 1
        if self._could_be_a_spell(evidence):
            return 1
        by_rows = (
            evidence.judge.chance(self.measure, self._contrast, among=self._rows, along=time)
            for time in (None, self.by[0])
        )
        return 2 * self.tests * min(next(by_rows), max(next(by_rows), in_periods))

    def code(self) -> list[str]:
        calendar, at = self.series.calendar, self.series.at
        lines = [f"periods = {calendar.code}", f"every = {calendar.span(at[0], at[-1])}"]
        if self.measure:
            values = self.measure.code + (f"[{self.within.code}]" if self.within else "")
            lines.append(f'view = {values}.groupby(periods).agg(rows="count", mean="mean")')
            lines.append('view = view.reindex(every).query("rows > 0")')
            average = 'part["rows"] @ part["mean"] / part["rows"].sum()'
        else:
            lines.append(
                'view = periods.value_counts().reindex(every, fill_value=0).to_frame("rows")'
            )
            average = 'part["rows"].mean()'
        there, elsewhere = self.stretches()
        return [
            *lines,
            f"stretch = {there}",
            f"parts = stretch, {elsewhere}",
            f"there, elsewhere = ({average} for part in parts)",
            'rows = stretch["rows"].sum()',
        ]

    def chart(self) -> str:
        measure, calendar = self.measure, self.series.calendar
        label = measure.label if measure else f"rows per {PERIODS[calendar.period]}"
        what = f"{literal(calendar.time.name)}, {literal(label)}"
        formatter = measure.formatter if measure else "number"
        return f"course(axes(), view, {what}, {formatter}, parts, (there, elsewhere))"

    def say(self, numbers: Numbers) -> str | None:
        there, elsewhere = numbers["there"], numbers["elsewhere"]
        way = int(
            np.sign(self.series.residuals([]) * self.series.weights @ self.pattern[self.series.at])
        )
        if not (there - elsewhere) * way > 0:
            return None
        if self.measure:
            among = f"where {self.within.text}, " if self.within else ""
            own, other = self.measure.written(there, elsewhere)
            return self.sentence(among + self.measure.noun, own, other, way)
        if max(there, elsewhere) < _LEAST_CHANGE * min(there, elsewhere):
            return None
        own, other = (
            f"{n} per {PERIODS[self.series.calendar.period]}" for n in written(there, elsewhere)
        )
        return self.sentence("the number of rows", own, other, way)

    @property
    def along(self) -> str:
        return name(self.series.calendar.time.name)

    def start(self, at: int) -> str:
        return self.series.calendar.name(at)

    @property
    def _contrast(self) -> Floats:
        return np.append(0, self.pattern)[self.series.calendar.places]

    @property
    def _rows(self) -> Mask:
        assert self.measure
        known = self.measure.known & (self.series.calendar.places > 0)
        return known & self.within.mask if self.within else known

    def _could_be_a_spell(self, evidence: Evidence) -> bool:
        """Whether it is a short stretch of a measure that comes in spells anyway."""
        assert self.measure
        stretch = self.pattern > 0
        if self.kind == "shift" and stretch[-1]:  # what a step leaves behind may have been one
            stretch = ~stretch
        if stretch[-1] or stretch.mean() >= _LONG:
            return False
        is_inside = np.append(False, stretch)[self.series.calendar.places]
        if self.measure.level is not None and is_regular(self.series.calendar.time):
            return True
        outside = centred(self.measure.ranks, self._rows & ~is_inside)
        orders = (
            each for each in evidence.judge.dependences(self.measure) if isinstance(each, Order)
        )
        return any(each.effect(1.0 * is_inside, outside) > NEGLIGIBLE for each in orders)

    def _is_its_own(self) -> bool:
        assert self.measure
        others = self.measure.known & (self.series.calendar.places > 0) & ~self._rows
        contrasts = (centred(self._contrast, rows) for rows in (self._rows, others))
        own, other = (each @ self.measure.standard / (each @ each or np.nan) for each in contrasts)
        return bool(abs(other) < _ELSEWHERE * abs(own))
