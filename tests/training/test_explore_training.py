from dataclasses import replace
from itertools import repeat

import numpy as np
import pandas as pd
import pytest

pytest.importorskip("torch")

import torch

from lids import LidsError
from lids.api.explore import explore_table
from lids.catalog.resolve import open_table
from lids.explore.agent.environment import ExplorationEnv, Setup
from lids.explore.agent.policy import Policy, forward
from lids.explore.subject import Subject, usable_columns
from lids.explore.table import ExploredTable
from lids.training.explore import meaning, ppo, tasks, train_explorer, training
from lids.training.explore.evaluation import earnings
from tests.support import notebook

SHORT = ppo.Hyperparameters(steps=2000, steps_an_update=512, minibatch=128)


def table(prefix=""):
    rng = np.random.default_rng(0)
    kind, size = rng.choice(["a", "b", "c"], 300), rng.normal(size=300)
    columns = {"kind": kind, "day": rng.integers(1, 8, 300), "size": size, "won": size > 0.5}
    columns |= {name: rng.choice(["x", "y", "z"], 300) for name in ("shop", "till", "staff")}
    return pd.DataFrame(columns | {"price": size + 2 * (kind == "b")}).add_prefix(prefix)


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with training._one_thread():
        yield


@pytest.fixture(scope="module")
def subject():
    source = ExploredTable.from_table(open_table(table()))
    return Subject.choose(source, usable_columns(source), Policy.load().meaning, ["price"])


def test_numpy_and_torch_agree_whatever_the_padding_or_order_of_columns(subject):
    policy, (seen, _) = Policy.load(), ExplorationEnv(subject, Setup(), 2).reset(seed=0)
    plain = forward(policy.parameters, seen)
    turned = {name: part[:, ::-1] if part.ndim == 3 else part for name, part in seen.items()}
    wide = {
        n: np.concatenate([part, part], 1) if part.ndim == 3 else part for n, part in seen.items()
    }
    tensors = {name: torch.tensor(w) for name, w in policy.parameters.items()}
    scores = forward(tensors, ppo._take(ppo._join([turned, wide]), slice(2)))
    assert scores.choices.numpy()[:, 7::-1] == pytest.approx(plain.choices, abs=2e-3)
    assert scores.value.numpy() == pytest.approx(plain.value, abs=1e-4)


def test_actions_are_drawn_as_often_as_training_believes(subject):
    rng, setup = np.random.default_rng(0), Setup(operators=("==",), aggregates=("count", "mean"))
    policy, (seen, _) = (
        Policy.untrained(rng, setup.labels),
        ExplorationEnv(subject, setup, 4000).reset(),
    )
    actions = policy.act(seen, rng)
    tensors = {name: torch.tensor(w) for name, w in policy.parameters.items()}
    chances = policy.judge(tensors, ppo._take(seen, slice(None)), actions)[0].exp().numpy()
    for wanted in ([1, 1, 0], [1, 0, 2]):
        is_it = (actions[:, [0, 1, 4]] == wanted).all(axis=1) & (
            (actions[:, 5] == 2) | (wanted[2] == 0)
        )
        assert is_it.mean() == pytest.approx(chances[is_it][0], rel=0.3)


def test_advantages_agree_with_their_definition():
    rewards, values = np.random.default_rng(0).normal(size=(2, 5, 1))
    errors = rewards + SHORT.discount * np.append(values[1:], [[0]], axis=0) - values
    decay = (SHORT.discount * SHORT.smoothing) ** np.arange(5)
    plain = [errors[at:, 0] @ decay[: 5 - at] for at in range(5)]
    assert ppo.estimate_advantages(rewards, values, SHORT)[:, 0] == pytest.approx(plain)


def test_practice_raises_the_reward(subject):
    policy = Policy.untrained(np.random.default_rng(0), Setup().labels)
    envs = repeat(ExplorationEnv(subject, Setup(steps=2), 256))
    first, *_, last = ppo.optimise(policy, envs, SHORT, 0)
    assert last.reward > 1.2 * first.reward and last.entropy < first.entropy


def test_the_shipped_policy_beats_random_and_greedy_agents(subject):
    shipped = Policy.load()
    games, untrained = (
        [(subject, Setup(labels=shipped.labels))],
        Policy.untrained(np.random.default_rng(0), shipped.labels),
    )
    own, random = (earnings(games, policy)[1][0, -1] for policy in (shipped, untrained))
    assert own > earnings(games, untrained, greedy=True)[1][0, -1] > random


def test_the_result_of_training_on_a_graph_can_be_used(graph_of, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_LABELLED_TASKS", 1)
    graph_of({f"{prefix}.csv": table(prefix).to_csv(index=False) for prefix in "ab"})
    card = train_explorer("lake", tmp_path, seed=0, settings=replace(SHORT, steps=500))
    assert "from seed 0" in card.read_text()
    assert explore_table(table(), models=tmp_path).rewards != explore_table(table()).rewards
    (card.parent / "policy.npz").write_bytes(b"PK")
    with pytest.raises(LidsError, match="damaged"):
        explore_table(table(), models=tmp_path)


def test_what_notebooks_do_with_a_column_is_learnt_through_the_graph(graph_of):
    code = """import pandas as pd, seaborn as sns
from sklearn.linear_model import Ridge
df = pd.read_csv('t.csv')
df.groupby('shop')['size'].mean()
df[df['day'] > 3]
sns.histplot(df['size'])
Ridge().fit(df[['day']], df['price'])"""
    graph = graph_of({"t.csv": table().to_csv(index=False), "look.ipynb": notebook(code)})
    shipped = Policy.load().meaning
    (subject,), _ = tasks.read_subjects(graph.view(), shipped, 0)
    example = meaning.read_example(subject)
    names = np.array([column.name for column in subject.encoded])
    used = ["shop", "day", "size", "price"]
    assert [names[each].tolist() for each in example.labels.T] == [[name] for name in used]
    uses = meaning.fit_meaning([example] * meaning.FEWEST_TABLES, shipped).predict(subject.encoded)
    assert [max(uses, key=lambda name: uses[name][at]) for at in range(4)] == used
    assert (meaning.fit_meaning([example], shipped).weights == shipped.weights).all()


def test_fine_tuning_is_seeded_and_shows_its_curve(monkeypatch):
    monkeypatch.setattr(
        training, "FINE_TUNING", ppo.Hyperparameters(steps=600, steps_an_update=300)
    )
    one, other = (explore_table(table(), steps=4, train=True) for _ in range(2))
    assert len(one.learning_curve) == 2 and one.to_dict() == other.to_dict()
    assert "<h2>Training</h2>" in one._repr_html_()
