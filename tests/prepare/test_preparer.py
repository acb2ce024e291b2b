import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.datasets import make_circles, make_friedman1
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import lids
from lids.gnn.operations import COMMON_SCALE, COMPONENTS, KERNEL, QUANTILES, SELECTION
from lids.prepare.described import Described
from lids.prepare.export import to_code
from lids.prepare.judge import make_splits
from lids.prepare.recipe import Builder, Recipe
from lids.prepare.scoring import macro_f1, resamples


def chosen(preparer):
    return list(preparer.trials_.loc[preparer.trials_["chosen"], "recipe"])


def test_scikit_learns_checks():
    estimator_checks.check_estimator(lids.Preparer(cv=2, trials=1), on_skip=None)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_scikit_learns_checks_of_frames(check):
    getattr(estimator_checks, check)("Preparer", lids.Preparer(cv=2, trials=1))


def test_it_learns_only_in_fit_and_copes_with_what_comes_later(people):
    train = people.dropna()
    preparer = lids.Preparer().fit(train)
    later = people.assign(job="juggler", height=np.inf, weight=people["weight"].astype(str))
    before, prepared = later.copy(), preparer.transform(later)
    assert_frame_equal(later, before)
    assert np.isfinite(prepared).all(axis=None)
    assert prepared.index.equals(people.index)
    assert not prepared.filter(like="job=").any(axis=None)
    assert "person_id" not in prepared
    assert_frame_equal(preparer.transform(later[:1]), prepared[:1])
    assert_frame_equal(pickle.loads(pickle.dumps(preparer)).transform(later), prepared)


def test_a_target_that_was_left_in_the_table_is_not_passed_on(people):
    assert "tall" not in lids.Preparer(KNeighborsClassifier()).fit_transform(people, people["tall"])


def test_a_curved_boundary_is_straightened_for_a_linear_model():
    x, y = make_circles(600, noise=0.1, factor=0.5, random_state=0)
    model = clone(make_pipeline(lids.Preparer(LogisticRegression()), LogisticRegression()))
    assert model.fit(x[:400], y[:400]).score(x[400:], y[400:]) > 0.9


@pytest.mark.parametrize("estimator", [Ridge(), None])
def test_regression_gains_too(estimator):
    x, y = make_friedman1(700, random_state=0)
    model = make_pipeline(lids.Preparer(estimator), Ridge()).fit(x[:500], y[:500])
    assert (
        model.score(x[500:], y[500:]) > Ridge().fit(x[:500], y[:500]).score(x[500:], y[500:]) + 0.1
    )


def test_without_evidence_the_plain_recipe_stays():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(500, 3)), columns=list("abc"))
    preparer = lids.Preparer(LogisticRegression())
    prepared = preparer.fit_transform(x, x["a"] + random.normal(size=500) > 0)
    assert len(preparer.trials_) > 2
    assert not chosen(preparer)
    assert_frame_equal(prepared, (x - x.mean()) / x.std(ddof=0))


def test_guessing_a_rare_class_more_often_wins_nothing():
    random = np.random.default_rng(3)
    x, y = pd.DataFrame(random.normal(size=(900, 6))), random.random(900) < 0.25
    # On noise a plain linear model never names the rare class, which costs it macro F1.
    trials = lids.Preparer(LogisticRegression(), trials=12).fit(x, y).trials_
    assert (trials["gain"] > 2 * trials["error"]).any()
    assert not trials["chosen"].any()


def test_a_far_off_placeholder_is_a_gap():
    ages = np.random.default_rng(0).integers(20, 80, 200)
    ages[:20] = -999
    prepared = lids.Preparer().fit_transform(pd.DataFrame({"age": ages}))["age"]
    assert prepared[20:].min() < prepared[0] < prepared[20:].max()


def test_integer_codes_are_not_taken_for_quantities():
    codes = np.random.default_rng(0).integers(1, 11, 400)
    x, y = pd.DataFrame({"ward": codes}), codes % 2
    model = make_pipeline(lids.Preparer(LogisticRegression()), LogisticRegression()).fit(x, y)
    assert chosen(model[0]) == ["integers as categories"]
    # One gap turns the whole column into floats.
    assert list(model.predict(pd.DataFrame({"ward": [3, 4, None]}))[:2]) == [1, 0]


def test_groups_are_kept_apart_so_that_memorising_them_does_not_count():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(40), 10)
    x, y = random.normal(size=(40, 4))[groups], random.integers(0, 2, 40)[groups]
    mixed, apart = (
        lids.Preparer(LogisticRegression()).fit(x, y, each).trials_.set_index("recipe")
        for each in (None, groups)
    )
    assert apart["gain"]["kernel features"] < 0.6 * mixed["gain"]["kernel features"]
    # Forty groups are less evidence than four hundred rows.
    assert apart["error"]["kernel features"] > 3 * mixed["error"]["kernel features"]


def test_thinned_folds_keep_the_order_of_time():
    y = np.arange(50_000) % 2
    splits = make_splits(TimeSeriesSplit(4), y, y >= 0, None, classifies=True, width=5)
    assert len(splits) == 4
    assert all(train.max() < test.min() and len(train) <= 2000 for train, test in splits)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: lids.Preparer().fit(x).transform(x.drop(columns="job")),
        lambda x: lids.Preparer().fit(x).transform(x.rename(columns={"job": "work"})),
        lambda x: lids.Preparer().fit(x[["person_id"]]),
        lambda x: lids.Preparer().fit(x[:0]),
        lambda x: lids.Preparer().fit_transform(pd.DataFrame({"x": [1e308, 1.7e308]}), [0, 1]),
        lambda x: (
            lids.Preparer().fit(x := x.set_axis(range(10), axis=1)).transform(x.iloc[:, ::-1])
        ),
        lambda x: lids.Preparer().fit(x, [1, 2]),
        lambda x: lids.Preparer("forest").fit(x, x["tall"]),
        lambda x: lids.Preparer(Ridge()).fit(x, x["job"]),
        lambda x: lids.Preparer(trials=-1).fit(x, x["tall"]),
        lambda x: lids.Preparer(keep=["jab"]).fit(x, x["tall"]),
        lambda x: lids.Preparer(cv=GroupKFold()).fit(x, x["tall"]),
    ],
)
def test_misuse_is_explained(people, call):
    with pytest.raises(lids.LidsError):
        call(people)


@pytest.mark.parametrize("columns", [{"x": [1.5], "void": [None]}, {"x": ["a", None, "b"]}])
def test_awkward_tables(columns):
    prepared = lids.Preparer().fit_transform(pd.DataFrame(columns))
    assert len(prepared) == len(columns["x"])
    assert prepared.size and np.isfinite(prepared).all(axis=None)


@pytest.mark.parametrize(
    "recipe",
    [
        Recipe("KNNImputer", (("Log", ("balance",)),), "RobustScaler", features=KERNEL),
        Recipe("IterativeImputer", scaling=QUANTILES, scales_flags=False, features=SELECTION),
        Recipe("Interpolate", marks_missing=True, encodes_integers=True, encodes_by_target=True),
        Recipe(splines=True, doubts_extremes=True),
        Recipe(scaling=COMMON_SCALE, features=COMPONENTS),
        Recipe(for_boosting=True),
    ],
)
def test_exported_code_does_the_same_without_lids(people, recipe):
    frame = people.reset_index(drop=True).assign(town=lambda x: "t" + (x.index % 20).astype(str))
    frame["note"] = [f"The parcel {n} came late and the box was badly torn" for n in frame.index]
    frame['it\'s\n"odd"'] = frame["weight"].astype(str).fillna("?")
    y = frame.pop("tall").fillna(0)
    pipeline = Builder(Described.open(frame)).pipeline(recipe)
    code, module = to_code(pipeline), {}
    assert "lids" not in code.lower()
    exec(code, module)
    assert_frame_equal(module["pipeline"].fit_transform(frame, y), pipeline.fit_transform(frame, y))


def test_weighted_macro_f1_agrees_with_scikit_learn():
    from sklearn.metrics import f1_score

    truth, predicted = np.random.default_rng(0).integers(0, 4, (2, 60))
    weights = resamples(np.arange(60))[:5]
    expected = [f1_score(truth, predicted, average="macro", sample_weight=w) for w in weights]
    np.testing.assert_allclose(macro_f1(truth, predicted, weights), expected)
