"""Nothing from a cut-off time on changes a feature."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import lids
from tests.features.shop import START, make_shop, rows_at, write_database

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")


def future_cells(tables, time):
    """Yield each table's columns with the rows in which they were not known before `time`."""
    orders, today = tables["orders"], time.normalize()
    late = orders["placed"] >= time
    yield "orders", orders.columns[1:], late
    yield "orders", ["delivered", "rating", "status"], ~late & (orders["delivered"] >= today)
    yield (
        "lines",
        tables["lines"].columns,
        tables["lines"]["order_id"].isin(orders["order_id"][late]),
    )
    yield "stores", ["area", "opened"], tables["stores"]["opened"] >= today
    customers = tables["customers"]
    yield "customers", customers.columns[1:], customers["signed_up"] >= today
    yield "customers", ["last_login"], customers["last_login"].notna()
    yield "audits", tables["audits"].columns, tables["audits"]["month"] >= time.month


def shuffle_from(tables, time, seed):
    """Shuffle each column by itself, keys and times too, and scale the measures."""
    draw, changed = np.random.default_rng(seed), {name: t.copy() for name, t in tables.items()}
    for name, columns, rows in future_cells(tables, time):
        for column in columns:
            cells = draw.permutation(tables[name].loc[rows, column].to_numpy(copy=True))
            is_measure = column in ("total", "area", "budget", "score", "quantity")
            changed[name].loc[rows, column] = cells * 3 if is_measure else cells
    return changed


@settings(max_examples=2, phases=[Phase.generate])
@given(seed=st.integers(1, 1000), hours=st.integers(100 * 24, 300 * 24))
def test_shuffling_the_future_changes_no_feature(tmp_path_factory, seed, hours):
    time, tables = START + pd.Timedelta(hours=hours), make_shop(seed)
    rows = rows_at(time - pd.Timedelta(days=40), time)
    before, after = (
        lids.build_features(
            write_database(tmp_path_factory.mktemp("db") / "shop.sqlite", each),
            *("customers", rows, "at"),
            jobs=0,
        )
        for each in (tables, shuffle_from(tables, time, seed))
    )
    assert before.shape[1] > 100
    pd.testing.assert_frame_equal(before, after, rtol=1e-12)


def test_later_rows_change_and_earlier_ones_do_not(shop, tmp_path):
    time = pd.Timestamp("2024-06-15 13:00")
    path = write_database(tmp_path / "changed.sqlite", shuffle_from(shop.tables, time, 0))
    after = lids.build_features(path, "customers", shop.rows, "at", max_features=400, jobs=0)
    names, is_early = after.columns.intersection(shop.features.columns), shop.rows["at"] <= time
    assert len(names) > 0.95 * shop.features.shape[1]
    pd.testing.assert_frame_equal(after.loc[is_early, names], shop.features.loc[is_early, names])
    assert not after["max(orders.total)"].equals(shop.features["max(orders.total)"])


def test_a_plan_gives_the_same_on_the_database_as_it_was(shop, tmp_path):
    time, tables = pd.Timestamp("2024-05-01"), {n: t.copy() for n, t in shop.tables.items()}
    for name, columns, rows in reversed(list(future_cells(shop.tables, time))):
        if len(columns) < len(tables[name].columns) - 1:
            tables[name].loc[rows, columns] = None
        else:
            tables[name] = tables[name][~rows]
    path = write_database(tmp_path / "then.sqlite", tables)
    then = lids.FeaturePlan(shop.plan._plan, path, {"jobs": 0}).apply(rows_at(time))
    pd.testing.assert_frame_equal(then, shop.features[:30], check_dtype=False)
