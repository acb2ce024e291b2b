import subprocess
import sys

import numpy as np
import pytest

import lids
from lids.api import sind
from lids.graph import graph_names
from lids.sind.models import SHIPPED, Models
from lids.sind.trees import Trees, to_matrix

pytest.importorskip("sklearn")

from lids.training.sind import fitting, train_sind, training
from lids.training.sind.examples import Examples


def test_arrays_score_as_scikit_learn_does(tmp_path):
    draw = np.random.default_rng(0)
    taught, asked = ({name: draw.normal(size=400).round(1) for name in "abc"} for _ in range(2))
    examples = Examples(taught, taught["a"] * taught["b"] > taught["c"], np.ones(400))
    matrix = to_matrix(asked, list("abc"))
    forest, boosting = fitting.fit_forest(taught, examples, 0), fitting.fit_boosting(examples, 0)
    isolation = fitting.fit_isolation(taught, 0)
    for trees, expected in (
        (fitting.from_forest(*forest), forest[0].predict_proba(matrix)[:, 1]),
        (fitting.from_boosting(*boosting), boosting[0].predict_proba(matrix)[:, 1]),
        (fitting.from_isolation(*isolation), -isolation[0].score_samples(matrix)),
    ):
        trees.save(tmp_path / "trees.npz")
        assert Trees.load(tmp_path / "trees.npz").score(asked) == pytest.approx(expected, abs=1e-5)


def test_scoring_needs_no_scikit_learn():
    code = "import sys, lids.api.sind; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_training_the_key_models(shop, tmp_path, monkeypatch):
    for name, value in (("MADE_UP_SAMPLES", 5), ("VARIANTS", 1), ("LEAST_KEYS", 1)):
        monkeypatch.setattr(training, name, value)
    monkeypatch.setattr(training, "_inclusion_examples", lambda *_: [])
    lids.confirm_key(shop, "orders", "customer_id", "customers", jobs=0)
    folder = train_sind([shop], tmp_path / "out", jobs=0)
    assert len(Models.load(folder).foreign.value) < len(Models.load(SHIPPED).foreign.value)
    assert "| Foreign keys |" in (folder / "CARD.md").read_text()
    lids.forget_key(shop, "orders", "customer_id", "customers")
    shipped, own = (
        sind.get_foreign_keys(shop, **models).set_index("referenced_table").score["customers"]
        for models in ({}, {"models": tmp_path / "out"})
    )
    assert 0.5 < own != shipped


def test_training_on_a_users_database(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "EVERYWHERE", {"5-2": training.EVERYWHERE["5-2"]})
    lids.confirm_key(shop, "orders", "customer_id", "customers", jobs=0)
    before = sind.get_sIND(shop, verify=False)
    folder = train_sind([shop], tmp_path / "out", jobs=0)
    own, shipped = Models.load(folder), Models.load(SHIPPED)
    assert len(own.forest.value) < len(shipped.forest.value)
    assert np.array_equal(own.foreign.value, shipped.foreign.value)
    assert "these are the shipped models: Foreign keys" in (folder / "CARD.md").read_text()
    assert graph_names() == ["db"]
    after = sind.get_sIND(shop, verify=False, models=tmp_path / "out")
    assert after.score.tolist() != before.score.tolist()

    (folder / "forest.npz").write_bytes(b"damaged")
    with pytest.raises(lids.LidsError, match="Cannot load the models"):
        sind.get_sIND(shop)
