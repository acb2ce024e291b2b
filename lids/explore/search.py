"""Sample episodes from a policy, and keep the best."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from ..errors import LidsError
from .columns import Floats, Ints
from .environment import ExplorationEnv, Terms
from .history import Step
from .policy import Policy
from .rewards import Weights
from .subject import Subject
from .views import TableView

EPISODES = 256
_INCOHERENT = 0.3
_SHORTLIST = 4  # the best-rewarded one in so many


@dataclass(frozen=True)
class Episode:
    steps: list[Step]
    rewards: dict[str, float]  # the weighted sum of each part
    selections_tried: int  # by all episodes, for which the findings are corrected


def best_episode(subject: Subject, terms: Terms, policy: Policy, seed: int) -> Episode:
    """Among the best-rewarded episodes, return the one with most in common with all the others.

    Reward alone would pick out the luckiest oddity. An episode that takes a void or incoherent step
    is replaced by a copy of a sound one, so a rule counts even if the policy has never met it.
    """
    env, rng = ExplorationEnv(subject, terms, EPISODES), np.random.default_rng(seed)
    seen, _ = env.reset(seed=seed)
    episodes, earned = env.latest, np.zeros((EPISODES, len(terms.weights)))
    for _ in range(terms.steps):
        *_, info = env.step(policy.act(seen, rng))
        if info["void"].all():
            break  # a small table has run out of views
        earned += np.stack([info[name] for name in Weights._fields], axis=1) * terms.weights
        kept = survivors(info, rng)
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
    return Episode(steps, rewards, len(env.views.selections))


def survivors(info: dict[str, Any], rng: np.random.Generator) -> Ints:
    """Return the episodes to go on with: each sound one, and one of those for each other."""
    coherency, episodes = info["coherency"], np.arange(len(info["void"]))
    is_sound = coherency >= min(_INCOHERENT, coherency.max() / 2)  # a void step has none
    return np.where(is_sound, episodes, rng.choice(episodes[is_sound], len(episodes)))


def _typicality(episodes: list[Step]) -> Floats:
    """Return how many episodes share each one's views, on average, and the ways to them."""
    lines = [[line for view in last.shown[1:] for line in _lines(view)] for last in episodes]
    counts = Counter(line for own in lines for line in own)
    return np.array([fmean([counts[line] for line in own] or [0]) for own in lines])


def _lines(view: TableView) -> Iterator[tuple[object, ...]]:
    yield view.selection.identity, view.keys
    if view.parent:
        yield view.selection.identity, view.keys, view.parent.identity
