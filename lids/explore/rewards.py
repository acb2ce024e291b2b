"""Interestingness and diversity, each from 0 to 1. The third reward is in coherency.py."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from .columns import Floats
from .dependence import CLASSES, divergence, entropy
from .history import Step
from .views import COUNT, Filter, Group, TableView, Views

VOID_REWARD = -1.0  # for an empty or repeated view


class Weights(NamedTuple):
    interestingness: float = 1.5
    diversity: float = 0.6
    coherency: float = 1.0


class Rewards:
    def __init__(self, views: Views) -> None:
        self._views = views
        self.interestingness = cache(self._interestingness)
        self._position = cache(self._locate)

    def diversity(self, step: Step) -> float:
        """The Euclidean distance to the nearest earlier view."""
        offsets = np.array([self._position(view) for view in step.shown[:-1]])
        offsets -= self._position(step.view)
        return min(math.sqrt((offsets * offsets).sum(axis=1).min()), 1.0)

    def _locate(self, view: TableView) -> Floats:
        selection = view.selection
        parts = np.zeros((4, len(selection.shift)), np.float32)
        parts[0], parts[1] = 0.3 * selection.shift, 0.15 * selection.entropy
        for key in view.keys:
            parts[2, key] = 0.8
        for each in view.filters:
            parts[3, each.column] = 0.5
        return parts.ravel()

    def _interestingness(self, view: TableView) -> float:
        support = 1 - _decay(len(view.selection.rows) * self._views.scale, 7)
        if isinstance(view.move, Filter) and view.parent:
            return support * self._exceptionality(view, view.parent, view.move)
        # A long tail of small groups is left off a chart, so it hardly counts.
        groups = math.exp(entropy(view.sizes.astype(float)))
        conciseness = _decay(groups * len(view.keys), 8) * min(2 * math.log2(groups), 1)
        return support * max(conciseness, 0) * (0.25 + 0.75 * self._contrast(view, view.groups[-1]))

    def _exceptionality(self, view: TableView, parent: TableView, move: Filter) -> float:
        """How much a filter changes the other columns, and above all the focus."""
        changes = divergence(view.selection.counts, parent.selection.counts)
        changes[move.column] = 0
        on_focus = _saturate(changes[: self._views.focus].max())
        return max(
            on_focus, (0.9 if move.column < self._views.focus else 0.5) * _saturate(changes.max())
        )

    def _contrast(self, view: TableView, move: Group) -> float:
        """How much a grouping has to say about the focus."""
        selection, focus, key = view.selection, self._views.focus, move.column
        if move.aggregate != COUNT:
            is_telling = move.aggregate in ("mean", "median")
            is_focus = move.of is not None and move.of < focus
            return is_focus * (1 if is_telling else 0.6) * _saturate(selection.association[key])
        if key < focus:
            if len(view.keys) > 1:
                return _saturate(selection.association[view.keys[-2]])
            return _saturate(selection.shift[key]) if view.filters else 1
        first = self._views.columns[0]
        # The shares of a few classes are shown beside any count.
        has_shares = not first.is_ordered and len(first.levels) < CLASSES
        is_shown = has_shares or any(other < focus for other in view.keys)
        return max(
            is_shown * _saturate(selection.association[key]), 0.7 * _saturate(selection.shift[key])
        )


def _decay(size: float, base: float) -> float:
    """ATENA's curve, which is 1 for small sizes and a half at base² - base."""
    return 1 / (1 + math.exp(-17 * (1 / math.log(base + size, base) - 0.5)))


def _saturate(correlation: float) -> float:
    return math.tanh(correlation / 0.3)
