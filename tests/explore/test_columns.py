import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lids.catalog.resolve import open_table
from lids.explore.table import ExploredTable
from lids.explore.variables import encode


def encoded(cells, name="x"):
    source = ExploredTable.from_table(open_table(pd.DataFrame({name: cells})))
    return encode(source.columns[0], source.frame[name])


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("age", np.arange(500) % 70, "continuous"),
        ("rooms", np.arange(500) % 6, "ordinal"),
        ("won", np.arange(500) % 2, "category"),
        ("customerId", np.arange(500) % 70, "code"),
        ("number of rooms", np.arange(500) % 70, "continuous"),
        ("row", np.arange(500), "code"),
        ("year", np.arange(1900, 2000), "continuous"),
        ("title", [f"t{n}" for n in range(500)], "text"),
    ],
)
def test_kinds(name, cells, kind):
    assert encoded(cells, name).kind == kind


def test_bins_are_round_and_a_value_that_most_share_has_its_own():
    assert list(encoded(np.arange(500) % 62 + 18).levels[:2]) == ["under 20", "20 to 29"]
    fees = np.random.default_rng(0).exponential(300, 500).astype(int) + 1
    column = encoded([*[0] * 2000, *fees])
    assert (column.levels[0], column.sizes[0]) == ("0", 2000) and len(column.levels) > 4


@pytest.mark.parametrize(("step", "period"), [("min", "h"), ("h", "D"), ("D", "M"), ("W", "Y")])
def test_dates_are_binned_by_their_span(step, period):
    assert encoded(pd.date_range("2020-01-01", periods=500, freq=step)).period == period


@given(st.lists(st.floats(allow_infinity=False), min_size=12, max_size=80))
def test_bins_agree_with_pandas(numbers):
    column = encoded(numbers)
    if column and column.edges:
        edges = [-np.inf, *column.edges, np.inf]
        cut = pd.cut(pd.Series(numbers), edges, labels=list(column.levels), right=False)
        assert cut.cat.codes.tolist() == column.codes.tolist()
