"""What the choice of features may look at: a table's rows up to an early cut-off time.

That time is the first before which the table has enough rows, or else the last one.
"""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from functools import cache

from .engine import Engine
from .expressions import NEVER, as_keys, greatest
from .plan import Link, Time, Value
from .script import Script

ENOUGH_ROWS = 200  # to tell common categories and a rhythm
_RHYTHM_ROWS = 200_000  # more would only take longer
_FEWEST_TO_STORE = 5  # the graph keeps no text that occurs less often


class History:
    def __init__(self, engine: Engine, script: Script, cutoffs: Sequence[datetime]) -> None:
        """`cutoffs` ascend. Without any, all rows may be looked at."""
        self._engine, self._script, self._cutoffs = engine, script, cutoffs
        self._horizon = cache(self._find_horizon)
        self.common_values, self.rhythm = cache(self._common_values), cache(self._rhythm)
        self.row_count = cache(self._row_count)

    def _find_horizon(self, table: str) -> str:
        ((count, time),) = self._query(
            f"SELECT count(*), max(_known) FROM (SELECT _known FROM {self._script.table(table)} "
            f"WHERE _known < TIMESTAMP '{self._cutoffs[-1]}' ORDER BY _known LIMIT {ENOUGH_ROWS})"
        )
        place = bisect_right(self._cutoffs, time) if count == ENOUGH_ROWS else -1
        return f"TIMESTAMP '{self._cutoffs[place]}'"

    def _rows(self, table: str, *columns: str) -> str:
        """The rows whose `columns` were known, called `t`."""
        if not self._cutoffs:
            return f"{self._script.table(table)} t WHERE true"
        known = greatest(["t._known", *self._script.filled_in("t", table, columns)])
        return f"{self._script.table(table)} t WHERE {known} < {self._horizon(table)}"

    def _query(self, select: str) -> list[tuple]:  # type: ignore[type-arg]
        return self._engine.query(self._script, select)

    def _row_count(self, table: str) -> int:
        return self._query(f"SELECT count(*) FROM {self._rows(table)}")[0][0]

    def _common_values(self, table: str, column: str, most: int) -> list[tuple[str | int, float]]:
        """Return the commonest values with their shares."""
        (cell,) = self._script.columns("t", table, [column])
        rows = self._query(
            f"SELECT * FROM (SELECT {cell} AS v, count(*) AS n, n / sum(n) OVER () "
            f"FROM {self._rows(table, column)} GROUP BY v) "
            f"WHERE v IS NOT NULL AND n >= {_FEWEST_TO_STORE} ORDER BY n DESC, v LIMIT {most}"
        )
        return [(value, share) for value, _, share in rows if type(value) in (str, int)]

    def missing_shares(self, table: str, values: Sequence[Value]) -> dict[str, float]:
        cells = self._script.columns("t", table, [value.column for value in values])
        shares = ", ".join(f"1 - count({cell}) / greatest(count(*), 1)" for cell in cells)
        found = self._query(f"SELECT {shares} FROM {self._rows(table)}")[0] if cells else ()
        return {value.column: share for value, share in zip(values, found, strict=True)}

    def _rhythm(self, link: Link) -> float | None:
        """Return the usual seconds from one of a parent's children to the next."""
        key = self._script.child_key("t", link)
        keys = ", ".join(f"k{number}" for number in range(len(key)))
        sampled = f"hash({', '.join(key)}) % {1 + self.row_count(link.child) // _RHYTHM_ROWS} = 0"
        for condition in (sampled, "true"):  # a few large parents may all miss the sample
            ((seconds,),) = self._query(
                f"SELECT median(step) FROM (SELECT epoch(_known) - lag(epoch(_known)) "
                f"OVER (PARTITION BY {keys} ORDER BY _known) AS step "
                f"FROM (SELECT DISTINCT {as_keys(key)}, _known FROM {self._rows(link.child)} "
                f"AND _known < {NEVER} AND k0 IS NOT NULL AND {condition}))"
            )
            if seconds is not None:
                return seconds
        return None

    def goes_with(self, table: str, column: str, is_number: bool, time: Time) -> bool:
        """Whether a column tells which rows have `time`, as a status tells which were shipped."""
        (cell,) = self._script.columns("t", table, [column])
        has_time = f"{self._script.start('t', table, time)} IS NOT NULL"
        ((kinds, dated, undated, mixed),) = self._query(
            "SELECT count(*), sum(dated), sum(undated), sum(least(dated, undated)) FROM ("
            f"SELECT count_if({has_time}) AS dated, count(*) - dated AS undated "
            f"FROM {self._rows(table)} GROUP BY {f'{cell} = 0' if is_number else cell})"
        )
        return bool(kinds) and _tells_apart(kinds, dated, undated, mixed)


_FEWEST_CASES = 3
_MOST_EXCEPTIONS = 0.1
_ROWS_PER_KIND = 10  # values that seldom repeat tell any two groups apart


def _tells_apart(kinds: int, dated: int, undated: int, mixed: int) -> bool:
    fewer = min(dated, undated)
    is_coarse = kinds * _ROWS_PER_KIND <= dated + undated
    return is_coarse and fewer >= _FEWEST_CASES and mixed <= _MOST_EXCEPTIONS * fewer
