"""A measure, or the number of rows, that rises or falls over time."""

from dataclasses import dataclass

import numpy as np

from ..expressions import literal
from .course import Course

_PARTS = 5  # the first and the last of so many stretches are compared
_STEADY = 0.95  # of what those stretches explain, that a straight line has to


@dataclass(frozen=True, eq=False)
class Trend(Course):
    """It is flat up to `first`, if that is not 0."""

    kind = "trend"

    def stretches(self) -> tuple[str, str]:
        early, late = (literal(self.start(at)) for at in self._ends)
        return f"view[view.index >= {late}]", f"view[view.index < {early}]"

    def sentence(self, subject: str, there: str, elsewhere: str, way: int) -> str:
        early, late = map(self.start, self._ends)
        verb = ("rises" if way > 0 else "falls") + " steadily" * bool(self._is_steady)
        since = f" from about {self.start(self.first)}" if self.first else ""
        return (
            f"{subject} {verb} over {self.along}{since}: {elsewhere} before {early}, "
            f"and {there} from {late} on."
        )

    @property
    def _ends(self) -> tuple[int, int]:
        at = self.series.at
        size = max(len(at) // _PARTS, 2)
        if self.seasonal:  # whole years, so that the seasons cancel
            size = round(len(at) / np.ptp(self.series.calendar.periods.year[at]).clip(min=2))
        return self.first or int(at[size]), int(at[-min(size, (at > self.first).sum() // 2)])

    @property
    def _is_steady(self) -> bool:
        series = self.series
        parts = np.arange(len(series.at)) * _PARTS // len(series.at)
        weights = np.bincount(parts, series.weights)
        values = series.values if self.measure else series.values**2  # counts are kept as roots
        means = np.bincount(parts, series.weights * values) / weights
        return not self.first and np.corrcoef(np.arange(_PARTS), means)[0, 1] ** 2 >= _STEADY
