"""The cut-off times of a request, and how times with and without a zone compare with them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from .plan import Time

UTC = pa.timestamp("us")  # as the engine holds times


@dataclass(frozen=True)
class Cutoffs:
    times: list[datetime]  # distinct, ascending and in UTC
    least_offset: int | None = None  # seconds east of UTC, if they have a zone

    @classmethod
    def from_cells(cls, in_utc: pa.Array, as_given: pa.Array) -> Self:
        offsets = _offsets(as_given)
        return cls(in_utc.drop_null().unique().sort().to_pylist(), offsets and offsets[0])

    def refine(self, time: Time, cells: pa.Array) -> Time:
        """Times that are all at midnight are days.

        A time without a zone may be local or in UTC. Beside one that has a zone, the reading that
        uses less is taken.
        """
        offsets = _offsets(cells)
        if self.least_offset is None:
            delay = max(offsets[1], 0) if offsets and self.times else 0
        else:
            delay = 0 if offsets else max(-self.least_offset, 0)
        if time.unit != "instant":
            return Time(time.columns, time.unit, delay)
        cells = cells.cast(UTC, safe=False)
        if self.times:
            cells = cells.filter(pc.less(cells, pa.scalar(self.times[-1], UTC)))
        are_days = pc.all(pc.equal(pc.floor_temporal(cells, unit="day"), cells), min_count=0)
        return Time(time.columns, "day" if are_days.as_py() else "instant", delay)


def _offsets(cells: pa.Array) -> tuple[int, int] | None:
    """Return the least and the greatest seconds east of UTC, or None for times without a zone."""
    if not getattr(cells.type, "tz", None):
        return None
    days = pc.floor_temporal(cells.cast(UTC, safe=False), unit="day").unique()
    local = pc.local_timestamp(days.cast(pa.timestamp("us", cells.type.tz)))
    extremes = pc.min_max(pc.seconds_between(days, local)).as_py()
    return extremes["min"] or 0, extremes["max"] or 0
