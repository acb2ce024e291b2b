"""Turn what the history's triples say into the numbers that the policy takes."""

from typing import NamedTuple

import numpy as np
from pyoxigraph import NamedNode

from ... import queries
from ...ontology.terms import PIPELINE
from ..dependence import LEVELS
from ..variables import Floats
from .history import FILTER, GROUP, STEP_KINDS, History

_VIEWS_SEEN = 3
_IN_FORCE = [
    term.value for term in (PIPELINE.isFilteredBy, PIPELINE.isGroupedBy, PIPELINE.hasMeasure)
]
_OF_ROWS, _OF_A_VIEW, _USES = 8, 8, 3  # statistics of a column, of a whole view, and of the steps
COLUMN_OBSERVATIONS = _USES + _VIEWS_SEEN * (_OF_ROWS + len(_IN_FORCE))
OVERALL_OBSERVATIONS = 3 + len(STEP_KINDS) + _VIEWS_SEEN * _OF_A_VIEW
_CLEAR_Z = 5.0  # brings a z near to the scale of the other numbers


class _Seen(NamedTuple):
    of_columns: Floats
    overall: Floats


class _Trail(NamedTuple):
    views: tuple[_Seen, ...]  # the latest first
    uses: Floats  # of each column: filters, groupings, and likeness to the nearest key so far


class Observer:
    """Triples never change once written, so it asks for each step, view and set of rows once."""

    def __init__(self, history: History, likeness: Floats) -> None:
        self._history, self._likeness = history, likeness
        self._places = {node.value: at for at, node in enumerate(history.columns)}
        width = len(self._places)
        blank = _Seen(np.zeros((width, _OF_ROWS + len(_IN_FORCE))), np.zeros(_OF_A_VIEW))
        self._trails = {None: _Trail((blank,) * _VIEWS_SEEN, np.zeros((width, _USES)))}
        self._views: dict[str, _Seen] = {}
        self._rows: dict[str, Floats] = {}
        self._all_rows = 0

    def observe(self) -> tuple[Floats, Floats]:
        """Return what is seen after each new step: [steps, columns, n] and [steps, n]."""
        steps = queries.run(self._history.graph, "explore/observation").rows
        steps.sort(key=lambda row: self._history.latest[row[0]])
        self._read_views({view for _, _, _, _, view, *_ in steps} - self._views.keys())
        of_columns, overall = [], []
        for step, number, left, kind, view, previous, column in steps:
            views, uses = self._trails[previous]
            if kind in (FILTER, GROUP):
                at, uses = self._places[column], uses.copy()
                uses[at, int(kind == GROUP)] += 1
                uses[:, 2] = np.maximum(uses[:, 2], self._likeness[at] * (kind == GROUP))
            views = (self._views[view], *views[:-1])
            self._trails[step] = _Trail(views, uses)
            progress = [number / (number + left), 1 / (1 + number), 2 / max(left, 1)]
            progress += [kind == each for each in STEP_KINDS]
            of_columns.append(np.concatenate([uses, *(each.of_columns for each in views)], axis=1))
            overall.append(np.concatenate([progress, *(each.overall for each in views)]))
        return np.array(of_columns, np.float32), np.array(overall, np.float32)

    def _read_views(self, views: set[str]) -> None:
        if not views:
            return
        found = queries.run(self._history.graph, "explore/views", views=map(NamedNode, views)).rows
        self._read_rows({rows for _, rows, *_ in found} - self._rows.keys())
        in_force = {view: np.zeros((len(self._places), len(_IN_FORCE))) for view in views}
        for view, *_, use, column in found:
            if use:
                in_force[view][self._places[column], _IN_FORCE.index(use)] = 1
        for view, rows, count, groups, spread in {row[:5] for row in found}:
            self._all_rows = self._all_rows or count  # the opening view comes first, and alone
            filters, keys, _ = in_force[view].sum(axis=0)
            whole = [np.log10(count / self._all_rows), np.log10(count) / 3, filters / 2, keys / 2]
            whole += [in_force[view][: self._history.focus, 0].max()]
            whole += [1 / groups, groups / count, spread] if groups else [0, 0, 0]
            self._views[view] = _Seen(
                np.hstack([self._rows[rows], in_force[view]]), np.array(whole)
            )

    def _read_rows(self, sets: set[str]) -> None:
        if not sets:
            return
        tables = {rows: np.zeros((len(self._places), 6)) for rows in sets}
        found = queries.run(self._history.graph, "explore/statistics", rows=map(NamedNode, sets))
        for rows, column, *statistics in found:
            tables[rows][self._places[column]] = statistics
        for rows, table in tables.items():
            levels, missing, entropy, association, divergence, standout = table.T
            size = np.abs(standout)
            self._rows[rows] = np.column_stack(
                [
                    *(np.log(np.maximum(levels, 1)) / np.log(LEVELS), missing),
                    *(entropy / np.log2(LEVELS), association, divergence),
                    *(np.tanh(size / _CLEAR_Z), size / (size.max() or 1), np.sign(standout)),
                ]
            )
