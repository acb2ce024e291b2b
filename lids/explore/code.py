"""Write the pandas that shows each view. Names and cells enter it only as literals."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from . import wording
from .columns import CONTINUOUS, DATE, RARE, Column
from .findings import Finding
from .history import Step
from .layouts import MOST_BARS, Form, Layout
from .subject import Subject
from .terms import CONTAINS
from .views import Filter

_COMPARE = """\
def compare(values, is_inside):
    values = values.dropna()
    is_inside = is_inside[values.index]
    return is_inside.sum(), values[is_inside].mean(), values[~is_inside].mean()

"""


def literal(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    is_plain = isinstance(value, str) and value.isprintable()
    return json.dumps(value, ensure_ascii=False) if is_plain else repr(value)


def rows_name(steps: Sequence[Step], filters: tuple[Filter, ...]) -> str:
    """Return the variable that holds the rows which pass these filters."""
    numbers = (s.number for s in steps if isinstance(s.move, Filter) and s.view.filters == filters)
    return f"rows_{next(numbers)}" if filters else "df"


def step_code(step: Step, steps: Sequence[Step], layout: Layout, subject: Subject) -> str:
    """Return a cell that leaves the step's table in `view`, charts it and shows it."""
    rows, lines = rows_name(steps, step.view.filters), []
    if isinstance(move := step.move, Filter):
        wider = rows_name(steps, step.view.filters[:-1])
        lines.append(f"{rows} = {wider}[{_test(wider, subject.column(move.column), *move[1:])}]")
    lines += _ungrouped(rows, layout.focus) if layout.form is Form.ROWS else _grouped(rows, layout)
    return "\n".join([*lines, "view"])


def findings_code(findings: Sequence[Finding], steps: Sequence[Step]) -> str:
    lines = [_COMPARE, "checks = {"]
    for rank, finding in enumerate(findings, 1):
        rows, measured, level = (
            rows_name(steps, finding.within),
            finding.measure.column,
            finding.measure.level,
        )
        values = _cells(rows, measured)
        if level is not None:
            values = f"({_in_level(rows, measured, level)})" + f"[{values}.notna()]" * bool(
                measured.facts.missing
            )
        operator, term = finding.test
        if operator in ("in", "missing"):
            inside = _in_level(rows, finding.column, finding.at)
        else:
            inside = _test(rows, finding.column, operator, term)
        title = literal(f"{rank}. {wording.plain(finding.subgroup)}")
        lines.append(f"    {title}: compare(\n        {values}, {inside}\n    ),")
    lines += [
        "}",
        'view = pd.DataFrame.from_dict(checks, "index", columns=["rows", "there", "elsewhere"])',
    ]
    first = findings[0].measure
    alike = [
        at
        for at, each in enumerate(findings)
        if (each.measure.column, each.measure.level) == (first.column, first.level)
        and not each.within
    ]
    if len(alike) > 1:
        what = (
            f"mean {first.column.name}"
            if first.level is None
            else f"share with {first.column.name} = {first.column.value(first.level)}"
        )
        spell = "number" if first.level is None else "percent"
        lines.append(f"pairs(axes(), view.iloc[{alike}, 1:], {spell}, {literal(what)})")
    return "\n".join([*lines, "view"])


def _cells(rows: str, column: Column) -> str:
    return f"{rows}[{literal(column.name)}]"


def _test(rows: str, column: Column, operator: str, term: Any) -> str:
    if operator == CONTAINS:
        return f"{_cells(rows, column)}.str.contains({literal(term)}, regex=False, na=False)"
    return f"{_cells(rows, column)} {operator} {literal(term)}"


def _in_level(rows: str, column: Column, level: int) -> str:
    if level < 0:
        return f"{_cells(rows, column)}.isna()"
    if not column.is_binned:
        return _test(rows, column, "==", column.value(level))
    if 0 < level < len(column.edges):
        low, high = map(literal, column.edges[level - 1 : level + 1])
        return f'{_cells(rows, column)}.between({low}, {high}, "left")'
    return _test(rows, column, ">=" if level else "<", column.edges[-1 if level else 0])


def _ungrouped(rows: str, focus: Column | None) -> Iterator[str]:
    if focus is None:
        yield f"view = {rows}.head()"
        return
    summary = "describe()" if focus.is_ordered else "value_counts(normalize=True)"
    yield f"these, everywhere = {_cells(rows, focus)}.{summary}, {_cells('df', focus)}.{summary}"
    yield 'view = these.to_frame("these rows").join(everywhere.rename("all rows"))' + ".head(8)" * (
        not focus.is_ordered
    )


def _keys(keys: list[Column], rows: str) -> Iterator[str]:
    """Yield the lines that make any bins, and lastly what to group by."""
    names = []
    for key in keys:
        if not key.is_binned:
            names.append(literal(key.name))
            continue
        names.append(
            ("bins" if key.kind == CONTINUOUS else "periods")
            + f"_{len(names) + 1}" * (len(keys) > 1)
        )
        if key.kind == DATE:
            yield f"{names[-1]} = {_cells(rows, key)}.dt.to_period({literal(key.period)})"
            continue
        yield f"edges = [-np.inf, {literal(key.edges)[1:-1]}, np.inf]"
        labels = textwrap.wrap(
            literal([str(name).replace(" ", "_") for name in key.levels]),
            88,
            subsequent_indent=" " * 10,
            break_on_hyphens=False,
        )
        yield "labels = " + "\n".join(labels).replace("_", " ")
        yield f"{names[-1]} = pd.cut({_cells(rows, key)}, edges, labels=labels, right=False)"
    yield names[0] if len(names) == 1 else f"[{', '.join(names)}]"


def _grouped(rows: str, layout: Layout) -> Iterator[str]:
    form, focus = layout.form, layout.focus
    *binning, by = _keys(layout.keys, "df" if form is Form.AGAINST_ALL else rows)
    yield from binning
    yield f"groups = {rows}.groupby({by}, observed=True)"
    values = {
        f"{name} {c.name}": f"{_cells('groups', c)}.{name}()" for name, c in layout.aggregates
    }
    overall = None
    if layout.aggregates and layout.aggregates[-1][0] in ("mean", "median"):
        overall = f"{_cells(rows, layout.aggregates[-1][1])}.{layout.aggregates[-1][0]}()"
    if focus:
        yield f"parts = {_cells('groups', focus)}.value_counts(normalize=True).unstack(fill_value=0)"
    if focus and form is not Form.SHARES:
        notable = literal(focus.value(focus.notable_level))
        values = {layout.value_name: f"parts.loc[:, {notable}]"}
        overall = f"({_cells(rows, focus)}.dropna() == {notable}).mean()"
    spell = "percent" if layout.is_rate else "number"
    if form is Form.CROSSED_COUNTS:
        yield "view = groups.size().unstack(fill_value=0)"
        yield f"shares(axes(), view, {literal(layout.keys[-1].name)})"
    elif form is Form.CROSSED_VALUES:
        yield f"sizes = groups.size().unstack()\nview = {values[layout.value_name]}.unstack().where(sizes >= {RARE})"
        yield f"grid(axes(), view, {literal(layout.value_name)}, {spell})"
    else:
        yield from _long_table(layout, by, values)
        yield from _long_chart(layout, spell, overall)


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
        order = f".sort_values({literal(layout.value_name)}, ascending=False)" if values else ""
        yield f'view = view.nlargest({MOST_BARS}, "rows"){order}'
    if layout.form is Form.SHARES:
        yield "view = pd.concat([view, parts.reindex(view.index)], axis=1)"


def _long_chart(layout: Layout, spell: str, overall: str | None) -> Iterator[str]:
    if layout.form is Form.SHARES and layout.focus:
        yield f"shares(axes(), view.iloc[:, 1:], {literal(layout.focus.name)})"
    elif layout.form is Form.AGAINST_ALL:
        yield 'pairs(axes(), view[["these rows", "all rows"]])'
    else:
        is_counted = layout.form is Form.COUNTS
        arguments = [
            "axes()",
            "view",
            *(['"rows"'] if is_counted else [literal(layout.value_name), spell]),
        ]
        if layout.is_ordered and layout.keys[0].kind == DATE:
            yield f"line({', '.join(arguments)})"
            return
        if overall:
            yield f"overall = {overall}"
        arguments += ["overall"] * bool(overall) + ["upright=True"] * layout.is_ordered
        yield f"bars({', '.join(arguments)})"
