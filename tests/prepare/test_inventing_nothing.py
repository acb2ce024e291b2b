"""Preparation fills quantities. It guesses nothing else, and hands back what it does not change."""

import csv
import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import lids
from lids.cli.prepare import prepare

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")

ROWS = np.arange(120)
SIZES = (ROWS * 37 % 101 + 20.5).astype(str)
FILLNA = {"Cleaning Operation": "Fillna"}


def prepared(folder, table, suffix=".csv", *options):
    source, out = folder / "in.csv", folder / f"out{suffix}"
    if isinstance(table, pa.Table):
        pq.write_table(table, source := source.with_suffix(".parquet"))
    else:
        table.to_csv(source, index=False)
    CliRunner().invoke(prepare, [str(source), "--out", str(out), *options], catch_exceptions=False)
    if suffix == ".parquet":
        return pq.read_table(out)
    return pd.read_csv(out, dtype=str, keep_default_na=False)


@pytest.fixture
def houses():
    """The postcode decides the town. Nothing decides the pool, the alarm or the day of sale."""
    frame = pd.DataFrame(
        {
            "zip": 1000 + ROWS % 12,
            "town": np.array(["Ayr", "Bath", "Cork"])[ROWS % 3],
            "pool": np.where(ROWS % 11 == 0, np.array(["good", "poor"])[ROWS // 11 % 2], None),
            "fenced": np.where(ROWS % 7 > 1, "Y", None),
            "alarm": np.where(ROWS % 13, ROWS // 5 % 2, np.nan),
            "sold": pd.date_range("2020-01-01", periods=120).where(ROWS % 17 > 0),
            "size": SIZES.astype(float),
        }
    )
    frame.loc[[4, 5], "town"] = None
    return frame


def test_the_command_and_the_call_fill_only_what_is_decided(houses, tmp_path):
    called = lids.apply_cleaning_operations(FILLNA, houses)
    for result in (called, prepared(tmp_path, houses).replace("", None)):
        assert result["town"][[4, 5]].tolist() == ["Bath", "Cork"]
        for name in ("pool", "fenced"):
            assert result[name].tolist() == houses[name].fillna("missing").tolist()
        assert result[["alarm", "sold"]].isna().equals(houses[["alarm", "sold"]].isna())


def test_the_preparer_and_its_code_show_what_is_missing(houses):
    preparer, module = lids.Preparer().fit(houses), {}
    exec(preparer.to_code(), module)
    for features in (preparer.transform(houses), module["pipeline"].fit_transform(houses)):
        assert features["town=Bath"].tolist() == (ROWS % 3 == 1).tolist()
        assert features["pool=good"].sum() == (houses["pool"] == "good").sum()
        for name in ("pool", "alarm", "sold"):
            assert features[f"{name}=(missing)"].tolist() == houses[name].isna().tolist()


def test_the_missing_level_is_no_level_that_the_column_has():
    frame = pd.DataFrame({"parcel": ["missing", None, "delivered"]})
    assert lids.apply_cleaning_operations(FILLNA, frame)["parcel"].nunique() == 3


def test_what_the_plan_does_not_change_is_written_as_it_was_read(tmp_path):
    table = pd.DataFrame(
        {
            "size": SIZES,
            "part_code": [f"{1 + row % 7}.{row % 10}0" for row in ROWS],
            "due": [f"{13 + row % 15}/03/24" if row else "TBD" for row in ROWS],
            "seen": [f"2024-03-05T00:30:00+0{row % 2}:00" for row in ROWS],
            "paid": np.array(["TRUE", "false"])[ROWS % 2],
            "note": np.array([" padded ", 'a "b", c'])[ROWS // 7 % 2],
            "grade": np.array(["2.2", "2.20", "-1", "NA"])[ROWS % 4],
        }
    )
    written = prepared(tmp_path, table, ".csv", "--target", "grade")
    pd.testing.assert_frame_equal(written.drop(columns="size"), table.drop(columns="size"))
    exact = prepared(tmp_path, table, ".parquet", "--target", "grade")
    for name in ("part_code", "due", "seen", "grade"):
        assert exact[name].to_pylist() == table[name].tolist()
    assert exact["paid"].type == pa.bool_()


def test_parquet_keeps_its_types(tmp_path):
    kept = {
        "account_id": [str(100 + row) for row in ROWS],
        "day": [dt.date(2024, 1, 1 + row % 28) for row in ROWS],
        "tags": [[row] if row else None for row in ROWS.tolist()],
        "price": [Decimal(f"{row}.10") for row in ROWS],
    }
    table = pa.table(kept | {"size": SIZES.astype(float)})
    assert prepared(tmp_path, table, ".parquet", "--target", "price").select(list(kept)) == (
        table.select(list(kept))
    )
    first = prepared(tmp_path, table, ".csv", "--target", "price").loc[1, list(kept)]
    assert first.tolist() == ["101", "2024-01-02", "[1]", "1.10"]


def test_stray_cells_and_placeholders_are_filled_and_the_strays_kept(tmp_path):
    table = pd.DataFrame({"size": [*SIZES[:60], "<1", "-999", "-999", *SIZES[60:]], "kind": "a"})
    written = prepared(tmp_path, table)
    assert written["size._stray"][59:62].tolist() == ["", "<1", ""]
    assert written["size"][60] == written["size"][61]
    called = lids.apply_cleaning_operations(FILLNA, tmp_path / "in.csv")
    assert (called["size"].isna().sum(), called["size._stray"].dropna().tolist()) == (0, ["<1"])


def test_a_fitted_preparer_warns_of_cells_that_do_not_fit(houses):
    preparer = lids.Preparer().fit(houses)
    with pytest.warns(lids.LidsWarning, match="'size'.*: '12 m2' .1 in all"):
        preparer.transform(houses[:3].assign(size=["12 m2", "N/A", "30.5"]))


def test_a_csv_holds_no_formula_and_parquet_no_apostrophe(tmp_path):
    notes = ["=1+1", "+49301234567", " @SUM(A1)", "-1+cell", "plain"] * 24
    table = pd.DataFrame(
        {"=note": notes, "size": SIZES, "y": ["-2+3", *(f"-{s}" for s in SIZES[1:])]}
    )
    prepared(tmp_path, table, ".csv", "--target", "y", "--keep", "size")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["'=note", "size", "y"]
    assert [row[0] for row in rows[:5]] == [*(f"'{note}" for note in notes[:4]), "plain"]
    assert [row[2] for row in rows[:2]] == ["'-2+3", f"-{SIZES[1]}"]
    assert prepared(tmp_path, table, ".parquet")["=note"].to_pylist()[:2] == notes[:2]
