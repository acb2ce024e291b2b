"""What real exports hold that looks like an error, and must not be repaired or told many times."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.cli.check import check


def repairs(report):
    return report.cells.dropna(subset="suggestion")


def test_a_rare_category_is_not_repaired_but_a_stray_cell_is(orders):
    table = orders(1000)
    in_lyon = table.index[table["city"] == "Lyon"]
    table.loc[in_lyon[5:40:10], "country"] = "Monaco"
    table.loc[stray := table.index[table["city"] == "Munich"][3], "country"] = "ES"
    assert repairs(lids.check(table))["row"].tolist() == [stray]


def test_a_cell_that_another_key_bears_out_is_no_error():
    shop = np.arange(600) % 60
    town = shop % 3 + 3 * np.random.default_rng(0).integers(0, 4, 600)
    table = pd.DataFrame({"shop": [f"S{n:03}" for n in shop], "land": shop % 3, "town": town})
    table["land"] = table["land"].map(dict(enumerate(["France", "Spain", "Italy"])))
    table.loc[100, "town"] += 1  # a customer came from elsewhere
    table["town"] = table["town"].map(lambda n: f"Town {'ABCDEFGHIJKLM'[n] * 3}")
    assert "land" not in set(lids.check(table).cells["column"])


def test_a_stretch_of_rows_that_breaks_a_formula_is_told_and_not_repaired(orders):
    table = orders(1000)
    table.loc[500:519, "total"] = (table.loc[500:519, "total"].astype(float) + 4.9).map(
        "{:.2f}".format
    )
    report = lids.check(table)
    assert set(report.cells["row"]) == set(range(500, 520))
    assert repairs(report).empty


def test_a_row_that_is_extreme_everywhere_is_one_note():
    rng = np.random.default_rng(0)
    people = np.append(rng.integers(2000, 9000, 200), 900_000)
    table = pd.DataFrame({f"y{n}": people + rng.integers(0, 900, 201) for n in range(6)})
    (text,) = lids.check(table).issues.query("kind == 'outlier'")["text"]
    assert "here and in y1, y2 and 3 more columns" in text


def test_the_terminal_gets_only_the_first_notes(saved):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"q{n}": rng.choice(["red", "blue", "unknown"], 60) for n in range(14)})
    shown = CliRunner().invoke(check, [str(saved(table))]).output
    assert shown.count("placeholder") == 10
    assert "And 4 more" in shown


def test_keys_that_are_absent_for_a_reason(saved):
    rng = np.random.default_rng(0)
    players = [f"P{n:03}" for n in range(100, 140)]
    pairs = pd.merge(*(pd.DataFrame([each]).T for each in (players, range(1, 11))), how="cross")
    pairs = pairs.set_axis(["player_id", "round"], axis=1)
    saved(pd.DataFrame({"player_id": players}), "league/players.csv")
    saved(pairs[10:].assign(score=rng.integers(0, 99, 390)), "league/scores.csv")
    for name in ("goals", "cards"):
        events = pd.concat([pairs, pairs]).assign(minute=rng.integers(1, 90, 800))
        if name == "goals":
            events.loc[len(events)] = ["P105", 77, 5]
        saved(events, f"league/{name}.csv")
    teams = pd.DataFrame({"player_id": [*players * 3, "P101, P102", "Q999"]})
    league = saved(teams, "league/awards.csv").parent
    issues = lids.check(league, jobs=0).issues.query("kind == 'orphan'").set_index("table")
    assert issues.loc["awards", "rows"] == 1
    assert issues.loc["cards", "severity"] == "note"
    assert "scores may be partial" in issues.loc["cards", "text"]


@pytest.mark.parametrize("text", ["a,b\n", "a,b\n,x\n,y\n", "a\n\n"])
@pytest.mark.filterwarnings("error")
def test_empty_tables_and_columns_raise_no_warning(lake, text):
    assert lids.check(lake({"t.csv": text}) / "t.csv").cells.empty
