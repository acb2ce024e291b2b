"""Decide how a step's view is best shown. Its code, chart and caption all follow from that."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from .columns import Column
from .dependence import CLASSES
from .subject import Subject
from .views import TableView

MOST_BARS = 15
_MOST_GRID_ROWS, _MOST_GRID_COLUMNS = 25, 12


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
    keys: list[Column]
    aggregates: list[tuple[str, Column]]  # the last is charted
    focus: Column | None  # one that is shown though no step asked for it

    @classmethod
    def of(cls, view: TableView, subject: Subject) -> Self:
        distinct = view.selection.distinct
        fixed = {*view.keys, *(each.column for each in view.filters)}
        free = [
            subject.focus[at]
            for at in range(len(subject.focus))
            if at not in fixed and distinct[at] > 1
        ]
        if not view.keys:
            return cls(Form.ROWS, [], [], next(iter(free), None))
        pairs = dict.fromkeys((g.aggregate, g.of) for g in view.groups)
        aggregates = [(name, subject.column(of)) for name, of in pairs if of is not None]
        has_focus = bool(aggregates) or min(view.keys) < len(subject.focus)
        few = (c for c in free if not c.is_ordered and len(c.levels) < CLASSES and not has_focus)
        focus = next(few, None)
        has_value = bool(aggregates) or (focus is not None and len(focus.levels) == 2)
        # Of two keys, the one that runs across the page is the focus, or else the shorter.
        across = sorted(
            view.keys,
            key=lambda k: (distinct[k] > _MOST_GRID_COLUMNS, k >= len(subject.focus), distinct[k]),
        )
        if (
            len(across) == 2
            and distinct[across[0]] <= _MOST_GRID_COLUMNS
            and distinct[across[1]] <= _MOST_GRID_ROWS
        ):
            form = Form.CROSSED_VALUES if has_value else Form.CROSSED_COUNTS
            keys = [subject.column(key) for key in reversed(across)]
            return cls(form, keys, aggregates[-1:], focus if has_value else None)
        keys = [subject.column(key) for key in view.keys]
        if has_value or (focus and len(keys) == 1):
            return cls(Form.VALUES if has_value else Form.SHARES, keys, aggregates, focus)
        is_compared = (
            view.filters
            and len(keys) == 1
            and (not keys[0].is_ordered or distinct[view.keys[0]] <= 24)
        )
        return cls(Form.AGAINST_ALL if is_compared else Form.COUNTS, keys, [], None)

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
        if self.aggregates or self.focus is None:
            return f"{self.aggregates[-1][0]} {self.aggregates[-1][1].name}"
        return f"share with {self.focus.name} = {self.focus.value(self.focus.notable_level)}"
