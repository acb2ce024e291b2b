import numpy as np
import pandas as pd
import pytest

import lids
from lids.gnn.inputs import FEATURES, RELATIONS, VECTOR, Inputs
from lids.gnn.network import GAIN_UNIT, load_network, log_softmax
from lids.gnn.operations import PLACES, STEPS

torch = pytest.importorskip("torch")
pytest.importorskip("torch_geometric")

from lids.training.gnn import train_preparation  # noqa: E402
from lids.training.gnn.corpus import _group  # noqa: E402
from lids.training.gnn.rgcn import RGCN, Schedule  # noqa: E402
from lids.training.gnn.scores import best_fixed_order, best_of  # noqa: E402
from lids.training.gnn.trials import add_trials  # noqa: E402

QUICK = Schedule(members=1, epochs=30)


def test_numpy_agrees_with_torch_geometric():
    random, network, outputs = np.random.default_rng(0), load_network(), []
    edges = np.vstack([random.integers(0, 9, (2, 80)), random.integers(0, len(RELATIONS), 80)])
    inputs = Inputs(*(random.random((9, size), np.float32) for size in (FEATURES, VECTOR)), edges)
    for member in range(len(network.weights["head.bias"])):
        rgcn = RGCN(Schedule().hidden).eval()
        rgcn.load_state_dict({k: torch.tensor(w[member]) for k, w in network.weights.items()})
        outputs.append(rgcn(inputs).detach().numpy())
    expected, forecast = np.mean(outputs, axis=0), network.forecast(inputs)
    np.testing.assert_allclose(np.arcsinh(forecast.gains / GAIN_UNIT), expected[:, :-1], atol=1e-4)
    for place in PLACES.values():
        habits = log_softmax(expected[:, -1, place])
        np.testing.assert_allclose(forecast.habits[:, place], habits, atol=1e-4)


def test_the_best_fixed_order_covers_what_the_best_steps_miss():
    gains = np.full((4, len(STEPS)), np.nan)
    gains[:, :3] = [[5, 4, 0], [5, 4, 0], [0, 0, 3], [np.nan, -1, -2]]
    assert best_of(gains, best_fixed_order(gains, 2), 2).tolist() == [5, 5, 3, 0]


def test_a_team_gets_its_own_habits_back(team, tmp_path):
    train_preparation(team.name, tmp_path / "models", seed=0, schedule=QUICK)
    frame = pd.read_csv(tmp_path / "lake" / "homes0.csv").tail(150)

    def first_choices(**options):
        cleaning = lids.recommend_cleaning_operations(frame, **options).iloc[0, 0]
        rows = lids.recommend_transformation_operations(frame, **options).explode("Feature")
        rows = rows[(rows["Recommendation"] == "rec1") & (rows["Feature"] == "price")]
        return [cleaning, *rows["Recommended_transformation"]]

    habits = ["SimpleImputer", "MinMaxScaler", "Sqrt"]
    assert first_choices(models=tmp_path / "models") == habits != first_choices()


def test_training_on_trials_is_seeded(team, tmp_path):
    add_trials(team.name)
    cards = [train_preparation(team.name, tmp_path / n, schedule=QUICK) for n in "ab"]
    assert "trials on its tables" in cards[0].read_text()
    ours, theirs = (load_network(tmp_path / name).weights for name in "ab")
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)


def test_a_graph_without_labels_is_refused(graph_of, tmp_path):
    with pytest.raises(lids.LidsError, match="No notebook"):
        train_preparation(graph_of({"a.csv": "x,y\n1,2\n"}).name, tmp_path)


def test_near_copies_fall_in_one_group():
    train, test, other = frozenset("abcde"), frozenset("abcd"), frozenset("abxyz")
    groups = _group([train, test, other])
    assert groups[train] == groups[test] != groups[other]
