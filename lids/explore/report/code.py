"""Write the cells of a notebook. Each leaves its table in `view`, charts it and shows it."""

from collections.abc import Iterator, Sequence

from ..agent.history import Step
from ..agent.views import Filter
from ..expressions import cells, literal, passes
from ..subject import Subject
from ..variables import CONTINUOUS, DATE, RARE, Variable
from .layouts import MOST_BARS, Form, Layout


def view_number(step: Step) -> int:
    """Reports number the steps that show something, and pass over the steps back."""
    return len(step.shown) - 1


def rows_name(steps: Sequence[Step], filters: tuple[Filter, ...]) -> str:
    """Return the variable that holds the rows which pass these filters."""
    found = (s for s in steps if isinstance(s.move, Filter) and s.view.filters == filters)
    return f"rows_{view_number(next(found))}" if filters else "df"


def step_code(step: Step, steps: Sequence[Step], subject: Subject) -> str:
    rows, layout, lines = rows_name(steps, step.view.filters), Layout.of(step.view, subject), []
    if isinstance(move := step.move, Filter):
        wider = rows_name(steps, step.view.filters[:-1])
        lines.append(f"{rows} = {wider}[{passes(wider, subject.column(move.column), *move[1:])}]")
    lines += _ungrouped(rows, layout.focus) if layout.form is Form.ROWS else _grouped(rows, layout)
    return "\n".join([*lines, "view"])


def _ungrouped(rows: str, focus: Variable | None) -> Iterator[str]:
    if focus is None:
        yield f"view = {rows}.head()"
        return
    summary = "describe()" if focus.is_ordered else "value_counts(normalize=True)"
    yield f'view = {cells(rows, focus)}.{summary}.to_frame("these rows").head(8)'
    yield f'view["all rows"] = {cells("df", focus)}.{summary}'


def _binning(key: Variable, rows: str, name: str) -> Iterator[str]:
    if key.kind == DATE:
        yield f"{name} = {cells(rows, key)}.dt.to_period({literal(key.period)})"
        return
    labels = [f"{literal(label)}," for label in key.levels]
    yield f"edges = [-np.inf, {', '.join(map(literal, key.edges))}, np.inf]"
    yield "labels = ["
    yield from ("    " + " ".join(labels[at : at + 4]) for at in range(0, len(labels), 4))
    yield "]"
    yield f"{name} = pd.cut({cells(rows, key)}, edges, labels=labels, right=False)"


def _grouped(rows: str, layout: Layout) -> Iterator[str]:
    form, focus, names = layout.form, layout.focus, []
    for number, key in enumerate(layout.keys, 1):
        bins = f"bins_{number}" if len(layout.keys) > 1 else "bins"
        names.append(bins if key.is_binned else literal(key.name))
        if key.is_binned:
            yield from _binning(key, "df" if form is Form.AGAINST_ALL else rows, bins)
    by = names[0] if len(names) == 1 else f"[{', '.join(names)}]"
    yield f"groups = {rows}.groupby({by}, observed=True)"
    values = {f"{how} {c.name}": f"{cells('groups', c)}.{how}()" for how, c in layout.aggregates}
    overall = None
    if layout.aggregates and layout.aggregates[-1][0] in ("mean", "median"):
        overall = f"{cells(rows, layout.aggregates[-1][1])}.{layout.aggregates[-1][0]}()"
    if focus:
        yield f"parts = {cells('groups', focus)}.value_counts(normalize=True).unstack(fill_value=0)"
    if focus and form is not Form.SHARES:
        notable = literal(focus.value(focus.notable_level))
        values = {layout.value_name: f"parts.loc[:, {notable}]"}
        overall = f"({cells(rows, focus)}.dropna() == {notable}).mean()"
    formatter = "percent" if layout.is_rate else "number"
    if form is Form.CROSSED_COUNTS:
        yield "view = groups.size().unstack(fill_value=0)"
        yield f"shares(axes(), view, {literal(layout.keys[-1].name)})"
    elif form is Form.CROSSED_VALUES:
        yield "sizes = groups.size().unstack()"
        yield f"view = {values[layout.value_name]}.unstack().where(sizes >= {RARE})"
        yield f"grid(axes(), view, {literal(layout.value_name)}, {formatter})"
    else:
        yield from _long_table(layout, by, values)
        yield from _long_chart(rows, layout, formatter, overall)


def _long_table(layout: Layout, by: str, values: dict[str, str]) -> Iterator[str]:
    yield 'view = groups.size().to_frame("rows")'
    for name, value in values.items():
        yield f"view[{literal(name)}] = {value}"
    if layout.form is Form.COUNTS:
        yield 'view["share"] = view["rows"] / view["rows"].sum()'
    if layout.form is Form.AGAINST_ALL:
        yield f"everywhere = df.groupby({by}, observed=True).size()"
        yield 'view["these rows"] = view["rows"] / view["rows"].sum()'
        yield 'view["all rows"] = everywhere / everywhere.sum()'
    if not layout.is_ordered:
        if layout.extremes_from:
            yield f'view = view[view["rows"] >= {layout.extremes_from}]'
        elif not values or len(layout.keys) > 1 or len(layout.keys[0].levels) > MOST_BARS:
            yield f'view = view.nlargest({MOST_BARS}, "rows")'
        if values:
            yield f"view = view.nlargest(len(view), {literal(layout.value_name)})"
        if layout.extremes_from:
            yield f"view = view.drop(view.index[{MOST_BARS - MOST_BARS // 2}:-{MOST_BARS // 2}])"
    if layout.form is Form.SHARES:
        yield "view = pd.concat([view, parts.reindex(view.index)], axis=1)"


def _long_chart(rows: str, layout: Layout, formatter: str, overall: str | None) -> Iterator[str]:
    if layout.form is Form.SHARES and layout.focus:
        yield f"shares(axes(), view.iloc[:, 1:], {literal(layout.focus.name)})"
        return
    if layout.form is Form.AGAINST_ALL:
        yield 'pairs(axes(), view[["these rows", "all rows"]])'
        return
    what = '"rows"' if layout.form is Form.COUNTS else f"{literal(layout.value_name)}, {formatter}"
    if layout.is_ordered and layout.keys[0].kind == DATE:
        yield f"line(axes(), view, {what})"
        return
    key = layout.keys[0]
    if layout.is_ordered and key.kind == CONTINUOUS and layout.form is Form.COUNTS:
        yield f"histogram(axes(), view, edges, {cells(rows, key)})"
        return
    if layout.is_ordered and key.kind == CONTINUOUS:
        yield f"points = view.assign(x={cells('groups', key)}.mean())"
        yield f'points["mean"] = view[{literal(layout.value_name)}]'
        yield f"curve(axes(), points, {literal(key.name)}, {what})"
        return
    if overall:
        yield f"overall = {overall}"
    options = [what, *["overall"] * bool(overall), *["upright=True"] * layout.is_ordered]
    yield f"bars(axes(), view, {', '.join(options)})"
