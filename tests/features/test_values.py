"""Each kind of feature beside a plain loop over the rows."""

import numpy as np
import pandas as pd
import pytest

import lids

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")
DAY = pd.Timedelta(days=1)


class Past:
    """What was known of one customer at one time."""

    def __init__(self, tables, customer, at):
        orders, stores, audits = tables["orders"], tables["stores"], tables["audits"]
        self.at, today = at, at.normalize()
        own = tables["customers"].iloc[customer - 1]
        self.own = own if own["signed_up"] < today else pd.Series(np.nan, own.index)
        self.orders = orders[(orders["customer_id"] == customer) & (orders["placed"] < at)]
        self.delivered = self.orders[self.orders["delivered"] < today]
        self.lines = tables["lines"].merge(self.orders).merge(tables["products"])
        self.stores = self.orders.merge(stores[stores["opened"] < today])
        self.last = self.orders[self.orders["placed"] == self.orders["placed"].max()]
        store = self.last["store_id"].min()
        is_open = store in set(stores["store_id"][stores["opened"] < today])
        self.audits = audits[(audits["store_id"] == store) & (audits["month"] < at.month) & is_open]
        self.population = tables["regions"].set_index("region_id")["population"]

    def within(self, days):
        return self.orders[self.orders["placed"] >= self.at - days * DAY]

    def days_since(self, time):
        return np.nan if pd.isna(time) else (self.at - time) / DAY


DEFINITIONS = {
    "budget": lambda p: p.own["budget"],
    "days_since(signed_up)": lambda p: p.days_since(p.own["signed_up"]),
    "regions.population": lambda p: p.population.get(p.own["region_id"], np.nan),
    "count(orders)": lambda p: len(p.orders),
    "count(orders) in last 30 days": lambda p: len(p.within(30)),
    "days_since_last(orders)": lambda p: p.days_since(p.orders["placed"].max()),
    "days_since_first(orders)": lambda p: p.days_since(p.orders["placed"].min()),
    "sum(orders.total) in last 90 days": lambda p: p.within(90)["total"].sum(),
    "mean(orders.coupon)": lambda p: p.orders["coupon"].mean(),
    "min(orders.total)": lambda p: p.orders["total"].min(),
    "max(orders.total)": lambda p: p.orders["total"].max(),
    "latest(orders.total)": lambda p: p.last["total"].mean(),
    "share(orders.channel = 'web')": lambda p: (p.orders["channel"] == "web").mean(),
    'share(orders.channel = "o\'clock")': lambda p: (p.orders["channel"] == "o'clock").mean(),
    "share_missing(orders.coupon)": lambda p: p.orders["coupon"].isna().mean(),
    "count(orders) by delivered": lambda p: len(p.delivered),
    "mean(orders.rating) by delivered": lambda p: p.delivered["rating"].mean(),
    "mean(days_until(orders.delivered))": lambda p: (
        (p.delivered["delivered"] - p.delivered["placed"]) / DAY
    ).mean(),
    "mean(orders.stores.area)": lambda p: p.stores["area"].mean(),
    "sum(orders.lines.quantity)": lambda p: p.lines["quantity"].sum(),
    "distinct(orders.lines.product_id)": lambda p: p.lines["product_id"].nunique(),
    "mean(orders.lines.products.price)": lambda p: p.lines["price"].mean(),
    "mean(latest(orders).stores.audits.score)": lambda p: p.audits["score"].mean(),
}


def test_each_name_is_its_definition(shop):
    for row in range(0, len(shop.rows), 2):
        past = Past(shop.tables, *shop.rows.iloc[row])
        expected = {name: define(past) for name, define in DEFINITIONS.items()}
        found = shop.features[list(DEFINITIONS)].iloc[row].to_dict()
        assert found == pytest.approx(expected, nan_ok=True)


def test_no_feature_is_constant_or_repeated(shop):
    features = shop.features.drop(columns=["customer_id", "at"])
    assert features.nunique().min() > 1
    assert not features.T.duplicated().any()
    assert not any(set(name) & set("[]<,:{}") for name in features)


def test_rows_keep_their_order_and_index_and_may_be_new_or_repeated(shop):
    rows = pd.DataFrame(
        {
            "customer_id": [7, 999, 3, 7, 3],
            "at": pd.to_datetime(["2024-09-01", "2024-09-01", "2024-05-01", "2024-09-01", None]),
            "label": 1,
        },
        index=list("edcba"),
    )
    found = lids.build_features(shop.path, "customers", rows, "at", max_features=12)
    assert found.shape == (5, 14)
    pd.testing.assert_frame_equal(found.iloc[:, :2], rows.iloc[:, :2])
    counts = shop.features["count(orders)"]
    np.testing.assert_equal(
        found["count(orders)"].to_numpy(), [counts[66], 0, counts[2], counts[66], np.nan]
    )


def test_without_times_all_rows_count_and_no_row_is_its_own_sibling(shop):
    found, orders = lids.build_features(shop.path, "customers"), shop.tables["orders"]
    assert found["customer_id"].tolist() == list(range(1, 31))
    expected = orders.groupby("customer_id")["rating"].mean().reindex(range(1, 31))
    np.testing.assert_allclose(found["mean(orders.rating)"], expected)
    assert not any("regions.customers" in name for name in found)


def test_a_row_at_its_own_time_sees_only_earlier_ones(shop):
    orders = shop.tables["orders"].merge(shop.tables["customers"], how="left")
    plan = lids.plan_features(shop.path, "orders", at="placed", exclude="coupon", max_features=60)
    found = plan.apply()
    earlier = orders.groupby("customer_id")["placed"].rank(method="min") - 1
    is_known = orders["signed_up"] < orders["placed"].dt.normalize()
    np.testing.assert_equal(
        found["count(customers.orders)"].to_numpy(), earlier.where(is_known).to_numpy()
    )
    assert found["total"].equals(orders["total"])
    assert {"rating", "status", "count(lines)"}.isdisjoint(found.columns)
    assert not any("coupon" in name for name in found)
    some = plan.apply(orders[["order_id"]].iloc[[9, 4]])
    pd.testing.assert_frame_equal(some, found.iloc[[9, 4]], check_dtype=False)


def test_only_the_keys_of_a_row_are_used_at_its_time_and_nothing_before(shop):
    orders = shop.tables["orders"]
    rows = orders[["order_id"]].assign(at=orders["placed"])
    found = lids.build_features(shop.path, "orders", rows, "at", max_features=20)
    assert "count(customers.orders)" in found and "total" not in found
    with pytest.warns(lids.LidsWarning, match="100% of the rows .* were not yet known"):
        found = lids.build_features(shop.path, "orders", rows.assign(at=rows["at"] - DAY), "at")
    assert list(found) == ["order_id", "at"]
