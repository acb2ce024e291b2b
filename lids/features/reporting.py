"""Say what a plan takes the times of rows and columns to be."""

from collections.abc import Iterable, Iterator

from ..sind.schema import Schema
from .plan import Plan, Timing


def describe_times(plan: Plan) -> Iterator[tuple[str, str | None, str]]:
    """Yield a row for each table, and one for each column that is not known with its row."""
    for table, timing in plan.timings.items():
        yield table, None, _known(plan, table) or "always"
        for column, times in timing.late.items():
            if column not in timing.overwritten:
                yield table, column, " and ".join(f"{table}.{time.name}" for time in times)
        yield from ((table, column, "never") for column in timing.overwritten)


def explain_assumptions(schema: Schema, plan: Plan, named: Iterable[str]) -> Iterator[str]:
    """Yield what may let the future in or keep the past out, unless the user has said so."""
    if not plan.at:
        return
    stated = {schema.table(name).name for name in named if "::" not in name}
    timings = {table: timing for table, timing in plan.timings.items() if table not in stated}
    remedy = "Name a table's time column with times={TABLE: COLUMN} (--time TABLE=COLUMN)."
    timeless = [table for table, timing in timings.items() if not timing.is_dated]
    inherited = [f"{t} by {_known(plan, t)}" for t, timing in timings.items() if timing.parents]
    sentences = [f"Taken to be timeless, and used whole: {', '.join(timeless)}."] * bool(timeless)
    sentences += [f"Dated by their parents: {'; '.join(inherited)}."] * bool(inherited)
    if sentences:
        yield " ".join([*sentences, remedy])
    lost = [f"{t} ({', '.join(each.overwritten)})" for t, each in timings.items() if _loses(each)]
    if lost:
        yield (
            f"Left out, since only their latest values are kept: {'; '.join(lost)}. If a table's "
            "other columns never change, name its time column with times= (--time)."
        )


def _loses(timing: Timing) -> bool:
    """Whether more than the stamps of the updates is left out."""
    return any(column not in timing.late for column in timing.overwritten)


def _known(plan: Plan, table: str) -> str:
    timing = plan.timings[table]
    own = [f"{table}.{timing.time.name}"] if timing.time else []
    return " and ".join(dict.fromkeys(own + [_known(plan, link.parent) for link in timing.parents]))
