import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import lids
from lids.gnn.operations import OPERATIONS

CLEANING, TRANSFORMATION = "Cleaning Operation", "Recommended_transformation"


def clean(operation, frame, **options):
    return lids.apply_cleaning_operations({CLEANING: operation}, frame, **options)


def transform(operation, frame):
    return lids.apply_transformation_operations({TRANSFORMATION: operation}, frame)


@pytest.mark.parametrize("operation", OPERATIONS["cleaning"])
def test_cleaning_fills_missing_values_and_keeps_everything_else(people, operation):
    before = people.copy()
    cleaned = clean(operation, people, target="tall")
    assert_frame_equal(people, before)
    known = cleaned.mask(before.isna().to_numpy())
    assert_frame_equal(known.assign(region=known["region"].cat.remove_unused_categories()), before)
    assert list(cleaned.columns[cleaned.isna().any()]) == ["person_id", "smokes", "born", "tall"]
    assert set(cleaned["job"]) == {"cook", "pilot", "nurse", "missing"}
    assert set(cleaned["smokes"].dropna()) == {0, 1}


@pytest.mark.parametrize(
    ("operation", "expected"),
    [("Fillna", 3.5), ("SimpleImputer", 1.5), ("Interpolate", 2.5)],
)
def test_the_published_fills(operation, expected):
    frame = pd.DataFrame({"x": [1.5, 1.5, None, 3.5, 7.5], "y": ["a", "b", None, "c", "c"]})
    filled = clean(operation, frame).loc[2]
    assert list(filled) == [expected, "missing"]


@pytest.mark.parametrize("operation", ["KNNImputer", "IterativeImputer"])
@pytest.mark.parametrize("rows", [500, 30_000])
def test_imputers_use_the_other_columns_whatever_their_units(operation, rows):
    random = np.random.default_rng(0)
    truth = random.normal(size=rows)
    frame = pd.DataFrame({"x": truth, "twin": truth / 1e3, "noise": random.normal(0, 1e200, rows)})
    frame.loc[::10, "x"] = None
    assert (clean(operation, frame)["x"] - truth)[::10].abs().mean() < 0.15


@pytest.mark.parametrize("operation", ["KNNImputer", "IterativeImputer"])
def test_neither_target_nor_identifier_fills_other_columns(people, operation):
    row = lids.recommend_cleaning_operations(people, target="tall").loc[0].copy()
    row[CLEANING] = operation
    other = people.assign(tall=people["height"].fillna(0), person_id=people["weight"].round())
    ours, theirs = (lids.apply_cleaning_operations(row, each) for each in (people, other))
    assert_frame_equal(ours[row["Feature"]], theirs[row["Feature"]])


def test_texts_that_the_profiler_counts_as_missing_values_are_filled():
    frame = pd.DataFrame({"job": ["cook", "N/A", "cook", "None", " "]})
    assert list(clean("Fillna", frame)["job"]) == ["cook", "missing", "cook", "None", "missing"]


def test_large_integers_and_infinities_survive():
    frame = pd.DataFrame(
        {"n": pd.array([2**60 + 1, None, 2**60 + 3, 2**60 + 1]), "x": [np.inf, 1.5, None, 2.5]}
    )
    for operation in OPERATIONS["cleaning"]:
        cleaned = clean(operation, frame)
        assert cleaned["n"][0] == 2**60 + 1
        assert cleaned["x"][0] == np.inf
        assert 1.5 <= cleaned["x"][2] <= 2.5


@pytest.mark.parametrize("operation", ["Log", "Sqrt"])
def test_functions_keep_zeros_signs_order_and_missing_values(people, operation):
    before, after = people["balance"], transform(operation, people)["balance"]
    assert_series_equal(np.sign(after), np.sign(before))
    assert_series_equal(after.rank(), before.rank())
    assert after.max() < before.max() / 10


@pytest.mark.parametrize("operation", OPERATIONS["scaling"])
def test_scalers_agree_with_scikit_learn_and_touch_only_quantities(people, operation):
    from sklearn import preprocessing

    numbers = ["height", "weight", "balance", "children"]
    people = people.assign(rare=np.where(np.arange(len(people)) % 9, 2.5, 70.25), same=0.1)
    numbers += ["rare", "same"]  # without a spread between the quartiles, and without any
    scaled = transform(operation, people)
    expected = getattr(preprocessing, operation)().fit_transform(people[numbers].astype(float))
    np.testing.assert_allclose(scaled[numbers], expected, atol=1e-9)
    assert_frame_equal(scaled.drop(columns=numbers), people.drop(columns=numbers))


def test_of_several_rows_the_function_comes_before_the_scaler_and_the_first_wins(people):
    names = ["MinMaxScaler", "StandardScaler", "Log", "Sqrt"]
    rows = pd.DataFrame({TRANSFORMATION: names, "Feature": [["balance"]] * 4})
    together = lids.apply_transformation_operations(rows, people)
    in_turn = transform("MinMaxScaler", transform("Log", people))
    assert_series_equal(together["balance"], in_turn["balance"])
    assert_series_equal(together["height"], people["height"])


@pytest.mark.parametrize(
    ("operations", "message"),
    [
        ({CLEANING: "KNN"}, "nearest are: KNNImputer"),
        ({CLEANING: "Fillna", "Feature": ["hight"]}, "nearest are: height"),
        ({TRANSFORMATION: "Log"}, "Give recommendations first"),
        (None, "Give recommendations first"),
    ],
)
def test_bad_rows_are_explained(people, operations, message):
    with pytest.raises(lids.LidsError, match=message):
        lids.apply_cleaning_operations(operations, people)


def test_a_percentage_means_the_same_to_every_step():
    frame = pd.DataFrame({"rate": ["16%", "25%", None, "49%"]})
    assert lids.profile(frame).loc[0, "max"] == pytest.approx(0.49)
    assert clean("Fillna", frame)["rate"][2] == pytest.approx(0.3)
    assert transform("Sqrt", frame)["rate"][0] == pytest.approx(0.4)


def test_durations_stay_durations():
    frame = pd.DataFrame({"wait": pd.to_timedelta([1, None, 3], "h")}, [7, 7, 2])
    assert_series_equal(clean("Fillna", frame)["wait"], frame["wait"].fillna(pd.Timedelta("2h")))
