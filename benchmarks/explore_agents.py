"""Compare the shipped policy with other agents, on tables that none of them has seen.

python benchmarks/explore_agents.py GRAPH SHARED FOLDER

GRAPH is the one that the policy was trained on. The two ablations, and the policy again, are
trained on the same tasks for STEPS steps, and kept in FOLDER. All are judged by the full reward.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from explore_gold import LIMITS, Yardstick

from lids.catalog.resolve import open_table
from lids.explore.agent import environment as env
from lids.explore.agent import policy as net
from lids.explore.agent.rewards import Weights
from lids.explore.agent.terms import OPERATORS
from lids.explore.agent.views import AGGREGATES, TERM_BINS
from lids.explore.exploration import as_dict
from lids.explore.subject import MOST_COLUMNS, Subject, usable_columns
from lids.explore.table import ExploredTable
from lids.graph import GraphFolder
from lids.training.explore.evaluation import earnings, play
from lids.training.explore.ppo import Hyperparameters
from lids.training.explore.tasks import read_subjects, vary
from lids.training.explore.training import pretrain

STEPS = 100_000
# What can be done with one column, as rows of an action. A measure is known by its place.
NODES = np.array(
    [(0, 0, op, term, 0, 0) for op in range(len(OPERATORS)) for term in range(TERM_BINS)]
    + [(1, 0, 0, 0, 0, 0)]
    + [(1, 0, 0, 0, name, of) for name in range(1, len(AGGREGATES)) for of in range(MOST_COLUMNS)]
)


class FlatPolicy(net.Policy):
    """The same network, ending in one softmax with a node for every whole action."""

    def options(self, w, seen):
        scores, allowed = net.forward(w, seen), np.asarray(seen["allowed"])
        kind, _, operator, _, aggregate, of = NODES.T
        may_measure = np.zeros((len(allowed), MOST_COLUMNS), bool)
        may_measure[:, : allowed.shape[1]] = allowed[:, :, env.TO_AGGREGATE]
        how = np.where(
            kind == 0, env.BY_OPERATOR.start + operator, env.BY_AGGREGATE.start + aggregate
        )
        is_open = (allowed > 0)[:, :, kind] & (allowed > 0)[:, :, how]
        is_other = np.arange(allowed.shape[1])[:, None] != of
        is_open &= (aggregate == 0) | (may_measure[:, None, of] & is_other)
        closed = np.float32(net.FORBIDDEN) * ~is_open
        nodes = scores.hidden @ w["flat"]
        nodes = nodes + (closed if isinstance(nodes, np.ndarray) else nodes.new_tensor(closed))
        return nodes.reshape(len(allowed), -1), scores.kinds[:, 2:], scores.value

    def act(self, seen, rng):
        options = np.concatenate(self.options(self.parameters, seen)[:2], axis=1)
        totals = np.exp(options - options.max(axis=1, keepdims=True)).cumsum(axis=1)
        chosen = (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(axis=1)
        actions = NODES[chosen % len(NODES)]
        actions[:, net.COLUMN] = chosen // len(NODES)
        actions[chosen == options.shape[1] - 1] = 2, 0, 0, 0, 0, 0
        return actions

    def judge(self, w, seen, actions):
        import torch

        *parts, value = self.options(w, seen)
        options = torch.cat(parts, dim=1).log_softmax(1)
        is_node = (actions[:, None] == NODES)[:, :, [0, 2, 3, 4, 5]].all(axis=2)
        chosen = actions[:, net.COLUMN] * len(NODES) + is_node.argmax(axis=1)
        chosen[actions[:, net.KIND] == 2] = -1
        entropy = -(options.exp() * options).sum(1)
        return options[np.arange(len(actions)), chosen], entropy, value


def trained(name, policy, subjects, setup, folder):
    path = folder / f"{name}.npz"
    if not path.exists():
        policy, _ = pretrain(policy, subjects, setup, Hyperparameters(steps=STEPS), 0)
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(path, **policy.parameters)
    return replace(policy, parameters=dict(np.load(path)))


def best_steps(policy, setup, is_greedy, sources):
    """Every agent shows its best-rewarded episode, without the search of `lids explore`."""

    def explore(path, focus, seed):
        subject = Subject.choose(sources[path], usable_columns(sources[path]), focus)
        episodes, earned = play(subject, replace(setup, **LIMITS), policy, seed, greedy=is_greedy)
        steps = [as_dict(step, subject) for step in episodes[earned[:, -1].argmax()].path]
        return [step for step in steps if step["op"] != "void"]

    return explore


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph")
    parser.add_argument("shared", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    learnt, held_out = read_subjects(GraphFolder(arguments.graph).view(), 0)
    shipped = net.Policy.load()
    setup = env.Setup(labels=shipped.labels)
    blind = replace(setup, weights=Weights(coherency=0))
    untrained = net.Policy.untrained(np.random.default_rng(0), setup.labels)
    nodes = np.zeros((len(untrained.parameters["choices"]), len(NODES)), np.float32)
    flat = FlatPolicy(untrained.parameters | {"flat": nodes}, setup.labels)
    agents = {
        "Shipped": (shipped, setup),
        "Trained": (trained("twofold", untrained, learnt, setup, arguments.folder), setup),
        "No coherency": (trained("blind", untrained, learnt, blind, arguments.folder), blind),
        "Flat softmax": (trained("flat", flat, learnt, setup, arguments.folder), setup),
        "Greedy": (untrained, setup),
        "Random": (untrained, setup),
    }
    tasks = list(islice(vary(held_out, setup, 0), len(held_out)))
    yardstick = Yardstick(arguments.shared)
    sources = {p: ExploredTable.from_table(open_table(p)) for p in yardstick.cases}
    rows, bests = {}, {}
    for name, (policy, own_setup) in agents.items():
        mean, best = earnings(tasks, policy, greedy=name == "Greedy")
        bests[name] = best[:, -1]
        rows[name] = {"Mean": mean[:, -1].mean(), "Best": best[:, -1].mean()}
        explore = best_steps(policy, own_setup, name == "Greedy", sources)
        rows[name] |= yardstick.score(explore, 5).mean().to_dict()
    for name, row in rows.items():
        row["Beaten on"] = (bests[name] < bests["Trained"]).sum()
    print(f"{len(tasks)} tables\n{pd.DataFrame(rows).T.round(2).to_string()}")


if __name__ == "__main__":
    main()
