"""Compare a network with its ablations, by the trials and votes of tables that it has not seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score

from ...gnn.inputs import Floats
from ...gnn.network import Forecast
from ...gnn.operations import FAMILIES, OPERATIONS, PLACES, STEP, STEPS
from .labels import Labels

Rows = dict[str, tuple[float, ...]]


def step_gains(labels: Labels, family: str | None = None) -> tuple[NDArray[np.bool_], Floats]:
    """Return the nodes whose steps were tried, and each step's gain; NaN where it had no use."""
    weights, gains = labels.weights[:, PLACES[STEP]], labels.gains[:, :, PLACES[STEP]]
    gains = gains[:, FAMILIES.index(family)] if family else gains.mean(axis=1)
    tried = np.asarray(weights.any(axis=1))
    return tried, np.where(weights > 0, gains, np.nan)[tried]


def best_of(gains: Floats, merits: Floats, trials: int) -> Floats:
    """Return for each table the best gain among the first steps that it has a use for."""
    first = np.argsort(np.where(np.isnan(gains), np.inf, -merits), axis=1, kind="stable")[
        :, :trials
    ]
    found = np.nan_to_num(np.take_along_axis(gains, first, axis=1))
    return found.max(axis=1, initial=0)


def best_fixed_order(gains: Floats, trials: int) -> Floats:
    """Return merits for the steps. From their mean gains, move one at a time while that helps."""

    def merits(order: Sequence[int]) -> Floats:
        return -np.argsort(order).astype(np.float32)

    order = np.argsort(-np.nansum(gains, axis=0) / np.isfinite(gains).sum(axis=0).clip(1)).tolist()
    for step in order * 2:
        rest = [each for each in order if each != step]
        moved = [order, *([*rest[:at], step, *rest[at:]] for at in range(len(STEPS)))]
        order = max(moved, key=lambda each: best_of(gains, merits(each), trials).sum())
    return merits(order)


def compare_orders(forecasts: Sequence[Forecast], labels: Labels, training: Labels) -> Rows:
    """The share of the best step's gain that the first one or three reach."""
    rows: Rows = {}
    for trials, family in [(1, None), (3, None), *((3, family) for family in FAMILIES)]:
        tried, gains = step_gains(labels, family)
        if not (whole := best_of(gains, gains, len(STEPS)).sum()):
            continue
        merits = [forecast.gains_for(family)[tried, PLACES[STEP]] for forecast in forecasts]
        merits.append(best_fixed_order(step_gains(training, family)[1], trials))
        name = (
            f"first {trials} of the steps, {family or 'all models'}: share on {len(gains)} tables"
        )
        rows[name] = tuple(float(best_of(gains, each, trials).sum() / whole) for each in merits)
    return rows


def compare_operations(forecasts: Sequence[Forecast], labels: Labels, training: Labels) -> Rows:
    rows: Rows = {}
    for kind in OPERATIONS:
        place = PLACES[kind]
        if (tried := labels.weights[:, place].any(axis=1)).any():
            weights, gains = (
                labels.weights[tried, place],
                labels.gains[tried, :, place].mean(axis=1),
            )
            totals = (training.gains.mean(axis=1) * training.weights)[:, place].sum(axis=0)
            merits = [*(forecast.gains_for(None)[tried, place] for forecast in forecasts), totals]
            firsts = (np.where(weights > 0, each, -np.inf).argmax(axis=1) for each in merits)
            shares = weights.max(axis=1)
            rows[f"{kind}: gain in {shares.sum():.0f} trials"] = tuple(
                float(np.average(gains[np.arange(len(gains)), at], weights=shares)) for at in firsts
            )
        if (voted := labels.votes[:, place].any(axis=1)).any():
            truth = labels.votes[voted, place].argmax(axis=1)
            majority = np.full(len(truth), training.votes[:, place].sum(axis=0).argmax())
            guesses = [*(each.habits[voted, place].argmax(axis=1) for each in forecasts), majority]
            rows[f"{kind}: macro F1 on {len(truth):,} votes"] = tuple(
                f1_score(truth, each, labels=np.unique(truth), average="macro") for each in guesses
            )
    return rows
