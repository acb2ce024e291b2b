"""Filter, group and step back on one table, in many episodes at once."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ...errors import LidsError
from ..meaning import Uses
from ..subject import Subject
from ..variables import KINDS, RARE, Floats, Ints, Mask, Variable
from .coherency import LabelModel, Rules
from .history import BACK, FILTER, GROUP, OPEN, VOID, History, Step
from .observer import COLUMN_OBSERVATIONS, OVERALL_OBSERVATIONS, Observer
from .rewards import VOID_REWARD, Rewards, Weights
from .terms import OPERATORS, RANGES, suits
from .views import (
    AGGREGATES,
    COUNT,
    TERM_BINS,
    Filter,
    Group,
    TableView,
    Views,
)

Observation = dict[str, Any]

# An action is (kind, column, operator, term bin, aggregate, aggregated column).
ACTION_KINDS = (FILTER, GROUP, BACK)
# What can be chosen of each column: to filter by it, group by it or aggregate it, and how.
TO_FILTER, TO_GROUP, TO_AGGREGATE = range(3)
BY_OPERATOR = slice(3, 3 + len(OPERATORS))
BY_TERM_BIN = slice(BY_OPERATOR.stop, BY_OPERATOR.stop + TERM_BINS)
BY_AGGREGATE = slice(BY_TERM_BIN.stop, BY_TERM_BIN.stop + len(AGGREGATES))
CHOICES = BY_AGGREGATE.stop

# The first two features say that a column is no padding, and whether it is the focus.
COLUMN_FEATURES = 13 + len(Uses._fields) + len(KINDS) + COLUMN_OBSERVATIONS
OVERALL_FEATURES = OVERALL_OBSERVATIONS

MOST_STEPS, _MOST_KEYS = 100, 4
_COHERENT = 0.6  # a step that is less so forfeits a part of its other rewards


@dataclass(frozen=True)
class Setup:
    """What an episode may do, and how it is rewarded."""

    steps: int = 12
    operators: tuple[str, ...] = OPERATORS
    aggregates: tuple[str, ...] = AGGREGATES
    rules: Rules = field(default_factory=Rules.load)
    labels: LabelModel = field(default_factory=LabelModel)
    weights: Weights = Weights()  # noqa: RUF009 - a tuple

    def __post_init__(self) -> None:
        if not isinstance(self.steps, int | np.integer) or not 1 <= self.steps <= MOST_STEPS:
            raise LidsError(f"An exploration has from 1 to {MOST_STEPS} steps, not {self.steps!r}.")
        for given, known in ((self.operators, OPERATORS), (self.aggregates, AGGREGATES)):
            if unknown := [name for name in given if name not in known]:
                raise LidsError(f"{unknown[0]!r} is not one of {', '.join(known)}.")


class ExplorationEnv(VectorEnv[Observation, Ints, Any]):
    """All episodes have the same length, so they end together and are reset together."""

    metadata = {"autoreset_mode": AutoresetMode.DISABLED}  # noqa: RUF012
    is_scouting = False

    def __init__(self, subject: Subject, setup: Setup, num_envs: int = 1) -> None:
        self.subject, self.setup, self.num_envs = subject, setup, num_envs
        self.views = Views(subject, follows_mean=self.is_scouting)
        self._rewards = Rewards(self.views, [subject.uses[each.name] for each in subject.seen])
        self._profiles = np.array(
            [
                [*_profile(column, at, subject), self.is_scouting]
                for at, column in enumerate(subject.seen)
            ],
            np.float32,
        )
        self._possible = self._find_possible()
        self._allowed_in = cache(self._find_allowed)
        width = len(subject.seen)
        self.single_action_space = spaces.MultiDiscrete(
            [len(ACTION_KINDS), width, len(OPERATORS), TERM_BINS, len(AGGREGATES), width]
        )
        self.single_observation_space = spaces.Dict(
            columns=spaces.Box(-np.inf, np.inf, (width, COLUMN_FEATURES)),
            overall=spaces.Box(-np.inf, np.inf, (OVERALL_FEATURES,)),
            allowed=spaces.Box(0, 1, (width, CHOICES)),
            allowed_kinds=spaces.Box(0, 1, (len(ACTION_KINDS),)),
        )
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.history = History(self.subject, self.views, self.setup.steps)
        self._observer = Observer(self.history, self.views.likeness)
        root = self.views.root
        self.latest = [Step(OPEN, root, shown=(root,))]
        self.history.write(self.latest)
        self._observation = self._observe()
        return self.branch(np.zeros(self.num_envs, int)), {}

    def step(self, actions: Ints) -> tuple[Observation, Floats, Mask, Mask, dict[str, Any]]:
        chances = self.np_random.random(len(self.latest)).tolist()
        steps = list(map(self._advance, self.latest, actions.tolist(), chances))
        # Copies of an episode mostly take the same step, which is described and judged once.
        alike = [(step.previous, step.kind, step.view) for step in steps]
        distinct = dict(zip(alike, steps, strict=True))
        numbers = {key: number for number, key in enumerate(distinct)}
        self.latest, episodes = list(distinct.values()), np.array([numbers[key] for key in alike])
        self.history.write(self.latest)
        self._observation = self._observe()
        is_void = np.array([step.kind == VOID for step in self.latest])
        reward, info = self._score(is_void)
        reward = (reward + VOID_REWARD * is_void)[episodes]
        info = {name: part[episodes] for name, part in (info | {"void": is_void}).items()}
        is_over = np.full(len(steps), steps[0].number == self.setup.steps)
        return self.branch(episodes), reward, is_over, np.zeros_like(is_over), info

    def branch(self, episodes: Ints) -> Observation:
        """Go on with copies of these episodes, in place of all that there were."""
        self.latest = [self.latest[at] for at in episodes]
        self._observation = {name: part[episodes] for name, part in self._observation.items()}
        return self._observation

    def _score(self, is_void: Mask) -> tuple[Floats, dict[str, Any]]:
        setup, rewards = self.setup, self._rewards
        votes = setup.rules.vote(self.history, len(self.latest))
        parts = np.zeros((len(self.latest), len(setup.weights)))
        parts[:, -1] = setup.labels.predict(setup.rules, votes)
        for at, step in enumerate(self.latest):
            if step.move:
                parts[at, :2] = rewards.interestingness(step.view), rewards.diversity(step)
        if setup.weights.coherency:
            # Or else one more view, however cluttered, would pay better than a step back.
            parts[:, :2] *= np.minimum(parts[:, -1:] / _COHERENT, 1)
        parts[is_void] = 0
        info = dict(zip(Weights._fields, parts.T, strict=True)) | {"votes": votes}
        return parts @ setup.weights, info

    def _advance(self, last: Step, action: list[int], chance: float) -> Step:
        kind, view, number = ACTION_KINDS[action[0]], last.view, last.number + 1
        if kind == BACK and view.parent:
            return Step(BACK, view.parent, last, number, last.shown)
        if kind != BACK and (move := self._move(view, action, chance)):
            child = self.views.child(view, move)
            is_new = all(child.identity != other.identity for other in last.shown)
            if is_new and (not child.keys or len(child.sizes) > 1):
                return Step(kind, child, last, number, (*last.shown, child))
        return Step(VOID, view, last, number, last.shown)

    def _move(self, view: TableView, action: list[int], chance: float) -> Filter | Group | None:
        kind, column, operator, term_bin, aggregate, of = action
        allowed = self._allowed_in(view)
        if ACTION_KINDS[kind] == FILTER:
            if not allowed[column, BY_OPERATOR][operator]:
                return None
            term = self.views.draw_term(
                view.selection, column, OPERATORS[operator], term_bin, chance
            )
            return None if term is None else Filter(column, OPERATORS[operator], term)
        if not (allowed[column, TO_GROUP] and allowed[column, BY_AGGREGATE][aggregate]):
            return None
        if AGGREGATES[aggregate] == COUNT:
            return Group(column)
        is_apt = of != column and allowed[of, TO_AGGREGATE]
        return Group(column, AGGREGATES[aggregate], of) if is_apt else None

    def _observe(self) -> Observation:
        of_columns, overall = self._observer.observe()
        allowed = np.array([self._allowed_in(step.view) for step in self.latest])
        kinds = np.zeros((len(self.latest), len(ACTION_KINDS)), np.float32)
        for at, step in enumerate(self.latest):
            for view in step.shown:
                if view.parent is step.view and isinstance(view.move, Group):
                    allowed[at, view.move.column, TO_GROUP] = 0
            # Most steps show something, and so does the last.
            backs, left = step.number + 1 - len(step.shown), self.setup.steps - step.number
            may_return = 2 * (backs + 1) < self.setup.steps and left > 1
            kinds[at, -1] = bool(step.view.parent) and may_return
        kinds[:, :-1] = allowed[:, :, [TO_FILTER, TO_GROUP]].max(axis=1)
        profiles = np.broadcast_to(self._profiles, (len(allowed), *self._profiles.shape))
        columns = np.concatenate([profiles, of_columns], axis=2)
        return {"columns": columns, "overall": overall, "allowed": allowed, "allowed_kinds": kinds}

    def _find_possible(self) -> Floats:
        possible = np.ones((len(self.subject.seen), CHOICES), np.float32)
        possible[:, BY_AGGREGATE] = [name in self.setup.aggregates for name in AGGREGATES]
        for at, column in enumerate(self.subject.seen):
            possible[at, TO_AGGREGATE] = column.can_be_aggregated
            possible[at, TO_GROUP] = column.sizes.max() >= RARE or column.is_ordered
            # Bins are ranges, so they go where comparisons do; the focus needs them regardless.
            if column.is_binned and at >= self.views.focus:
                possible[at, TO_GROUP] = not {*self.setup.operators}.isdisjoint(RANGES)
            possible[at, BY_OPERATOR] = [
                name in self.setup.operators and suits(column, name) for name in OPERATORS
            ]
        return possible

    def _find_allowed(self, view: TableView) -> Floats:
        allowed, selection = self._possible.copy(), view.selection
        # The last level stands for many values.
        is_varied = (selection.distinct > 1) | (selection.counts[:, -1] > 1)
        allowed[:, [TO_GROUP, TO_AGGREGATE]] *= is_varied[:, None]
        allowed[:, BY_OPERATOR] *= (is_varied | (selection.counts[:, 0] > 0))[:, None]
        allowed[list(view.keys), TO_AGGREGATE] = 0
        has_other = allowed[:, TO_AGGREGATE].sum() > allowed[:, TO_AGGREGATE]
        allowed[:, BY_AGGREGATE][:, 1:] *= has_other[:, None]
        allowed[:, TO_GROUP] *= allowed[:, BY_AGGREGATE].max(axis=1) * (len(view.keys) < _MOST_KEYS)
        for group in view.groups:
            allowed[group.column, [TO_GROUP, BY_OPERATOR.start]] = 0  # == would leave one group
            if group.of is not None:
                allowed[group.of, TO_GROUP] = 0
        allowed[:, TO_FILTER] = allowed[:, BY_OPERATOR].max(axis=1)
        return allowed


def _profile(column: Variable, at: int, subject: Subject) -> Iterable[float]:
    profile, skew = column.profile, abs(column.profile.skew or 0)
    uses = profile.iri in subject.source.read, profile.iri in subject.source.predicted
    return [
        *(1, at < len(subject.focus), at == 0, *uses, column.can_be_aggregated),
        *(
            np.log10(len(column.levels)),
            profile.distinct / profile.total,
            profile.missing / profile.total,
        ),
        *(min(skew, 10) / 5, column.sizes.max() / column.sizes.sum()),
        *subject.uses[column.name],
        *(column.has_few_values, *(column.kind == kind for kind in KINDS)),
    ]
