"""Make varied tasks out of a graph's tables."""

import logging
import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...catalog.resolve import open_table
from ...catalog.table import load_columns, load_tables
from ...errors import LidsError, LidsWarning
from ...explore.agent.environment import Setup
from ...explore.agent.terms import OPERATORS
from ...explore.agent.views import AGGREGATES, COUNT
from ...explore.meaning import MeaningModel
from ...explore.subject import Subject, usable_columns
from ...explore.table import ExploredTable
from ...explore.variables import CODE, DATE, TEXT
from ...graph import View
from ..columns import header_key, header_words, is_held_out

_MOST_TABLES, _MOST_CELLS, _SAMPLE_ROWS = 600, 2_000_000, 2048

log = logging.getLogger(__name__)


def read_subjects(
    graph: View, meaning: MeaningModel, seed: int
) -> tuple[list[Subject], list[Subject]]:
    """Return one table for each header: those to learn from, and those that are held out."""
    tables = load_tables(graph)
    subjects: dict[str, Subject] = {}
    for table in (tables[at] for at in np.random.default_rng(seed).permutation(len(tables))):
        columns = load_columns(graph, [table])
        header = header_key(header_words(column.name for column in columns))
        if header in subjects or table.rows * len(columns) > _MOST_CELLS:
            continue
        try:
            with warnings.catch_warnings(action="ignore", category=LidsWarning):
                source = ExploredTable.from_table(open_table(table, graph))
            subject = Subject.choose(source, usable_columns(source), meaning, (), _SAMPLE_ROWS)
        except LidsError as error:
            log.info("Left out: %s", error)
            continue
        if len(subject.seen) > 2:
            subjects[header] = subject
        if len(subjects) == _MOST_TABLES:
            break
    learnt = [subject for header, subject in sorted(subjects.items()) if not is_held_out(header)]
    held_out = [subject for header, subject in sorted(subjects.items()) if is_held_out(header)]
    if not subjects:
        raise LidsError("The graph has no table to learn from; each needs three usable columns.")
    return (learnt, held_out) if learnt else (held_out, [])


def vary(subjects: list[Subject], setup: Setup, seed: int) -> Iterator[tuple[Subject, Setup]]:
    """Go through the tables for ever, with whatever focus, length and limits a user might give."""
    rng = np.random.default_rng(seed)
    while True:
        for at in rng.permutation(len(subjects)):
            subject, changed = _refocus(subjects[at], rng), setup
            if rng.random() < 0.2:
                changed = replace(changed, steps=int(rng.integers(4, 21)))
            if rng.random() < 0.3:
                changed = replace(changed, aggregates=(COUNT, *_some(AGGREGATES[1:], 0.15, rng)))
            if rng.random() < 0.3:
                changed = replace(changed, operators=("==", *_some(OPERATORS[1:], 0.4, rng)))
            yield subject, changed


def _refocus(subject: Subject, rng: np.random.Generator) -> Subject:
    if rng.random() < 0.3:
        return subject
    odds = np.array([0.2 if c.kind in (CODE, DATE, TEXT) else 1 for c in subject.columns])
    odds *= [1 if column.is_quantity else 2 for column in subject.columns]
    chosen = rng.choice(len(odds), 1 + (rng.random() < 0.35), replace=False, p=odds / odds.sum())
    names = [subject.columns[at].name for at in chosen]
    return subject.refocused(names, _SAMPLE_ROWS)


def _some(names: tuple[str, ...], chance: float, rng: np.random.Generator) -> list[str]:
    return [name for name in names if rng.random() < chance]
