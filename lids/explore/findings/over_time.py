"""Follow each measure and the number of rows over time, and fit a trend or a shift to each."""

from collections.abc import Iterator

import numpy as np

from ..variables import Floats
from .conditions import FEWEST_ROWS, Condition
from .course import Course
from .evidence import Evidence
from .measures import Measure
from .series import FEWEST_PERIODS, Calendar, Series, is_regular
from .shift import Shift
from .significance import needed
from .trend import Trend

# What each shape has to gain over a straight line, in squared z, and how many tests it stands for.
_BEND, _STEP, _WINDOW = 8, 4, 14
_TESTS_A_SHAPE = {"line": 1, "bend": 4, "step": 6, "window": 50}
_FOLLOWED_IN_GROUPS, _MOST_GROUPS = 3, 8
_YEARS_FOR_SEASONS = 2.5


def find(evidence: Evidence) -> Iterator[Course]:
    for calendar in filter(None, map(Calendar.finest, evidence.times)):
        followed = list(_followed(evidence, calendar))
        for measure, within in followed:
            series = (
                Series.of_means(calendar, measure, within.mask if within else None)
                if measure
                else Series.of_counts(calendar)
            )
            # The many series of subgroups share a half of the risk, and the others the rest.
            alike = sum(bool(other) == bool(within) for _, other in followed)
            tests = 2 * alike * len(evidence.times)
            if len(series.at) >= FEWEST_PERIODS and (found := _fit(series, measure, within, tests)):
                yield found


def _followed(
    evidence: Evidence, calendar: Calendar
) -> Iterator[tuple[Measure | None, Condition | None]]:
    if evidence.is_counted(calendar.time) and not is_regular(calendar.time):
        yield None, None
    measures = [m for m in evidence.measures if evidence.can_explain(calendar.time, m.column)]
    yield from ((measure, None) for measure in measures)
    groups = [p for p in evidence.partitions if not p.starts and p.size <= _MOST_GROUPS + 1]
    for measure in [each for each in measures if each.level is None][:_FOLLOWED_IN_GROUPS]:
        for each in (p for p in groups if evidence.can_explain(p.column, measure.column)):
            common = np.flatnonzero(each.sizes[1:] >= 5 * FEWEST_ROWS) + 1
            yield from ((measure, each.group(at)) for at in common.tolist())


def _fit(
    series: Series, measure: Measure | None, within: Condition | None, tests: int
) -> Course | None:
    """Return the shape that fits best, for its number of parameters."""
    size, at, weights = len(series.calendar.periods), series.at, series.weights
    seasonal = _waves(series)
    values = series.residuals([])
    if seasonal:
        straight = values - series.residuals([at.astype(float)])
        values = series.residuals([at.astype(float), *seasonal]) + straight
    values = values - weights @ values / weights.sum()
    total, margin = weights @ values**2, max(len(at) // 20, 2)

    starts = np.append(0, at[2 * margin : -2 * margin])
    ramps = np.maximum(at - starts[:, None], 0).astype(float)
    ramps -= (ramps @ weights / weights.sum())[:, None]
    of_ramps = (ramps @ (weights * values)) ** 2 / (ramps**2 @ weights)
    # Windows run from one period up to another; those that run to the end are steps.
    rows, sums = (np.append(0, np.cumsum(each)) for each in (weights, weights * values))
    inside = rows - rows[:, None]
    of_windows = (
        (sums - sums[:, None]) ** 2 * rows[-1] / np.maximum(inside * (rows[-1] - inside), 1)
    )
    firsts, stops = np.ogrid[: len(rows), : len(rows)]
    of_windows *= (firsts >= margin) & (stops - firsts >= np.where(stops == len(at), margin, 2))
    step = int(of_windows[:, -1].argmax())
    window = np.unravel_index(of_windows[:, :-margin].argmax(), of_windows[:, :-margin].shape)
    bend = int(of_ramps.argmax())
    shapes = {
        "line": (of_ramps[0], 0, 0, size),
        "bend": (of_ramps[bend], _BEND, int(starts[bend]), size),
        "step": (of_windows[step, -1], _STEP, int(at[step]), size),
        "window": (of_windows[window], _WINDOW, int(at[window[0]]), int(at[window[1] - 1]) + 1),
    }
    noise = max(total - max(gain for gain, *_ in shapes.values()), 1e-9) / (len(at) - 3)
    # Where the periods differ for many reasons, their noise is no yardstick for a better fit.
    unit = max(noise, 0.01 * total)
    shape = max(shapes, key=lambda each: shapes[each][0] - shapes[each][1] * unit)
    gain, _, first, stop = shapes[shape]
    tests *= _TESTS_A_SHAPE[shape]
    if gain < 0.5 * needed(tests) * noise or gain < 1e-6:
        return None
    periods = np.arange(size, dtype=float)
    strength = (gain / (measure.size if measure else total)) ** 0.5
    if shape in ("line", "bend"):
        kind, pattern = Trend, np.maximum(periods - first, 0)
        return kind(measure, strength, series, pattern, first, stop, within, seasonal, tests)
    pattern = ((periods >= first) & (periods < stop)).astype(float)
    return Shift(measure, strength, series, pattern, first, stop, within, seasonal, tests)


def _waves(series: Series) -> list[Floats]:
    a_year = {"W": 52.18, "M": 12}.get(series.calendar.period, np.inf)
    if len(series.calendar.periods) < _YEARS_FOR_SEASONS * a_year or len(series.at) < 24:
        return []
    turns = 2 * np.pi * series.at / a_year
    return [wave(n * turns) for n in (1, 2) for wave in (np.sin, np.cos)]
