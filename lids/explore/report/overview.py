"""The opening of a report: what a row is, how each column is spread, and how the columns relate."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...tables.roles import Role
from ...wording import counted, listed
from ..dependence import CLASSES, association, cells_of, coarse, cross_count
from ..expressions import literal
from ..findings.evidence import Evidence
from ..findings.series import PERIODS, Calendar, is_regular
from ..inspection import MOST_ROWS
from ..sentences import name, numbers, prose, share
from ..subject import Subject
from ..variables import CODE, DATE, TEXT

COLUMNS_A_CHART, _MOST_CHARTED = 24, 96
_MOST_RELATED, _MOST_ISSUES = 12, 6
_DRAWN_ROWS, _ROWS_FOR_A_RATE = 50_000, 20


def introduction(evidence: Evidence) -> str:
    subject = evidence.subject
    source, frame = subject.source, subject.source.frame
    said = [f"It has {counted(len(frame))} and {counted(frame.shape[1], 'column')}."]
    said += _what_a_row_is(evidence)
    if source.parents:
        parents = listed(dict.fromkeys(name(parent.stem) for parent in source.parents))
        said.append(f"The columns include those of {parents}, which its keys lead to.")
    missing = pd.Series({column.name: column.missing / len(frame) for column in source.columns})
    missing = missing[missing > 0].sort_values(ascending=False, kind="stable")
    if incomplete := [f"{name(str(column))} ({share(part)})" for column, part in missing.items()]:
        many = f"{len(incomplete)} columns, above all in " if len(incomplete) > 3 else ""
        said.append(f"Values are missing in {many}{listed(incomplete[:3])}.")
    else:
        said.append("No cell is missing.")
    if any(each.format.offset for each in source.columns):
        said.append("Times are local, as they were written.")
    if withheld := [name(each.name) for each in source.columns if each.sensitivity]:
        said.append(
            f"Stand-ins replace {listed(withheld)}, as secret or personal; --show lifts that."
        )
    focus = listed(name(column.name) for column in subject.focus)
    if subject.is_focus_given:
        return " ".join([*said, f"The focus is {focus}."])
    return " ".join([*said, f"No focus was given, so the steps follow {focus}."])


def distributions(subject: Subject) -> Iterator[tuple[str, str]]:
    """Yield a title and code for each chart of columns. The focus comes first."""
    frame, variables = subject.source.frame, {each.name: each for each in subject.encoded}
    names = list(dict.fromkeys([*(each.name for each in subject.focus), *frame]))[:_MOST_CHARTED]
    for start in range(0, len(names), COLUMNS_A_CHART):
        some = names[start : start + COLUMNS_A_CHART]
        coded = [n for n in some if n in variables and not variables[n].is_ordered]
        coded = [n for n in coded if frame[n].dtype.kind in "iuf"]
        lines = [_sampling(subject)] if not start else []
        lines += [f"view = summary(some[{_names(some)}])"]
        lines += [f"distributions(axes(), some, view, codes={_names(coded)})", "view"]
        title = f"Columns {start + 1} to {start + len(some)}" if start else "Its columns"
        yield title, "\n".join(lines)


def sampling_remark(subject: Subject) -> str:
    is_sampled = len(subject.source.frame) > _DRAWN_ROWS
    return f"These are drawn from {counted(_DRAWN_ROWS, 'random row')}." if is_sampled else ""


def relations(subject: Subject) -> str | None:
    """Return code for the ties among the focus and the columns that bear most on it."""
    columns = [c for c in subject.seen if c.kind not in (CODE, TEXT) and not c.profile.sensitivity]
    columns = [c for c in columns if c.is_ordered or len(c.levels) <= 30]
    if len(columns) < 3:
        return None
    ties = association(cross_count(cells_of(columns), coarse(columns[0], CLASSES)))
    ties[0] = np.inf
    chosen = [columns[at] for at in np.argsort(-ties, kind="stable")[:_MOST_RELATED]]
    return (
        f"view = associations(some[{_names([c.name for c in chosen])}])\nties(axes(), view)\nview"
    )


RELATIONS = (
    "Between two numbers or dates this is the rank correlation. Where a category takes part, it is "
    "the root of the share of the variance that is explained, and has no sign."
)


def over_time(evidence: Evidence) -> Iterator[tuple[str, str]]:
    """Yield a title and code for the focus over time, and for the rows if their number varies."""
    calendar = next(filter(None, map(Calendar.finest, evidence.times)), None)
    if not calendar:
        return
    along, period = literal(calendar.time.name), PERIODS[calendar.period]
    every = f"periods = {calendar.code}\nevery = {calendar.span(0, -1)}\n"
    if not is_regular(calendar.time):
        view = 'view = periods.value_counts().reindex(every, fill_value=0).to_frame("rows")'
        yield (
            "Rows over time",
            f'{every}{view}\ncourse(axes(), view, {along}, "rows per {period}")\nview',
        )
    for measure in [m for m in evidence.measures[:1] if m.column.name in evidence.focus]:
        if measure.level is None or measure.size >= _ROWS_FOR_A_RATE * len(calendar.periods):
            view = f'view = {measure.code}.groupby(periods).mean().reindex(every).to_frame("mean")'
            chart = f"course(axes(), view, {along}, {literal(measure.label)}, {measure.formatter})"
            yield f"{name(measure.column.name)} over time", f"{every}{view}\n{chart}\nview"


def issues(subject: Subject) -> tuple[str, list[str]]:
    """Return a sentence on what `lids check` finds, and the largest issues."""
    inspection = subject.source.inspection
    where = f" in the first {counted(MOST_ROWS)}" if inspection.is_partial else ""
    if not (found := inspection.issues):
        return f"{name('lids check')} finds no error and gives no warning{where}.", []
    said = [
        (f"{name(each.column_name)}: " if each.column_name else "")
        + f"{prose(each.what.rstrip('.'))} ({counted(each.size)}, {each.severity})."
        for each in found[:_MOST_ISSUES]
    ]
    which = (
        "The largest are these"
        if len(found) > len(said)
        else "The findings take the cells as they are"
    )
    return f"{name('lids check')} finds {counted(len(found), 'issue')}{where}. {which}.", said


def _what_a_row_is(evidence: Evidence) -> Iterator[str]:
    source, time = evidence.subject.source, next(iter(evidence.times), None)
    rows, own = len(source.frame), [c for c in source.columns if c.table == source.table]
    unique = [
        c for c in own if c.distinct >= 0.995 * rows and c.role in (Role.IDENTIFIER, Role.TEXT)
    ]
    unique = [c for c in unique if not c.name.lower().startswith("unnamed")]
    unique = [
        c for c in unique if source.frame[c.name].is_unique and c.role == Role.IDENTIFIER
    ] or [
        c for c in unique if c.type in ("string", "named_entity") and source.frame[c.name].is_unique
    ]
    grain = _grain(evidence)
    if grain:
        yield f"There is one row for each {listed(map(name, grain))}."
    elif unique:
        yield f"Each row has its own {name(unique[0].name)}."
    ids = [
        e.column for e in evidence.entities if e.column.kind == CODE and e.column.name not in grain
    ]
    if ids := [column for column in ids if column.profile.table == source.table]:
        most = max(ids, key=lambda column: len(column.levels))
        each = numbers(most.sizes.mean())[0]
        yield f"The {len(most.levels):,} values of {name(most.name)} have {each} rows on average."
    if time:
        values = time.values if time.parts else evidence.subject.named(time.name).values
        ends = np.array([np.nanmin(values), np.nanmax(values)]).astype("datetime64[s]")
        unit = (
            "m"
            if ends[1] - ends[0] < np.timedelta64(2, "D")
            else "YMD"[len(time.parts) - 1 if time.parts else 2]
        )
        first, last = (str(end.astype(f"datetime64[{unit}]")).replace("T", " ") for end in ends)
        yield f"{name(time.name)} runs from {first} to {last}."


def _grain(evidence: Evidence) -> list[str]:
    """Return a time, alone or with one other column, that tells the rows apart by design."""
    frame = evidence.subject.source.frame
    for time in evidence.times[:1]:
        times = np.unique(time.values)
        steps = np.diff(times[~np.isnan(times)])
        if len(steps) < 2 or np.mean(np.abs(steps / np.median(steps) - 1) < 0.11) < 0.6:
            continue
        keys = [
            c
            for c in evidence.own
            if not c.is_binned and c.kind != DATE and c.name not in time.parts
        ]
        for key in (None, *keys):
            names = [*([key.name] if key else []), *time.sources]
            cells = len(times) * (len(key.levels) if key else 1)
            could = len(evidence.rows) <= cells <= 3 * len(frame)
            if could and not any(rows.duplicated(names).any() for rows in (evidence.frame, frame)):
                return names
    return []


def _sampling(subject: Subject) -> str:
    is_sampled = len(subject.source.frame) > _DRAWN_ROWS
    return f"some = df.sample({_DRAWN_ROWS}, random_state=0)" if is_sampled else "some = df"


def _names(names: list[str]) -> str:
    return f"[{', '.join(map(literal, names))}]"
