"""`lids.profile` on ordinary data that has broken similar tools."""

import json
from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import lids

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")


def profile(table, **options):
    return lids.profile(table, **options).set_index("column")


def test_columns_of_one_name_are_both_kept_with_one_warning(graph_of):
    with pytest.warns(lids.LidsWarning, match="share a name.*'a'") as caught:
        result = profile(pd.DataFrame([[1, 5, 7]], columns=["a", "a", "a.1"]))
    assert len(caught) == 1
    assert result["max"].to_dict() == {"a": 1, "a.2": 5, "a.1": 7}
    graph = graph_of({"t.csv": "a,a\n1,5\n2,6\n"})
    assert sorted(graph.query("SELECT ?max { ?c data:hasMaxValue ?max }")["max"]) == [2, 6]


def test_empty_and_constant_columns_are_flagged():
    result = profile(pd.DataFrame({"none": [None] * 3, "same": [0.1] * 3}))
    assert result["flags"].tolist() == [["empty"], ["constant"]]
    assert result[["total", "distinct", "missing"]].to_numpy().tolist() == [[3, 0, 3], [3, 1, 0]]
    assert result.loc["none", ["min", "mean", "iqr"]].isna().all()
    assert pd.isna(result.loc["same", "skew"])


def test_infinities_are_counted_apart(graph_of):
    row = profile(pd.DataFrame({"x": [1, 3, np.inf, -np.inf, np.nan]})).loc["x"]
    assert row[["missing", "infinite", "min", "max", "mean"]].tolist() == [1, 2, 1, 3, 2]
    graph = graph_of({"t.csv": "x\n" + "1\n3\ninf\n-inf\n" * 5})
    stored = graph.query("SELECT * { ?c data:hasMeanValue ?m ; data:hasFrequentValueCounts ?f }")
    assert (stored["m"][0], json.loads(stored["f"][0])) == (2, [[1, 5], [3, 5]])


@pytest.mark.parametrize("low", [2**53 + 1, 2**63 + 1, 10**25])
def test_large_integers_stay_exact(low, graph_of):
    row = profile(pd.DataFrame({"x": [low, low + 1, low + 2]})).loc["x"]
    assert row[["type", "distinct", "min", "max"]].tolist() == ["int", 3, low, low + 2]
    graph = graph_of({"t.csv": f"x,y\n{low},0.5\n,1\n{low + 2},2\n"})
    assert low in graph.query("SELECT ?min { ?c data:hasMinValue ?min }")["min"].tolist()


def test_numbers_among_text_are_reported_and_kept():
    with pytest.warns(lids.LidsWarning, match="mixed"):
        row = profile(pd.DataFrame({"x": [1042, "R1043"]})).loc["x"]
    assert row[["type", "missing", "distinct"]].tolist() == ["string", 0, 2]
    assert "mixed" in row["flags"]


@pytest.mark.parametrize("library", [pd, pl])
def test_nested_cells_are_marked(library):
    frame = library.DataFrame({"tags": [[1], None, [2, 3]], "m": [{"a": 1}] * 3, "n": [1, 2, 3]})
    result = profile(frame)
    assert ["nested" in flags for flags in result["flags"]] == [True, True, False]
    assert (result.loc["tags", "missing"], result.loc["n", "mean"]) == (1, 2)


def test_labels_and_index_levels_become_names_and_the_frame_is_untouched():
    index = pd.MultiIndex.from_tuples([("a", 5), ("b", 6)], names=["key", None])
    columns = pd.MultiIndex.from_tuples([("price", "min"), ("price", 2), (3, "")])
    frame = pd.DataFrame([[1, 2, 3], [4, 5, 6]], index, columns)
    before = frame.copy()
    assert profile(frame).index.tolist() == ["key", "price_min", "price_2", "3"]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("cells", "dtype"),
    [([1, None, 3], "Int64"), ([True, None, False], "boolean"), (["ab", None, "cd"], "string")],
)
def test_nullable_and_categorical_dtypes_match_plain_ones(cells, dtype):
    plain = lids.profile(pd.DataFrame({"x": cells}))
    for other in (pd.Series(cells, dtype=dtype), pd.Series(cells, dtype="category")):
        pd.testing.assert_frame_equal(lids.profile(pd.DataFrame({"x": other})), plain)
    pd.testing.assert_frame_equal(lids.profile(pl.DataFrame({"x": cells})), plain)


def test_rarer_dtypes_are_profiled():
    frame = pd.DataFrame(
        {
            "money": [Decimal("1.50"), Decimal("2.25")],
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "wait": pd.to_timedelta([1, 2], unit="s"),
            "sparse": pd.arrays.SparseArray([0.5, np.nan]),
            "half": np.array([1.5, 2], np.float16),
            "blob": [b"\xff", b"\x00"],
            "complex": [1j, 2j],
            "surrogate": pd.Series(["\ud800", "a"], dtype=object),
        }
    )
    result = profile(frame)
    assert result["distinct"].tolist() == [2, 2, 2, 1, 2, 2, 2, 2]
    assert (result.loc["money", "max"], result.loc["month", "type"]) == (2.25, "date")


def test_leading_zeros_stay(lake):
    row = profile(lake({"t.csv": "code\n" + "00417\n" * 5 + "12000\n"}) / "t.csv").loc["code"]
    assert (row["type"], row["frequent"]) == ("string", [("00417", 5)])


def test_odd_names_come_back_exactly(graph_of):
    names = ["a b", "a+b", "a%20b", "x/y", "#1", 'say "hi"', "é,ü", "..", "<x>", "@file"]
    text = pd.DataFrame([range(len(names))] * 2, columns=names).add(5).to_csv(index=False)
    graph = graph_of({"100% #1, é.csv": text})
    found = graph.query(
        "SELECT * { ?c a kglids:Column ; schema:name ?n ; kglids:isPartOf/schema:name ?t }"
    )
    assert sorted(found["n"]) == sorted(names)
    assert (found["c"].nunique(), set(found["t"])) == (len(names), {"100% #1, é.csv"})


def test_a_header_alone_gives_columns_with_no_rows(graph_of):
    found = graph_of({"t.csv": "a,b\n"}).query("SELECT ?n { ?c data:hasTotalValueCount ?n }")
    assert found["n"].tolist() == [0, 0]


def test_every_column_of_a_very_wide_table_is_profiled(tmp_path):
    pd.DataFrame(np.arange(7200).reshape(3, 2400)).add_prefix("c").to_csv(
        tmp_path / "t.csv", index=False
    )
    assert profile(tmp_path / "t.csv")["min"].tolist() == list(range(2400))


@pytest.mark.parametrize("convert", [str, datetime.fromisoformat])
def test_offsets_are_compared_as_instants(convert):
    cells = ["2024-01-01T12:00:00+02:00", "2024-01-01T10:00:00Z", "2024-01-01T09:00:00-05:00"]
    row = profile(pd.DataFrame({"at": [convert(cell) for cell in cells]})).loc["at"]
    assert row[["type", "missing", "distinct"]].tolist() == ["date", 0, 2]
    assert (row["min"], row["max"]) == (pd.Timestamp(cells[0]), pd.Timestamp(cells[2]))


def test_text_is_divided_by_the_models():
    frame = pd.DataFrame(
        {
            "who": ["Maria Garcia", "John Smith", "Wei Chen", "Anna Schmidt"],
            "review": ["the food was cold", "a lovely place to eat", "too loud", "will come again"],
            "sku": ["X7-99Q", "K2-41Z", "B0-17T", "Z9-03M"],
        }
    )
    assert profile(frame)["type"].tolist() == ["named_entity", "natural_language_text", "string"]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("absent.csv", {}, "no file absent.csv"),
        ([1, 2], {}, "this is a list"),
        (pd.DataFrame({"age": [1]}), {"types": {"age": "number"}}, "no type"),
        (pd.DataFrame({"age": [1]}), {"types": {"agee": "int"}}, "nearest are: age"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(table, options, message):
    with pytest.raises(lids.LidsError, match=message):
        lids.profile(table, **options)
