"""Arrange what was found as one HTML page, which needs nothing else and runs no script."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from jinja2 import ChoiceLoader, PackageLoader

from ..catalog.table import Column, Table
from ..explore import sentences
from ..ontology.terms import DATA
from ..profiler.withholding import withhold
from ..quality.issues import Kind
from ..quality.severity import NOTE
from ..server.pages.figures import shown
from ..server.pages.key_diagram import draw_keys
from ..server.pages.reading import Reader, Row
from ..server.pages.rendering import TEMPLATES
from ..server.pages.table import key_marks
from ..wording import listed
from .checking import Checked
from .contents import Contents, is_sure
from .exploring import Explored
from .next_steps import Commands, next_steps

# Beyond these, a page is slow to open and too large to send.
LIMITS = Row(tables=1000, columns=1500, columns_of_a_table=200, keys=300, issues=150)

_FOLDERS = [("reporting", "templates"), ("quality", "templates")]
_FOLDERS += [("server", "templates"), ("server", "static")]
_TEMPLATES = TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader(f"lids.{package}", path) for package, path in _FOLDERS])
)
_TEMPLATES.filters = TEMPLATES.filters | {
    "base64": lambda data: b64encode(data).decode(),
    "listed": listed,
    "marked": sentences.html,
}


def write_page(
    contents: Contents,
    checked: Checked,
    explored: Sequence[Explored],
    unexplored: Sequence[Table],
    *,
    everything: bool,
) -> str:
    tables = _tables(contents, checked, everything=everything)
    foreign = [key for key in contents.keys if key.parent]
    places = {row.table.iri: place for place, row in enumerate(tables)}
    foreign.sort(key=lambda key: (not is_sure(key), places[key.own.table.iri]))
    primary = [key for key in contents.keys if not key.parent]
    entries = [entry for entry in checked.report.entries if entry.issue.kind != Kind.MISSING]
    is_frame, commands = not contents.tables[0].path, Commands(contents)
    return _TEMPLATES.get_template("first_look.html").render(
        contents=contents,
        today=date.today(),
        limits=Row(**dict.fromkeys(vars(LIMITS))) if everything else LIMITS,
        tables=tables,
        by_iri={row.table.iri: row for row in tables},
        notebooks=len(set[str]().union(*contents.notebooks.values())),
        foreign=foreign,
        sure=list(filter(is_sure, foreign)),
        primary=primary,
        doubts=_doubts(contents),
        diagram=draw_keys(foreign, primary, contents.tables[0].dataset),
        checked=checked,
        problems=[entry for entry in entries if entry.issue.severity != NOTE],
        notes=[entry for entry in entries if entry.issue.severity == NOTE],
        explored=explored,
        unexplored=unexplored,
        steps=list(next_steps(contents, checked, explored)),
        for_everything="lids.report(frame, everything=True)"
        if is_frame
        else commands.on_all("report", "--everything"),
    )


def _tables(contents: Contents, checked: Checked, *, everything: bool) -> list[Row]:
    severities = defaultdict[str, Counter[str]](Counter)
    for entry in checked.report.entries:
        severities[entry.table][entry.issue.severity] += 1
    rows: list[Row] = []
    room, are_checked = LIMITS.columns, set(checked.tables)
    has_datasets = len({table.dataset for table in contents.tables}) > 1
    for table, columns in contents.columns.items():
        drawn = columns if everything else columns[: LIMITS.columns_of_a_table * (room > 0)]
        room -= len(drawn)
        cells = sum(column.total for column in columns)
        rows.append(
            Row(
                table=table,
                anchor=f"table-{len(rows)}",
                home=table.dataset_name if has_datasets else None,
                width=len(columns),
                missing=sum(column.missing for column in columns) / max(cells, 1),
                sensitive=sum(bool(column.sensitivity) for column in columns),
                notebooks=len(contents.notebooks.get(table.iri, ())),
                issues=severities[table.name] if table in are_checked else None,
                columns=list(map(_shown, drawn)),
                marks=key_marks(contents.keys, table.iri) if drawn else {},
                warnings=_warnings(contents, table) if drawn else [],
            )
        )
    return rows


def _shown(column: Column) -> Row:
    """A table outside any stored graph is described in full, and a page gets passed around."""
    withheld: Any = withhold(column)
    return shown(withheld)


def _warnings(contents: Contents, table: Table) -> list[str]:
    facts = Reader(contents.view).ask("pages/facts", item=table.node)
    return [row.value for row in facts if row.property == DATA.hasWarning.value]


def _doubts(contents: Contents) -> dict[str, list[str]]:
    """Return the other parents that are about as likely, by the IRIs of a key's columns."""
    if not (analysis := contents.analysis):
        return {}
    return {
        " ".join(analysis.schema.columns[number].iri for number in key.columns): list(
            map(analysis.name_columns, key.alternatives)
        )
        for key in analysis.keys_in_force(warns=False)
        if key.referenced and key.alternatives
    }
