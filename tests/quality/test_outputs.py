"""The command, the repaired table, the page and the pandera schema."""

import json

import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import lids
from lids.cli import lids as commands


@pytest.fixture
def dirty(orders):
    table = orders()
    table.loc[3, "status"] = table.loc[3, "status"].upper()
    table.loc[4, "grams"] = "-999"
    table.loc[5, "total"] = "123.45"
    return table


def run(*arguments):
    return CliRunner().invoke(commands, ["check", *map(str, arguments)], standalone_mode=False)


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_exit_status_and_formats(orders, dirty, saved):
    assert run(saved(orders())).return_value == 0
    assert run(saved(orders().assign(age=["138", *orders()["age"][1:]]))).return_value == 4
    done = run(path := saved(dirty))
    assert done.return_value == 4
    assert "'-999' (row 4)" in " ".join(done.stdout.split())
    listed = json.loads(run(path, "--format", "json").stdout)
    assert listed == lids.check(path).issues.to_dict("records")
    assert len(json.loads(run(path, "--cells", "--format", "json").stdout)) == 3


def test_a_database_gets_a_schema_for_each_table(orders, saved, tmp_path):
    saved(orders()[["city", "age"]], "shop/buyers.csv")
    run(saved(orders(), "shop/orders.csv").parent, "--pandera", tmp_path / "out", "--jobs", 0)
    assert {path.name for path in tmp_path.glob("out/*.py")} == {"buyers.py", "orders.py"}


def test_a_path_and_its_frames_agree(dirty, saved):
    path = saved(dirty)
    reports = [lids.check(each) for each in (path, pd.read_csv(path), pl.read_csv(path))]
    for report in reports[1:]:
        pd.testing.assert_frame_equal(report.cells.iloc[:, 1:], reports[0].cells.iloc[:, 1:])
        pd.testing.assert_frame_equal(report.repaired(), reports[0].repaired(), check_dtype=False)


def test_fix_lists_every_change_and_makes_no_other(orders, dirty, saved, tmp_path):
    dirty["note"] = ["=1+1", *(f"n{n % 7}" for n in range(399))]
    run(saved(dirty), "--fix", tmp_path / "fixed.csv", "--blank-placeholders")
    fixed, changes = read(tmp_path / "fixed.csv"), read(tmp_path / "fixed.changes.csv")
    differing = (fixed != dirty).stack().loc[lambda cells: cells].index.tolist()
    assert differing == list(zip(changes["row"].astype(int), changes["column"], strict=True))
    assert changes["new_value"].tolist() == [
        "'=1+1",
        orders().loc[3, "status"],
        "",
        orders().loc[5, "total"],
    ]
    assert changes["value"][2] == "-999"


def test_fix_to_parquet_keeps_a_stray_cell(dirty, saved, tmp_path):
    dirty.loc[8, "age"] = "see note"
    report = lids.check(saved(dirty))
    report.write_repaired(tmp_path / "fixed.parquet")
    fixed = pd.read_parquet(tmp_path / "fixed.parquet")
    assert fixed.loc[8, "age"] == "see note"
    assert fixed["total"].equals(report.repaired()["total"])
    assert fixed.loc[4, "grams"] == -999


@pytest.mark.parametrize("option", ["--fix", "--html", "--pandera"])
def test_the_input_is_never_written_to(dirty, saved, option):
    before = (path := saved(dirty)).read_bytes()
    assert "never written to" in str(run(path, option, path).exception)
    assert path.read_bytes() == before


def test_users_text_stays_text(saved):
    name = "<script>\x1b[2J"
    path = saved(pd.DataFrame({name: ["<b>x</b>", "plain"] * 20 + ["<B>x</B>"]}))
    page = lids.check(path).to_html()
    assert "&lt;B&gt;" in page
    assert "<script>" not in page
    assert "\x1b" not in run(path).stdout


def test_the_pandera_schema_passes_sound_data_and_fails_the_rest(orders, saved):
    pandera = pytest.importorskip("pandera.pandas")
    odd = {"city": 'it\'s "city"\n'}
    code = lids.check(orders().rename(columns=odd)).to_pandera()
    exec(code, scope := {})
    later = orders(seed=1).rename(columns=odd)
    scope["schema"].validate(lids.read_table(later))
    for column, cell in {
        "total": "1.5", "country": "IT", "shipped": "2001-01-01", "age": "138", "sku": "AB1",
        "order_id": "1001", "grams": "",
    }.items():  # fmt: skip
        broken = later.assign(**{column: [cell, *later[column][1:]]})
        with pytest.raises(pandera.errors.SchemaError):
            scope["schema"].validate(lids.read_table(broken))
