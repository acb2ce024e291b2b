"""Write names, constants, keys and times in DuckDB's SQL. Whatever a name holds, it stays text."""

from collections.abc import Iterable, Sequence

from .plan import Comparison, Time

NEVER = "TIMESTAMP 'infinity'"  # the time of a row whose time is missing
ALWAYS = "TIMESTAMP '-infinity'"
TICK = "INTERVAL 1 MICROSECOND"
_COMPARED = {
    "exact": "{}",
    "caseless": "lower(trim(CAST({} AS VARCHAR)))",
    "number": "TRY_CAST({} AS DECIMAL(38, 6))",
}
_CALENDAR_PERIODS = ("YEAR", "MONTH", "DAY")


def quote(name: str) -> str:
    return '"' + name.replace("\0", " ").replace('"', '""') + '"'


def literal(value: str | int) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"
    return str(int(value))


def comparable(columns: Iterable[str], comparisons: Sequence[Comparison]) -> list[str]:
    """Return the parts of a key in the form in which they are compared."""
    return [_COMPARED[how].format(each) for each, how in zip(columns, comparisons, strict=True)]


def equal(left: Iterable[str], right: Iterable[str]) -> str:
    return " AND ".join(f"{a} = {b}" for a, b in zip(left, right, strict=True))


def greatest(times: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(times))
    return distinct[0] if len(distinct) == 1 else f"greatest({', '.join(distinct)})"


def start_of(time: Time, columns: Sequence[str]) -> str:
    """Return the first moment of the period that a time stands for."""
    if time.unit in ("instant", "day"):
        return f"CAST({columns[0]} AS TIMESTAMP)"
    if time.unit in ("seconds", "milliseconds"):
        microseconds = 10**6 if time.unit == "seconds" else 10**3
        return f"TRY(make_timestamp(CAST(CAST({columns[0]} AS DOUBLE) * {microseconds} AS BIGINT)))"
    parts = [f"CAST({column} AS BIGINT)" for column in columns]
    if time.unit == "yyyymmdd":
        parts = [f"{parts[0]} // 10000", f"{parts[0]} // 100 % 100", f"{parts[0]} % 100"]
    return f"TRY(CAST(make_date({', '.join([*parts, '1', '1'][:3])}) AS TIMESTAMP))"


def end_of(time: Time, columns: Sequence[str]) -> str:
    """Return the last moment of that period. What is dated by a day may have happened at night."""
    end = start_of(time, columns)
    if time.unit in ("day", "calendar", "yyyymmdd"):
        period = _CALENDAR_PERIODS[len(columns) - 1] if time.unit == "calendar" else "DAY"
        start = f"date_trunc('day', {end})" if time.unit == "day" else end
        end = f"({start} + INTERVAL 1 {period} - {TICK})"
    return f"({end} + INTERVAL {time.delay} SECOND)" if time.delay else end


def as_dated(known: str) -> str:
    """Undo `end_of` for a day, so that there are whole days between days."""
    day = f"date_trunc('day', {known})"
    return f"if({known} = {day} + INTERVAL 1 DAY - {TICK}, {day}, {known})"


def days_between(start: str, end: str) -> str:
    return f"(epoch_us({end}) - epoch_us({start})) / 86400e6"


def as_keys(key: Sequence[str]) -> str:
    """Select the parts of a key as k0, k1 and so on."""
    return ", ".join(f"{part} AS k{number}" for number, part in enumerate(key))


def keys_of(row: str, key: Sequence[str]) -> list[str]:
    return [f"{row}.k{number}" for number in range(len(key))]
