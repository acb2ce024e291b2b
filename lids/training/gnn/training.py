"""Train the three recommenders on a graph, and write them with their card."""

import logging
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from ...errors import LidsError
from ...gnn.features import FeatureTable
from ...gnn.inputs import Inputs, to_inputs
from ...gnn.network import Network, load_networks, log_softmax
from ...gnn.operations import OPERATIONS
from ...ingest.migrations import open_graph
from ...models import find_model
from ..cards import Card, Comparison, publish
from .corpus import Corpus
from .labels import Evidence, Labels
from .rgcn import Schedule, fit

# Where trials were run, habits only break ties. Where there are only votes, they decide.
_TIE_BREAKING, _DECIDING = 0.02, 1.0
_TEMPERATURES = np.geomspace(0.05, 5, 30)

_logger = logging.getLogger(__name__)


def train_preparation(
    graph_name: str, out: Path, *, seed: int = 0, schedule: Schedule | None = None
) -> Path:
    """Write the recommenders to `out`/gnn, and return their card.

    On a graph without trials, the shipped networks go on to learn the habits of its notebooks.
    """
    view, schedule = open_graph(graph_name).view(), schedule or Schedule()
    corpus, evidence = Corpus.from_graph(view), Evidence.from_graph(view)
    if not evidence.votes and not evidence.gains:
        raise LidsError(f"No notebook in graph {graph_name!r} prepares one of its tables.")
    folder, sizes = out / "gnn", []
    rows: dict[str, tuple[float, ...]] = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LidsError(f"Cannot write to {folder}: {error.strerror}.") from error
    for kind in OPERATIONS:
        entries = evidence.labelled(kind, corpus.entries)
        training = [each.table for each in entries if not corpus.is_held_out(each)]
        held_out = [each.table for each in entries if corpus.is_held_out(each)]
        sizes.append(f"{kind}: {len(training):,} tables, and {len(held_out):,} held out")
        _logger.info("Training %s", sizes[-1])
        if not training:
            shutil.copyfile(find_model("gnn") / f"{kind}.npz", folder / f"{kind}.npz")
            continue
        network = train(kind, training, evidence, schedule, seed)
        network.save(folder / f"{kind}.npz")
        if held_out:
            edgeless = train(kind, training, evidence, schedule, seed, edges=False)
            rows |= _compare(kind, network, edgeless, evidence, training, held_out)
    publish(folder, _card(graph_name, sizes, rows, has_trials=bool(evidence.gains)))
    return folder / "CARD.md"


def train(
    kind: str,
    tables: Sequence[FeatureTable],
    evidence: Evidence,
    schedule: Schedule,
    seed: int,
    *,
    edges: bool = True,
) -> Network:
    inputs, labels = to_inputs(*tables), evidence.labels(kind, tables)
    inputs = inputs if edges else without_edges(inputs)
    versions = Counter(frozenset(table.source.models) for table in tables).most_common(1)[0][0]
    if not labels.weights.any():
        shipped = load_networks()[kind]
        # The gains are held to what the shipped network expects.
        gains, weights = shipped.forecast(inputs).gains, np.ones_like(labels.weights)
        # A few notebooks that agree make no certainty.
        votes = 0.85 * labels.votes + 0.15 * labels.votes.mean(axis=1, keepdims=True)
        labels = Labels(gains, weights, votes)
        schedule = replace(schedule, vote_share=3, balance=0, weight_decay=0, vector_decay=0)
        learnt = fit(inputs, labels, schedule, seed, shipped.weights)
        return Network(learnt, _DECIDING, 1.0, versions)
    network = Network(fit(inputs, labels, schedule, seed), _TIE_BREAKING, 1.0, versions)
    return replace(network, temperature=_calibrate(network, inputs, labels))


def without_edges(inputs: Inputs) -> Inputs:
    return replace(inputs, edges=inputs.edges[:, :0])


def _calibrate(network: Network, inputs: Inputs, labels: Labels) -> float:
    """Find the temperature at which a confidence is the chance of having won the trials."""
    tried = labels.weights.any(axis=1)
    is_open, weights = labels.weights[tried] > 0, labels.weights[tried].max(axis=1)
    gains = np.where(is_open, labels.gains[tried].mean(axis=1), -np.inf)
    winners = gains == gains.max(axis=1, keepdims=True)
    merits = np.where(is_open, network.merit(network.forecast(inputs))[tried], -1e4)
    shares = winners / winners.sum(axis=1, keepdims=True) * weights[:, None]
    return float(max(_TEMPERATURES, key=lambda t: (log_softmax(merits / t) * shares).sum()))


def _compare(
    kind: str,
    network: Network,
    edgeless: Network,
    evidence: Evidence,
    training: Sequence[FeatureTable],
    held_out: Sequence[FeatureTable],
) -> dict[str, tuple[float, ...]]:
    inputs, labels, rows = to_inputs(*held_out), evidence.labels(kind, held_out), {}
    forecasts = network.forecast(inputs), edgeless.forecast(without_edges(inputs))
    if (tried := labels.weights.any(axis=1)).any():
        is_open, gains = labels.weights[tried] > 0, labels.gains[tried].mean(axis=1)
        weights = labels.weights[tried].max(axis=1)
        merits = (np.where(is_open, network.merit(f)[tried], -np.inf) for f in forecasts)
        chosen = [gains[np.arange(len(gains)), merit.argmax(axis=1)] for merit in merits]
        constant = np.average(gains[:, is_open.all(axis=0)], axis=0, weights=weights).max()
        name = f"{kind}: gain in {weights.sum():.0f} trials"
        rows[name] = (*(float(np.average(each, weights=weights)) for each in chosen), constant)
    if (voted := labels.votes.any(axis=1)).any():
        truth = labels.votes[voted].argmax(axis=1)
        majority = np.full(len(truth), evidence.labels(kind, training).votes.sum(axis=0).argmax())
        guesses = [*(forecast.habits[voted].argmax(axis=1) for forecast in forecasts), majority]
        rows[f"{kind}: macro F1 on {len(truth):,} votes"] = tuple(
            f1_score(truth, each, labels=np.unique(truth), average="macro") for each in guesses
        )
    return rows


def _card(
    graph_name: str, sizes: Sequence[str], rows: dict[str, tuple[float, ...]], *, has_trials: bool
) -> Card:
    labels = "votes of its notebooks" + " and the trials on its tables" * has_trials
    ranking = (
        "Operations are ranked by gain, and habits only break ties."
        if has_trials
        else "Training began at the shipped networks, and habits decide the ranking."
    )
    return Card(
        "Recommenders of data preparation",
        f"The graph `{graph_name}`, with the {labels}. Tables whose headers share most of their "
        f"names are held out together.\n\n" + "\n".join(f"- {size}" for size in sizes),
        "Three RGCNs of two layers, for cleaning, scaling and unary functions; each is the mean "
        "of several runs. Nodes are a table and its columns, with their statistics and embeddings, "
        "and no label is an input. Each predicts what an operation gains for linear, neighbour "
        f"and tree models, and how notebooks would vote. {ranking}",
        Comparison(
            "A gain is in points of macro F1 over the median and StandardScaler, when the first "
            "choice is followed. The constant is the best single operation in hindsight for gains, "
            "and the majority class for votes.",
            ("RGCN", "Without edges", "Constant"),
            rows,
        ),
        "The networks see neither rows nor the target, and the operations are near equals on most "
        "tables, so gains are small. Trials are classifications of at most 800 rows. Columns of "
        "like skew were tried together, and share their result. Rare operations have few votes.",
    )
