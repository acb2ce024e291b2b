import io

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lids
from lids.catalog.rows import select_columns
from lids.tables.readers import open_tables, text

CLEAN = (
    "id,price,day,ok,country\n007,1.5,2024-01-31,yes,NA\n008,,2024-02-01,no,DE\n009,1200,,yes,FR\n"
)
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "008", "009"],
        "price": [1.5, None, 1200],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", None]).as_unit("us"),
        "ok": [True, False, True],
        "country": ["NA", "DE", "FR"],
    }
)


@pytest.mark.filterwarnings("ignore::lids.LidsWarning")
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",,2024", ",n/a,2024").replace("DE", " DE "),
        "Sales\n\nid;price;day;ok;country\n007;1,5;31.01.2024;YES;NA\n;;;;\n008;;01.02.2024;NO;DE\n"
        "009;1.200,0;;YES;FR\n",
    ],
)
def test_a_file_gives_the_same_frame_however_it_was_saved(lake, content):
    frame = lids.read_table(lake({"t.csv": content}) / "t.csv")
    pd.testing.assert_frame_equal(frame, EXPECTED)
    frame.loc[0, "price"] = 2.5
    assert frame["price"][0] == 2.5


def test_dates_that_read_both_ways_stay_text_until_declared(lake):
    path = lake({"t.csv": "day,n\n01/02/2024,1\n03/04/2024,\n"}) / "t.csv"
    with pytest.warns(lids.LidsWarning, match="either way round"):
        assert lids.read_table(path)["day"][0] == "01/02/2024"
    frame = lids.read_table(path, types={"day": "month-first"})
    assert frame["day"][0] == pd.Timestamp("2024-01-02")
    assert frame["n"].dtype == "Int64"


def test_a_frames_text_is_parsed_and_the_frame_is_left_alone():
    frame = pd.read_csv(io.StringIO(CLEAN), dtype=str, keep_default_na=False)
    before = frame.copy()
    pd.testing.assert_frame_equal(lids.read_table(frame), EXPECTED)
    pd.testing.assert_frame_equal(frame, before)
    assert lids.read_table(pl.DataFrame({"a": ["1", "2"]}).lazy())["a"].tolist() == [1, 2]


def test_an_index_that_copies_a_column_is_read_once():
    frame = EXPECTED.set_index("id", drop=False)
    assert list(lids.profile(frame)["column"]) == list(EXPECTED)
    assert list(lids.read_table(frame.set_axis(frame.index[::-1])))[:2] == ["id", "id.1"]


@given(
    st.lists(
        st.sampled_from(["1,2,3", "4,,", ",5,", ",,", "a,b,c", "a,6,c", '7,"8\n",9']), max_size=60
    ),
    st.lists(st.sampled_from("abc"), min_size=1, unique=True),
)
def test_reading_some_columns_gives_the_rows_that_reading_all_does(tmp_path_factory, rows, names):
    path = tmp_path_factory.mktemp("some") / "t.csv"
    path.write_text("\n".join(["a,b,c", "0,0,0", *rows, ""]))
    (table,) = open_tables(path)

    def cells(wanted):
        batches = [some for _, some in select_columns(table, wanted)]
        return {name: [c for some in batches for c in some[name].to_pylist()] for name in names}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", 16)
        patch.setattr(text, "_TAIL_BYTES", 8)
        assert cells(names) == cells(["a", "b", "c"])


def test_some_columns_of_parquet(lake):
    content = io.BytesIO()
    EXPECTED.to_parquet(content)
    (table,) = open_tables(lake({"t.parquet": content.getvalue()}) / "t.parquet")
    (batch,) = table.batches(columns=["country", "id"])
    assert {k: v.to_pylist() for k, v in batch.columns.items()} == EXPECTED[
        ["id", "country"]
    ].to_dict("list")
