"""Pretrain the policy on a graph's tables, or fine-tune it on one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice, repeat
from pathlib import Path

import numpy as np
import torch

from ...explore.agent import scouts
from ...explore.agent.coherency import LabelModel
from ...explore.agent.environment import ExplorationEnv, Setup
from ...explore.agent.policy import Policy
from ...explore.agent.rewards import Weights
from ...explore.agent.scouts import ScoutingEnv
from ...explore.agent.search import survivors
from ...explore.meaning import MeaningModel
from ...explore.subject import Subject
from ...ingest.migrations import open_graph
from ...models import find_model
from ...progress import progress_bar
from ..cards import Card, Comparison, publish
from .evaluation import BUDGET, earnings
from .meaning import FEWEST_TABLES, Example, first_choice_rates, fit_meaning, read_example
from .ppo import Hyperparameters, Progress, optimise
from .tasks import read_subjects, scouting_tasks, vary, with_meaning

EPISODES_A_TASK = 48
FINE_TUNING = Hyperparameters(steps=24_000, steps_an_update=1536, learning_rate=1e-3)
_STEPS_A_TABLE, _LABELLED_TASKS = 10_000, 16
_SCOUTINGS_A_TOUR, _SCORED_TASKS = 3, 12
_TASK_ROWS, _TASK_COLUMNS = 200, 4  # the fewest, unless no table has so many


def train_explorer(
    graph_name: str, out: Path, *, seed: int, settings: Hyperparameters | None = None
) -> Path:
    """Write a policy to `out`/explore, and return its card."""
    shipped = MeaningModel.load(find_model("explore", None))
    learnt, held_out = read_subjects(open_graph(graph_name).view(), shipped, seed)
    examples = [list(map(read_example, side)) for side in (learnt, held_out)]
    meaning = fit_meaning(examples[0], shipped)
    learnt, held_out = (
        [each for each in map(partial(with_meaning, meaning), side) if _is_a_task(each)] or side
        for side in (learnt, held_out)
    )
    enough = min(Hyperparameters.steps, 50_000 + _STEPS_A_TABLE * len(learnt))
    settings = settings or Hyperparameters(steps=enough)
    setup = Setup(labels=fit_labels(learnt, seed))
    untrained = Policy.untrained(np.random.default_rng(seed), setup.labels, meaning)
    policy, curve = pretrain(untrained, learnt, setup, settings, seed)
    folder = out / "explore"
    folder.mkdir(parents=True, exist_ok=True)
    policy.save(folder)
    tasks = list(islice(vary(held_out, setup, seed), min(len(held_out), _SCORED_TASKS)))
    card = _card(policy, untrained, tasks, len(learnt), curve, seed)
    publish(folder, card)
    with (folder / "CARD.md").open("a", encoding="utf-8") as file:
        file.write(f"\n## What analysts use\n\n{_meaning_scores(meaning, *examples)}\n")
    return folder / "CARD.md"


def fit_labels(subjects: list[Subject], seed: int) -> LabelModel:
    """Fit the label model to the votes on random steps, each taken after sound ones."""
    rng, setup, votes = np.random.default_rng(seed), Setup(), []
    policy = Policy.untrained(rng, setup.labels)
    for subject, varied in islice(
        vary(subjects, setup, seed), min(_LABELLED_TASKS, 4 * len(subjects))
    ):
        env = ExplorationEnv(subject, varied, EPISODES_A_TASK)
        seen, _ = env.reset(seed=seed)
        for _ in range(varied.steps):
            *_, info = env.step(policy.act(seen, rng))
            seen = env.branch(survivors(1, info, setup, rng))
            votes.append(info["votes"][~info["void"]])
    return LabelModel.fit(setup.rules.names, np.concatenate(votes))


def pretrain(
    policy: Policy, subjects: list[Subject], setup: Setup, settings: Hyperparameters, seed: int
) -> tuple[Policy, list[Progress]]:
    def environments() -> Iterator[ExplorationEnv]:
        hidden = scouting_tasks(subjects, seed)
        for task in vary(subjects, setup, seed):
            yield ExplorationEnv(*task, EPISODES_A_TASK)
            for subject in islice(hidden, _SCOUTINGS_A_TOUR):
                yield ScoutingEnv(subject, scouts.SETUP, EPISODES_A_TASK)

    return _train(policy, environments(), settings, seed)


def fine_tune(
    policy: Policy, subject: Subject, setup: Setup, seed: int
) -> tuple[Policy, list[Progress]]:
    """Return a copy of the policy that has practised on one table, and its learning curve."""
    episodes = FINE_TUNING.steps_an_update // setup.steps + 1
    return _train(policy, repeat(ExplorationEnv(subject, setup, episodes)), FINE_TUNING, seed)


def _train(
    policy: Policy, envs: Iterator[ExplorationEnv], settings: Hyperparameters, seed: int
) -> tuple[Policy, list[Progress]]:
    curve = []
    policy = replace(policy, parameters={name: w.copy() for name, w in policy.parameters.items()})
    with progress_bar("Training", settings.steps) as bar, _one_thread():
        for progress in optimise(policy, envs, settings, seed):
            curve.append(progress)
            bar.set_postfix_str(f"reward {progress.reward:.2f} a step", refresh=False)
            bar.update(min(progress.steps, settings.steps) - bar.n)
    return policy, curve


@contextmanager
def _one_thread() -> Iterator[None]:
    """The network is too small to gain from more, and the result must not depend on the cores."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _is_a_task(subject: Subject) -> bool:
    return len(subject.source.frame) >= _TASK_ROWS and len(subject.seen) >= _TASK_COLUMNS


def _meaning_scores(model: MeaningModel, learnt: list[Example], held_out: list[Example]) -> str:
    nameless = fit_meaning(learnt, model, reads_names=False)
    rates = [first_choice_rates(held_out, each) for each in (model, nameless, None)]
    return Comparison(
        "`meaning.npy` is a logistic regression for each use of a column, on its name's embedding, "
        f"its role and its statistics, from the notebooks of {len(learnt)} tables. A use that "
        f"under {FEWEST_TABLES} tables show keeps the shipped weights. The score is how often, in "
        "a held-out table, a notebook uses the likeliest column so.",
        ("Model", "Without names", "A random column"),
        {use: tuple(each[use] for each in rates) for use in rates[0]},
    ).to_markdown()


def _card(
    policy: Policy,
    untrained: Policy,
    tasks: list[tuple[Subject, Setup]],
    tables: int,
    curve: list[Progress],
    seed: int,
) -> Card:
    rows, shares = {}, ""
    if tasks:
        agents = [earnings(tasks, policy), earnings(tasks, untrained)]
        agents.append(earnings(tasks, untrained, greedy=True))
        for at, name in enumerate(["Mean episode", "Best episode"]):
            rows[name] = tuple(float(agent[at][:, -1].mean()) for agent in agents)
        parts = agents[0][0][:, :-1].mean(axis=0)
        listed = (
            f"{n} {part / parts.sum():.0%}" for n, part in zip(Weights._fields, parts, strict=True)
        )
        shares = f" The policy's reward is {', '.join(listed)}."
    return Card(
        "The exploration agent",
        f"{tables} tables, one for each header, with the notebooks that read them; {len(tasks)} "
        "more were held out and scored. The weights hold no cell and no name from them.",
        f"PPO for {curve[-1].steps:,} steps from seed {seed}, on tasks with a varied focus, "
        "length, operators and aggregates, and on scouting for planted subgroups. "
        "`policy.npz` is the actor and the critic. `labels.json` "
        "gives the estimated accuracy of each rule's praise and objection. The reward for a step "
        f"went from {curve[0].reward:.2f} to {np.mean([each.reward for each in curve[-5:]]):.2f}.",
        Comparison(
            f"Reward for each step on the held-out tables, where every agent tries {BUDGET} steps "
            f"for each one of an episode.{shares}",
            ("Trained policy", "Random", "Greedy"),
            rows,
        ),
        "The reward is a proxy for what a reader wants, and the rules are a model's reading of "
        "common practice. The agent sees a sample of the rows, and at most 24 columns.",
    )
