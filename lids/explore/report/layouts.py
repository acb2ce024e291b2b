"""Decide how a step's view is best shown. Its code, chart and caption all follow from that."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from ..agent.views import TableView
from ..findings.measures import Measure
from ..subject import Subject
from ..variables import Variable

MOST_BARS = 15
SOLID = 10  # rows, for a group to be called the highest or the lowest
_MOST_DOWN, _MOST_ACROSS = 25, 12


class Form(Enum):
    ROWS = auto()  # no key
    COUNTS = auto()
    AGAINST_ALL = auto()  # the groups' shares of some rows, beside their shares of all
    VALUES = auto()  # an aggregate, or the rate of a focus that has two values
    SHARES = auto()  # of the few values of the focus, in each group
    CROSSED_COUNTS = auto()
    CROSSED_VALUES = auto()


@dataclass(frozen=True)
class Layout:
    form: Form
    keys: list[Variable]
    aggregates: list[tuple[str, Variable]]  # the last is charted
    focus: Variable | None  # one that is shown though no step asked for it
    extremes_from: int = 0  # of many groups, show the highest and lowest with so many rows

    @classmethod
    def of(cls, view: TableView, subject: Subject) -> Self:
        distinct, foci = view.selection.distinct, len(subject.focus)
        fixed = {*view.keys, *(each.column for each in view.filters)}
        free = [subject.focus[at] for at in range(foci) if at not in fixed and distinct[at] > 1]
        if not view.keys:
            return cls(Form.ROWS, [], [], next(iter(free), None))
        pairs = dict.fromkeys((group.aggregate, group.of) for group in view.groups)
        aggregates = [(name, subject.column(of)) for name, of in pairs if of is not None]
        has_focus = bool(aggregates) or min(view.keys) < foci
        focus = next((each for each in free if each.has_few_values and not has_focus), None)
        if not focus and not has_focus and min(fixed) >= foci:
            # A bare count would lose sight of the focus.
            aggregates = [("mean", each) for each in free if each.is_quantity][:1]
        has_value = bool(aggregates) or (focus is not None and len(focus.levels) == 2)
        keys = [subject.column(key) for key in view.keys]
        if len(keys) == 2:
            # The key that runs across the page is the focus if that fits, or else the shorter.
            across, down = sorted(
                view.keys, key=lambda at: (distinct[at] > _MOST_ACROSS, at >= foci, distinct[at])
            )
            if distinct[across] <= _MOST_ACROSS and distinct[down] <= _MOST_DOWN:
                keys = [subject.column(down), subject.column(across)]
                if has_value:
                    return cls(Form.CROSSED_VALUES, keys, aggregates[-1:], focus)
                return cls(Form.CROSSED_COUNTS, keys, [], None)
        if has_value:
            least = max(SOLID, len(subject.source.frame) // 2000)
            has_many = len(keys) == 1 and (view.sizes >= SOLID).sum() > MOST_BARS
            return cls(Form.VALUES, keys, aggregates, focus, least * int(has_many))
        if len(keys) > 1:
            return cls(Form.COUNTS, keys, [], None)
        is_long = keys[0].is_ordered and distinct[view.keys[0]] > _MOST_DOWN
        if focus and not is_long:
            return cls(Form.SHARES, keys, [], focus)
        return cls(
            Form.AGAINST_ALL if view.filters and not is_long else Form.COUNTS, keys, [], None
        )

    @property
    def columns(self) -> list[Variable]:
        """Those that the reader gets to see."""
        return [*self.keys, *(column for _, column in self.aggregates), *filter(None, [self.focus])]

    @property
    def is_ordered(self) -> bool:
        return len(self.keys) == 1 and self.keys[0].is_ordered

    @property
    def is_rate(self) -> bool:
        """Whether the charted value is a share, as the mean of zeros and ones is."""
        if not self.aggregates:
            return True
        name, column = self.aggregates[-1]
        return name == "mean" and len(column.levels) == 2 and set(column.levels) == {0, 1}

    @property
    def value_name(self) -> str:
        """The heading of the charted value."""
        if self.focus:
            return Measure(self.focus, self.focus.notable_level).label
        name, column = self.aggregates[-1]
        return f"{name} {column.name}"
