"""Train and score one CoLR network per column type."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.spatial.distance import cdist

from lids.profiler.encoders.arrays import Floats
from lids.profiler.encoders.colr import ColumnEncoder
from lids.profiler.encoders.column_features import EMBEDDED_TYPES, describe_sample
from lids.profiler.encoders.word_vectors import WordVectors

from ..tables.format import TEXT_TYPES
from .cards import Card, Comparison, publish
from .colr_network import ColrNetwork, train_contrastively
from .colr_samples import draw_pair, family_name, invent_column, usable_columns
from .columns import TrainingColumn, describe_split, split_columns
from .retrieval import mean_reciprocal_rank

_DRAWS = 6
_FEWEST_COLUMNS = 8
_ENOUGH_COLUMNS, _MOST_COLUMNS = 3_000, 8_000
_THRESHOLDS = (0.75, 0.9)
_log = logging.getLogger(__name__)


def train_colr(
    columns: Sequence[TrainingColumn],
    folder: Path,
    words: WordVectors,
    base: ColumnEncoder | None,
    seed: int,
) -> None:
    """Write six networks to `folder`: new ones, or those of `base` adapted to `columns`."""
    training, held_out = split_columns(columns)
    scores: dict[str, tuple[float, ...]] = {}
    cosines = []
    for column_type in EMBEDDED_TYPES:
        rng = random.Random(seed)
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            usable = usable_columns(training, column_type, seed)
            _log.info("colr: %d %s columns", len(usable), column_type)
            network = _train_network(column_type, usable, words, base, rng)
            untrained = ColrNetwork(network.centre.numpy())
        network.save(folder / f"{column_type}.npz")
        scored = usable_columns(held_out, column_type, seed)[:_ENOUGH_COLUMNS]
        tasks = {
            "the same column": [draw_pair(column_type, c.sample, rng) for c in scored],
            "a namesake": _namesakes(scored),
        }
        for task, pairs in tasks.items():
            if len(pairs) < _FEWEST_COLUMNS:
                continue
            sides = _describe(column_type, pairs, words).swapaxes(0, 1)
            own, random_weights = (
                n.embed(sides[0]) @ n.embed(sides[1]).T for n in (network, untrained)
            )
            plain = _similarity_of_statistics(column_type, pairs)
            row = f"{column_type}, {task} ({len(pairs)})"
            scores[row] = tuple(map(mean_reciprocal_rank, (own, random_weights, plain)))
            if task == "the same column":
                cosines.append(own)
    card = Card(
        "CoLR column embeddings",
        f"{describe_split(columns)} The weights hold no cell."
        + (" Training started from the shipped model." if base else ""),
        "A sample's values are averaged into fixed features: waves over magnitude or time, "
        "roundness and ties; for text, character trigrams, shapes and word vectors. One network "
        "per type maps those to 300 numbers. It is trained with InfoNCE on disjoint samples of "
        f"unequal size, with typos, and on rescaled, shifted and restyled columns. Columns that "
        f"share a name also count as alike. Seed {seed}.",
        Comparison(
            "Mean reciprocal rank with which a sample finds, among the number in brackets, another "
            "sample of the same column, or a column of the same name in another table. The "
            "ablations are the same network untrained, and the distance between plain statistics "
            "(quantiles, mean, spread and distinct share of the values, or of their lengths)."
            + _describe_thresholds(cosines),
            ("Model", "Untrained", "Statistics"),
            scores,
        ),
        "Embeddings of different types are not comparable. Unrelated columns with the same "
        "distribution, such as two ratings from 1 to 5, lie close; one quantity in two units does "
        "not. Only the first 64 characters of a cell are read.",
    )
    publish(folder, card)


def _train_network(
    column_type: str,
    columns: list[TrainingColumn],
    words: WordVectors,
    base: ColumnEncoder | None,
    rng: random.Random,
) -> ColrNetwork:
    if base and len(columns) < _FEWEST_COLUMNS:
        return ColrNetwork.from_weights(base.weights[column_type])
    columns = rng.sample(columns, min(len(columns), _MOST_COLUMNS))
    samples = [column.sample for column in columns]
    families = [family_name(column) or str(at) for at, column in enumerate(columns)]
    invented = max(len(columns) // 2, 0 if base else _ENOUGH_COLUMNS - len(columns))
    for at in rng.choices(range(len(columns)), k=invented):
        # Restyled text is still the same kind of content; rescaled numbers are not.
        families.append(families[at] if column_type in TEXT_TYPES else str(len(samples)))
        samples.append(invent_column(column_type, samples[at], rng))
    pairs = np.stack(
        [
            _describe(column_type, [draw_pair(column_type, s, rng) for _ in range(_DRAWS)], words)
            for s in samples
        ]
    )
    if base:
        network = ColrNetwork.from_weights(base.weights[column_type])
        train_contrastively(network, pairs, families, steps=min(600, len(samples)), rate=2e-4)
    else:
        network = ColrNetwork(pairs.mean(axis=(0, 1, 2)))
        train_contrastively(network, pairs, families, steps=600, rate=1e-3)
    return network


def _describe(column_type: str, pairs: Sequence[tuple[Any, Any]], words: WordVectors) -> Floats:
    return np.array([[describe_sample(column_type, s, words) for s in pair] for pair in pairs])


def _namesakes(columns: Sequence[TrainingColumn]) -> list[tuple[Any, Any]]:
    by_name: dict[str, dict[str, Any]] = defaultdict(dict)
    for column in columns:
        by_name[family_name(column)][column.header] = column.sample
    groups = (list(tables.values()) for name, tables in by_name.items() if name)
    return [(group[0], group[-1]) for group in groups if len(group) > 1]


def _similarity_of_statistics(column_type: str, pairs: Sequence[tuple[Any, Any]]) -> Floats:
    def statistics(sample: Any) -> list[float]:
        values = np.array(list(map(len, sample)) if column_type in TEXT_TYPES else sample, float)
        values = values[np.isfinite(values)].clip(-1e100, 1e100)
        summary = [*np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), values.mean(), values.std()]
        return [*np.arcsinh(summary), len(set(sample)) / len(sample)]

    table = np.array([[statistics(sample) for sample in pair] for pair in pairs])
    table /= table.std(axis=(0, 1)) + 1e-9
    return -cdist(table[:, 0], table[:, 1], "cityblock")


def _describe_thresholds(cosines: Sequence[Floats]) -> str:
    if not cosines:
        return ""
    same = np.concatenate([matrix.diagonal() for matrix in cosines])
    other = np.concatenate([matrix[~np.eye(len(matrix), dtype=bool)] for matrix in cosines])
    return "\n\n" + " ".join(
        f"A cosine of {threshold} is reached by {(same >= threshold).mean():.1%} of the pairs from "
        f"one column, and by {(other >= threshold).mean():.2%} of the other pairs."
        for threshold in _THRESHOLDS
    )
