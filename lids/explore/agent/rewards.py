"""Interestingness and diversity, each from 0 to 1. The third reward is in coherency.py."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..dependence import divergence, entropy
from ..meaning import Uses
from ..variables import Floats
from .history import Step
from .views import COUNT, Filter, Group, TableView, Views

VOID_REWARD = -1.0  # for an empty or repeated view
_UNUSUAL = 0.2  # of its interest is left to a column that analysts never use so


class Weights(NamedTuple):
    interestingness: float = 1.5
    diversity: float = 1.0
    coherency: float = 1.0


class Rewards:
    def __init__(self, views: Views, uses: Sequence[Uses]) -> None:
        self._views = views
        # Analysts group by categories, and plot against quantities and dates.
        pairs = zip(views.columns, uses, strict=True)
        usual = np.array([use.plotted if c.is_binned else use.grouped for c, use in pairs])
        self._usualness = _UNUSUAL + (1 - _UNUSUAL) * usual / usual[views.focus :].max(initial=1e-9)
        # As keys, columns that say much the same point in much the same direction.
        sizes, axes = np.linalg.eigh(views.likeness)
        self._directions = axes * np.sqrt(sizes.clip(min=0))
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
        parts[0], parts[1] = 0.3 * selection.shift, 0.1 * selection.entropy
        # A focus of few values is shown beside any count, so as a further key it adds nothing.
        is_shown = len(view.keys) > 1 and self._views.columns[0].has_few_values
        parts[2] = self._directions[[key for key in view.keys if key or not is_shown]].sum(axis=0)
        for each in view.filters:
            parts[3, each.column] = 0.5
        return parts.ravel()

    def _interestingness(self, view: TableView) -> float:
        support = 1 - _decay(len(view.selection.rows) * self._views.scale, 7)
        if view.move and view.move.column >= self._views.focus:
            support *= self._usualness[view.move.column]
        if isinstance(view.move, Filter) and view.parent:
            # Any small corner is odd; it is worth a step only if it matters to the whole.
            share = len(view.selection.rows) / len(view.parent.selection.rows)
            coverage = min(3 * share, 1) ** 0.25
            return support * coverage * self._exceptionality(view, view.parent, view.move)
        # A long tail of small groups is left off a chart, so it hardly counts.
        groups = math.exp(entropy(view.sizes.astype(float)))
        conciseness = _decay(groups * len(view.keys), 8) * min(2 * math.log2(groups), 1)
        return support * max(conciseness, 0) * (0.4 + 0.6 * self._contrast(view, view.groups[-1]))

    def _exceptionality(self, view: TableView, parent: TableView, move: Filter) -> float:
        """How far a filter moves the focus, or a filter on the focus moves any other column."""
        changes = divergence(view.selection.counts, parent.selection.counts)
        changes[move.column] = 0
        focus = self._views.focus
        if move.column < focus:
            # Means and rates by other columns say it better, unless the focus has several classes.
            column = self._views.columns[move.column]
            has_classes = not column.is_ordered and len(column.levels) > 2
            return (1 if has_classes else 0.5) * _saturate(changes.max())
        # There must also be something left to explain in these rows.
        left = np.delete(view.selection.association, move.column).max()
        return _saturate(changes[:focus].max()) * _saturate(left) ** 0.5

    def _contrast(self, view: TableView, move: Group) -> float:
        """How much a grouping has to say about the focus."""
        selection, focus, key = view.selection, self._views.focus, move.column
        if move.aggregate != COUNT:
            is_telling = move.aggregate in ("mean", "median")
            is_focus = move.of is not None and move.of < focus
            return is_focus * (1 if is_telling else 0.6) * _saturate(selection.association[key])
        if max(view.keys) < focus and not view.filters:
            return 1 if view.keys[0] == 0 else 0.7  # the user has asked for these
        if key < focus:
            if len(view.keys) > 1:
                return _saturate(selection.association[view.keys[-2]])
            # A filter's own step has said how it moves the first focus.
            return (1 if key else 0.3) * _saturate(selection.shift[key])
        is_shown = self._views.columns[0].has_few_values or min(view.keys) < focus
        on_focus = (1 if is_shown else 0.5) * _saturate(selection.association[key])
        return max(on_focus, 0.7 * _saturate(selection.shift[key]))


def _decay(size: float, base: float) -> float:
    """ATENA's curve, which is 1 for small sizes and a half at base² - base."""
    return 1 / (1 + math.exp(-17 * (1 / math.log(base + size, base) - 0.5)))


def _saturate(correlation: float) -> float:
    """Weak ties are the usual thing, and worth telling apart."""
    return math.sqrt(correlation)
