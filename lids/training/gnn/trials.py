"""Try each operation and step on the graph's tables, and record how models then score."""

import logging
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pyoxigraph import NamedNode
from sklearn import config_context

from ... import queries
from ...catalog.table import Table
from ...errors import LidsError
from ...gnn import operations
from ...gnn.advice import Advice
from ...gnn.operations import CLEANING, INTERPOLATE, OPERATIONS, SCALING, UNARY
from ...graph import View, Writer
from ...ingest.migrations import open_graph
from ...ontology import iris
from ...ontology.terms import PIPELINE
from ...ontology.triples import Triples
from ...prepare.dependence import describe_dependences
from ...prepare.judge import Judge
from ...prepare.planning import Task, for_small_fits
from ...prepare.recipe import Recipe
from ...prepare.search import Search
from .corpus import Corpus, CorpusTable
from .labels import DEFAULT
from .tasks import draw_target, is_informative, open_described, propose_targets

_SKEWS = (1, 3)
_ROWS, _FOLDS, _TABLES_A_COMMIT = 1200, 2, 20
_WITHOUT_TREES = slice(2)  # they split alike after any rising function
_RESCALING = (operations.QUANTILES, operations.COMMON_SCALE)

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    operation: str
    columns: tuple[str, ...]
    scores: Sequence[float]  # for each family of models


def add_trials(graph_name: str, most: int | None = None) -> None:
    """Try one table of each group of near copies that has no trials yet, or of the first `most`."""
    folder = open_graph(graph_name)
    view = folder.view()
    corpus = Corpus.from_graph(view)
    done = {table for table, *_ in queries.run(view, "preparation/trials")}
    groups: dict[str, list[CorpusTable]] = defaultdict(list)
    for entry in corpus.entries:
        if entry.table.source.rows >= 100 and len(entry.table.features) >= 3:
            groups[corpus.groups[entry.header]].append(entry)
    waiting = [
        max(groups[name], key=_share_missing)
        for name in sorted(groups, key=lambda name: zlib.adler32(name.encode()) % 251)[:most]
        if done.isdisjoint(entry.table.source.iri for entry in groups[name])
    ]
    for start in range(0, len(waiting), _TABLES_A_COMMIT):
        _logger.info("Trials: %d of %d tables", start, len(waiting))
        found = [
            triples
            for entry in waiting[start : start + _TABLES_A_COMMIT]
            for triples in _try_table(view, entry.table.source, corpus.predicted[entry.header])
        ]
        with Writer(folder) as writer:
            for triples in found:
                writer.replace(triples)
            writer.commit()


def _share_missing(entry: CorpusTable) -> float:
    """Of copies, the least complete is tried, since it has a use for the most operations."""
    return sum(column.missing / column.total for column in entry.table.quantities)


def _try_table(view: View, table: Table, predicted: Mapping[str, int]) -> list[Triples]:
    try:
        with for_small_fits(), config_context(skip_parameter_validation=True):
            described = open_described(view, table)
            for column in propose_targets(described, predicted):
                if not (target := draw_target(described, column, _ROWS)):
                    continue
                task = Task.measure(described.without([column.name]), target)
                search = task.search(Judge.for_family(target.classifies), _FOLDS)
                if search and is_informative(target, plain := search.scores(search.plain)):
                    trials = list(_run_trials(task, search, plain))
                    measures = describe_dependences(table, task.sample, target, task.formulas)
                    return [_describe_trials(table, column.name, trials), measures]
    except (LidsError, ValueError) as error:
        _logger.warning("Skipped %s: %s", table.name, error)
    return []


def _run_trials(task: Task, search: Search, plain: list[float]) -> Iterator[Trial]:
    """Change one thing at a time. Columns of like skew are tried together, to save time."""

    def rescaled(recipe: Recipe) -> list[float]:
        return [*search.scores(recipe, _WITHOUT_TREES), plain[-1]]

    table = task.builder.described.table
    yield Trial(DEFAULT, (), plain)
    if is_incomplete := any(column.missing for column in table.quantities):
        for operation in OPERATIONS[CLEANING]:
            if operation != INTERPOLATE or table.follows_order:
                yield Trial(operation, (), search.scores(Recipe(cleaning=operation)))
    for operation in OPERATIONS[SCALING] * bool(table.quantities):
        is_plain = operation == Recipe().scaling and not table.numeric_flags
        recipe = Recipe(scaling=operation, scales_flags=False)
        yield Trial(operation, (), plain if is_plain else rescaled(recipe))
    by_skew: dict[int, tuple[str, ...]] = defaultdict(tuple)
    for column in (c for c in table.quantities if c.distinct > 2):
        by_skew[int(np.searchsorted(_SKEWS, column.skew or 0))] += (column.name,)
    for names in by_skew.values():
        for function in OPERATIONS[UNARY][1:]:
            yield Trial(function, names, rescaled(Recipe(unary=((function, names),))))
    # The network's own recommendations do not exist yet, so a rule that comes near them stands in.
    advice = [Advice(UNARY, 1, "Log", by_skew[1] + by_skew[2], 0, "")]
    advice += [Advice(CLEANING, 1, "IterativeImputer", (), 0, "")] * is_incomplete
    for name, change in task.steps(advice, None).items():
        only_rescales = name in _RESCALING or (name == operations.RECOMMENDED and not is_incomplete)
        yield Trial(name, (), (rescaled if only_rescales else search.scores)(change(search.plain)))


def _describe_trials(table: Table, target: str, trials: Sequence[Trial]) -> Triples:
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
