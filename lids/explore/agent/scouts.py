"""Send the agent ahead with filters alone, to the subgroups in which the focus stands out.

All sets of three conditions are too many to try. A scout takes two filters, by what it sees of
each column in the rows so far, and the findings then try every third condition in those rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...tables.roles import Role
from ..findings.conditions import Condition
from ..findings.evidence import Evidence
from ..findings.measures import Measure
from ..subject import Subject
from ..variables import CONTINUOUS, Floats, Mask, Variable
from .coherency import Rules
from .environment import TO_FILTER, TO_GROUP, ExplorationEnv, Setup
from .history import FILTER
from .policy import Policy
from .views import Filter, TableView

SCOUTS, _LEADS = 24, 6
SETUP = Setup(steps=2, operators=("==", "<", ">="), aggregates=(), rules=Rules({}))
_TEMPERATURES = np.geomspace(0.5, 2.5, SCOUTS)[:, None]
_MOST_ROWS, _FEWEST_ROWS = 12_000, 200
_CLEAR_Z, _MOST_REWARD = 5.0, 3.0


class ScoutingEnv(ExplorationEnv):
    """The last step earns by the z that one more condition would reach."""

    is_scouting = True

    def _score(self, is_void: Mask) -> tuple[Floats, dict[str, Any]]:
        reach = np.array([step.view.selection.reach for step in self.latest]) * ~is_void
        is_last = self.latest[0].number == self.setup.steps
        return is_last * np.minimum(reach / _CLEAR_Z, _MOST_REWARD), {"reach": reach}

    def _find_possible(self) -> Floats:
        possible = super()._find_possible()
        possible[0], possible[:, TO_GROUP] = 0, 0
        return possible

    def _find_allowed(self, view: TableView) -> Floats:
        allowed = super()._find_allowed(view)
        allowed[[each.column for each in view.filters], TO_FILTER] = 0
        return allowed


def about_scores(subject: Subject, scores: Floats, columns: Sequence[Variable]) -> Subject:
    """Return a subject whose focus is a score for each row of `columns`."""
    edges = np.quantile(scores, np.linspace(0, 1, 7)[1:-1])
    codes, like = np.searchsorted(edges, scores), subject.focus[0]
    profile = replace(like.profile, role=Role.QUANTITY, skew=0, missing=0)
    sizes = np.bincount(codes, minlength=6)
    focus = Variable(profile, CONTINUOUS, codes, pd.RangeIndex(len(sizes)), sizes, scores)
    return replace(subject, focus=[like], seen=[focus, *columns])


def scout(
    policy: Policy, seed: int, evidence: Evidence, measure: Measure, scores: Floats
) -> Iterator[list[Condition]]:
    """Yield the most promising pairs of filters, no two on the same columns."""
    subject, rows = evidence.subject, np.flatnonzero(measure.known)
    names = {column.name for column in subject.seen}
    columns = [
        column
        for column in evidence.columns
        if column.name in names - {subject.focus[0].name}
        and evidence.can_explain(column, measure.column)
    ]
    if len(columns) < 3 or len(rows) < _FEWEST_ROWS:
        return
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    about = about_scores(subject, scores[rows], [column.take(rows) for column in columns])
    env, rng = ScoutingEnv(about, SETUP, SCOUTS), np.random.default_rng(seed)
    seen, _ = env.reset(seed=seed)
    for _ in range(SETUP.steps):
        seen, *_, info = env.step(policy.act(seen, rng, _TEMPERATURES))
    leads: dict[frozenset[int], tuple[Filter, ...]] = {}
    for at in np.argsort(-info["reach"], kind="stable"):
        if all(step.kind == FILTER for step in env.latest[at].path):
            filters = env.latest[at].view.filters
            leads.setdefault(frozenset(each.column for each in filters), filters)
    for filters in list(leads.values())[:_LEADS]:
        yield [Condition(columns[at - 1], operator, term) for at, operator, term in filters]
