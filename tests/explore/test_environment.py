import numpy as np
import pandas as pd
import pytest
from pyoxigraph import Literal, Quad

from lids.explore.agent.environment import ExplorationEnv, Setup
from lids.explore.agent.history import History
from lids.explore.agent.observer import Observer
from lids.explore.agent.policy import Policy
from lids.explore.agent.terms import OPERATORS
from lids.explore.agent.views import AGGREGATES, Filter, Group
from lids.explore.report.code import rows_name, step_code
from lids.explore.report.sections import CHARTS
from lids.ontology.terms import PIPELINE
from tests.explore.support import BACK, filter_by, group_by, start


def test_observations_and_actions_lie_in_their_spaces(subject):
    env = ExplorationEnv(subject, Setup(steps=4), 8)
    env.action_space.seed(0)
    seen, _ = env.reset(seed=0)
    for number in range(4):
        assert env.observation_space.contains(seen)
        seen, reward, is_over, is_cut, _ = env.step(env.action_space.sample())
        assert reward.shape == (8,) and is_over.all() == (number == 3) and not is_cut.any()


def test_a_filter_keeps_the_grouping_and_back_returns_to_the_parent(subject):
    env = start(subject)
    env.step(group_by(subject, "region", "mean", "wait"))
    grouped = env.latest[0].view
    env.step(filter_by(subject, "service"))
    filtered = env.latest[0].view
    assert filtered.groups == grouped.groups and filtered.sizes.sum() < grouped.sizes.sum()
    env.step(BACK)
    assert env.latest[0].view is grouped


def test_void_steps_cost_and_change_nothing(subject):
    env = start(subject)
    assert env.step(BACK)[1] == -1
    assert env.step(group_by(subject, "region"))[1] > 0
    env.step(BACK)
    assert env.step(group_by(subject, "region"))[1] == -1
    assert env.step(group_by(subject, "service", "mean", "region"))[1] == -1
    assert env.latest[0].view is env.views.root


def test_episodes_that_take_the_same_step_get_what_each_would_alone(subject):
    actions = [group_by(subject, "region"), BACK, group_by(subject, "region")]
    env = ExplorationEnv(subject, Setup(), 3)
    env.reset(seed=0)
    seen, rewards, *_ = env.step(np.vstack(actions))
    assert env.latest[0] is env.latest[2]
    for at, action in enumerate(actions):
        alone, (reward,), *_ = start(subject).step(action)
        assert rewards[at] == pytest.approx(reward)
        np.testing.assert_allclose(seen["columns"][at], alone["columns"][0])


def test_views_are_computed_once(subject):
    root = (views := start(subject).views).root
    assert views.child(root, Group(1)) is views.child(root, Group(1))


def test_a_columns_entropy_in_the_last_view_is_a_triple_and_the_agent_reads_it(subject, orders):
    env = start(subject)
    env.step(filter_by(subject, "service"))
    ((bits,),) = env.history.graph.query(
        """SELECT ?bits {
          ?step a kglids:NewStep ; pipeline:showsView/pipeline:showsRows ?rows .
          ?rows pipeline:hasColumnStatistics ?of .
          ?of pipeline:describesColumn/schema:name "region" ; pipeline:hasEntropy ?bits }"""
    )
    shares = orders["region"][env.latest[0].view.selection.rows].value_counts(normalize=True)
    assert bits == pytest.approx(-(shares * np.log2(shares)).sum(), rel=1e-4)

    def observed():
        history = History(subject, env.views, 12)
        history.write([env.latest[0].previous])
        yield history.graph.store
        yield Observer(history, env.views.likeness).observe()[0][0]

    (_, before), changed = observed(), observed()
    store = next(changed)
    quad = next(store.quads_for_pattern(None, PIPELINE.hasEntropy, None))
    store.remove(quad)
    store.add(Quad(quad.subject, quad.predicate, Literal(40.0), quad.graph_name))
    after = next(changed)
    assert after[after != before].tolist() == [8]  # as a share of the five bits that 32 levels hold


def test_the_observation_has_the_last_three_views(subject):
    env = start(subject)
    for name in ("region", "service", "late"):
        seen, *_ = env.step(group_by(subject, name))
    keys = 2 * seen["overall"][0, -24:].reshape(3, 8)[:, 3]
    assert keys.tolist() == [3, 2, 1]


def test_the_grouping_that_explains_the_focus_is_the_more_interesting(subject):
    def interest(name):
        return start(subject).step(group_by(subject, name, "mean", "wait"))[-1]["interestingness"]

    assert interest("region") > 1.5 * interest("service")


def test_a_key_that_repeats_an_earlier_one_is_less_diverse(subject_of, orders):
    subject = subject_of(orders.assign(ounces=orders["weight"] * 35), "wait")

    def diversity(name):
        env = start(subject)
        env.step(group_by(subject, "weight"))
        env.step(BACK)
        return env.step(group_by(subject, name))[-1]["diversity"]

    assert diversity("ounces") < 0.6 * diversity("service")


@pytest.mark.parametrize("focus", ["wait", "late", "service", "placed"])
def test_random_views_agree_with_the_pandas_that_is_written_for_them(subject_of, orders, focus):
    subject, rng = subject_of(orders, focus), np.random.default_rng(1)
    env = ExplorationEnv(subject, Setup(steps=4), 40)
    policy, moves = Policy.untrained(rng, env.setup.labels), set()
    seen, _ = env.reset(seed=0)
    for _ in range(4):
        seen, *_ = env.step(policy.act(seen, rng))
    names = {"df": subject.source.frame}
    exec(CHARTS, names)
    names |= dict.fromkeys(
        ["axes", "bars", "line", "pairs", "shares", "grid", "curve", "histogram"],
        lambda *a, **k: None,
    )
    for last in env.latest:
        for step in (step for step in last.path if step.move):
            exec(step_code(step, last.path, subject), names)
            rows = names[rows_name(last.path, step.view.filters)]
            assert rows.index.tolist() == step.view.selection.rows.tolist()
            assert isinstance(names["view"], pd.DataFrame)
            if step.view.keys:
                assert sorted(names["groups"].size()) == sorted(step.view.sizes)
            moves.add(step.move.operator if isinstance(step.move, Filter) else step.move.aggregate)
    assert moves == {*OPERATORS, *AGGREGATES}
