"""The first few findings of the tables that matter most."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ..catalog.settings import Settings
from ..catalog.table import Table
from ..errors import LidsError, nearest
from ..explore.agent.policy import Policy
from ..explore.findings.finding import Statement
from ..explore.findings.search import find
from ..explore.parents import join_parents
from ..explore.report.sections import draw_findings
from ..explore.subject import Subject, usable_columns
from ..explore.table import ExploredTable
from .contents import Contents, is_sure

MOST_TABLES = 5
MOST_CELLS = 40_000_000  # in all; they are held in memory, a table at a time
FEWEST_ROWS = 30  # a smaller table is a list of codes, and chance could explain anything in it
_MOST_PARENTS = 4
_RESTATING = ("leak", "redundancy")  # kinds of finding that matter once a target is known
_FINDINGS, _CENTRAL_FINDINGS = 2, 6  # of a table; of the only one, or one with a focus given


@dataclass(frozen=True)
class Explored:
    table: Table
    focus: list[str]  # empty if the findings are about any columns
    findings: list[tuple[Statement, bytes | None]]  # each with its chart


def find_focus(contents: Contents, wanted: Sequence[Hashable]) -> dict[Table, list[Hashable]]:
    """Return each table's labels among `wanted`, which may be written TABLE::COLUMN."""
    known: dict[Hashable, list[tuple[Table, Hashable]]] = {}
    for table, columns in contents.columns.items():
        for column in columns:
            label = contents.lone.labels[column.name] if contents.lone else column.name
            for name in {label, column.name, f"{table.name}::{column.name}"}:
                known.setdefault(name, []).append((table, label))
    focus: dict[Table, list[Hashable]] = {}
    for name in wanted:
        if name not in known:
            raise LidsError(f"There is no column {name!r}.{nearest(name, known)}")
        for table, label in known[name]:
            focus.setdefault(table, []).append(label)
    return focus


def explore_tables(
    contents: Contents,
    focus: dict[Table, list[Hashable]],
    *,
    everything: bool,
) -> tuple[list[Explored], list[Table]]:
    """Return what was found, and the tables that were left out to save time."""
    meaning = Policy.load(Settings.from_graph(contents.view).models).meaning
    tables = [
        table
        for table in sorted(contents.tables, key=lambda table: table not in focus)
        if (table.rows >= FEWEST_ROWS or table in focus) and table.name not in contents.unread
    ]
    explored: list[Explored] = []
    left_out, headers, room = [], set(), MOST_CELLS
    for table in tables:
        header = tuple(column.name for column in contents.columns[table])
        cells = table.rows * len(header)
        if not everything and (len(explored) == MOST_TABLES or cells > room or header in headers):
            left_out.append(table)
            continue
        try:
            source = _read(contents, table, has_focus=table in focus)
        except LidsError as error:
            contents.note_unread(table, error)
            continue
        try:
            subject = Subject.choose(source, usable_columns(source), meaning, focus.get(table, ()))
        except LidsError:  # no column varies
            if table in focus and len(focus) == 1:
                raise
            continue
        explored.append(_explore(table, subject, is_alone=len(tables) == 1))
        headers.add(header)
        room -= cells
    return explored, left_out


def _read(contents: Contents, table: Table, *, has_focus: bool) -> ExploredTable:
    """Unasked, it takes the parents of a few sure keys, and no column that is copied from one."""
    opened = contents.open(table)
    keys = [key for key in contents.keys if key.parent and key.own.table.iri == table.iri]
    is_plain = len(keys) <= _MOST_PARENTS and all(map(is_sure, keys))
    parents = join_parents(opened, contents.view, table) if keys and (has_focus or is_plain) else []
    copies = {copy.name for key in keys for copy, _ in key.copies if not has_focus}
    return ExploredTable.from_table(opened, (), list(copies & opened.labels.keys()), parents)


def _explore(table: Table, subject: Subject, *, is_alone: bool) -> Explored:
    """Findings about a likely outcome are more often news than those about any two columns."""
    most = _CENTRAL_FINDINGS if is_alone or subject.is_focus_given else _FINDINGS
    focus = [column.name for column in subject.focus]
    labels = [subject.source.labels[name] for name in focus]
    found = find(subject if subject.is_focus_given else subject.refocused(labels)).found
    found = [each for each in found if not set(focus).isdisjoint(each.finding.columns)]
    found = _telling(found, subject)
    focus = focus if found else []
    if len(found) < most and not subject.is_focus_given:
        own = [each for each in subject.encoded if each.profile.table == subject.source.table]
        with suppress(LidsError):  # only its parents' columns tell anything
            found = _telling(
                [*found, *find(replace(subject, encoded=own).refocused(())).found], subject
            )
    found = found[:most]
    charts = draw_findings(subject.source.frame, found) if found else []
    return Explored(table, focus, list(zip(found, charts, strict=True)))


def _telling(found: Iterable[Statement], subject: Subject) -> list[Statement]:
    """Another finding on the same columns would have much the same chart."""
    by_columns: dict[frozenset[str], Statement] = {}
    for each in found:
        if subject.is_focus_given or each.finding.kind not in _RESTATING:
            by_columns.setdefault(frozenset(each.finding.columns), each)
    return list(by_columns.values())
