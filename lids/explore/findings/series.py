"""A measure, or the number of rows, period by period; and the test of a pattern in that."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ..dependence import totals
from ..expressions import cells, literal
from ..variables import Floats, Ints, Mask, Variable
from .measures import Measure

PERIODS = {"min": "minute", "h": "hour", "D": "day", "W": "week", "M": "month", "Y": "year"}
_MOST_PERIODS, FEWEST_PERIODS = 270, 8
_LEAST_FILLED, _ROWS_A_PERIOD = 0.7, 4
_REGULAR = 0.8  # of the times, that have as many rows as the one before
# How much of one period's error the next may keep: from none to a random walk.
_MEMORIES = (0, 0.2, 0.4, 0.6, 0.75, 0.9, 1)
_WALK_PENALTY = 0.45  # near a random walk, the likelihood ratio runs about twice as high by luck


@dataclass(frozen=True, eq=False)
class Calendar:
    """The periods that a column's times fall in."""

    time: Variable
    period: str
    periods: pd.PeriodIndex
    places: Ints  # each row's, from 1; 0 is outside all

    @classmethod
    def of(cls, time: Variable, period: str) -> Self:
        is_inside = _usual(time.values)
        stamps = pd.DatetimeIndex(time.values[is_inside].astype("datetime64[s]"))
        ordinals, places = stamps.to_period(period).asi8, np.zeros(len(is_inside), np.intp)
        places[is_inside] = ordinals - ordinals.min() + 1
        every = np.arange(ordinals.min(), ordinals.max() + 1)
        return cls(time, period, pd.PeriodIndex.from_ordinals(every, freq=period), places)

    @classmethod
    def finest(cls, time: Variable) -> Self | None:
        """Return the finest that has few enough periods, and rows in most of them."""
        known = time.values[_usual(time.values)]
        lengths = (60, 3600, 86_400, 7 * 86_400, 30.4 * 86_400, 365 * 86_400)
        for period, seconds in zip(PERIODS, lengths, strict=True):
            if len(known) and FEWEST_PERIODS - 2 < np.ptp(known) / seconds < _MOST_PERIODS:
                calendar = cls.of(time, period)
                sizes = np.bincount(calendar.places)[1:]
                is_dense = sizes.mean() >= _ROWS_A_PERIOD or (sizes > 0).mean() > 0.97
                if (sizes > 0).mean() >= _LEAST_FILLED and is_dense:
                    return calendar
        return None

    @property
    def code(self) -> str:
        return f'{cells("df", self.time)}.dt.to_period("{self.period}")'

    def span(self, first: int, last: int) -> str:
        """Pandas for all periods from one to another."""
        ends = ", ".join(literal(self.name(at)) for at in (first, last))
        return f'pd.period_range({ends}, freq="{self.period}")'

    def name(self, at: int, *, is_end: bool = False) -> str:
        """A week goes by its first day, or as an end by its last."""
        return str(self.periods[at]).split("/")[-1 if is_end else 0]


@dataclass(frozen=True, eq=False)
class Series:
    """Only the periods that have rows are in it, unless rows are what it counts."""

    calendar: Calendar
    at: Ints  # among the calendar's periods
    values: Floats
    weights: Floats
    ranks: Floats  # as `values`, but of ranks, in which a skewed drift makes no spike

    @classmethod
    def of_means(cls, calendar: Calendar, measure: Measure, among: Mask | None = None) -> Self:
        known = measure.known if among is None else measure.known & among
        sizes, sums, ranks = (
            totals(calendar.places, each, len(calendar.periods) + 1)[1:]
            for each in (known, measure.standard * known, measure.ranks * known)
        )
        at = np.flatnonzero(sizes)
        return cls(calendar, at, sums[at] / sizes[at], sizes[at], ranks[at] / sizes[at])

    @classmethod
    def of_counts(cls, calendar: Calendar) -> Self:
        """Roots make the variance of a Poisson count 1. The end periods may be incomplete."""
        counts = np.bincount(calendar.places)[1:]
        at = np.arange(1, len(counts) - 1)
        roots = 2 * np.sqrt(counts[at] + 3 / 8)
        return cls(calendar, at, roots, np.ones(len(at)), roots)

    def latest(self, count: int) -> Self:
        arrays = self.values, self.weights, self.ranks
        return type(self)(self.calendar, self.at[-count:], *(each[-count:] for each in arrays))

    def residuals(self, regressors: list[Floats]) -> Floats:
        design, roots = np.array([np.ones(len(self.at)), *regressors]).T, np.sqrt(self.weights)
        fit = np.linalg.lstsq(design * roots[:, None], self.values * roots, rcond=None)[0]
        return self.values - design @ fit

    def evidence_for(self, pattern: Floats, beside: list[Floats], freedom: int = 1) -> float:
        """Return the likelihood ratio statistic of a pattern, as a chi-squared.

        With and without it, the errors may be autoregressive to whatever degree fits best, so a
        random walk is no trend, and what it passes through is no shift.
        """
        spare = len(self.at) - len(beside) - freedom - 3
        if spare < 3:
            return 0
        (without, memory), (given, _) = (
            self._least_squares(r) for r in (beside, [*beside, pattern])
        )
        ratio = spare * math.log(max(without, 1e-12) / max(given, 1e-12))
        return ratio * (1 - _WALK_PENALTY * memory**2 * (freedom == 1))

    def _least_squares(self, regressors: list[Floats]) -> tuple[float, float]:
        table, fits = np.array([np.ones(len(self.at)), *regressors, self.ranks]).T, []
        for memory in _MEMORIES:
            variances = 1 / self.weights[1:] + memory**2 / self.weights[:-1]
            variances /= np.exp(np.log(variances).mean())
            changes = (table[1:] - memory * table[:-1]) / np.sqrt(variances)[:, None]
            design, values = changes[:, :-1], changes[:, -1]
            errors = values - design @ np.linalg.lstsq(design, values, rcond=None)[0]
            fits.append((float(errors @ errors), memory))
        return min(fits)


def is_regular(time: Variable) -> bool:
    """Whether rows are readings at set times, so that their number says nothing."""
    times, counts = np.unique(time.values[time.codes >= 0], return_counts=True)
    if len(times) < 3 or (np.diff(counts) == 0).mean() < _REGULAR:
        return False
    steps = np.diff(times)
    return bool(np.mean(np.abs(steps - np.median(steps)) <= 0.11 * np.median(steps)) > 0.7)


def _usual(times: Floats) -> Mask:
    """Leave out missing times, and far-off ones such as a placeholder in 1900."""
    known = times[~np.isnan(times)]
    if not len(known):
        return np.zeros(len(times), bool)
    early, late = np.quantile(known, [0.02, 0.98])
    return (times >= early - (late - early) / 2) & (times <= late + (late - early) / 2)
