"""Give each step a title, and say what its view shows."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...wording import counted, listed
from ..agent.history import BACK, Step
from ..agent.views import Filter
from ..findings.measures import Measure
from ..findings.series import PERIODS
from ..sentences import conditions, in_level, level, name, numbers, share
from ..subject import Subject
from ..variables import CONTINUOUS, Variable
from .layouts import MOST_BARS, SOLID, Form, Layout

_AGGREGATES = {
    "sum": "Total",
    "mean": "Mean",
    "median": "Median",
    "min": "Least",
    "max": "Greatest",
}
_CLEAR = 4  # standard errors, for a share to be remarked on; a view has many


def title(step: Step, subject: Subject) -> str:
    """Titles name no cell but the terms of filters, so a graph may hold them."""
    view = step.view
    if step.kind == BACK:
        number = next((each.number for each in step.path if each.view is view), None)
        return f"Back to step {number}" if view.parent else "Back to all rows"
    if not view.keys:
        return f"The rows where {conditions(subject, view.filters)}"
    layout = Layout.of(view, subject)
    what, keys = "Rows", [_key(key) for key in layout.keys]
    if layout.aggregates and layout.is_rate:
        what = f"Rate of {name(layout.aggregates[-1][1].name)}"
    elif layout.aggregates:
        aggregate, column = layout.aggregates[-1]
        what = f"{_AGGREGATES[aggregate]} {name(column.name)}"
    elif focus := layout.focus:
        what = f"{'Mix' if focus.yes_level is None else 'Rate'} of {name(focus.name)}"
    elif layout.form is Form.CROSSED_COUNTS:
        what = f"Mix of {keys.pop()}"
    return f"{what} by {listed(keys)}" + (
        f", where {conditions(subject, view.filters)}" if view.filters else ""
    )


def remarks(step: Step, subject: Subject, view: pd.DataFrame, rows: pd.DataFrame) -> str:
    """Say what there is to see in `view`, the table that the step's code made of `rows`."""
    layout, whole, said = Layout.of(step.view, subject), subject.source.frame, []
    if isinstance(step.move, Filter):
        said.append(
            f"That leaves {counted(len(rows))}, {share(len(rows) / len(whole))} of the table."
        )
    if layout.form is Form.ROWS:
        said += _of_rows(layout.focus, view) if layout.focus else []
    elif layout.form is Form.COUNTS:
        said += _of_counts(layout, view, rows)
    elif layout.form is Form.AGAINST_ALL:
        said += _of_shift(layout.keys[0], view)
    elif layout.form in (Form.SHARES, Form.CROSSED_COUNTS):
        counts = (
            view.iloc[:, 1:].mul(view.iloc[:, 0], axis=0) if layout.form is Form.SHARES else view
        )
        said += _of_crossing(layout.keys[0], layout.focus or layout.keys[1], counts)
    else:
        said += _of_values(layout, view)
        if len(layout.keys) == 1 and _could_be_luck(step, subject, layout):
            said.append("Chance could give differences of that size.")
    if len(layout.keys) == 1:
        said += _left_out(layout, rows[layout.keys[0].name])
    return " ".join(said)


def _could_be_luck(step: Step, subject: Subject, layout: Layout) -> bool:
    """An analysis of variance, on the rows that the agent saw if those are all."""
    measured = layout.focus or layout.aggregates[-1][1]
    if len(subject.seen[0].codes) < len(measured.codes):
        return False
    measure, rows = Measure(measured, None if measured.is_quantity else 0), step.view.selection.rows
    rows = rows[measure.known[rows]]
    groups, scores = layout.keys[0].codes[rows] + 1, measure.ranks[rows]
    sizes, sums = np.bincount(groups), np.bincount(groups, scores - scores.mean())
    freedom = (sizes > 0).sum() - 1
    between = (sums**2 / np.maximum(sizes, 1)).sum()
    return bool(between < scores.var() * (freedom + _CLEAR * (2 * freedom) ** 0.5))


def _key(column: Variable) -> str:
    return (f"{PERIODS[column.period]} of " if column.period else "") + name(column.name)


def _group(keys: list[Variable], label: Any, say: Callable[[Variable, Any], str] = in_level) -> str:
    return listed(map(say, keys, label if len(keys) > 1 else [label]))


def _of_rows(focus: Variable, view: pd.DataFrame) -> Iterator[str]:
    if focus.is_quantity:
        here, everywhere = numbers(*view.T["mean"].tolist())
        yield f"In them {name(focus.name)} averages {here}, against {everywhere} in all rows."
    elif not focus.is_ordered and len(view):
        at = int((view["these rows"] - view["all rows"]).to_numpy().argmax())
        if len(focus.levels) == len(view) == 2:
            at = view.index.tolist().index(focus.value(focus.notable_level))
        here, everywhere = numbers(*view.iloc[at].tolist(), percent=True)
        what = in_level(focus, view.index[at])
        yield f"In {here} of them {what}, against {everywhere} of all rows."


def _of_counts(layout: Layout, view: pd.DataFrame, rows: pd.DataFrame) -> Iterator[str]:
    key = layout.keys[0]
    if layout.is_ordered and key.kind == CONTINUOUS:
        cells = rows[key.name].astype(float)
        least, low, median, high, most = cells.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
        written = numbers(least, low, median, high, most), numbers(cells.mean())
        yield (
            "It runs from {0} to {4}, with a median of {2} and a mean of {mean}. "
            "Half of the rows lie between {1} and {3}."
        ).format(*written[0], mean=written[1][0])
        return
    top = view.nlargest(3, "rows")
    if top["rows"].iloc[0] <= 1.1 * view["rows"].min():
        yield f"The {len(view)} groups are much the same size."
        return
    (first, most), *others = top["share"].items()
    next_ones = listed(f"{_group(layout.keys, at, level)} ({share(part)})" for at, part in others)
    yield f"Most often {_group(layout.keys, first)} ({share(most)}), followed by {next_ones}."


def _of_shift(key: Variable, view: pd.DataFrame) -> Iterator[str]:
    here, everywhere = view["these rows"], view["all rows"]
    size = view["rows"].iloc[0] / here.iloc[0]
    excess = (here - everywhere) / np.sqrt(everywhere * (1 - everywhere) / size + 1 / size**2)
    if excess.abs().max() < _CLEAR - 1:
        yield f"No one value of {name(key.name)} stands out in these rows."
        return
    at = int((excess if excess.max() >= _CLEAR - 1 else -excess).to_numpy().argmax())
    own, other = numbers(here.iloc[at], everywhere.iloc[at], percent=True)
    yield f"{in_level(key, view.index[at])} in {own} of these rows, against {other} of all rows."


def _of_crossing(key: Variable, inner: Variable, view: pd.DataFrame) -> Iterator[str]:
    counts = np.nan_to_num(view.to_numpy(float))
    sizes, overall = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
    expected = np.outer(sizes, overall)
    excess = (counts - expected) / np.sqrt(
        expected * np.outer(1 - sizes / sizes.sum(), 1 - overall) + 1
    )
    row, column = np.unravel_index(excess.argmax(), excess.shape)
    if excess[row, column] < _CLEAR:
        yield f"The mix of {name(inner.name)} differs no more than chance could make it."
        return
    elsewhere = (counts[:, column].sum() - counts[row, column]) / (sizes.sum() - sizes[row])
    own, other = numbers(counts[row, column] / sizes[row], elsewhere, percent=True)
    yield (
        f"Where {in_level(key, view.index[row])}, {in_level(inner, view.columns[column])} in {own} "
        f"of the rows, against {other} in the other groups."
    )


def _of_values(layout: Layout, view: pd.DataFrame) -> Iterator[str]:
    what, is_beaten = "It", False
    if layout.form is Form.CROSSED_VALUES:
        values: Any = view.stack().dropna()
    else:
        is_solid = view["rows"] >= SOLID
        values = view[layout.value_name][is_solid | (is_solid.sum() < 2)].dropna()
        is_beaten = not view[layout.value_name].dropna().between(values.min(), values.max()).all()
    if values.nunique() < 2:
        yield "The groups do not differ."
        return
    if layout.is_rate:
        rated = layout.focus or layout.aggregates[-1][1]
        notable = rated.value(rated.notable_level)
        what = "The rate" if notable == 1 else f"The share of {level(rated, notable)}"
    if is_beaten:  # the chart shows a smaller group that lies further out
        what = f"Among groups of {SOLID} rows or more, {what[0].lower()}{what[1:]}"
    high, low = numbers(float(values.max()), float(values.min()), percent=layout.is_rate)
    yield (
        f"{what} is highest where {_group(layout.keys, values.idxmax())} ({high}), "
        f"and lowest for {_group(layout.keys, values.idxmin(), level)} ({low})."
    )


def _left_out(layout: Layout, cells: pd.Series) -> Iterator[str]:
    if not layout.is_ordered and (groups := cells.nunique()) > MOST_BARS:
        least = layout.extremes_from
        shown = f"highest and lowest with {least} rows or more" if least else f"{MOST_BARS} largest"
        yield f"Of {groups:,} groups, these are the {shown}."
    if (missing := cells.isna().mean()) >= 0.05:
        yield f"The {share(missing)} of rows without {name(layout.keys[0].name)} are left out."
