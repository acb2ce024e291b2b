import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import lids
from lids.prepare.described import Described
from lids.tables.roles import Role


def test_cleaning_gives_three_rows_that_each_fill_all_but_flags_and_dates(people):
    rows = lids.recommend_cleaning_operations(people, target="tall")
    assert rows["Cleaning Operation"].nunique() == len(rows) == 3
    assert rows["Confidence"].is_monotonic_decreasing
    assert 0 < rows["Confidence"].sum() <= 1.001
    for _, row in rows.iterrows():
        assert row["Feature"] == list(people.columns[1:-1])
        assert "lacks" in row["Reason"]
        cleaned = lids.apply_cleaning_operations(row, people)[row["Feature"]]
        assert list(cleaned.columns[cleaned.isna().any()]) == ["smokes", "born"]


def test_each_quantity_has_a_scaler_and_a_function_at_each_rank(people):
    rows = lids.recommend_transformation_operations(people, target="weight").explode("Feature")
    counts = rows.groupby(["Feature", "Recommendation"]).size()
    assert set(counts) == {2}
    assert set(rows["Feature"]) == {"height", "balance", "children"}
    assert set(rows["Recommendation"]) == {"rec1", "rec2", "rec3"}


def test_a_long_tail_gets_a_function_and_a_bell_does_not():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": random.lognormal(6, 1.5, 1000), "b": random.normal(50, 9, 1000)})
    rows = lids.recommend_transformation_operations(frame).explode("Feature")
    first = rows[rows["Recommendation"] == "rec1"].groupby("Feature")["Recommended_transformation"]
    assert first.last()["a"] in ("Log", "Sqrt")
    assert first.last()["b"] == "NoUnary"


def test_interpolation_needs_rows_that_follow_one_another():
    random = np.random.default_rng(0)
    days, walk = pd.date_range("2020", periods=400), random.normal(size=400).cumsum()
    series = pd.DataFrame({"day": days, "level": walk}).assign(other=random.normal(size=400))
    series.loc[5::7, "level"] = None

    def offers(frame):
        return "Interpolate" in set(lids.recommend_cleaning_operations(frame)["Cleaning Operation"])

    assert offers(series)
    assert offers(series.set_index("day"))
    assert offers(series.astype({"day": str}))
    assert not offers(series.sample(frac=1, random_state=0))
    assert not offers(series.assign(level=random.permutation(series["level"])))
    assert not offers(series.sort_values("level"))


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("customer_id", np.arange(50) % 40, True),
        ("branch_id", np.arange(50) % 7, False),
        ("PassengerId", np.arange(50) * 3, True),
        ("Sample code number", np.arange(50) * 977, True),
        ("n", np.arange(50), True),
        ("email", [f"u{n}@example.org" for n in range(50)], True),
        ("salary", np.arange(50) * 977 + 30_000, False),
        ("amount paid", np.arange(50) * 977, False),
        ("uric acid", np.arange(50) * 7, False),
        ("price index", np.arange(50) / 7, False),
        ("number", np.arange(50) % 5, False),
    ],
)
def test_identifiers(name, values, expected):
    (column,) = Described.open(pd.DataFrame({name: values})).table.columns
    assert (column.role == Role.IDENTIFIER) == expected


def test_a_whole_table_has_nothing_to_clean(people):
    whole = people.dropna()
    with pytest.warns(lids.LidsWarning, match="nothing to clean"):
        rows = lids.recommend_cleaning_operations(whole)
    assert rows.empty
    assert_frame_equal(lids.apply_cleaning_operations(rows, whole), whole)


@pytest.mark.filterwarnings("ignore::lids.LidsWarning")
@pytest.mark.parametrize(
    ("columns", "still_missing"),
    [
        ({"void": [None] * 3, "x": [1.5, None, 2.5]}, 3),
        ({"x": [1.5], "y": ["a"], "z": [np.nan]}, 1),
        ({"x": ["a", None, "a"], "y": [True, None, False]}, 1),
        ({0: [1.5, None, 3.0], ("a", 1): [1e308, -1e308, 0], "c": [[1], None, [2]]}, 1),
        ({"x": ["1.5", "?", "2.5"], "t": pd.to_timedelta([1, None, 3], "h")}, 0),
        ({"x": []}, 0),
    ],
)
def test_awkward_tables(columns, still_missing):
    frame = pd.DataFrame(columns)
    for _, row in lids.recommend_transformation_operations(frame).iterrows():
        result = lids.apply_transformation_operations(row, frame)
        assert not np.isinf(result.select_dtypes(float)).any(axis=None)
    cleaned = lids.apply_cleaning_operations(lids.recommend_cleaning_operations(frame), frame)
    assert cleaned.isna().sum().sum() == still_missing


def test_paths_and_polars_frames_get_the_same_advice(people, tmp_path):
    frame = people[["height", "weight", "job"]].reset_index(drop=True)
    frame.to_csv(tmp_path / "a.csv", index=False)
    expected = lids.recommend_cleaning_operations(frame)
    for table in (tmp_path / "a.csv", pl.from_pandas(frame)):
        assert_frame_equal(lids.recommend_cleaning_operations(table), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "tal"}, "nearest are: tall"),
        ({"model": "deep"}, "linear, neighbours, trees"),
        ({"save": True}, "needs a graph"),
        ({"graph": "absent"}, "no graph called"),
        ({"models": "absent"}, "holds no models"),
    ],
)
def test_bad_arguments_are_explained(people, options, message):
    with pytest.raises(lids.LidsError, match=message):
        lids.recommend_cleaning_operations(people, **options)


def test_recommending_imports_neither_torch_nor_scikit_learn():
    code = (
        "import sys, lids, pandas as pd\n"
        "lids.recommend_cleaning_operations(pd.DataFrame({'x': [1.5, None]}))\n"
        "assert not {'torch', 'sklearn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_only_a_column_with_a_tail_gets_a_function_first():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "month": rng.integers(1, 13, 800),
            "height": rng.normal(170, 9, 800),
            "grade": 100 - rng.exponential(8, 800),
            "income": rng.lognormal(10, 1, 800),
        }
    )
    found = lids.recommend_transformation_operations(frame).query("Recommendation == 'rec1'")
    first = dict(zip(found["Recommended_transformation"], found["Feature"], strict=True))
    assert first["NoUnary"] == ["month", "height", "grade"]
    assert first.get("Log", first.get("Sqrt")) == ["income"]


def test_a_files_own_words_and_wide_digits_survive_cleaning(lake):
    path = lake({"t.csv": "paid,size\nyes,１２．５\nno,\nyes,−２．５\n,５\n"}) / "t.csv"
    cleaned = lids.apply_cleaning_operations({"Cleaning Operation": "Fillna"}, path)
    assert cleaned.to_dict("list") == {
        "paid": ["yes", "no", "yes", "missing"],
        "size": [12.5, 5, -2.5, 5],
    }


def test_wide_digits_in_a_frame_are_the_numbers_that_the_profiler_saw():
    frame = pd.DataFrame({"size": ["１２．５", "２．５", "５", "７"]})
    scaler = {"Recommended_transformation": "MinMaxScaler"}
    scaled = lids.apply_transformation_operations(scaler, frame)
    assert scaled["size"].tolist() == pytest.approx([1, 0, 0.25, 0.45])
