"""The steps that look at the target, the formulas that are found, and the leaks left out."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal
from sklearn.datasets import make_circles
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import OneHotEncoder

import lids
from lids.cli.prepare import prepare
from lids.prepare.cells import name_formula
from lids.prepare.described import Described
from lids.prepare.encoding import Dummies
from lids.prepare.kernels import KernelScores
from lids.prepare.planning import to_target
from lids.prepare.sample import Sample
from lids.prepare.screening import find_formulas
from lids.prepare.steps import ParseColumns
from lids.tables.cells import parse_series
from lids.tables.format import Format

ROWS = 900


@pytest.fixture
def loans():
    random = np.random.default_rng(0)
    branch = random.integers(0, 12, ROWS)
    asked = pd.Timestamp("2015") + pd.to_timedelta(random.integers(0, 3000, ROWS), "D")
    income = random.lognormal(10, 1, ROWS)
    return pd.DataFrame(
        {
            "income": income.round(2),
            "debt": (income * random.lognormal(0, 0.3, ROWS)).round(2),
            "asked": asked,
            "paid": asked + pd.to_timedelta(random.integers(0, 60, ROWS), "D"),
            "branch": [f"branch {at}" for at in branch],
            "rent": (100 * (branch * 7 % 12) + random.normal(900, 30, ROWS)).round(2),
            "age": random.normal(45, 9, ROWS).round(1),
        }
    )


def above_median(values):
    """A tenth of the labels are wrong."""
    return (values > values.median()) ^ (np.random.default_rng(1).random(len(values)) < 0.1)


def formulas(frame, y):
    found = find_formulas(Sample.draw(Described.open(frame), to_target(y)))
    return [name_formula(each.operation, each.left.name, each.right.name) for each in found]


@pytest.mark.parametrize(
    ("cause", "names"),
    [
        (lambda x: x["debt"] / x["income"], ["income / debt", "income - debt"]),
        (lambda x: x["paid"] - x["asked"], ["days from asked to paid"]),
        (
            lambda x: x["rent"] - x.groupby("branch")["rent"].transform("mean"),
            ["rent - mean(rent) by branch"],
        ),
    ],
)
def test_the_formula_behind_a_target_is_found_first(loans, cause, names):
    assert formulas(loans, above_median(cause(loans)))[0] in names


def test_no_formula_is_found_in_noise_or_in_a_single_column(loans):
    assert not formulas(loans, pd.Series(np.random.default_rng(2).random(ROWS) < 0.3))
    assert not formulas(loans, above_median(loans["age"]))
    y = pd.Series(np.random.default_rng(3).integers(0, 3, ROWS)).sort_values(ignore_index=True)
    assert not formulas(loans, y)


def test_a_boosted_model_gains_from_a_difference_of_dates_and_so_does_the_code(loans):
    y, model = above_median(loans["paid"] - loans["asked"]), HistGradientBoostingClassifier()
    preparer, module = lids.Preparer(model.set_params(max_iter=10)), {}
    prepared = preparer.fit_transform(loans[:600], y[:600])
    assert model.fit(prepared, y[:600]).score(preparer.transform(loans[600:]), y[600:]) > 0.8
    exec(preparer.to_code(), module)
    assert_frame_equal(module["pipeline"].fit_transform(loans[:600], y[:600]), prepared)


def test_a_boosted_model_can_split_as_if_missing_numbers_had_stayed(loans):
    frame = loans[["age", "rent"]].assign(age=loans["age"].mask(loans.index % 5 == 0))
    preparer = lids.Preparer(HistGradientBoostingClassifier())
    prepared, is_missing = preparer.fit_transform(frame, loans.index % 2), frame["age"].isna()
    assert prepared["age"][~is_missing].equals(frame["age"].dropna())
    assert prepared["age"][is_missing].max() < frame["age"].min()
    assert prepared["age.missing_last"][is_missing].min() > frame["age"].max()


@pytest.mark.parametrize("seed", range(3))
def test_columns_parsed_together_are_as_those_parsed_alone(seed):
    random = np.random.default_rng(seed)
    cells = random.choice(np.array(["a", " a ", "b", "", "N/A", "?", "007", None]), (30, 6))
    frame = pd.DataFrame(cells, random.integers(0, 9, 30), list("uvwxyz"), dtype="str")
    frame = frame.astype({"v": object, "w": "string"}).assign(n=random.normal(size=30))
    formats = {name: Format("string") for name in "zwvu"} | {"n": Format("float")}
    formats |= {"x": Format("string", missing_tokens=("?",)), "y": Format("string")}
    for rows in (frame, frame[:1]):
        alone = {name: parse_series(rows[name], format) for name, format in formats.items()}
        assert_frame_equal(ParseColumns(formats).fit(frame).transform(rows), pd.DataFrame(alone))


def test_kernel_scores_of_training_rows_do_not_know_their_labels():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(600, 5)), random.integers(0, 2, 600)
    step = KernelScores(ExtraTreesClassifier(20, random_state=0), landmarks=100, rows=500)
    assert abs(roc_auc_score(y, step.fit_transform(x, y)[:, -1]) - 0.5) < 0.1
    assert roc_auc_score(y, step.transform(x)[:, -1]) > 0.65


def test_without_a_target_components_let_a_linear_model_curve():
    x, y = make_circles(600, noise=0.1, factor=0.5, random_state=0)
    preparer = lids.Preparer(LogisticRegression()).fit(x[:400])
    model = LogisticRegression().fit(preparer.transform(x[:400]), y[:400])
    assert model.score(preparer.transform(x[400:]), y[400:]) > 0.9


@pytest.mark.parametrize("levels", [1, 5, 6, 40])
def test_dummies_agree_with_scikit_learn(levels):
    # No two levels are equally common, since the two break ties differently.
    cells = np.repeat([f"v{at:02}" for at in range(levels)], np.arange(levels) + 1)
    frame, later = pd.DataFrame({"a": cells}), pd.DataFrame({"a": [*cells, "new"]})
    most = 5 + (levels <= 5)  # it makes a rest even of a single level
    theirs = OneHotEncoder(handle_unknown="ignore", max_categories=most, sparse_output=False)
    expected = theirs.fit(frame).transform(later)
    np.testing.assert_array_equal(Dummies(5).fit(frame).transform(later), expected)


@pytest.fixture
def leaky(loans):
    lost = above_median(loans["debt"] / loans["income"])
    return loans.assign(status=np.where(lost, "sued", "repaid"), lost=lost.astype(int))


def test_a_leak_is_named_as_by_check_and_left_out_unless_it_is_kept(leaky):
    x, y, preparer = leaky.drop(columns="lost"), leaky["lost"], lids.Preparer(trials=0)
    with pytest.warns(lids.LidsWarning, match="Left out 'status', which leaks"):
        assert not preparer.fit_transform(x, y).filter(like="status").size
    issues = lids.check(leaky, target="lost").issues.query("kind == 'leak'")
    assert preparer.leaks_["column"].tolist() == issues["column"].tolist() == ["status"]
    assert "status=sued" in preparer.set_params(keep=["status"]).fit_transform(x, y)
    assert preparer.leaks_.empty and preparer.trials_.empty


def test_the_command_runs_the_search_of_the_preparer(leaky, tmp_path):
    leaky.to_csv(path := tmp_path / "loans.csv", index=False)
    out, code = tmp_path / "out.csv", tmp_path / "plan.py"
    options = ["--target", "lost", "--trials", 2, "--out", out, "--code", code, "--format", "json"]
    done = CliRunner().invoke(prepare, map(str, [path, *options]), catch_exceptions=False)
    assert "Left out 'status'" in done.stderr
    x = pd.read_csv(path)
    y, preparer = x.pop("lost"), lids.Preparer(trials=2)
    with pytest.warns(lids.LidsWarning, match="leaks"):
        prepared = preparer.fit_transform(x, y)
    steps = [row for row in json.loads(done.stdout) if row["kind"] == "step"]
    assert [row["operation"] for row in steps] == preparer.trials_["recipe"].tolist()
    assert_frame_equal(runpy.run_path(code)["pipeline"].fit_transform(x, y), prepared)
    derived = next(row["columns"] for row in steps if row["operation"] == "derived columns")
    assert list(pd.read_csv(out)) == [*leaky.columns.drop("status"), *derived]
