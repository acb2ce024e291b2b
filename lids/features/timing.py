"""Decide when each table's rows came to be known, and which columns were filled in later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from ..errors import LidsError
from ..sind.schema import Column, Schema
from ..tables.roles import TIME_WORDS, Role
from ..tables.words import split_words
from .cutoffs import Cutoffs
from .engine import Engine
from .history import History
from .links import Links
from .plan import Time, Timing
from .time_columns import Meaning, TimeColumn, find_times, read_as_time, topic_of

NamedTimes = Mapping[str, str | None]  # by table, or by TABLE::COLUMN

_MOST_MISSING = 0.1  # of the times that say when rows were added
# A column of the table that is named so says when to look at a row, and not when it was added.
_CUTOFF_WORDS = frozenset(
    {"at", "as", "of", "asof", "cut", "off", "cutoff", "snapshot", "prediction"}
)
_STATE_WORDS = frozenset({"status", "state", "stage", "outcome", "result", "active", "resolution"})


@dataclass
class Timekeeper:
    schema: Schema
    links: Links
    engine: Engine
    table: str
    at: str | None
    cutoffs: Cutoffs
    named: NamedTimes

    def __post_init__(self) -> None:
        self.times = cache(self._find_times)
        self._events = self.links.descendants(self.table)
        self._named: dict[tuple[str, str | None], Time | None] = {}
        for where, name in self.named.items():
            table_name, _, column = where.partition("::")
            table = self.schema.table(table_name)
            place = table.name, self.schema.column(table, column).name if column else None
            self._named[place] = None if name is None else self.read_time(table.name, name)

    def columns(self, table: str) -> list[Column]:
        return self.schema.columns_of[self.schema.table(table)]

    def read_time(self, table: str, name: str) -> Time:
        column = self.schema.column(self.schema.table(table), name)
        if not (time := read_as_time(column, self.columns(table), is_named=True)):
            raise not_a_time(column)
        return self._refined(table, time)

    def _find_times(self, table: str) -> list[TimeColumn]:
        found = find_times(self.columns(table))
        names = [name for each in found for name in each.time.columns]
        keys = [name for link in self.links.up(table) for name in link.columns]
        self.engine.load(table, names and list(dict.fromkeys(names + keys)))  # in one pass
        return [replace(each, time=self._refined(table, each.time)) for each in found]

    def _refined(self, table: str, time: Time) -> Time:
        return self.cutoffs.refine(time, self.engine.load(table, time.columns)[time.columns[0]])

    def row_timings(self, tables: Sequence[str]) -> dict[str, Timing]:
        """Date each table by a column of its own, or else by all of its parents that are dated."""
        timings: dict[str, Timing] = {}

        def settle(table: str, waiting: frozenset[str]) -> Timing:
            if table not in timings:
                if (table, None) in self._named:
                    timings[table] = Timing(self._named[table, None])
                elif time := self._own_time(table):
                    timings[table] = Timing(time)
                else:
                    waiting |= {table}
                    up = [link for link in self.links.up(table) if link.parent not in waiting]
                    dated = [link for link in up if settle(link.parent, waiting).is_dated]
                    timings[table] = Timing(parents=tuple(dated))
            return timings[table]

        for table in tables:
            settle(table, frozenset())
        return timings

    def wait_for_parents(self, timings: dict[str, Timing], history: History) -> dict[str, Timing]:
        """A line's `model_year` precedes its order, and so cannot say alone when it was known."""
        waiting = dict(timings)
        for table, timing in timings.items():
            own = next((each for each in self.times(table) if each.time == timing.time), None)
            is_doubtful = own and own.topic and own.meaning == Meaning.EVENT
            if is_doubtful and table != self.table and (table, None) not in self._named:
                parents = [
                    link
                    for link in self.links.up(table)
                    if link.parent not in (self.table, table, *self.links.descendants(table))
                    and timings.get(link.parent, Timing()).is_dated
                    and history.precedes_parent(link)
                ]
                waiting[table] = Timing(timing.time, tuple(parents))
        return waiting

    def _own_time(self, table: str) -> Time | None:
        times = [each for each in self.times(table) if not self._is_load_stamp(table, each)]
        fitting = [each for each in times if _is_start(each)]
        own = [each for each in fitting if table == self.table and each.time.columns == (self.at,)]
        if own and _CUTOFF_WORDS.issuperset(set(split_words(str(self.at))) - TIME_WORDS or {""}):
            fitting.remove(own[0])
        elif own and own[0].topic == min(fitting, key=_preference).topic:
            return own[0].time
        if not fitting and self.at:
            for column in self.columns(table):
                if column.type == "date" and column.format.is_text:
                    raise not_a_time(column)
        if not fitting and table in self._events:  # a late time is safer for these than none
            fitting = [each for each in times if each.meaning < Meaning.BIRTH]
            if any(self.times(link.parent) for link in self.links.up(table)):
                fitting = [each for each in fitting if self._beats_parents(table, each)]
        return min(fitting, key=_preference).time if fitting else None

    def _beats_parents(self, table: str, time: TimeColumn) -> bool:
        """An order's line is known with its order, and not when it is due or was last edited."""
        parents = [link.parent for link in self.links.up(table) if link.parent != table]
        events = [name for name in parents if name in self._events or name == self.table]
        is_inherited = any(_is_start(each) for name in events for each in self.times(name))
        return time.meaning < Meaning.PLANNED or not is_inherited

    def _is_load_stamp(self, table: str, time: TimeColumn) -> bool:
        """Whether most rows have one and the same time, which says only when they were copied."""
        column = time.column
        if time.meaning == Meaning.UPDATED and column.type == "date":
            return column.iqr is not None and column.iqr < 1
        is_parent = any(link.child != table for link in self.links.down(table))
        is_same = column.distinct == 1 or (column.iqr == 0 and time.meaning == Meaning.RECORDED)
        return is_parent and is_same and _is_start(time) and len(time.time.columns) == 1

    def with_late_columns(self, table: str, timing: Timing, history: History) -> Timing:
        """Any other time in a row is known once it has come, with the columns that go with it."""
        own = timing.time.columns if timing.time else ()
        times = [each for each in self.times(table) if not self._is_load_stamp(table, each)]
        others = [each for each in times if each.time.columns != own]
        late: dict[str, tuple[Time, ...]]
        late = {name: (each.time,) for each in others for name in each.time.columns}
        updates = tuple(each.time for each in others if each.meaning == Meaning.UPDATED)
        updates = () if (table, None) in self._named else updates
        replaced = [each for each in others if each.meaning in (Meaning.UPDATED, Meaning.LAST)]
        overwritten = [name for each in replaced for name in each.time.columns]
        outcomes = [each for each in others if each.meaning < Meaning.PLANNED]
        keys = {name for link in self.links.down(table) for name in link.referenced}
        parents = {name for link in self.links.up(table) for name in link.columns}
        if any(each.column.missing for each in outcomes):  # in one pass
            self.engine.load(table, [c.name for c in self.columns(table) if not c.is_opaque])
        for column in self.columns(table):
            if column.name in {*late, *own, *keys} or not column.filled:
                continue
            ties = tuple(t.time for t in outcomes if self._goes_with(column, t, parents, history))
            is_edited = bool(updates) and column.name not in parents
            # That a row will be edited later is itself news from the future.
            if (is_edited and table not in self._events) or any(
                each.meaning == Meaning.LAST and _shares_topic(column, each) for each in others
            ):
                overwritten.append(column.name)
            elif ties or is_edited:
                late[column.name] = (*ties, *updates * is_edited)
        for (name, column_name), time in self._named.items():
            if name == table and column_name:
                late = {n: some for n, some in late.items() if n != column_name}
                late |= {column_name: (time,)} if time else {}
                overwritten = [n for n in overwritten if n != column_name]
        return Timing(timing.time, timing.parents, late, tuple(overwritten))

    def _goes_with(
        self, column: Column, time: TimeColumn, parents: set[str], history: History
    ) -> bool:
        table = column.table.name
        if column.missing == time.column.missing > 0:
            return True
        if column.name in parents and not column.missing:
            return False
        if _shares_topic(column, time):
            return True
        is_outcome = time.meaning >= Meaning.OUTCOME or time.column.missing > 0
        if is_outcome and split_words(column.name)[-1:] in ([word] for word in _STATE_WORDS):
            return table in self._events or time.meaning >= Meaning.OUTCOME
        if time.meaning == Meaning.END and not time.column.missing and table in self._events:
            return column.role == Role.QUANTITY  # as a trip's fare is
        if column.is_opaque or column.type == "date" or not time.column.missing:
            return False
        is_number = column.role == Role.QUANTITY and column.is_number
        return history.goes_with(table, column.name, is_number, time.time)


def not_a_time(column: Column, table: str | None = None) -> LidsError:
    where = f"{table or column.table.name}.{column.name}"
    if column.type == "date" and column.format.is_text:
        return LidsError(
            f"The dates in {where} could have the day or the month first. Say which with "
            f"types={{{column.name!r}: 'day-first'}} or 'month-first' (--type)."
        )
    return LidsError(f"{where} does not hold times; if it should, declare it a date with types=.")


def _is_start(time: TimeColumn) -> bool:
    """Whether it may say when the row was added."""
    column = time.column
    most_missing = 0 if time.time.unit == "calendar" else _MOST_MISSING
    is_named_so = time.meaning <= Meaning.EVENT or not time.topic  # as shipments.ship_date is
    return (
        is_named_so
        and time.meaning < Meaning.BIRTH
        and column.missing <= most_missing * column.total
    )


def _preference(time: TimeColumn) -> tuple[object, ...]:
    """Exact before coarse, then by name, and then the first: tables list times in their order."""
    is_coarse = time.time.unit == "calendar"
    return is_coarse, time.meaning, bool(time.topic), time.time.unit == "day", time.column.position


def _shares_topic(column: Column, time: TimeColumn) -> bool:
    if time.meaning == Meaning.LAST:  # last_order_total goes with last_order_date; last_name not
        return len(time.topic) > 1 and time.topic <= topic_of(column)
    return bool(time.topic & topic_of(column))
