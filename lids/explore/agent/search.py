"""Sample episodes from a policy, and keep the best."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ...errors import LidsError
from ..subject import Subject
from ..variables import Floats, Ints
from .environment import ExplorationEnv, Setup
from .history import Step
from .policy import Policy
from .rewards import Weights
from .views import TableView

EPISODES = 256
# A quarter of the episodes stray, so that there is a way on where a rule forbids the favourite.
TEMPERATURES = np.geomspace(20**-3, 20, EPISODES).clip(min=1)[:, None]
_PRESSURE = 4.0  # the odds of going on are exp(pressure * reward)
USER_RULE_BONUS = 8.0  # times those odds
_SHORTLIST = 4  # the best-rewarded one in so many


@dataclass(frozen=True)
class Episode:
    steps: list[Step]
    rewards: dict[str, float]  # the weighted sum of each part


def best_episode(subject: Subject, setup: Setup, policy: Policy, seed: int) -> Episode:
    """Among the best-rewarded episodes, return the one with most in common with all the others.

    After each step the better episodes multiply and the worse die out, as in a particle filter, so
    a rule counts even if the policy has never met it.
    """
    env, rng = ExplorationEnv(subject, setup, EPISODES), np.random.default_rng(seed)
    seen, _ = env.reset(seed=seed)
    episodes, earned = env.latest, np.zeros((EPISODES, len(setup.weights)))
    for _ in range(setup.steps):
        _, reward, _, _, info = env.step(policy.act(seen, rng, TEMPERATURES))
        if info["void"].all():
            break  # a small table has run out of views
        earned += np.stack([info[name] for name in Weights._fields], axis=1) * setup.weights
        kept = survivors(_odds(reward, env.latest), info, setup, rng)
        seen = env.branch(kept)
        episodes, earned = env.latest, earned[kept]
    shortlist = np.argsort(-earned.sum(axis=1), kind="stable")[: EPISODES // _SHORTLIST]
    best = shortlist[_typicality(episodes)[shortlist].argmax()]
    steps = list(episodes[best].path)
    while steps and not steps[-1].move:
        steps.pop()
    if not steps:
        raise LidsError(
            f"{subject.source.name} is too uniform to explore: none of the filters and groupings "
            "that are allowed divides its rows."
        )
    rewards = dict(zip(Weights._fields, earned[best].tolist(), strict=True))
    return Episode(steps, rewards)


def survivors(odds: Any, info: dict[str, Any], setup: Setup, rng: np.random.Generator) -> Ints:
    """Draw the episodes to go on with, from those that were least objected to."""
    shipped, users = np.split(info["votes"], [len(setup.rules.shipped)], axis=1)
    faults = (shipped < 0).sum(axis=1) + 100 * (users < 0).sum(axis=1) + 1e9 * info["void"]
    odds = odds * (faults == faults.min()) * USER_RULE_BONUS ** (users > 0).any(axis=1)
    # Evenly spaced draws lose no episode to luck.
    draws = (np.arange(len(odds)) + rng.random()) * odds.sum() / len(odds)
    return rng.permutation(odds.cumsum()[:-1].searchsorted(draws, side="right"))


def _odds(reward: Floats, steps: list[Step]) -> Floats:
    """Let steps compete with their own kind alone, since a step back pays only later."""
    kinds = np.unique([step.kind for step in steps], return_inverse=True)[1]
    odds = np.exp(_PRESSURE * reward)
    return odds / (np.bincount(kinds, odds) / np.bincount(kinds))[kinds]


def _typicality(episodes: list[Step]) -> Floats:
    """Return how many episodes share each one's views, on average, and the ways to them."""
    lines = [[line for view in last.shown[1:] for line in _lines(view)] for last in episodes]
    counts = Counter(line for own in lines for line in own)
    return np.array([fmean([counts[line] for line in own] or [0]) for own in lines])


def _lines(view: TableView) -> Iterator[tuple[object, ...]]:
    yield view.selection.identity, view.keys
    if view.parent:
        yield view.selection.identity, view.keys, view.parent.identity
