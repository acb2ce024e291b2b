"""What a plan holds: tables, keys, times and features, by name. It holds no SQL."""

from typing import Literal

from msgspec import Struct

Comparison = Literal["exact", "caseless", "number"]
TimeUnit = Literal["instant", "day", "calendar", "yyyymmdd", "seconds", "milliseconds"]
ValueKind = Literal["number", "boolean", "category", "time"]
Aggregate = Literal[
    "value", "days_since", "count", "days_since_first", "days_since_last", "distinct",
    "sum", "mean", "min", "max", "share", "share_missing", "latest",
]  # fmt: skip


class Record(Struct, frozen=True, omit_defaults=True):
    pass


class Link(Record, frozen=True):
    """A foreign key."""

    child: str
    columns: tuple[str, ...]
    parent: str
    referenced: tuple[str, ...]
    comparisons: tuple[Comparison, ...]
    is_optional: bool = False  # many rows have no parent


class Time(Record, frozen=True):
    """A time in a row. `calendar` has a year's column, and perhaps a month's and a day's."""

    columns: tuple[str, ...]
    unit: TimeUnit
    delay: int = 0  # seconds, where only this or the cut-off times have a zone

    @property
    def name(self) -> str:
        return "+".join(self.columns)


class Timing(Record, frozen=True):
    """When a table's rows came to be known: at the last of `time` and their `parents`."""

    time: Time | None = None
    parents: tuple[Link, ...] = ()
    # A column that is filled in after its row is known only from the last of these times.
    late: dict[str, tuple[Time, ...]] = {}
    overwritten: tuple[str, ...] = ()  # columns whose earlier values are lost

    @property
    def is_dated(self) -> bool:
        return bool(self.time or self.parents)


class Hop(Record, frozen=True):
    """Go to the parent along `link`: from here, or from the latest child along `latest`."""

    link: Link
    latest: Link | None = None


class Route(Record, frozen=True):
    """From a row along `hops` to another, and from that to its `children`, and to theirs."""

    hops: tuple[Hop, ...] = ()
    children: tuple[Link, ...] = ()

    @property
    def links(self) -> list[Link]:
        hopped = [link for hop in self.hops for link in (hop.latest, hop.link) if link]
        return [*hopped, *self.children]


class Value(Record, frozen=True):
    """A column of the route's last table, or of the table that `lookups` lead to from there."""

    table: str
    column: str
    kind: ValueKind
    lookups: tuple[Link, ...] = ()
    time: Time | None = None


class Feature(Record, frozen=True):
    route: Route
    aggregate: Aggregate
    value: Value | None = None
    window: int | None = None  # in seconds before the cut-off time
    category: str | int | None = None  # whose share is taken
    name: str = ""


class Plan(Record, frozen=True):
    table: str
    key: tuple[str, ...]
    at: str | None
    at_time: Time | None  # how to read `at`, if it is a column of the table itself
    timings: dict[str, Timing]
    features: tuple[Feature, ...] = ()
    key_comparisons: tuple[Comparison, ...] = ()
    # Whether rows are asked about at their own times, and so are the subject and not the future.
    is_at_own_time: bool = False

    @property
    def is_at_own_column(self) -> bool:
        """Whether `at` is the column that dates the table's rows."""
        time = self.timings[self.table].time
        return time is not None and time.columns == (self.at,)

    def end_of(self, route: Route) -> str:
        """Return the table that a route ends in."""
        if route.children:
            return route.children[-1].child
        return route.hops[-1].link.parent if route.hops else self.table
