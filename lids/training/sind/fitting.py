"""Fit the models with scikit-learn, and turn them into plain arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    IsolationForest,
    RandomForestClassifier,
)

from ...sind.arrays import Features, Floats, Indices
from ...sind.models import with_anomaly
from ...sind.trees import Trees, to_matrix
from .examples import Examples, InclusionExamples

# A tree as the feature, threshold, left child, right child and value of each node.
Nodes = tuple[Indices, Floats, Indices, Indices, Floats]

_LEAST_OF_A_LABEL = 10
_ROWS_A_TREE = 10_000
_FOREST_TREES, _ISOLATION_TREES = 40, 30  # more score no better, and take longer
_VERIFIED: dict[str, Any] = {"max_iter": 200, "max_leaf_nodes": 20, "max_bins": 63}


def fit_inclusion_models(copies: Sequence[InclusionExamples], seed: int) -> dict[str, Trees]:
    """Return the three models by name, or none if the examples are too few."""
    graph = Examples.joined(each.graph for each in copies)
    if not is_enough(graph):
        return {}
    isolation = from_isolation(*fit_isolation(graph.features, seed))
    verified = Examples.joined(each.verified for each in copies)
    return {
        "isolation": isolation,
        "forest": from_forest(*fit_forest(with_anomaly(graph.features, isolation), graph, seed)),
        "verified": from_boosting(*fit_boosting(verified, seed, **_VERIFIED)),
    }


def is_enough(examples: Examples) -> bool:
    return min(examples.labels.sum(), (~examples.labels).sum()) >= _LEAST_OF_A_LABEL


def fit_isolation(features: Features, seed: int) -> tuple[Any, list[str]]:
    names = list(features)
    return IsolationForest(n_estimators=_ISOLATION_TREES, random_state=seed).fit(
        to_matrix(features, names)
    ), names


def fit_forest(features: Features, examples: Examples, seed: int) -> tuple[Any, list[str]]:
    names, rows = list(features), min(len(examples.labels), _ROWS_A_TREE)
    forest = RandomForestClassifier(
        _FOREST_TREES, min_samples_leaf=2, max_samples=rows, random_state=seed
    )
    return forest.fit(to_matrix(features, names), examples.labels, examples.weights), names


def fit_boosting(
    examples: Examples, seed: int, monotonic_cst: dict[str, int] | None = None, **shape: Any
) -> tuple[Any, list[str]]:
    """With `monotonic_cst`, only the features that it names are used."""
    directions = monotonic_cst or dict.fromkeys(examples.features, 0)
    boosting = HistGradientBoostingClassifier(
        l2_regularization=3,
        max_features=0.3,
        monotonic_cst=list(directions.values()),
        early_stopping=False,
        random_state=seed,
        **{"max_bins": 31} | shape,
    )
    matrix = to_matrix(examples.features, list(directions))
    return boosting.fit(matrix, examples.labels, examples.weights), list(directions)


def from_forest(forest: Any, names: list[str]) -> Trees:
    trees = [estimator.tree_ for estimator in forest.estimators_]
    return _pack([_nodes(t, t.value[:, 0, -1] / len(trees)) for t in trees], names, "sum")


def from_isolation(forest: Any, names: list[str]) -> Trees:
    """A leaf holds its path's length, plus that expected for the samples still in it."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    scale = len(trees) * _expected_path(np.array(forest.max_samples_))
    lengths = [t.compute_node_depths() - 1 + _expected_path(t.n_node_samples) for t in trees]
    nodes = [_nodes(tree, length / scale) for tree, length in zip(trees, lengths, strict=True)]
    return _pack(nodes, names, "isolation")


def from_boosting(boosting: Any, names: list[str]) -> Trees:
    trees = [predictor.nodes for (predictor,) in boosting._predictors]
    start = boosting._baseline_prediction.item() / len(trees)
    nodes = [
        (
            tree["feature_idx"],
            tree["num_threshold"],
            np.where(tree["is_leaf"], -1, tree["left"].astype(int)),
            tree["right"].astype(int),
            tree["value"] + start,
        )
        for tree in trees
    ]
    return _pack(nodes, names, "logistic")


def _nodes(tree: Any, values: Floats) -> Nodes:
    return tree.feature, tree.threshold, tree.children_left, tree.children_right, values


def _expected_path(samples: Indices) -> Floats:
    many = np.maximum(samples, 3)
    length = 2 * (np.log(many - 1) + np.euler_gamma) - 2 * (many - 1) / many
    return np.where(samples > 2, length, samples - 1)


def _pack(trees: Sequence[Nodes], names: list[str], link: str) -> Trees:
    feature, threshold, left, right, value = map(np.concatenate, zip(*trees, strict=True))
    sizes = np.array([len(tree[0]) for tree in trees])
    roots, is_leaf = np.cumsum(sizes) - sizes, left < 0
    children = np.stack([left, right], axis=1) + np.repeat(roots, sizes)[:, None]
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    # Features are float32, so a threshold that is rounded down divides them just the same.
    short = threshold.astype(np.float32)
    short = np.where(short > threshold, np.nextafter(short, np.float32(-np.inf)), short)
    return Trees(
        np.array(names),
        roots.astype(np.int32),
        np.where(is_leaf, 0, feature).astype(np.int16),
        short,
        children.astype(np.int32),
        np.where(is_leaf, value, 0).astype(np.float32),
        np.array(link),
    )
