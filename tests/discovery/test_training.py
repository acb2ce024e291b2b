import random

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import lids
from lids.discovery.ranker import load_ranker
from lids.training.discovery import fitting, sources, train_discovery, training


def examples():
    draw = np.random.default_rng(0)
    lists = ({name: draw.random(6) for name in ("good", "noise", "bad")} for _ in range(80))
    return [fitting.Example(s, s["good"] - s["bad"] > 0.3) for s in lists]


def test_only_an_unsigned_signal_can_count_against_a_candidate():
    good, noise, bad = fitting.fit_ranker(examples(), unsigned=["bad"]).linear
    assert good > 5 * noise >= 0 > bad
    assert fitting.fit_ranker(examples()).linear[2] == 0


def test_the_gradient_is_that_of_the_loss(monkeypatch):
    def compare(loss, start, **options):
        slopes = optimize.approx_fprime(start, lambda weights: loss(weights)[0], 1e-3)
        errors.append(abs(slopes - loss(start)[1]).max())
        return optimize.OptimizeResult(x=start)

    errors = []
    monkeypatch.setattr(optimize, "minimize", compare)
    fitting.fit_ranker(examples(), units=3, calibration=0.3)
    assert errors[0] < 2e-3


def test_rankers_are_trained_on_a_graph_and_then_used(graph_of, tmp_path, monkeypatch):
    draw = random.Random(0)
    subjects = {
        "fruit price weight crates": "apple pear plum",
        "town rain wind visitors": "Oslo Lima Hanoi",
        "tool length cost stock": "saw drill hammer",
        "animal speed mass legs": "cat horse eagle",
    }
    files = {}
    for header, words in subjects.items():
        first, *others = header.split()
        cells = {name: draw.choices(range(10 ** len(name)), k=50) for name in others}
        frame = pd.DataFrame({first: draw.choices(words.split(), k=50), **cells})
        files[f"{first}.csv"] = frame.to_csv(index=False)
    graph = graph_of(files)
    with pytest.raises(lids.LidsError, match="needs 20 or more tables"):
        train_discovery(graph.name, tmp_path)
    splits = iter(["training", "test"] * 2)
    monkeypatch.setattr(sources, "_split_of", lambda names: next(splits))
    monkeypatch.setattr(training, "_FEWEST_TABLES", 4)
    folder = train_discovery(graph.name, tmp_path / "models")
    assert "Equal weights" in (folder / "CARD.md").read_text()
    ours, theirs = pd.DataFrame({"town": ["Oslo"]}), pd.DataFrame({"n": [1], "town": ["Oslo"]})
    own, shipped = (lids.match_columns(ours, theirs, models=m) for m in (folder.parent, None))
    assert own.target_column[0] == "town"
    assert not own.equals(shipped)
    (folder / "search.npz").write_text("cut short")
    with pytest.raises(lids.LidsError, match="is damaged"):
        load_ranker("search", str(folder.parent))
