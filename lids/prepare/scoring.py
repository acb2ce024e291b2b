"""Score predictions, and tell a real gain from luck."""

from typing import Any

import numpy as np
from scipy import sparse

_RESAMPLES = 200


def macro_f1(truth: Any, predicted: Any, weights: Any = None) -> Any:
    """Macro F1 of class numbers; with `weights`, once for each of its rows."""
    weights = np.ones(len(truth)) if weights is None else weights
    one_hot = sparse.eye_array(max(truth.max(), predicted.max()) + 1, format="csr")
    hits = (weights * (truth == predicted)) @ one_hot[truth]
    cases = weights @ (one_hot[truth] + one_hot[predicted])
    return (2 * hits / np.maximum(cases, 1)).sum(axis=-1) / (cases > 0).sum(axis=-1)


def r2(truth: Any, predicted: Any, weights: Any) -> Any:
    return 1 - weights @ (truth - predicted) ** 2 / (weights.sum(axis=-1) * (truth.var() or 1))


def resamples(units: Any) -> Any:
    """Return how often each row is drawn: once in the first sample, and at random in the rest.

    Rows of one unit, such as a patient, are drawn together, since they are not separate evidence.
    """
    _, numbers = np.unique(units, return_inverse=True)
    count = numbers.max() + 1
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    return np.vstack([np.ones(count), drawn])[:, numbers]
