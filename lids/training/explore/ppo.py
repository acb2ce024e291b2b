"""Proximal policy optimisation (Schulman et al., 2017): rollout, advantages, update."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch

from ...explore.agent.environment import ExplorationEnv
from ...explore.agent.policy import Policy

Batch = dict[str, Any]  # an observation's parts, and the actions and rewards; one row a step

_REWARD_SCALE = 0.2  # brings returns near to what a new critic can say


@dataclass(frozen=True)
class Hyperparameters:
    steps: int = 150_000
    steps_an_update: int = 3072
    epochs: int = 3
    minibatch: int = 256
    learning_rate: float = 3e-3  # falls to a tenth
    clip: float = 0.2
    discount: float = 0.995
    smoothing: float = 0.7  # the lambda of generalised advantage estimation
    entropy_bonus: float = 0.08
    value_weight: float = 0.5
    longest_gradient: float = 1.0


class Progress(NamedTuple):
    steps: int
    reward: float  # for each step, on average
    entropy: float
    divergence: float  # Kullback-Leibler, from before the update


def optimise(
    policy: Policy, envs: Iterator[ExplorationEnv], settings: Hyperparameters, seed: int
) -> Iterator[Progress]:
    """Improve the policy in place. Each environment in turn gives one batch of episodes."""
    rng = np.random.default_rng(seed)
    # The tensors share the arrays' memory, so acting always uses the latest weights.
    tensors = {name: torch.from_numpy(w).requires_grad_() for name, w in policy.parameters.items()}
    optimiser = torch.optim.Adam(tensors.values(), eps=1e-5, fused=True)
    done = 0
    while done < settings.steps:
        rollouts: list[Batch] = []
        while sum(len(each["reward"]) for each in rollouts) < settings.steps_an_update:
            rollouts.append(_collect(policy, tensors, next(envs), settings, rng))
        batch = _join(rollouts)
        batch["advantage"] /= batch["advantage"].std() + 1e-8
        size = len(batch["reward"])
        optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - 0.9 * done / settings.steps)
        for _ in range(settings.epochs):
            measures = []
            for rows in np.array_split(rng.permutation(size), size // settings.minibatch):
                loss, *measured = _loss(policy, tensors, _take(batch, rows), settings)
                optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(tensors.values(), settings.longest_gradient)
                optimiser.step()
                measures.append(measured)
        done += size
        yield Progress(done, float(batch["reward"].mean()), *np.mean(measures, 0).tolist())


def _collect(
    policy: Policy, tensors: Any, env: ExplorationEnv, settings: Hyperparameters, rng: Any
) -> Batch:
    seen, _ = env.reset(seed=int(rng.integers(1 << 31)))
    steps = []
    for _ in range(env.setup.steps):
        actions = policy.act(seen, rng)
        after, reward, *_ = env.step(actions)
        steps.append(seen | {"actions": actions, "reward": reward.astype(np.float32)})
        seen = after
    batch = _join(steps)
    with torch.no_grad():
        log_chance, _, value = policy.judge(tensors, _take(batch, slice(None)), batch["actions"])
    rewards, values = (part.reshape(len(steps), -1) for part in (batch["reward"], value.numpy()))
    advantages = estimate_advantages(_REWARD_SCALE * rewards, values, settings)
    # Some tables reward any action more than others do, which says nothing about the actions.
    centred = advantages - advantages.mean(axis=1, keepdims=True)
    returns = (advantages + values).ravel()
    return batch | {
        "log_chance": log_chance.numpy(),
        "advantage": centred.ravel(),
        "return": returns,
    }


def estimate_advantages(rewards: Any, values: Any, settings: Hyperparameters) -> Any:
    """Generalised advantage estimation, for [steps, episodes] that all end after the last step."""
    following = np.concatenate([values[1:], np.zeros_like(values[:1])])
    advantages = rewards + settings.discount * following - values
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += settings.discount * settings.smoothing * advantages[step + 1]
    return advantages


def _loss(
    policy: Policy, tensors: Any, batch: Batch, settings: Hyperparameters
) -> tuple[Any, float, float]:
    log_chance, entropy, value = policy.judge(tensors, batch, batch["actions"].numpy())
    change = log_chance - batch["log_chance"]
    ratio, advantage = change.exp(), batch["advantage"]
    clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
    gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
    error = (value - batch["return"]).square().mean()
    loss = settings.value_weight * error - gain - settings.entropy_bonus * entropy.mean()
    return loss, entropy.mean().item(), (ratio - 1 - change).mean().item()


def _take(batch: Batch, rows: Any) -> Batch:
    return {name: torch.from_numpy(part[rows]) for name, part in batch.items()}


def _join(batches: list[Batch]) -> Batch:
    """Stack batches. Narrower tables get columns of zeros, which are neither real nor allowed."""
    width = max(batch["columns"].shape[1] for batch in batches)

    def pad(part: Any) -> Any:
        is_narrow = part.ndim == 3 and part.shape[1] < width
        return np.pad(part, ((0, 0), (0, width - part.shape[1]), (0, 0))) if is_narrow else part

    return {name: np.concatenate([pad(batch[name]) for batch in batches]) for name in batches[0]}
