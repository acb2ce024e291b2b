"""What the kinds of finding search: a sample of the rows, with derived columns and measures."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import derived
from ..dependence import rank_correlation, totals
from ..design import SAME_TIME, find_entities, find_orders
from ..subject import Subject, sample_rows
from ..variables import CODE, DATE, TEXT, Floats, Ints, Variable, coordinates
from .conditions import Partition, partitions_of
from .measures import Measure, measures_of
from .series import is_regular
from .significance import Judge, needed

MOST_ROWS, _MOST_CELLS = 60_000, 3_000_000  # that are searched; the numbers are those of all rows
_MOST_WORK = 1.2e8  # rows compared, for the columns that are measured beside the focus
_LEAST_WORK = 8000  # rows that any comparison costs as much as
_MOST_CLASSES = 12  # of a column that is measured without being the focus
_MOST_TIMES = 2
_WITH_RATIOS = 3  # the likeliest outcomes, where no focus was given


@dataclass(frozen=True, eq=False)
class Crossing:
    """The rows and the summed scores of a measure, in each group of a partition."""

    measure: Measure
    partition: Partition
    sizes: Floats
    sums: Floats


class Evidence:
    def __init__(self, subject: Subject) -> None:
        self.subject, whole = subject, subject.source.frame
        most = MOST_ROWS if subject.is_focus_given else MOST_ROWS // 2
        self.rows = sample_rows(len(whole), min(most, _MOST_CELLS // len(subject.encoded)))
        self.frame = whole if len(self.rows) == len(whole) else whole.iloc[self.rows]
        self.focus = [column.name for column in subject.focus]
        sampled = {c.name: c.take(self.rows) for c in (*subject.encoded, *subject.columns)}
        self.own = [
            sampled[column.name]
            for column in subject.columns
            if not column.profile.sensitivity or column.real_names or column.name in self.focus
        ]
        self.places = coordinates(self.own).difference(self.focus)
        self.times = self._find_times()
        amounts = [column for column in self.own if column.name not in self.places]
        likeliest = sorted(amounts, key=lambda column: -self.importance(column))
        outcomes = likeliest[: len(self.focus) if subject.is_focus_given else _WITH_RATIOS]
        in_time = {part for time in self.times for part in time.parts}
        self.columns = [c for c in self.own if c.kind != DATE and c.name not in in_time]
        self.derived = derived.durations(self.own, self.frame)
        self.columns += self.derived
        self.derived += derived.ratios(outcomes, amounts, self.frame)
        self.partitions = [each for column in self.columns for each in partitions_of(column)]
        self.entities = find_entities(list(sampled.values()))
        self.judge = Judge(self.entities, find_orders(self.own, self.times, self.entities))
        self.measures = list(self._find_measures())
        self.tests = len(self.measures) * sum(each.tests for each in self.partitions)
        self.restated: set[frozenset[str]] = set()  # pairs of columns whose tie is no news
        self.copies: set[frozenset[str]] = set()  # those among them that stand for each other

    def importance(self, column: Variable) -> float:
        """From 0 to 1: how much a reader cares about a column's being high or low."""
        if column.name in self.focus:
            return 1
        if column.parts:
            return 0.6 if self.is_ratio(column) else 0.95
        uses = self.subject.uses[column.name]
        return 0.6 + 0.25 * uses.predicted**0.5 + 0.15 * uses.plotted

    def independent_rows(self, column: Variable) -> Ints:
        """Return one row of each entity, if the column is the same in all of an entity's rows."""
        scores = Measure(column, None if column.is_ordered else 0).ranks
        holders = [
            each
            for each in self.entities
            if each.is_anonymous and each.column.name != column.name and each.is_constant(scores)
        ]
        if not holders:
            return np.arange(len(self.rows))
        finest = max(holders, key=lambda each: len(each.sizes))
        return np.sort(np.unique(finest.codes, return_index=True)[1])

    def is_ratio(self, column: Variable) -> bool:
        return column in self.derived and column not in self.columns

    def is_counted(self, time: Variable) -> bool:
        """Whether the number of rows over this time is of interest."""
        return time.name in self.focus or not self.subject.is_focus_given

    def can_explain(self, column: Variable, measured: Variable) -> bool:
        """Whether a tie between two columns would be news."""
        if not set(column.sources).isdisjoint(measured.sources):
            return column.kind == DATE and column.name == measured.sources[0] != measured.name
        if derived.is_calendar_part(measured) and (
            column.kind == DATE or derived.is_calendar_part(column)
        ):
            return False
        if column.name in self.places and len(measured.levels) > 2 and not measured.is_ordered:
            return measured.name in self.focus  # mostly a region, which lies where it lies
        if self.is_ratio(measured) and column.is_quantity:
            return False  # a ratio goes with whatever its two parts go with
        pairs = (
            frozenset((one, other))
            for one in (column.name, *column.parts)
            for other in (measured.name, *measured.parts)
        )
        return self.restated.isdisjoint(pairs)

    @cached_property
    def crossings(self) -> list[Crossing]:
        """Each measure by each partition, unless the groups hardly differ."""
        found, least = [], needed(self.tests)
        for measure in self.measures:
            is_whole = measure.size == len(measure.known)
            for each in (p for p in self.partitions if self.can_explain(p.column, measure.column)):
                sums = totals(each.codes, measure.standard, each.size)
                sizes = each.sizes if is_whole else totals(each.codes, measure.known, each.size)
                if (sums**2 / np.maximum(sizes, 1)).sum() > 0.7 * least:
                    found.append(Crossing(measure, each, sizes, sums))
        return found

    def _find_times(self) -> list[Variable]:
        """Return the dates to follow rows along: set times, full ones, and starts before ends."""
        dates = [c for c in self.own if c.kind == DATE and (c.codes >= 0).mean() > 0.3]
        dates.sort(
            key=lambda c: (
                c.name not in self.focus,
                not is_regular(c),
                (c.codes < 0).mean() > 0.1,
                np.nanmean(c.values),
            )
        )
        times: list[Variable] = []
        for date in dates[: 3 * _MOST_TIMES]:
            if all(rank_correlation(date.values, time.values) < SAME_TIME for time in times):
                times.append(date)
        unfocused = [c for c in self.own if c.name not in self.focus]
        composed = None if times else derived.composed_date(unfocused, self.frame)
        return [composed] if composed else times[:_MOST_TIMES]

    def _find_measures(self) -> Iterator[Measure]:
        """Without a focus, any column may stand out; as many are measured as there is time for."""
        every = dict.fromkeys([*self.columns, *self.derived])
        candidates = [column for column in every if column.name not in self.places]
        candidates.sort(key=lambda column: -self.importance(column))
        wanted = [c for c in candidates if not set(c.sources).isdisjoint(self.focus)]
        of_focus = [each for column in wanted for each in measures_of(column)]
        yield from of_focus
        if self.subject.is_focus_given and (of_focus or self.times):
            return
        room = _MOST_WORK / max(len(self.partitions), 1) / max(len(self.rows), _LEAST_WORK)
        for column in (column for column in candidates if column not in wanted):
            has_classes = column.kind not in (CODE, TEXT) and len(column.levels) <= _MOST_CLASSES
            if column.is_quantity or has_classes or column.real_names:
                measures = measures_of(column)
                if (room := room - len(measures)) < 0:
                    return
                yield from measures
