"""Find the columns that give a target away."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_MOST_ROWS = 20_000
_FEWEST_ROWS = 30
_MOST_CLASSES = 20  # a number with more values is an amount
_MOST_LEVELS = 50  # of a target; the rest count as one
# Shares of the target's variance that one column explains in rows that it has not seen.
_ALONE = 0.98  # no honest measurement does this well
_WITH_LEAD = 0.88  # enough if the best honest column leaves several times as much unexplained
_LEAD = 4
_FEW_VALUES = 10  # a number with more is a measurement, and no label in disguise
_LEAST_COVER = 0.3  # of a class, for a column that is filled in that class alone

Codes = NDArray[np.intp]


class Leak(NamedTuple):
    column: Hashable
    score: float  # the share of the target's variance that the column explains
    reason: str  # quotes no cell


def find_leaks(frame: pd.DataFrame, target: Hashable) -> list[Leak]:
    """Return the columns of a typed frame that nearly decide `target` alone, strongest first.

    Each row is predicted from other rows only, so a column of names or of noise scores nothing.

    >>> frame = pd.DataFrame({"lost": [0, 1] * 20, "status": ["paid", "sued"] * 20, "n": 1})
    >>> [leak.column for leak in find_leaks(frame, "lost")]
    ['status']
    """
    frame = frame[frame[target].notna()]
    if len(frame) > _MOST_ROWS:
        frame = frame.sample(_MOST_ROWS, random_state=0)
    if len(frame) < _FEWEST_ROWS or frame[target].nunique() < 2:
        return []
    # Shuffled, so that rows with equal values are no neighbours in a file sorted by the target.
    frame = frame.sample(frac=1, random_state=0)
    outcome = _encode_target(frame[target])
    scores = {name: _score(frame[name], outcome) for name in frame if name != target}
    honest = max((score for score in scores.values() if score < _WITH_LEAD), default=0)
    strong = [frame[name] for name, score in scores.items() if score >= _WITH_LEAD]
    measured = sum(_is_ordered(each) and each.nunique() > _FEW_VALUES for each in strong)
    # Many strong columns are an easy task, as are two measurements, such as an iris's petals.
    # An amount is often that close to an honest column.
    can_lead = outcome.shape[1] > 1 and len(strong) <= 2 and measured <= 1
    leaks = []
    for name, score in scores.items():
        leads = can_lead and score >= _WITH_LEAD and 1 - honest >= _LEAD * (1 - score)
        if score >= _ALONE or leads:
            leaks.append(Leak(name, score, f"alone explains {score:.0%} of the target"))
        elif _is_filled_for_one_class(frame[name], outcome):
            leaks.append(Leak(name, score, "is filled for only one of the target's values"))
    return sorted(leaks, key=lambda leak: -leak.score)


def _is_ordered(values: "pd.Series[Any]") -> bool:
    return values.dtype.kind in "iufMm"


def _factorize(values: "pd.Series[Any]") -> Codes:
    """A missing value is a level of its own."""
    hashable = values.astype(str) if values.dtype == object else values
    return pd.factorize(hashable, use_na_sentinel=False)[0]


def _encode_target(values: "pd.Series[Any]") -> NDArray[np.float64]:
    """Return an amount's ranks as one column, or else one column for each class."""
    if _is_ordered(values) and values.nunique() > _MOST_CLASSES:
        return np.asarray(values.rank(pct=True), np.float64)[:, None]
    codes = _factorize(values)
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_LEVELS]
    return (codes[:, None] == commonest).astype(float)


def _score(values: "pd.Series[Any]", outcome: NDArray[np.float64]) -> float:
    errors = [_error_by_level(_factorize(values), outcome)]
    if _is_ordered(values):
        # Half the squared step between neighbours estimates the variance that is left.
        in_order = outcome[np.argsort(values.rank().to_numpy(float, na_value=-1), kind="stable")]
        errors.append(np.square(np.diff(in_order, axis=0)).sum() / 2)
    return float(max(0, 1 - min(errors) / np.square(outcome - outcome.mean(axis=0)).sum()))


def _error_by_level(codes: Codes, outcome: NDArray[np.float64]) -> float:
    """The squared error of predicting each row by the other rows of its level."""
    sizes = np.bincount(codes)
    codes = np.where(sizes[codes] == 1, len(sizes), codes)  # lone values share "is filled"
    others = np.bincount(codes)[codes, None] - 1
    sums = np.stack([np.bincount(codes, each) for each in outcome.T], axis=1)[codes]
    predicted = np.where(others > 0, (sums - outcome) / np.maximum(others, 1), outcome.mean(axis=0))
    return float(np.square(outcome - predicted).sum())


def _is_filled_for_one_class(values: "pd.Series[Any]", outcome: NDArray[np.float64]) -> bool:
    """As the date of a cancellation is, which exists only once the outcome is known."""
    filled = outcome[values.notna().to_numpy()].sum(axis=0)
    if outcome.shape[1] == 1 or filled.sum() < _FEWEST_ROWS:
        return False
    best, sizes = filled.argmax(), outcome.sum(axis=0)
    is_pure = filled[best] >= 0.995 * filled.sum() and sizes[best] <= 0.7 * len(outcome)
    return bool(is_pure and filled[best] >= _LEAST_COVER * sizes[best])
