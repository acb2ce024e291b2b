"""A table means the same as a path, a frame, a graph's table, and in exported code."""

import ast
import sys
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import lids
from lids.catalog.resolve import open_table
from lids.catalog.table import load_columns, load_tables
from lids.cli import lids as command
from lids.profiler.summary import Summary

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")

ROWS = 90
CODES = ("postcode", "section")  # pandas and polars would make numbers of them
DAYS = pd.date_range("2023-01-02", periods=400)
# Each writes whole numbers from 0 to 399 in some format.
FORMATS = {
    "plain": lambda n: f"{n / 8}",
    "whole": lambda n: f"{n % 40}",
    "comma": lambda n: f"{n / 4 + 1000:,.2f}".translate(str.maketrans(",.", ".,")),
    "percent": lambda n: f"{n / 4}%",
    "money": lambda n: f"£{n * 37:,}",
    "iso": lambda n: f"{DAYS[n]:%Y-%m-%d}",
    "american": lambda n: f"{DAYS[n]:%m/%d/%Y}",
    "british": lambda n: f"{DAYS[n]:%d/%m/%Y}",
    "consent": lambda n: ["No", "Yes"][n % 2],
    "truth": lambda n: ["false", "true"][n % 2],
    "flag": lambda n: f"{n % 2}",
    "colour": lambda n: ["red", " green", "blue "][n % 3],
    "postcode": lambda n: ["01234", "007", "94105", "60601"][n % 4],
    "strays": lambda n: "(X)" if n % 50 == 11 else f"{n / 8}",
    "ledger": lambda n: f"(${n * 9:,}.50)" if n % 3 else f"${n * 9:,}.25",
    "flagged": lambda n: f"{n + 300}" + ("" if n % 4 else " p"),
    "month": lambda n: f"{DAYS[n]:%b-%Y}",
    "issued": lambda n: f"{1 + n % 12}/{13 + n % 15}/{40 + n % 59}",
    "logged": lambda n: f"{DAYS[n]:%y-%m-%d}",
    "opens": lambda n: f"{1 + n % 12}:{n % 60:02} {'AP'[n % 7 % 2]}M",
    "wait": lambda n: f"{n // 7}:{n % 60:02}:00",
    "tokyo": lambda n: f"{DAYS[n]:%Y-%m-%d}T00:30:00+09:00",
    "berlin": lambda n: (DAYS[n] + pd.Timedelta(hours=n % 2)).tz_localize("CET").isoformat(),
    "section": lambda n: f"3.{1 + n % 12}",
}


def write_table(path, formats, token="", seed=0):
    random = np.random.default_rng(seed)
    drawn = random.permuted(np.tile(np.arange(ROWS) * 37 % 400, (len(formats), 1)), axis=1)
    table = pd.DataFrame({f: map(FORMATS[f], n) for f, n in zip(formats, drawn, strict=True)})
    table = table.mask(random.random(table.shape) < 0.06, token)
    table["outcome"] = (random.normal(size=ROWS) + 3 * (drawn[0] % 2) + drawn[0] / 50).round(2)
    table.to_csv(path, index=False)
    return path


def results(table, **graph):
    columns = open_table(table, *(lids.KnowledgeGraph(g).view() for g in graph.values())).columns
    advice = lids.recommend_cleaning_operations(table, "outcome", **graph)
    tour = lids.explore_table(table, focus="outcome", steps=2, **graph)
    return {
        "profile": [
            (c.name, c.type, c.role, c.missing, c.distinct, c.minimum, c.median, c.frequent)
            for c in columns
        ],
        "advice": advice[["Cleaning Operation", "Feature", "Confidence"]].to_numpy().tolist(),
        "findings": tour.findings["text"].tolist(),
    }


@settings(max_examples=5, phases=[Phase.generate])  # shrinking would take minutes
@given(
    st.lists(st.sampled_from(sorted(FORMATS)), min_size=4, unique=True),
    st.sampled_from(["", "N/A", "null"]),
    st.integers(0, 9),
)
def test_a_path_its_frames_and_its_graph_agree(tmp_path_factory, formats, token, seed):
    path = write_table(tmp_path_factory.mktemp("one") / "t.csv", formats, token, seed)
    graph = lids.KnowledgeGraph(path.parent.name)
    graph.ingest(path, jobs=0)
    expected, rows = results(path), lids.read_table(path)
    prepared = lids.Preparer().fit_transform(path)
    assert results(path, graph=graph.name) == expected
    for frame in (
        pd.read_csv(path, dtype=dict.fromkeys(CODES, str)),
        pl.read_csv(path, schema_overrides=dict.fromkeys(CODES, pl.String)),
    ):
        assert results(frame) == expected
        assert_frame_equal(lids.read_table(frame), rows)
        assert_frame_equal(lids.Preparer().fit_transform(frame), prepared)


def test_a_fit_holds_for_any_rows_however_they_come(tmp_path):
    path = write_table(tmp_path / "t.csv", FORMATS, "N/A")
    preparer = lids.Preparer().fit(path)
    whole, lines = preparer.transform(path), path.read_text().splitlines()
    assert_frame_equal(preparer.transform(lids.read_table(path)), whole)
    for row in range(0, ROWS, 9):
        (few := tmp_path / "few.csv").write_text("\n".join([lines[0], *lines[1 + row : 3 + row]]))
        for given_rows in (
            few,
            pd.read_csv(few, dtype={"section": str}),
            pl.read_csv(few, schema_overrides={"section": pl.String}),
        ):
            np.testing.assert_allclose(preparer.transform(given_rows), whole[row : row + 2])


def test_exported_code_reads_every_format_without_lids(tmp_path):
    path = write_table(tmp_path / "t.csv", FORMATS, "N/A")
    preparer, module = lids.Preparer().fit(path), {}
    with patch.dict(sys.modules, lids=None):
        exec(code := preparer.to_code(), module)
        by_code = module["pipeline"].fit_transform(
            pd.read_csv(path, dtype=dict.fromkeys(CODES, str))
        )
    assert_frame_equal(by_code.astype(float), preparer.transform(path))
    # The code is quoted from several modules, whose names must not clash.
    body = ast.parse(code).body
    names = [getattr(each, "name", None) or ast.unparse(each).split(" =")[0] for each in body]
    assert len(names) == len(set(names))


def test_a_stored_column_is_the_column_that_was_profiled(graph_of, tmp_path):
    view = graph_of({"t.csv": write_table(tmp_path / "t.csv", FORMATS, "-").read_text()}).view()
    stored = {c.name: c for c in load_columns(view, load_tables(view))}
    assert (stored["percent"].format.unit, stored["money"].format.unit) == ("%", "£")
    assert stored["comma"].format.decimal_mark == "decimal-comma"
    assert stored["american"].format.date_order == "month-first"
    assert stored["consent"].format.truth_words == ("No", "Yes")
    assert stored["colour"].format.missing_tokens == ("-",)
    assert [c.format for c in stored.values()] == [
        c.format for c in open_table(tmp_path / "t.csv").columns
    ]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("covid", np.random.default_rng(0).permutation(100_000)[:200], "quantity"),
        ("tweet", 2**60 + np.arange(200) * 7919, "identifier"),
        ("mobile", 2025550100 + np.arange(200) % 50 * 7919, "identifier"),
        ("liquid", np.arange(200) * 37 % 1009, "quantity"),
        ("amount paid", np.arange(200) * 37 % 1009, "quantity"),
        ("number of stores", np.arange(200) % 70, "quantity"),
        ("year", np.arange(1800, 2000), "quantity"),
        ("source code", (2000 / np.arange(1, 201)).astype(int) - 10, "quantity"),
        ("id_card_type", ["passport", "licence"] * 100, "code"),
        ("store", np.arange(200) % 9, "code"),
        ("depot", ["0123", "4567"] * 100, "code"),
        ("userid", np.arange(200) % 70, "identifier"),
        ("kennung", np.arange(200) + 500, "identifier"),
        ("born", DAYS[:200], "time"),
    ],
)
def test_roles(name, cells, role):
    assert lids.profile(pd.DataFrame({name: cells}))["role"][0] == role


def test_what_a_graph_was_told_holds_even_once_the_file_has_changed(graph_of, tmp_path):
    rows = [f"{n * 37 % 41 + 100},{n % 7}.5\n" for n in range(60)]
    graph = graph_of({"t.csv": "".join(["depot,kg\n", *rows])}, types={"depot": "string"})
    for content in (None, "".join(["depot,kg\n", *rows[:50]])):
        if content:
            (tmp_path / "lake/t.csv").write_text(content)
        advice = lids.recommend_transformation_operations(tmp_path / "lake/t.csv", graph=graph)
        assert {name for names in advice["Feature"] for name in names} == {"kg"}


@pytest.mark.parametrize("verb", ["profile", "prepare", "explore"])
def test_a_command_profiles_its_file_once(tmp_path, verb):
    path = write_table(tmp_path / "t.csv", ["plain", "colour", "iso"])
    out = {"prepare": ["--out", tmp_path / "o.csv"], "explore": ["--out", tmp_path, "--steps", 1]}
    with patch.object(Summary, "from_batch", wraps=Summary.from_batch) as summarise:
        done = CliRunner().invoke(command, map(str, [verb, path, *out.get(verb, [])]))
    assert (done.exit_code, summarise.call_count) == (0, 1)
