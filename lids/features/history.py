"""What the choice of features may look at: a table's rows up to an early cut-off time.

That is the first cut-off time if the table has a history by then. Otherwise it is the first before
which it has plenty of rows, or else the last one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import datetime
from functools import cache

from ..privacy.masking import is_harmless
from .engine import Engine
from .expressions import NEVER, as_keys, equal, greatest, keys_of
from .plan import Link, Time, Value
from .script import Script

_ENOUGH_ROWS, _PLENTY_ROWS = 200, 2000  # to tell common categories and a rhythm
_SAMPLED_ROWS = 200_000  # more would only take longer
_LATEST_SHARE = 0.2  # of the rows; tables that began late matter to what is predicted next
_FEWEST_TO_STORE = 5  # the graph keeps no text that occurs less often
_FEWEST_CASES = 3
_MOST_EXCEPTIONS = 0.1
_ROWS_PER_KIND = 10  # values that seldom repeat tell any two groups apart


class History:
    def __init__(self, engine: Engine, script: Script, cutoffs: Sequence[datetime]) -> None:
        """`cutoffs` ascend. Without any, all rows may be looked at."""
        self._engine, self._script, self._cutoffs = engine, script, cutoffs
        self._horizon = cache(self._find_horizon)
        self.common_values, self.rhythm = cache(self._common_values), cache(self._rhythm)
        self.loyalty, self.coverage = cache(self._loyalty), cache(self._coverage)

    def _find_horizon(self, table: str) -> str:
        cutoffs = self._cutoffs
        earliest = self._query(
            f"SELECT _known FROM {self._script.table(table)} WHERE _known < TIMESTAMP "
            f"'{cutoffs[-1]}' ORDER BY _known LIMIT {_PLENTY_ROWS}"
        )
        times = [time for (time,) in earliest]
        if bisect_left(times, cutoffs[0]) >= _ENOUGH_ROWS:
            return f"TIMESTAMP '{cutoffs[0]}'"
        place = bisect_right(cutoffs, times[-1]) if len(times) == _PLENTY_ROWS else -1
        return f"TIMESTAMP '{cutoffs[place]}'"

    def _rows(self, table: str, *columns: str) -> str:
        """The rows whose `columns` were known, called `t`."""
        if not self._cutoffs:
            return f"{self._script.table(table)} t WHERE true"
        known = greatest(["t._known", *self._script.filled_in("t", table, columns)])
        return f"{self._script.table(table)} t WHERE {known} < {self._horizon(table)}"

    def _query(self, select: str) -> list[tuple]:  # type: ignore[type-arg]
        return self._engine.query(self._script, select)

    def _common_values(self, table: str, column: str, most: int) -> list[tuple[str | int, float]]:
        """Return the commonest values with their shares."""
        (cell,) = self._script.columns("t", table, [column])
        rows = self._query(
            f"SELECT * FROM (SELECT {cell} AS v, count(*) AS n, n / sum(n) OVER () "
            f"FROM {self._rows(table, column)} GROUP BY v) "
            f"WHERE v IS NOT NULL AND n >= {_FEWEST_TO_STORE} ORDER BY n DESC, v LIMIT {most}"
        )
        return [
            (value, share)
            for value, _, share in rows
            if type(value) is int or (type(value) is str and is_harmless(value))
        ]

    def missing_shares(self, table: str, values: Sequence[Value]) -> dict[str, float]:
        cells = self._script.columns("t", table, [value.column for value in values])
        shares = ", ".join(f"1 - count({cell}) / greatest(count(*), 1)" for cell in cells)
        found = self._query(f"SELECT {shares} FROM {self._rows(table)}")[0] if cells else ()
        return {value.column: share for value, share in zip(values, found, strict=True)}

    def _rhythm(self, link: Link) -> float | None:
        """Return the seconds from one of a parent's children to the next, in busy spells."""
        return self._between_children(link, "epoch(_known)", "quantile_disc(this - before, 0.25)")

    def _loyalty(self, down: Link, up: Link) -> float | None:
        """Return how often a child has the same parent along `up` as the child before it."""
        (key,) = self._script.child_key("t", up)
        return self._between_children(down, f"min({key})", "avg(CAST(this = before AS INTEGER))")

    def _between_children(self, link: Link, value: str, summary: str) -> float | None:
        parts, rows = self._script.child_key("t", link), self._rows(link.child)
        key = ", ".join(parts)
        ((count,),) = self._query(f"SELECT count(*) FROM {rows}")
        # A few large parents may all miss the sample.
        for condition in (f"hash({key}) % {1 + count // _SAMPLED_ROWS} = 0", "true"):
            ((found,),) = self._query(
                f"SELECT {summary} FROM (SELECT {value} AS this, "
                f"lag(this) OVER (PARTITION BY {key} ORDER BY _known) AS before "
                f"FROM {rows} AND _known < {NEVER} AND {parts[0]} IS NOT NULL AND {condition} "
                f"GROUP BY {key}, _known)"
            )
            if found is not None:
                return found
        return None

    def _coverage(self, link: Link) -> float:
        """Return the share of the latest rows that had any of these children before their times."""
        script, key = self._script, self._script.child_key("t", link)
        askers = script.askers((), link)
        firsts = f"SELECT {as_keys(key)}, min(_known) AS _known FROM {script.table(link.child)} t"
        is_late = f"_at >= (SELECT quantile_disc(_at, {1 - _LATEST_SHARE}) FROM {askers})"
        ((share,),) = self._query(
            f"SELECT count(c.k0) / greatest(count(*), 1) FROM (SELECT * FROM {askers} WHERE "
            f"{is_late if self._cutoffs else 'true'}) t LEFT JOIN ({firsts} GROUP BY ALL) c "
            f"ON {equal(keys_of('t', key), keys_of('c', key))} "
            f"AND {script.is_before(['c._known'], 't._at')}"
        )
        return share

    def precedes_parent(self, link: Link) -> bool:
        """Whether most children have an earlier time than their parent."""
        rows = (
            f"(SELECT * FROM {self._rows(link.child)}) t{self._script.join_parent('t', link, 'p')}"
        )
        is_earlier = "t._known < p._known AND isfinite(p._known)"
        return bool(self._query(f"SELECT 2 * count_if({is_earlier}) > count(*) FROM {rows}")[0][0])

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


def _tells_apart(kinds: int, dated: int, undated: int, mixed: int) -> bool:
    fewer = min(dated, undated)
    is_coarse = kinds * _ROWS_PER_KIND <= dated + undated
    return is_coarse and fewer >= _FEWEST_CASES and mixed <= _MOST_EXCEPTIONS * fewer
