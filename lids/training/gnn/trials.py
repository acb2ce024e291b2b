"""Try each operation on the graph's tables, and record in the graph how models then score."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import structs
from pyoxigraph import NamedNode

from ... import queries
from ...catalog.table import Table
from ...errors import LidsError
from ...gnn.operations import CLEANING, INTERPOLATE, OPERATIONS, SCALING
from ...graph import Writer
from ...ingest.migrations import open_graph
from ...ontology import iris
from ...ontology.terms import PIPELINE
from ...ontology.triples import Triples
from ...prepare.applying import quietly
from ...prepare.described import Described
from ...prepare.estimators import FUNCTIONS
from ...tables.roles import Role
from .bench import Bench, Choice, open_bench
from .corpus import Corpus, CorpusTable
from .labels import DEFAULT

_SKEWS = (1, 3)
_ROWS_READ, _HEADERS_A_GROUP, _TABLES_A_COMMIT = 5000, 2, 40

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    operation: str
    columns: tuple[str, ...]
    scores: tuple[float, ...]  # for each family of models


def add_trials(graph_name: str) -> None:
    """Try the tables that have no trials yet. Of copies, only the most and least complete count."""
    folder = open_graph(graph_name)
    corpus = Corpus.from_graph(folder.view())
    done = {table for table, *_ in queries.run(folder.view(), "preparation/trials")}
    groups: dict[str, dict[frozenset[str], list[CorpusTable]]] = defaultdict(dict)
    for entry in corpus.entries:
        if entry.table.source.rows >= 100 and len(entry.table.features) >= 3:
            groups[corpus.groups[entry.header]].setdefault(entry.header, []).append(entry)
    waiting = [
        copies
        for headers in groups.values()
        for copies in sorted(headers.values(), key=len, reverse=True)[:_HEADERS_A_GROUP]
        if done.isdisjoint(entry.table.source.iri for entry in copies)
    ]
    for start in range(0, len(waiting), _TABLES_A_COMMIT):
        _logger.info("Trials: %d of %d tables", start, len(waiting))
        with Writer(folder) as writer:
            for copies in waiting[start : start + _TABLES_A_COMMIT]:
                for triples in _try_copies(copies, corpus.predicted[copies[0].header]):
                    writer.replace(triples)
            writer.commit()


def read_described(entry: CorpusTable) -> Described:
    table = entry.table.source
    with quietly():
        described = Described.open(table.path, member=table.member, **structs.asdict(table.options))
    # A time series needs its rows side by side; the others may be sorted by class.
    if entry.table.columns_with_role(Role.TIME):
        return Described.open(described.frame.iloc[:_ROWS_READ])
    return described


def _try_copies(copies: Sequence[CorpusTable], predicted: Mapping[str, int]) -> Iterator[Triples]:
    copies = sorted(copies, key=lambda e: sum(c.missing / c.total for c in e.table.features))
    for entry in [
        copies[0],
        *[each for each in copies[1:] if each.table.columns_with_missing][-1:],
    ]:
        try:
            opened = open_bench(read_described(entry), predicted)
        except LidsError as error:
            _logger.warning("Skipped: %s", error)
            return
        if not opened:
            return
        bench, target = opened
        predicted = {target.name: 1}
        trials = list(run_trials(bench, cleaning_only=entry is not copies[0]))
        yield describe_trials(entry.table.source, target.name, trials)
        if any(trial.operation in OPERATIONS[CLEANING] for trial in trials):
            return


def run_trials(bench: Bench, *, cleaning_only: bool) -> Iterator[Trial]:
    """Change one thing at a time. Columns of like skew are tried together, to save time."""
    table = bench.table
    yield Trial(DEFAULT, (), bench.score(Choice()))
    if any(column.role == Role.QUANTITY for column in table.columns_with_missing):
        for operation in OPERATIONS[CLEANING]:
            if operation != INTERPOLATE or table.follows_order:
                yield Trial(operation, (), bench.score(Choice(cleaning=operation)))
    if cleaning_only:
        return
    for operation in OPERATIONS[SCALING]:
        choice = Choice(scaling=operation)
        is_default = operation == "StandardScaler" and not table.numeric_flags
        yield Trial(operation, (), bench.score(Choice() if is_default else choice))
    groups: dict[int, list[str]] = {}
    for column in table.quantities:
        if column.distinct > 2:
            groups.setdefault(int(np.searchsorted(_SKEWS, column.skew or 0)), []).append(
                column.name
            )
    for names in groups.values():
        for function in FUNCTIONS:
            choice = Choice(unary=tuple((name, function) for name in names))
            yield Trial(function, tuple(names), bench.score(choice))


def describe_trials(table: Table, target: str, trials: Sequence[Trial]) -> Triples:
    triples = table.result("trials")
    terms = PIPELINE.hasLinearScore, PIPELINE.hasNeighbourScore, PIPELINE.hasTreeScore
    for number, trial in enumerate(trials):
        node = iris.child(triples.graph, str(number))
        triples.add(table.node, PIPELINE.hasTrial, node)
        triples.add_type(node, PIPELINE.Trial)
        triples.add(node, PIPELINE.namesOperation, trial.operation)
        triples.add(node, PIPELINE.hasTrialTarget, iris.child(table.node, target))
        columns: Iterator[NamedNode] = (iris.child(table.node, name) for name in trial.columns)
        triples.add_all(node, PIPELINE.concernsColumn, columns)
        for term, score in zip(terms, trial.scores, strict=True):
            triples.add(node, term, round(score, 3))
    return triples
