import json
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from lids import LidsError
from lids.api.explore import explore_table
from tests.support import notebook, run_lids


def table(size=300, **more):
    rng = np.random.default_rng(0)
    kind = rng.choice(["a", "b", "c"], size)
    columns = {
        "kind": kind,
        "day": rng.integers(1, 8, size),
        "delay": rng.normal(size=size) + 2 * (kind == "b"),
    }
    return pd.DataFrame(columns | more)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table(), {"focus": "dealy"}, "no column 'dealy'. The nearest are: delay"),
        (table(5), {}, "too small to explore: it has 5 rows"),
        (table()[:0], {}, "too small"),
        (pd.DataFrame(), {}, "too small"),
        (pd.DataFrame({"a": [1] * 50, "b": None}), {}, "too uniform"),
        (pd.DataFrame({"id": range(50)}), {}, "nothing to explore"),
        (table(same=1), {"focus": "same"}, "too uniform to be the focus"),
        (table(), {"steps": 0}, "from 1 to 100 steps"),
        (table(), {"seed": -1}, "A seed is"),
        (table(), {"operators": ["~"]}, "'~' is not one of =="),
        (table(), {"operators": [], "aggregates": []}, "none of the filters and groupings"),
        (table(), {"graph": "lake"}, "A frame is in no graph"),
        (table(), {"models": "nowhere"}, "holds no models"),
        ([1, 2], {}, "A table is a path"),
    ],
)
def test_bad_input_gets_a_clear_error(frame, options, message):
    with pytest.raises(LidsError, match=message):
        explore_table(frame, **options)


def test_awkward_columns_work_and_the_frame_is_untouched(tmp_path):
    frame = table(
        lists=[[n] for n in range(300)],
        mixed=[1, "x", None] * 100,
        huge=np.arange(300, dtype=np.uint64) + 2**63,
        endless=[np.inf, 1.5, -2.5] * 100,
        zoned=pd.date_range("2024-01-01", periods=300, tz="Asia/Tokyo"),
        spelled=pd.date_range("2024-01-01", periods=300).strftime("%d/%m/%Y"),
        spans=pd.to_timedelta(np.arange(300) % 4, "D"),
        flag=pd.array([True, False, None] * 100),
    )
    frame = frame.astype({"kind": "category"}).rename(columns={"delay": 7, "flag": "day"})
    frame = frame.set_index("kind")
    copy = frame.copy()
    tour = explore_table(frame, [7], steps=6)
    tour.save(tmp_path)
    assert tour.findings.loc[0, ["measure", "column", "value"]].tolist() == [7, "kind", "b"]
    assert pd.read_parquet(tmp_path / "frame.data.parquet")["spelled"].dtype.kind == "M"
    pd.testing.assert_frame_equal(frame, copy)


def test_a_wide_table_is_searched_in_every_column():
    noise = np.random.default_rng(1).integers(0, 3, (300, 300))
    frame = pd.concat([pd.DataFrame(noise).add_prefix("c"), table()], axis=1)
    tour = explore_table(pl.from_pandas(frame), "delay", steps=4)
    assert (
        tour.findings["column"][0] == "kind" == tour.steps[tour.findings["step"][0] - 1]["column"]
    )


def test_a_table_of_prose_is_explored_by_its_words():
    rng = np.random.default_rng(0)
    mood = rng.choice(["glad", "cross"], 300)
    texts = [
        f"It was {'lovely' if m == 'glad' else 'awful'} on visit {n}" for n, m in enumerate(mood)
    ]
    tour = explore_table(pd.DataFrame({"review": texts, "mood": mood}))
    assert tour.findings["value"][0] in ("lovely", "awful") and "<img" in tour._repr_html_()
    tour = explore_table(pd.DataFrame({"review": texts, "mood": mood}), "review", steps=3)
    assert tour.findings.loc[0, ["measure", "column"]].tolist() == ["mood", "review"]


def test_ranks_are_a_quantity_when_they_are_the_focus():
    frame = table().assign(place=lambda frame: frame.pop("delay").rank().astype(int))
    assert explore_table(frame, "place", steps=1).findings["text"][0].startswith("place averages")


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series([np.datetime64(f"{year:04}", "s") for year in range(1, 9900, 33)]),
        pd.Series(["a\ud800", "b\x00"] * 150, dtype=object),
        pd.Series(np.arange(300) * 1e-310),
    ],
)
def test_extreme_cells_can_be_shown(cells):
    tour = explore_table(table(odd=cells), "odd", steps=1)
    assert tour.views[0]["rows"].sum() == 300


def test_a_key_may_be_named_as_a_views_own_columns_are():
    frame = table().rename(columns={"kind": "mean delay", "day": "rows"})
    views = explore_table(frame, "delay", steps=5).views
    assert {views[2].index.name, views[4].index.name} == {"mean delay", "rows"}


def test_a_table_with_few_views_gets_a_short_tour():
    tour = explore_table(pd.DataFrame({"won": [True, False, False] * 10}))
    assert 1 <= len(tour.steps) < 12 and tour.findings.empty
    assert "Nothing stands out" in tour._repr_html_()


def test_limited_steps_have_no_flaw_by_the_yardstick(shared, tmp_path):
    pytest.importorskip("zss")
    tool = runpy.run_path(str(shared("tools/eda_yardstick.py")))
    frame = table(zone=list("wxyzww") * 50).reset_index(names="row_id")
    frame.to_csv(path := tmp_path / "table.tsv", sep="\t")
    steps = explore_table(path, "kind", operators=["==", "!="], aggregates=["count"]).steps
    assert {step.get("operator") or step.get("aggregate") for step in steps} <= {
        "==",
        "!=",
        "count",
        None,
    }
    assert tool["flaws"](tool["Table"](path), steps) == []


def test_without_a_focus_the_column_that_notebooks_predict_is_followed(graph_of):
    code = (
        "import pandas as pd\nfrom sklearn.linear_model import Ridge\ndf = pd.read_csv('t.csv')\n"
    )
    code += "Ridge().fit(df[['delay']], df['day'])"
    graph_of({"t.csv": table().to_csv(index=False), "fit.ipynb": notebook(code)})
    assert explore_table("t", steps=1, graph="lake").focus == ["day"]
    assert explore_table(table(), steps=1).focus != ["day"]


def test_the_command_writes_its_files_without_torch(tmp_path):
    table().to_csv(tmp_path / "t.csv", index=False)
    without_torch = "import sys; sys.modules['torch'] = None; from lids.cli import main; main()"
    command = [sys.executable, "-c", without_torch, "explore", "t.csv", "--focus", "delay"]
    done = subprocess.run([*command, "--steps", "3"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith("1. delay averages")
    assert len(json.loads((tmp_path / "t-exploration" / "t.json").read_text())["steps"]) == 3
    done = subprocess.run([*command, "--train"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "pip install '.[train]'" in done.stderr
    assert run_lids("explore", "t.csv", "--save").returncode == 2
