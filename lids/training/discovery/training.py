"""Fit the rankers to examples made from a graph's tables, and score them beside their ablations."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...catalog.settings import Settings
from ...discovery.links.index import Index
from ...discovery.matching import UNSIGNED, compare_competitors, compare_pairs
from ...discovery.ranker import Ranker, Signals
from ...discovery.union import UnionSearch
from ...errors import LidsError
from ...ingest.migrations import open_graph
from ..cards import Card, Comparison, publish
from .baselines import match_by_tf_idf, unite_by_tf_idf
from .fitting import Example, fit_ranker, ranked
from .matches import make_cases
from .pieces import UNION_PIECES, Family, cut
from .questions import make_questions
from .rewriting import Rewriter
from .sources import FEWEST_ROWS, read_sources
from .unions import make_lake

Rankers = dict[str, Ranker]
Scores = dict[str, tuple[float, ...]]  # of the ranker, of equal weights, and of the baseline

_FEWEST_TABLES = 20
_MATCHING_UNITS = 12
_UNION_QUERIES = 500  # of one split; more change nothing but the time
_log = logging.getLogger(__name__)


def train_discovery(graph: str, out: Path, *, seed: int = 0) -> Path:
    """Write the rankers and their card into OUT/discovery, and return that folder."""
    view = open_graph(graph).view()
    settings, sources = Settings(models=Settings.from_graph(view).models), list(read_sources(view))
    splits = [source.split for source in sources]
    if len(sources) < _FEWEST_TABLES or not {"training", "test"} <= set(splits):
        raise LidsError(
            f"The graph needs {_FEWEST_TABLES} or more tables with different headers, each with "
            f"four columns and {FEWEST_ROWS} rows."
        )
    _log.info("discovery: cutting %d tables into pieces", len(sources))
    rewriter = Rewriter(settings.encoders().words, seed)
    families = [cut(source, rewriter, settings) for source in sources]
    return write_rankers(families, Path(out) / "discovery", settings, seed)


def write_rankers(families: Sequence[Family], folder: Path, settings: Settings, seed: int) -> Path:
    rankers, scores = Rankers(), Scores()
    for fit in (fit_search, fit_union, fit_matching):
        _log.info("discovery: %s", fit.__name__.replace("_", "ting "))
        fitted, measured = fit(families, "test", settings, seed)
        rankers, scores = rankers | fitted, scores | measured
    folder.mkdir(parents=True, exist_ok=True)
    for task, ranker in rankers.items():
        ranker.save(folder / f"{task}.npz")
    publish(folder, _card([family.source.split for family in families], scores, seed))
    return folder


def fit_search(
    families: Sequence[Family], split: str, settings: Settings, seed: int
) -> tuple[Rankers, Scores]:
    rewriter = Rewriter(settings.encoders().words, seed)
    taught = make_questions(_of(families, "training"), "training", rewriter, settings)
    ranker = fit_ranker([each for each in taught if each.are_right.any()], seed=seed)
    asked = list(make_questions(_of(families, "training", split), split, rewriter, settings))

    def first_right(score: Callable[[Signals], Any]) -> float:
        return float(np.mean([ranked(score(signals), right)[:1].sum() for signals, right in asked]))

    ways = (ranker.logits, _add_up, lambda s: s["title_bm25"] + s["parts_bm25"])
    task = f"Search: first table right ({len(asked):,} questions)"
    return {"search": ranker}, {task: tuple(map(first_right, ways))}


def fit_union(
    families: Sequence[Family], split: str, settings: Settings, seed: int
) -> tuple[Rankers, Scores]:
    rewriter = Rewriter(settings.encoders().words, seed)

    def lake_of(*splits: str) -> tuple[Any, UnionSearch, list[int]]:
        lake = make_lake(_of(families, *splits), rewriter, settings, is_uneven=len(splits) == 1)
        if not (own := np.flatnonzero(lake.splits == splits[-1]).tolist()):
            raise LidsError("Too few of the graph's tables have a column of text.")
        queries = rewriter.draw.sample(own, min(len(own), _UNION_QUERIES))
        return lake, UnionSearch(Index.of(lake.tables), settings), queries

    def candidates() -> list[Example]:
        return [
            Example(found.signals, lake.groups[found.tables] == lake.groups[query])
            for query in queries
            if (found := search.candidates(lake.tables[query], nearness, without=query))
        ]

    lake, search, queries = lake_of("training")
    wholes = [
        Example(
            {kind: np.delete(s, n) for kind, s in search.compare_wholes(lake.tables[n]).items()},
            np.delete(lake.groups == lake.groups[n], n),
        )
        for n in queries
    ]
    nearness = fit_ranker(wholes, seed=seed)
    ranker = fit_ranker(candidates(), calibration=0.02, seed=seed)
    lake, search, queries = lake_of("training", split)
    asked, wanted = candidates(), UNION_PIECES - 1
    by_words = zip(unite_by_tf_idf(lake.frames, queries), lake.groups[queries], strict=True)
    ways = [[ranked(way(s), right) for s, right in asked] for way in (ranker.logits, _add_up)]
    ways.append([ranked(scores, lake.groups == group) for scores, group in by_words])
    task = f"Union: precision at 10 ({len(queries):,} queries among {len(lake.tables):,} tables)"
    precisions = (sum(each[:wanted].sum() for each in way) / wanted / len(queries) for way in ways)
    return {"union_tables": nearness, "union": ranker}, {task: tuple(map(float, precisions))}


def fit_matching(
    families: Sequence[Family], split: str, settings: Settings, seed: int
) -> tuple[Rankers, Scores]:
    rewriter = Rewriter(model := settings.encoders().words, seed)

    def by_row(signals: Sequence[Signals]) -> list[Example]:
        return [
            Example({name: signal[row] for name, signal in own.items()}, case.truth[row])
            for own, case in zip(signals, cases, strict=True)
            for row in range(len(case.truth))
        ]

    cases = list(make_cases(_of(families, "training"), rewriter))
    signals = [compare_pairs(case.source, case.target, model) for case in cases]
    options: dict[str, Any] = {"calibration": 0.3, "seed": seed}
    pairs = fit_ranker(by_row(signals), units=_MATCHING_UNITS, unsigned=UNSIGNED, **options)
    ranker = fit_ranker(by_row([compare_competitors(pairs.logits(s)) for s in signals]), **options)
    ranks: dict[bool, list[list[float]]] = {True: [], False: []}
    for case in make_cases(_of(families, split), rewriter):
        own = compare_pairs(case.source, case.target, model)
        learnt = ranker.logits(compare_competitors(pairs.logits(own)))
        ways = (learnt, _add_up(own), match_by_tf_idf(case.source, case.target))
        ranks[case.has_headers].append([_mean_reciprocal_rank(way, case.truth) for way in ways])
    return {"matching_pairs": pairs, "matching": ranker}, {
        f"Matching {'with' if has_headers else 'without'} headers: MRR ({len(found):,} pairs of "
        "tables)": tuple(np.mean(found, axis=0).tolist())
        for has_headers, found in ranks.items()
        if found
    }


def _of(families: Sequence[Family], *splits: str) -> list[Family]:
    return [family for family in families if family.source.split in splits]


def _add_up(signals: Signals) -> Any:
    return sum(signal.astype(float) for name, signal in signals.items() if name not in UNSIGNED)


def _mean_reciprocal_rank(scores: Any, truth: Any) -> float:
    rows = np.flatnonzero(truth.any(axis=1))
    return float(np.mean([1 / (ranked(scores[row], truth[row]).argmax() + 1) for row in rows]))


def _card(splits: Sequence[str], scores: Scores, seed: int) -> Card:
    return Card(
        "Rankers for search, union search and column matching",
        f"{len(splits)} tables, of which no two share most of their header, without their "
        f"sensitive columns. By a hash of the header, "
        f"{splits.count('training')} are trained on, "
        f"{splits.count('validation')} are kept for choosing between methods, and "
        f"{splits.count('test')} are held out. Each is cut into pieces by rows and by columns. "
        "Names are reworded, abbreviated or dropped, cells are written in other formats, and "
        "questions are put together from names and cells. The weights hold no text.",
        "`search`, `union_tables`, `union` and `matching` are weighted sums of signals; "
        f"`matching_pairs` also has {_MATCHING_UNITS} hidden units. Each minimises the "
        "cross-entropy of a softmax over candidates, and can only rise with a likeness. "
        f"Seed {seed}.",
        Comparison(
            "On examples made from the held-out tables. The ablation adds up the same signals. The "
            "baseline is BM25 of names for search, TF-IDF of the words of headers plus that of "
            "cells for union, and TF-IDF of trigrams for matching.",
            ("Ranker", "Equal weights", "Baseline"),
            scores,
        ),
        "The held-out examples come from the generator that made the training ones, which favours "
        "the rankers. Its synonyms are neighbours in the word vectors that the signals also use. "
        "Stop words, stems and meanings are English.",
    )
