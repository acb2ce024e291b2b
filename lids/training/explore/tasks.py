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
from ...explore.agent.scouts import about_scores
from ...explore.agent.terms import OPERATORS
from ...explore.agent.views import AGGREGATES, COUNT
from ...explore.findings.measures import Measure
from ...explore.meaning import MeaningModel
from ...explore.subject import Subject, usable_columns
from ...explore.table import ExploredTable
from ...explore.variables import CODE, DATE, TEXT, Mask, Variable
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


def with_meaning(meaning: MeaningModel, subject: Subject) -> Subject:
    return Subject.choose(subject.source, subject.encoded, meaning, (), _SAMPLE_ROWS)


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


def scouting_tasks(subjects: list[Subject], seed: int) -> Iterator[Subject]:
    """For ever: noise, some of the table's own focus, and a shift under three random conditions."""
    rng = np.random.default_rng(seed)
    apt = [each for each in subjects if len(each.seen) > 4 and len(each.seen[0].codes) >= 300]
    while apt:
        subject = apt[rng.integers(len(apt))]
        focus, *columns = subject.seen
        own = Measure(focus, None if focus.is_ordered else 0).standard
        inside = np.ones(len(own), bool)
        for at in rng.choice(len(columns), 3, replace=False):
            inside &= _random_condition(columns[at], rng)
        scores = rng.normal(size=len(own)) + rng.uniform(0, 0.2) * own
        scores += inside * rng.choice([-1, 1]) * rng.uniform(1, 2.5)
        yield about_scores(subject, scores, columns)


def _random_condition(column: Variable, rng: np.random.Generator) -> Mask:
    """A random row's value, or its side of a cut near the middle."""
    code = column.codes[rng.integers(len(column.codes))]
    if not column.is_ordered:
        return np.asarray(column.codes == code)
    cut = np.quantile(column.codes, rng.uniform(0.3, 0.7))
    return (column.codes > cut) == (code > cut)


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
