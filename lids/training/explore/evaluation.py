"""Play agents against each other, on the same tasks and for the same number of steps."""

from collections.abc import Iterable

import numpy as np

from ...explore.agent.environment import ExplorationEnv, Setup
from ...explore.agent.history import Step
from ...explore.agent.policy import Policy
from ...explore.agent.rewards import Weights
from ...explore.subject import Subject
from ...explore.variables import Floats

BUDGET = 64  # steps tried for each step of an episode


def play(
    subject: Subject, setup: Setup, policy: Policy, seed: int, *, greedy: bool = False
) -> tuple[list[Step], Floats]:
    """Return the episodes, and what each earned: the weighted parts, and then the total.

    A greedy agent spends its steps on alternatives, and goes on from the best rewarded.
    """
    env, rng = ExplorationEnv(subject, setup, BUDGET), np.random.default_rng(seed)
    seen, _ = env.reset(seed=seed)
    earned = np.zeros((BUDGET, len(setup.weights) + 1))
    for _ in range(setup.steps):
        seen, reward, _, _, info = env.step(policy.act(seen, rng))
        parts = [
            info[name] * weight for name, weight in zip(Weights._fields, setup.weights, strict=True)
        ]
        earned += np.stack([*parts, reward], axis=1)
        if greedy:
            best = np.full(BUDGET, reward.argmax())
            seen, earned = env.branch(best), earned[best]
    return env.latest, earned


def earnings(
    tasks: Iterable[tuple[Subject, Setup]], policy: Policy, *, greedy: bool = False
) -> tuple[Floats, Floats]:
    """Return for each task what its mean episode earned and what its best did, for each step."""
    played = [play(s, setup, policy, 0, greedy=greedy)[1] / setup.steps for s, setup in tasks]
    best = [each[each[:, -1].argmax()] for each in played]
    return np.array([each.mean(axis=0) for each in played]), np.array(best)
