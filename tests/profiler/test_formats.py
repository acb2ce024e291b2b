"""Formats that only a whole column can settle: strays, codes, ledgers, short years and clocks."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lids
from lids.catalog.resolve import HeldReader
from lids.profiler import summary
from lids.profiler.profiling import profile_table
from lids.tables.cells import find_strays, parse_cells
from lids.tables.readers.base import Batch

MEASURED = [f"{n * 37 % 991 / 8}" for n in range(200)]
COUNTED = [f"{n * 37 % 991}" for n in range(200)]
DAYS = [date(2024, 1, 1) + timedelta(n) for n in range(120)]
ISO = [f"{day}" for day in DAYS]


def profile(cells, name="x", size=10**6, declared=None):
    pieces = (cells[start : start + size] for start in range(0, len(cells), size))
    held = [Batch(len(piece), {name: pa.array(piece)}) for piece in pieces]
    return profile_table(HeldReader(columns=[name], held=held), declared and {name: declared})


def values(cells, name="x", declared=None):
    (column,) = profile(cells, name, declared=declared).columns
    return parse_cells(pa.array(cells), column.format).to_pylist()


COLUMNS = [
    ("x", [*MEASURED, "(X)", "(X)", "<1", "12,5"], "float", 4),
    ("x", [*COUNTED[:9], "tbd"], "int", 1),
    ("x", [*COUNTED, *["Not Available"] * 120], "int", 120),
    ("x", [*MEASURED, *["<0.5", "<0.1", "<1", "<2"] * 15], "float", 60),
    ("x", [*[f"{n}%" for n in range(90)], "$5"], "float", 1),
    ("x", [*"12345" * 40, *["no answer"] * 4], "int", 4),
    ("x", [*ISO, "2024-02-30", "45322"], "date", 2),
    ("x", [*ISO, *["0000-00-00", "TBD"] * 20], "date", 40),
    ("x", [*["yes", "no"] * 100, "ys"], "boolean", 1),
    ("x", [*[f"08:{n:02}" for n in range(60)], "closed"], "int", 1),
    ("x", [*MEASURED, "05.3", "12E3"], "float", 0),
    ("x", ["2.5", "2.50", "3.75", "4.05", "2.5"], "float", 0),
    ("x", [*COUNTED, "R1043"], "string", 0),
    ("x", [*COUNTED, "85123A"], "string", 0),
    ("x", [*COUNTED, "00417"], "string", 0),
    ("x", [*COUNTED, "10E100"], "string", 0),
    ("x", [*MEASURED, "V57", "V58", "E909"], "string", 0),
    ("x", [*COUNTED, "8,13", "2,7,8", "1,2,3", "4,10,14"], "string", 0),
    ("customer_id", [*COUNTED, "guest"], "string", 0),
    ("x", [*map(str, range(1, 23)), "X"] * 9, "string", 0),
    ("x", [*"000000112" * 20, *["3+"] * 7], "string", 0),
    ("x", [*["yes", "no"] * 100, *["maybe"] * 9], "string", 0),
    ("x", [*ISO, *(f"{day}x" for day in ISO[:6])], "string", 0),
    ("x", ["3.1", "3.9", "3.10", "3.11"] * 5, "string", 0),
    ("icd9", ["250.0", "250.00", "401.9"], "string", 0),
    ("x", [f"{n}.{end}" for n in range(9) for end in ("0", "00", "01", "2", "20")], "string", 0),
    ("x", [f"{year}-{year % 100 + 1:02}" for year in range(2000, 2013)], "string", 0),
    ("x", [f"{n} m" for n in range(30)], "string", 0),
    ("x", [f"{n} s" for n in range(30)], "string", 0),
    ("x", [f"({n})" for n in range(1, 30)], "string", 0),
    ("x", [f"{day:%b-%d}" for day in DAYS], "string", 0),
]


@pytest.mark.parametrize(("name", "cells", "type", "strays"), COLUMNS)
def test_stray_cells_leave_the_type_and_codes_stay_text(name, cells, type, strays):
    (column,) = profile(cells, name).columns
    assert (column.type, column.strays, column.missing) == (type, strays, strays)
    rows, written = find_strays(pa.array(cells), column.format)
    assert (len(rows), written.to_pylist()) == (strays, [cells[row] for row in rows])
    assert parse_cells(pa.array(cells), column.format).null_count == strays


@settings(max_examples=60, deadline=None)
@given(st.sampled_from(COLUMNS), st.integers(0, 99), st.integers(7, 150))
def test_a_profile_does_not_depend_on_where_batches_end(case, seed, size):
    name, cells, *_ = case
    shuffled = np.random.default_rng(seed).permutation(cells).tolist()
    whole, cut = profile(cells, name), profile(shuffled, name, size)
    for field in ("format", "missing", "strays", "distinct", "maximum", "stored_sketch"):
        assert getattr(cut.columns[0], field) == getattr(whole.columns[0], field)
    assert cut.warnings == whole.warnings


def test_strays_are_counted_exactly_in_a_column_too_varied_to_hold(monkeypatch):
    monkeypatch.setattr(summary, "BUDGET_BYTES", 1 << 15)
    cells = [f"{n}.5" if n % 997 else "(X)" for n in range(20_000)]
    (column,) = profile(cells, size=3000).columns
    assert (column.type, column.strays, column.maximum) == ("float", 21, 19_999.5)


def test_the_caller_is_told_the_cells_and_the_graph_only_their_number(graph_of, tmp_path):
    graph = graph_of({"t.csv": "\n".join(["kg", *MEASURED, *["see Dr Who"] * 6, "5"])})
    with pytest.warns(lids.LidsWarning, match="6 stray cells.*see Dr Who"):
        assert lids.read_table(tmp_path / "lake/t.csv")["kg"].isna().sum() == 6
    assert graph.query("SELECT ?n { ?c data:hasStrayValueCount ?n }")["n"].tolist() == [6]
    assert graph.query('SELECT ?o { ?s ?p ?o FILTER(CONTAINS(STR(?o), "Dr Who")) }').empty


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["(1,200.50)", "3.25"], [-1200.5, 3.25]),
        (["($5.00)", "$ (6.00)", "$7", "$ -"], [-5, -6, 7, 0]),
        (["1.200,50-", "3,25+", "4,00"], [-1200.5, 3.25, 4]),
        (["- €5,5", "+ €6,5", "€-7,5", "8,5 €"], [-5.5, 6.5, -7.5, 8.5]),
        (["(2.5%)", "50%"], [-0.025, 0.5]),
        (["10.50 DR", "20.50 CR"], [-10.5, 20.5]),
        (["10.50", "20.50CR"], [10.5, -20.5]),
        ([*COUNTED, "(1)"], [*map(int, COUNTED), None]),
        (["1.5*", "2.5 (p)", "3 be", "4[1]", "5", ":", "---"], [1.5, 2.5, 3, 4, 5, None, None]),
        (["950", "10.7K", "3M"], [950, 10_700, 3_000_000]),
        (["06:00", "18:30:15.5"], [21_600, 66_615.5]),
        (["12:05 AM", "12:05 pm", "1:00 p.m."], [300, 43_500, 46_800]),
        (["59:30", "1:02:03", "61:00"], [3570, 3723, 3660]),
        (["1 day, 2:00:00", "-1 days +23:00:00", "-0:00:05"], [93_600, -3600, -5]),
        (["1h 30m", "45 min", "PT1M5S", "2 hours"], [5400, 2700, 65, 7200]),
        ([timedelta(days=2), timedelta(seconds=1.5)], [172_800, 1.5]),
        ([time(6), time(0, 0, 1)], [21_600, 1]),
    ],
)  # fmt: skip
def test_numbers_in_other_notations(cells, expected):
    assert values(cells) == expected


@pytest.mark.parametrize(
    "cell", ["Apr-2018", "April 2018", "Apr2018", "2018-Apr", "2018M04", "04/2018", "2018-Q2"]
)
def test_a_month_or_a_quarter_is_its_first_day(cell):
    assert values([cell]) == [datetime(2018, 4, 1)]


@pytest.mark.parametrize(
    ("name", "years", "layout"),
    [
        ("x", range(1940, 1999), "%m/%d/%y"),
        ("x", range(1915, 1999), "%d.%m.%y"),
        ("x", range(1985, 2021), "%d-%b-%y"),
        ("x", range(1950, 2011), "%b-%y"),
        ("x", range(1995, 2004), "%y/%m/%d %H:%M"),
        ("birth date", range(1920, 1956), "%d/%m/%y"),
        ("maturity", range(2020, 2056), "%d/%m/%y"),
    ],
)
def test_two_digit_years_are_settled_by_the_column(name, years, layout):
    days = [datetime(year, 3, 25 if "%d" in layout else 1) for year in years]
    assert values([f"{day:{layout}}" for day in days], name) == days


def test_the_field_that_runs_to_31_is_the_day():
    assert values([f"{day:%y-%m-%d}" for day in DAYS])[-1].date() == DAYS[-1]
    firsts = pd.date_range("2001-01-01", "2024-12-01", freq="MS")
    assert values([*firsts.strftime("%d.%m.%y")]) == [*firsts]


@pytest.mark.parametrize(
    ("cells", "declared", "last"),
    [
        ([f"25/03/{year}" for year in range(10, 56)], "19xx", datetime(1955, 3, 25)),
        ([f"{day:%y-%m-%d}" for day in DAYS[:10]], "year-first", datetime(2024, 1, 10)),
    ],
)
def test_years_that_the_column_cannot_settle_are_ambiguous(cells, declared, last):
    found = profile(cells)
    assert (found.columns[0].maximum, values(cells)) == (None, cells)
    assert declared in found.warnings[0]
    assert values(cells, declared=declared)[-1] == last


@pytest.mark.parametrize(
    ("others", "numbers", "missing"),
    [
        (["EMEA", "Oceania"], "NA", 0),
        (["AFR", "ASIA"], "", 0),
        (["AFR", "ASIA"], "NA", 1),
        (["Paris", "Rome"], "", 1),
    ],
)
def test_na_may_be_a_region(others, numbers, missing):
    frame = pd.DataFrame({"area": ["NA", *others], "size": ["5", "7", numbers]})
    assert lids.profile(frame)["missing"][0] == missing


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Europe/Berlin", "America/St_Johns", "UTC"])
def test_times_stay_local(zone, tmp_path):
    times = pd.Series(pd.date_range("2024-01-01 00:30", periods=60, freq="97h", tz=zone))
    frame = pd.DataFrame({"seen": times.mask(times.index == 3), "n": np.arange(60) % 7})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    read = lids.read_table(path)
    assert [*map(str, read["seen"])] == [*map(str, frame["seen"])]
    preparer = lids.Preparer().fit(path)
    features = preparer.transform(path)
    assert features["seen.hour"].corr(frame["seen"].dt.hour) == pytest.approx(1)
    for same in (frame, read):
        pd.testing.assert_frame_equal(lids.Preparer().fit_transform(same), features)
        pd.testing.assert_frame_equal(preparer.transform(same), features)


def test_a_columns_own_small_numbers_count_before_its_neighbours_decimal_commas():
    amounts = [f"{n * 137:,}" for n in range(40)]
    table = pd.DataFrame({"amount": amounts, "litres": amounts[20:] * 2, "rate": ["1,5"] * 40})
    read = lids.read_table(table)
    assert (read["amount"].max(), read["litres"].max()) == (5343, 5.343)
