"""Train the recommender on a graph, and write it with its card."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import LidsError
from ...gnn.features import FeatureTable
from ...gnn.inputs import Inputs, to_inputs
from ...gnn.network import DECIDING, FILE, Forecast, Network, load_network, log_softmax
from ...gnn.operations import OPERATIONS, PLACES, STEP
from ...ingest.migrations import open_graph
from ..cards import Card, Comparison, publish
from .corpus import Corpus
from .labels import Evidence, Labels
from .rgcn import Schedule, fit
from .scores import Rows, compare_operations, compare_orders

_TIE_BREAKING = 0.02  # the weight of habits where trials were run
_TEMPERATURES = np.geomspace(0.05, 5, 30)

_logger = logging.getLogger(__name__)


def train_preparation(
    graph_name: str, out: Path, *, seed: int = 0, schedule: Schedule | None = None
) -> Path:
    """Write the recommender to `out`/gnn, and return its card.

    On a graph without trials, the shipped network goes on to learn the habits of its notebooks.
    """
    view, schedule = open_graph(graph_name).view(), schedule or Schedule()
    evidence, folder = Evidence.from_graph(view), out / "gnn"
    training, held_out = evidence.labelled(view, Corpus.from_graph(view))
    if not training and not held_out:
        raise LidsError(f"No notebook in graph {graph_name!r} prepares one of its tables.")
    if not training:
        training, held_out = held_out, []
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LidsError(f"Cannot write to {folder}: {error.strerror}.") from error
    sizes = "; ".join(
        f"{len(tables):,} tables {use}, of which "
        f"{sum(table.source.iri in evidence.targets for table in tables):,} have trials"
        for tables, use in ((training, "to learn from"), (held_out, "held out"))
    )
    _logger.info("Training on %s", sizes)
    network, rows = train(training, evidence, schedule, seed), {}
    network.save(folder / FILE)
    if held_out:
        edgeless = train(training, evidence, schedule, seed, edges=False)
        rows = compare(network, edgeless, evidence, training, held_out)
    publish(folder, _card(graph_name, sizes, rows, has_trials=bool(evidence.gains)))
    return folder / "CARD.md"


def train(
    tables: Sequence[FeatureTable],
    evidence: Evidence,
    schedule: Schedule,
    seed: int,
    *,
    edges: bool = True,
) -> Network:
    """A table with trials is shown twice, since advice is also asked for without a target."""
    with_target = [table for table in tables if table.context.classes is not None]
    inputs, labels = evidence.examples([*with_target, *map(_without_target, tables)])
    inputs = inputs if edges else without_edges(inputs)
    # With a target, a step that loses will not be kept: only what it may gain matters.
    validated = sum(len(to_inputs(table).features) for table in with_target)
    steps = labels.gains[:validated, :, PLACES[STEP]]
    steps.clip(0, out=steps)
    versions = Counter(frozenset(table.source.models) for table in tables).most_common(1)[0][0]
    plain = (1.0,) * len(OPERATIONS)
    if not labels.weights.any():
        shipped, votes = load_network(), labels.votes.copy()
        for place in (PLACES[kind] for kind in OPERATIONS):
            # A few notebooks that agree make no certainty.
            votes[:, place] += 0.15 * (
                votes[:, place].mean(axis=1, keepdims=True) - votes[:, place]
            )
        # The gains are held to what the shipped network expects.
        labels = Labels(shipped.forecast(inputs).gains, labels.weights + 1, votes)
        schedule = replace(schedule, vote_share=3, balance=0, weight_decay=0, vector_decay=0)
        return Network(
            fit(inputs, labels, schedule, seed, shipped.weights), DECIDING, plain, versions
        )
    network = Network(fit(inputs, labels, schedule, seed), _TIE_BREAKING, plain, versions)
    merits = network.merit(network.forecast(inputs))
    temperatures = (_calibrate(merits, labels, PLACES[kind]) for kind in OPERATIONS)
    return replace(network, temperatures=tuple(temperatures))


def without_edges(inputs: Inputs) -> Inputs:
    return replace(inputs, edges=inputs.edges[:, :0])


def compare(
    network: Network,
    edgeless: Network,
    evidence: Evidence,
    training: Sequence[FeatureTable],
    held_out: Sequence[FeatureTable],
) -> Rows:
    def forecasts(tables: Sequence[FeatureTable]) -> tuple[list[Forecast], Labels]:
        inputs, labels = evidence.examples(tables)
        return [network.forecast(inputs), edgeless.forecast(without_edges(inputs))], labels

    known = evidence.examples(training)[1]
    rows = compare_orders(*forecasts(held_out), known)
    return rows | compare_operations(*forecasts([*map(_without_target, held_out)]), known)


def _without_target(table: FeatureTable) -> FeatureTable:
    return table.with_context(table.context.without_target())


def _calibrate(merits: np.ndarray, labels: Labels, place: slice) -> float:
    """Find the temperature at which a confidence is the chance of having won the trials."""
    tried = labels.weights[:, place].any(axis=1)
    weights = labels.weights[tried, place]
    gains = np.where(weights > 0, labels.gains[tried, :, place].mean(axis=1), -np.inf)
    winners = gains == gains.max(axis=1, keepdims=True)
    merits = np.where(weights > 0, merits[tried, place], -1e4)
    shares = winners / winners.sum(axis=1, keepdims=True) * weights.max(axis=1, keepdims=True)
    return float(max(_TEMPERATURES, key=lambda t: (log_softmax(merits / t) * shares).sum()))


def _card(graph_name: str, sizes: str, rows: Rows, *, has_trials: bool) -> Card:
    labels = "votes of its notebooks" + " and the trials on its tables" * has_trials
    ranking = (
        "Operations are ranked by gain, and habits only break ties."
        if has_trials
        else "Training began at the shipped network, and habits decide the ranking of operations. "
        "Steps are still ordered by the shipped network."
    )
    return Card(
        "The recommender of data preparation",
        f"The graph `{graph_name}`, with the {labels}: {sizes}. Tables whose headers share most "
        "of their names are held out together.",
        "An RGCN of two layers, the mean of several runs. Its nodes are a table, its columns with "
        "their statistics, formats, roles and embeddings, and similar columns of other tables with "
        "the votes on those. Its edges say what is part of the table, which columns correlate, "
        "which bear on the target alone, on a curve or in a formula, and which are similar. No "
        "table's own label is an input. It predicts what each operation and step gains for linear, "
        f"neighbour and tree models, and how notebooks would vote. {ranking}",
        Comparison(
            "A share is the best gain among the first steps, over the best among all; each step "
            "was tried alone, and the best is taken in hindsight. A gain is in points of macro F1 "
            "or R² over the median and StandardScaler, when the first choice is followed without "
            "a target. The constant is the best fixed order of steps, the best single operation "
            "or the majority's vote, each chosen on the training tables.",
            ("RGCN", "Without edges", "Constant"),
            rows,
        ),
        "The network sees no rows. Imputers and scalers are near equals on most tables, so their "
        "gains are small. Trials have two folds of at most 1,200 rows, and are noisy. Columns of "
        "like skew were tried together, and share their result. Rare operations have few votes.",
    )
