"""Fit a ranker to lists of candidates, some of which are right."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from ...discovery.ranker import Ranker, Signals, stack

_STEPS = 150
_FARTHEST = 200  # below the best logit of a list, so that no odds are zero


class Example(NamedTuple):
    signals: Signals
    are_right: NDArray[np.bool_]


def fit_ranker(
    examples: Sequence[Example],
    *,
    units: int = 0,
    unsigned: Collection[str] = (),
    decay: float = 1e-3,
    calibration: float = 0.0,
    seed: int = 0,
) -> Ranker:
    """Minimise the softmax loss of each right candidate against the wrong ones of its list.

    `calibration` adds the logistic loss, by which scores of different lists compare. A score can
    only rise with a signal, unless that is `unsigned`, and `decay` shares the weight among like
    signals. Both keep a ranker from learning the habits of the generator.
    """
    names = list(examples[0].signals)
    inputs = np.concatenate([stack(each.signals, names) for each in examples])
    labels = np.concatenate([each.are_right for each in examples]).astype(np.float32)
    sizes = np.array([len(each.are_right) for each in examples])
    starts, lists = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    rights = np.add.reduceat(labels, starts)[lists]
    targets, centre = labels / np.maximum(rights, 1), inputs.mean(axis=0)
    inputs -= centre
    ends = np.cumsum([len(names), len(names) * units, units, units])

    def unpack(weights: NDArray[Any]) -> list[NDArray[np.float32]]:
        linear, hidden, *others = np.split(weights.astype(np.float32), ends)
        return [linear, hidden.reshape(len(names), units), *others]

    def loss(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        linear, hidden, offsets, output, bias = unpack(weights)
        bends = np.tanh(inputs @ hidden + offsets)
        logits = (inputs @ linear + bends @ output + bias).astype(float)
        odds = np.exp((logits - np.maximum.reduceat(logits, starts)[lists]).clip(-_FARTHEST))
        wrong = np.add.reduceat(odds * (1 - labels), starts)[lists]
        total = targets @ np.log1p(wrong / odds)
        total += calibration * (np.logaddexp(0, logits) - labels * logits).sum()
        pulls = targets / (odds + wrong)
        slopes = (1 - labels) * odds * np.add.reduceat(pulls, starts)[lists] - pulls * wrong
        slopes = (slopes + calibration * (special.expit(logits) - labels)).astype(np.float32)
        inner = slopes[:, None] * output * (1 - bends * bends)
        parts = [slopes @ inputs, inputs.T @ inner, inner.sum(0), slopes @ bends, slopes.sum()]
        gradient = np.concatenate(parts, axis=None, dtype=float) / len(sizes)
        return total / len(sizes) + decay * weights @ weights, gradient + 2 * decay * weights

    least = np.array([-np.inf if name in unsigned else 0 for name in names])
    free = np.full(units + 1, -np.inf)
    lowest = np.concatenate([least, np.repeat(least, units), free[1:], np.zeros(units), free[:1]])
    start = np.random.default_rng(seed).normal(0.1, 0.3, len(lowest)).clip(lowest)
    bounds, options = optimize.Bounds(lowest, np.inf), {"maxiter": _STEPS}
    best = optimize.minimize(loss, start, jac=True, bounds=bounds, options=options)
    linear, hidden, offsets, output, bias = unpack(best.x)
    offsets, bias = offsets - centre @ hidden, bias - centre @ linear
    return Ranker(np.array(names), linear, hidden, offsets, output, bias)


def ranked(scores: NDArray[Any], are_right: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return `are_right` from the best score down. Ties fall by a seeded chance."""
    chance = np.random.default_rng(len(scores)).random(len(scores))
    return are_right[np.lexsort((chance, -scores))]
