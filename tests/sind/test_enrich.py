import pandas as pd
import pytest

import lids
from lids.api import sind
from lids.errors import UnknownTableError


@pytest.fixture
def matches(folder_of):
    """Join keys onto parents along a confirmed key, and return how each went and to which row."""

    def join(keys, parents):
        children = pd.DataFrame({"n": range(len(keys)), "key": keys})
        folder = folder_of(
            {"c": children, "p": pd.DataFrame({"row": range(len(parents)), "key": parents})}
        )
        sind.confirm_key(folder, "c", "key", "p", "key", jobs=0)
        sind.reject_key(folder, "c", "n", "p", "row")
        joined = lids.enrich(folder, "c")
        return list(zip(joined["p._match"], joined["p.row"].fillna(-1), strict=True))

    return join


def test_rows_keep_their_number_order_and_types(shop, tables):
    orders = lids.enrich(shop, "orders", jobs=0)
    expected = tables["orders"].merge(tables["customers"], how="left")
    assert orders["order_id"].tolist() == expected["order_id"].tolist()
    assert orders["customers.email"].tolist() == expected["email"].tolist()
    assert [orders[name].dtype.kind for name in ("order_id", "total", "placed")] == ["i", "f", "M"]

    customers = lids.enrich(shop, "customers.csv")
    shown = customers.loc[[0, 1], ["city", "cities._match", "cities.name", "cities.founded"]]
    assert shown.to_numpy().tolist() == [
        ["Berln", "typo", "Berlin", 800],
        ["Hamburg", "exact", "Hamburg", 850],
    ]
    assert customers["cities.founded"].dtype == "Int64"
    assert lids.enrich(shop, "customers", follow_typos=False)["cities.name"].isna().sum() == 4

    shipments = lids.enrich(shop, "shipments")
    expected = tables["shipments"].merge(tables["order_lines"], how="left")
    assert shipments["order_lines.quantity"].tolist() == expected["quantity"].tolist()

    unmatched = lids.get_unmatched_rows(shop, "customers")
    assert unmatched[["_row", "_key", "_match", "city"]].to_numpy().tolist() == [
        [7, "customers(city) -> cities(name)", "absent", "Reykjavik"]
    ]
    assert lids.get_unmatched_rows(shop, "cities").empty
    with pytest.raises(UnknownTableError, match="The nearest are: orders"):
        lids.enrich(shop, "order")


def test_only_clear_typos_are_followed(matches):
    parents = ["Hamburg", "Homburg", "Stuttgart", "Bremen", "Bremen", "Dortmund"]
    keys = ["Stutgart", "Dortmnud", "Himburg", "Bremen", "Bremn", None, " HAMBURG", "Oslo"]
    assert matches(keys, parents) == [
        *[("typo", 2), ("typo", 5), ("ambiguous", -1), ("duplicated", -1), ("duplicated", -1)],
        *[("missing", -1), ("exact", 0), ("absent", -1)],
    ]


def test_numeric_ids_are_never_guessed(matches):
    big = 2**53
    found = matches([big + 1, big + 2, 123457, 123456], [big + 1, 123456, 999])
    assert found == [("exact", 0), ("absent", -1), ("absent", -1), ("exact", 1)]


def test_the_number_in_a_code_is_never_guessed(matches):
    parents = [f"CUST-{number:04}" for number in (*range(10, 30), 777)]
    found = matches(["CUST-0778", "CUST-0030", "CUTS-0017", "CUST-0011"], parents)
    assert [row for _, row in found] == [-1, -1, 7, 1]


def test_placeholders_and_spellings(lake):
    countries = "code;area;joined\nNA;825,6;23.04.1990\nDE;357,6;18.09.1973\nFR;n/a;24.10.1945\n"
    folder = lake({"countries.csv": countries, "trips.csv": "trip,country\n1,NA\n2,\n3,FR\n4,DE\n"})
    sind.confirm_key(folder, "trips", "country", "countries", "code", jobs=0)
    trips = lids.enrich(folder, "trips")
    assert trips["countries.area"].fillna(0).tolist() == [825.6, 0, 0, 357.6]
    assert trips["countries._match"].tolist() == ["exact", "missing", "exact", "exact"]
    assert trips.loc[0, "countries.joined"] == pd.Timestamp("1990-04-23")


def test_a_table_that_refers_to_itself(sqlite_of):
    schema = "create table staff (id integer primary key, name, boss references staff, photo blob)"
    rows = {"id": [1, 2, 3], "name": ["Ada", "Bo", 7], "boss": [None, 1, 2], "photo": [b"\xff"] * 3}
    staff = lids.enrich(sqlite_of(schema, {"staff": pd.DataFrame(rows)}), "staff", jobs=0)
    assert staff["boss.name"].fillna("").tolist() == ["", "Ada", "Bo"]
    assert staff.loc[1, "boss.photo"] == b"\xff"


def test_a_code_is_not_taken_for_the_plain_number_in_it(matches):
    found = matches(["22", "22", "22A", "75", "2B"], ["22", "75", "2B"])
    assert found[2] == ("ambiguous", -1)


def test_a_slip_among_crowded_digits_is_not_followed(matches):
    parents = [f"A/2024/{month}/{day}/0900" for month in (10, 11) for day in range(10, 20)]
    parents += [code.replace("A", "B") for code in parents]
    found = matches([*[parents[0]] * 5, "A/2024/10/100900"], parents)
    assert found[-1] == ("ambiguous", -1)
