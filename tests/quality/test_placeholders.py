import numpy as np
import pandas as pd
import pytest

from lids.catalog.resolve import open_table
from lids.quality.placeholders import find_placeholders

RNG = np.random.default_rng(0)
AROUND_80 = RNG.normal(80, 10, 400).round()
SKEWED = RNG.lognormal(3, 1.5, 400).round(1)


def found(name, values):
    opened = open_table(pd.DataFrame({name: values}))
    each = find_placeholders(opened.columns[0], opened.frame[name])
    return {value: severity for value, severity in each if severity != "note"}


@pytest.mark.parametrize(
    ("name", "values", "added", "expected"),
    [
        ("x", AROUND_80, [-999] * 3 + [9999], {-999: "error", 9999: "error"}),
        ("x", AROUND_80 - 80, [-99.9] * 3, {-99.9: "error"}),
        ("x", AROUND_80, [-1] * 3, {-1: "error"}),
        ("x", AROUND_80, [0] * 4, {0: "warning"}),
        ("BloodPressure", AROUND_80, [0] * 90, {0: "error"}),
        ("garage", AROUND_80, [0] * 90, {}),
        ("x", SKEWED, [0] * 4, {}),
        ("x", RNG.poisson(9, 400), [0] * 4, {}),
        ("x", RNG.integers(-1, 2, 400), [], {}),
        ("score", RNG.integers(40, 99, 400), [99] * 9, {}),
        ("price", RNG.integers(1, 50, 400) * 10 - 1, [999] * 9, {}),
    ],
)
def test_numbers(name, values, added, expected):
    assert found(name, np.append(values, added)) == expected


def test_a_customary_date_counts_only_where_it_stands_apart():
    recent = [*pd.date_range("2020-01-01", periods=99), pd.Timestamp("1970-01-01")]
    assert found("day", recent) == {pd.Timestamp("1970-01-01"): "error"}
    assert found("day", pd.date_range("1969-10-01", periods=200)) == {}
