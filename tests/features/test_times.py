"""When rows and columns are taken to be known."""

import numpy as np
import pandas as pd
import pytest

import lids
from tests.features.shop import write_database

pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")
SIZE = 120
TIMES = pd.Series(pd.date_range("2021-01-01", periods=SIZE, freq="7D"))
LATER = TIMES + pd.Timedelta(days=20)
AT = pd.Timestamp("2022-01-01")
ROWS = pd.DataFrame({"user_id": range(1, 8), "at": AT})
USERS = pd.Series(np.arange(SIZE) ** 2 % 11 % 7 + 1)
AMOUNTS = pd.Series(np.arange(SIZE) * 1.5)
IS_OPEN = np.arange(SIZE) % 4 == 0

# A child table's columns beside `amount`, and when its amounts are known.
CHILDREN = {
    "unix": ({"timestamp": (TIMES - pd.Timestamp(0)).dt.total_seconds().astype(int)}, TIMES),
    "millis": ({"ts": (TIMES - pd.Timestamp(0)).dt.total_seconds().astype(int) * 1000}, TIMES),
    "digits": ({"date_key": TIMES.dt.strftime("%Y%m%d").astype(int)}, TIMES),
    "parts": ({"year": TIMES.dt.year, "month": TIMES.dt.month, "day": TIMES.dt.day}, TIMES),
    "seasons": ({"yearID": TIMES.dt.year}, TIMES),
    "zoned": ({"seen": TIMES.dt.strftime("%Y-%m-%dT22:00:00-05:00")}, TIMES + pd.Timedelta("27h")),
    "claims": ({"incident_date": TIMES, "reported_date": LATER}, LATER),
    "trips": ({"start_time": TIMES, "end_time": LATER}, LATER),
    "bills": ({"due_date": LATER, "issued": TIMES}, TIMES),
    "posts": ({"created_at": TIMES, "updated_at": LATER}, LATER),
    "copies": ({"sold": TIMES, "updated_at": pd.Timestamp("2030-01-01")}, TIMES),
    "refunds": ({"closed": LATER.mask(IS_OPEN)}, LATER.mask(IS_OPEN)),
}


def database_of(path, tables):
    def create(name, table):
        key = "PRIMARY KEY" if name == "users" else "REFERENCES users"
        others = "".join(f', "{column}"' for column in table.columns[1:])
        return f"CREATE TABLE {name} (user_id INTEGER {key}{others});"

    return write_database(path, tables, "".join(create(*each) for each in tables.items()))


def child(**columns):
    return pd.DataFrame({"user_id": USERS, **columns})


def users(**columns):
    return pd.DataFrame({"user_id": range(1, 8), **columns})


def mean_before(known, values=AMOUNTS):
    return values[known < AT].groupby(USERS).mean().reindex(range(1, 8)).to_numpy()


def test_times_in_any_form_keep_the_future_out(tmp_path):
    factors = {name: number + 1 for number, name in enumerate(CHILDREN)}  # so that none repeats
    tables = {
        n: child(**columns, amount=AMOUNTS * factors[n]) for n, (columns, _) in CHILDREN.items()
    }
    path = database_of(tmp_path / "db.sqlite", {"users": users(), **tables})
    found = lids.build_features(path, "users", ROWS, "at", max_features=60, jobs=0)
    for name, (_, known) in CHILDREN.items():
        mean = next(column for column in found if column.startswith(f"mean({name}.amount)"))
        assert "last" not in mean
        np.testing.assert_allclose(found[mean], mean_before(known) * factors[name], err_msg=name)


def test_columns_that_go_with_a_later_time_wait_for_it(tmp_path):
    tickets = child(
        opened=TIMES,
        escalated=LATER.mask(IS_OPEN),
        escalation_level=np.arange(SIZE) % 3,
        expert=pd.Series(np.arange(SIZE) % 5).mask(IS_OPEN),
        queue=np.where(IS_OPEN, "first line", "second line"),
        fee=np.where(IS_OPEN, 0, AMOUNTS + 1),
        words=AMOUNTS,
    )
    people = users(
        height=np.arange(7) + 170.5,
        churned=TIMES[:70:10].mask(np.arange(7) < 3).to_numpy(),
        churn_reason=list("abababa"),
        last_order_date=LATER[:7],
        last_order_total=np.arange(7) + 0.5,
    )
    path = database_of(tmp_path / "db.sqlite", {"users": people, "tickets": tickets})
    with pytest.warns(lids.LidsWarning, match=r"Left out.*users \(last_order_date, last_order_t"):
        plan = lids.plan_features(path, "users", ROWS, "at", jobs=0)
    known = plan.times.dropna().set_index("column")["known"].to_dict()
    assert known == {
        **dict.fromkeys(["escalated", "escalation_level", "expert"], "tickets.escalated"),
        **dict.fromkeys(["queue", "fee"], "tickets.escalated"),
        **dict.fromkeys(["churned", "churn_reason"], "users.churned"),
        **dict.fromkeys(["last_order_date", "last_order_total"], "never"),
    }
    assert plan.apply(ROWS)["churn_reason"].notna().tolist() == [0, 0, 0, 1, 1, 1, 0]

    times = {"tickets::words": "escalated", "tickets::fee": None}
    found = lids.build_features(path, "users", ROWS, "at", times=times)
    np.testing.assert_allclose(
        found["mean(tickets.words) by escalated"], mean_before(tickets["escalated"])
    )
    np.testing.assert_allclose(found["mean(tickets.fee)"], mean_before(TIMES, tickets["fee"]))


def test_timeless_tables_are_named_until_the_user_names_their_times(tmp_path, recwarn):
    tables = {"users": users(), "crops": child(vintage=TIMES.dt.year, amount=AMOUNTS)}
    path = database_of(tmp_path / "db.sqlite", tables)
    with pytest.warns(lids.LidsWarning, match="timeless, and used whole: crops, users"):
        lids.build_features(path, "users", ROWS, "at", jobs=0)
    recwarn.clear()
    found = lids.build_features(
        path, "users", ROWS, "at", times={"crops": "vintage", "users": None}
    )
    np.testing.assert_allclose(found["mean(crops.amount)"], mean_before(TIMES))
    assert not [each for each in recwarn if "timeless" in str(each.message)]
    with pytest.raises(lids.LidsError, match=r"crops\.amount does not hold times"):
        lids.build_features(path, "users", ROWS, "at", times={"crops": "amount"})


def test_the_shop_says_what_it_assumed(shop):
    assert "timeless, and used whole: products, regions." in shop.warned
    assert "lines by orders.placed" in shop.warned
    assert not any("last_login" in name for name in shop.features)


def test_dates_that_read_either_way_are_refused_until_declared(tmp_path):
    days = [f"{1 + n % 12:02}/{1 + n // 12:02}/2021" for n in range(SIZE)]
    tables = {"users": users(), "visits": child(day=days, amount=AMOUNTS)}
    path, rows = database_of(tmp_path / "db.sqlite", tables), ROWS.assign(at="2021-06-01")
    with pytest.raises(lids.LidsError, match=r"visits\.day could have the day or the month first"):
        lids.build_features(path, "users", rows, "at", jobs=0)
    found = lids.build_features(path, "users", rows, "at", types={"day": "day-first"}, jobs=0)
    assert found["count(visits)"].sum() == 5 * 12


def test_a_table_may_hold_its_own_cut_off_times(tmp_path):
    cutoffs = TIMES[40:110:10].to_numpy()
    tables = {
        "users": users(cutoff=cutoffs),
        "visits": child(seen=TIMES),
        "tags": child(amount=AMOUNTS),
    }
    path = database_of(tmp_path / "db.sqlite", tables)
    found = lids.build_features(path, "users", at="cutoff", jobs=0)
    expected = [((user + 1 == USERS) & (at > TIMES)).sum() for user, at in enumerate(cutoffs)]
    assert found["count(visits)"].tolist() == expected
    assert found["count(tags)"].sum() == SIZE


@pytest.mark.parametrize(
    ("zone", "at_zone", "hours"),
    [("Asia/Tokyo", None, 24), ("Asia/Tokyo", "UTC", 33), (None, "America/New_York", 24)],
)
def test_a_time_without_a_zone_is_read_in_the_way_that_uses_less(tmp_path, zone, at_zone, hours):
    seen = pd.date_range("2021-12-31", periods=SIZE, freq="h", tz=zone)
    child(seen=seen).to_parquet(tmp_path / "visits.parquet")
    users().to_parquet(tmp_path / "users.parquet")
    lids.confirm_key(tmp_path, "visits", "user_id", "users", "user_id", jobs=0)
    found = lids.build_features(tmp_path, "users", ROWS.assign(at=AT.tz_localize(at_zone)), "at")
    assert found["count(visits)"].sum() == hours


def test_a_time_before_the_parents_does_not_date_a_row_alone(tmp_path):
    schema = """CREATE TABLE users (user_id INTEGER PRIMARY KEY);
    CREATE TABLE auctions (id INTEGER PRIMARY KEY, held TEXT);
    CREATE TABLE bids (user_id REFERENCES users, auction REFERENCES auctions, model_year, amount)"""
    tables = {
        "users": users(),
        "auctions": pd.DataFrame({"id": range(SIZE), "held": TIMES}),
        "bids": child(auction=range(SIZE), model_year=1990 + USERS, amount=AMOUNTS),
    }
    path = write_database(tmp_path / "db.sqlite", tables, schema)
    found = lids.build_features(path, "users", ROWS, "at", max_features=20, jobs=0)
    np.testing.assert_allclose(found["mean(bids.amount)"], mean_before(TIMES))


def test_an_amount_per_year_is_no_year(tmp_path):
    rents = child(rent_per_year=(AMOUNTS * 14 + 400).astype(int), amount=AMOUNTS**2)
    path = database_of(tmp_path / "db.sqlite", {"users": users(), "leases": rents})
    found = lids.build_features(path, "users", ROWS, "at", jobs=0)
    whole = mean_before(TIMES - pd.DateOffset(years=9), AMOUNTS**2)
    np.testing.assert_allclose(found["mean(leases.amount)"], whole)
