"""A measure, or the number of rows, that follows the hour, the day of the week or the month."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...wording import listed
from ..expressions import literal
from ..sentences import name
from ..sentences import numbers as written
from ..variables import Floats, Ints, Variable
from .evidence import Evidence
from .finding import EXPLAINED, Finding, Numbers, how_much
from .measures import Measure
from .series import PERIODS, Calendar, Series, is_regular
from .significance import group_means, needed

_MOST_PERIODS = 100_000
_TESTED_PERIODS = 3000  # the latest
_TWO_LEVELS = 0.85  # of the pattern, for it to be told as some phases against the others
_LEAST_SHOWN = 0.4  # of the tested pattern; with less, the named phases owe their place to drift
_LEAST_CHANGE = 1.25  # the ratio of two counts; the months' lengths alone give 1.11


class Cycle(NamedTuple):
    noun: str
    period: str
    attribute: str  # of pandas' periods
    first: int  # the attribute's least value
    names: list[str]
    preposition: str
    fewest: float  # whole cycles


_DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_MONTHS = "January February March April May June July August September October November December"
CYCLES = (
    Cycle("hour of the day", "h", "hour", 0, [f"{hour}:00" for hour in range(24)], "at", 4),
    Cycle("day of the week", "D", "day_of_week", 0, _DAYS, "on", 4),
    Cycle("month of the year", "M", "month", 1, _MONTHS.split(), "in", 1.9),
)


@dataclass(frozen=True, eq=False)
class Season(Finding):
    """With no measure, it is about the number of rows."""

    kind = "season"
    series: Series
    cycle: Cycle
    phases: Ints  # of each of the calendar's periods, from 0
    means: Floats  # of each phase, less the drift; NaN if it never occurs
    tests: float

    @property
    def by(self) -> list[Variable]:
        return [self.series.calendar.time]

    def fitted(self) -> Floats | None:
        return (
            group_means(self.measure.standard, self._groups, self.measure.known)
            if self.measure
            else None
        )

    def chance(self, evidence: Evidence) -> float:
        series = self.series.latest(_TESTED_PERIODS)
        freedom = int(np.isfinite(self.means).sum()) - 1
        pattern = self.means[self.phases[series.at]]
        ratio = series.evidence_for(pattern, [series.at / series.at.max()], freedom) / freedom
        # Chernoff's bound on the chi-squared.
        chance = math.exp(-freedom / 2 * (ratio - 1 - math.log(ratio))) if ratio > 1 else 1
        if self.measure:  # each row is not each entity, and a rate is not normal
            contrast = np.append(0, np.nan_to_num(self.means))[self._groups]
            among, time = self._groups > 0, self.by[0]
            chance = max(
                chance, evidence.judge.chance(self.measure, contrast, among=among, along=time)
            )
        return self.tests * chance

    def code(self) -> list[str]:
        cycle, series = self.cycle, self.series
        few, many = self._sides
        is_high = self.means[few[0]] > self.means[many[0]]
        # The phases are picked from the means that the chart shows, which keep drift and outliers.
        others = "order[-1:]" if len(many) == 1 else f"order[{len(few)}:]"
        lines = [f"periods = {series.calendar.code}"]
        if self.measure:
            lines.append(f"values = {self.measure.code}[periods.notna()].dropna()")
            lines.append(f"phases = periods[values.index].dt.{cycle.attribute}")
        else:
            lines.append(f"every = {series.calendar.span(series.at[0], series.at[-1])}")
            lines.append("values = periods.value_counts().reindex(every, fill_value=0)")
            lines.append(f"phases = pd.Series(every.{cycle.attribute}, every)")
        lines += [
            'view = values.groupby(phases).agg(rows="count", mean="mean")',
            f'order = view["mean"].sort_values(ascending={not is_high}, kind="stable").index',
            f"named, others = order[:{len(few)}], {others}",
            "inside, outside = values[phases.isin(named)], values[phases.isin(others)]",
            f"rows, there = inside.{'count' if self.measure else 'sum'}(), inside.mean()",
            "elsewhere = outside.mean()",
            *EXPLAINED,
            'view["marked"] = view.index.isin(named)',
        ]
        if cycle.period != "h":
            names = " ".join(text[:3] for text in cycle.names)
            lines.append(f'view = view.rename(dict(enumerate("{names}".split(), {cycle.first})))')
        return lines

    def chart(self) -> str:
        measure, along = self.measure, literal(f"{self.cycle.noun} of {self.by[0].name}")
        if not measure:
            return f'cycle(axes(), view, {along}, "rows per {PERIODS[self.cycle.period]}")'
        return f"cycle(axes(), view, {along}, {literal(measure.label)}, {measure.formatter})"

    def say(self, numbers: Numbers) -> str | None:
        (few, many), measure, cycle = self._sides, self.measure, self.cycle
        inside, outside = (
            sorted(int(at) - cycle.first for at in numbers[side]) for side in ("named", "others")
        )
        there, elsewhere = numbers["there"], numbers["elsewhere"]
        means = np.nan_to_num(self.means)
        shown, tested = (
            means[a].mean() - means[b].mean() for a, b in ((inside, outside), (few, many))
        )
        if there == elsewhere or shown / tested < _LEAST_SHOWN:
            return None
        if measure:
            subject, verb, (own, other) = (
                measure.noun,
                measure.verb,
                measure.written(there, elsewhere),
            )
        elif max(there, elsewhere) < _LEAST_CHANGE * min(there, elsewhere):
            return None
        else:
            subject, verb, (own, other) = (
                "the number of rows",
                "averages",
                written(there, elsewhere),
            )
        is_rest = len(inside) + len(outside) == len(numbers["view"])
        rest = (
            f"{cycle.preposition} other {PERIODS[cycle.period]}s"
            if is_rest
            else self._when(outside)
        )
        text = (
            f"{subject} follows the {cycle.noun} of {name(self.by[0].name)}: it {verb} {own} "
            f"{self._when(inside)}, against {other} {rest}."
        )
        return text + how_much(numbers)

    @cached_property
    def _groups(self) -> Ints:
        return np.append(0, self.phases + 1)[self.series.calendar.places]

    @cached_property
    def _sides(self) -> tuple[list[int], list[int]]:
        """Some phases and all the others, if two levels tell it; or else peak and trough."""
        order = [at for at in np.argsort(-self.means).tolist() if np.isfinite(self.means[at])]
        means, sizes = self.means[order] - self.means[order].mean(), np.arange(1, len(order))
        gains = np.cumsum(means)[:-1] ** 2 * len(order) / (sizes * sizes[::-1])
        cut = int(gains.argmax()) + 1
        few, many = sorted((order[:cut], order[cut:]), key=len)
        if gains.max() < _TWO_LEVELS * (means @ means) or len(self._runs(few)) > 2:
            return order[:1], order[-1:]
        return sorted(few), sorted(many)

    def _runs(self, phases: list[int]) -> list[list[int]]:
        size, runs = len(self.cycle.names), []
        for start in (at for at in sorted(phases) if (at - 1) % size not in phases):
            runs.append([start])
            while (runs[-1][-1] + 1) % size in phases:
                runs[-1].append((runs[-1][-1] + 1) % size)
        return runs

    def _when(self, phases: list[int]) -> str:
        names, runs = self.cycle.names, self._runs(phases)
        if len(phases) <= 2:
            return f"{self.cycle.preposition} {listed(names[at] for run in runs for at in run)}"
        return listed(
            f"from {names[run[0]]} to {names[run[-1]]}" if run[1:] else self._when(run)
            for run in runs
        )


def find(evidence: Evidence) -> Iterator[Season]:
    tests = len(evidence.times) * len(CYCLES) * (len(evidence.measures) + 1)
    for time in evidence.times:
        measures = [m for m in evidence.measures if evidence.can_explain(time, m.column)]
        for cycle in CYCLES:
            own, length = Calendar.of(time, "D"), len(cycle.names)
            if len(own.periods) * (24 if cycle.period == "h" else 1) > _MOST_PERIODS:
                continue
            own = Calendar.of(time, cycle.period)
            phases = np.asarray(getattr(own.periods, cycle.attribute)) - cycle.first
            if len(phases) < cycle.fewest * length or not _is_resolved(own, phases, cycle):
                continue
            followed: list[Measure | None] = [*measures]
            followed += [None] * (evidence.is_counted(time) and not is_regular(time))
            for measure in followed:
                series = Series.of_means(own, measure) if measure else Series.of_counts(own)
                if found := _fit(series, measure, cycle, phases, tests):
                    yield found


def _is_resolved(own: Calendar, phases: Ints, cycle: Cycle) -> bool:
    """Whether the times are fine enough: the first days of months have weekdays, to no purpose."""
    filled = np.flatnonzero(np.bincount(own.places)[1:])
    steps = np.diff(filled)
    return len(np.unique(phases[filled])) >= 4 and (steps < len(cycle.names) / 2).mean() > 0.1


def _fit(
    series: Series, measure: Measure | None, cycle: Cycle, phases: Ints, tests: int
) -> Season | None:
    length, weights = len(cycle.names), series.weights
    if len(series.at) < cycle.fewest * len(np.unique(phases[series.at])) or len(series.at) < 12:
        return None
    own, values = phases[series.at], series.residuals([series.at / series.at.max()])
    sizes = np.bincount(own, weights, length)
    means = np.bincount(own, weights * values, length) / np.where(sizes > 0, sizes, np.nan)
    gain, total = np.nansum(sizes * means**2), weights @ series.residuals([]) ** 2
    changes = np.diff(values - means[own]) ** 2 / (1 / weights[1:] + 1 / weights[:-1])
    if gain < max(needed(tests) * changes.mean(), 1e-6):
        return None
    strength = float(gain / (measure.size if measure else total)) ** 0.5
    return Season(measure, strength, series, cycle, phases, means, tests)
