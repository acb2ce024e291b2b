from dataclasses import replace
from itertools import count

import pandas as pd
import pyarrow as pa
import pytest

import lids
from lids.catalog.resolve import open_table
from lids.errors import LidsError, UnknownTableError
from lids.sind.joins import enrichment, snapshot
from lids.sind.joins.matching import EXACT, MATCHES, match_rows
from lids.sind.joins.snapshot import WrittenColumn
from lids.tables.format import Format


@pytest.fixture
def matches(folder_of):
    """Join keys onto parents along a confirmed key, and return how each went and to which row."""

    def join(keys, parents):
        children = pd.DataFrame({"n": range(len(keys)), "key": keys})
        folder = folder_of(
            {"c": children, "p": pd.DataFrame({"row": range(len(parents)), "key": parents})}
        )
        lids.confirm_key(folder, "c", "key", "p", "key", jobs=0)
        lids.reject_key(folder, "c", "n", "p", "row")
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
    assert unmatched[["_row", "_key", "_match", "_value", "city"]].to_numpy().tolist() == [
        [7, "customers(city) -> cities(name)", "absent", "Reykjavik", "Reykjavik"]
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


def test_missing_tokens_and_formats(lake):
    countries = "code;area;joined\nNA;825,6;23.04.1990\nDE;357,6;18.09.1973\nFR;n/a;24.10.1945\n"
    folder = lake({"countries.csv": countries, "trips.csv": "trip,country\n1,NA\n2,\n3,FR\n4,DE\n"})
    lids.confirm_key(folder, "trips", "country", "countries", "code", jobs=0)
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


def test_a_typo_among_crowded_digits_is_not_followed(matches):
    parents = [f"A/2024/{month}/{day}/0900" for month in (10, 11) for day in range(10, 20)]
    parents += [code.replace("A", "B") for code in parents]
    found = matches([*[parents[0]] * 5, "A/2024/10/100900"], parents)
    assert found[-1] == ("ambiguous", -1)


@pytest.mark.parametrize(
    ("parents", "keys", "rows"),
    [
        (["3.1", "3.2", "3.25"], ["3.1", "3.10", "3.250", "3.2"], [0, -1, -1, 1]),
        (["3.10", "3.2", "3.9"], ["3.1", "3.2"], [-1, 1]),
        (["3.1", "3.10", "3.2"], ["3.10", "3.1"], [1, 0]),
        (["3.1", "3.25", "4"], ["3.10", "3.25", "4.00"], [0, 1, 2]),
        (["9007199254740992", "5"], ["9007199254740993.0", "5.0", "0.5"], [-1, 1, -1]),
        (["cus_aB3xQr", "cus_Zk9PwE", "cus_mN4tYb"], ["cus_Ab3xQr", "cus_Zk9PwE"], [-1, 1]),
        (["a", "A", "b", "B", "c"], ["A", "b", "C"], [1, 2, -1]),
        (["PayPal", "YouTube", "Siemens", "eBay"], ["paypal", "SIEMENS"], [0, 2]),
        (["9f86d081", "60303ae2"], ["9F86D081"], [0]),
    ],
)
def test_exact_is_exact(parents, keys, rows):
    found = match_rows([written(keys)], [written(parents)])
    assert found.rows.tolist() == rows
    assert (found.how == EXACT).tolist() == [row >= 0 for row in rows]


def written(texts, **changes):
    (column,) = open_table(pd.DataFrame({"key": texts[:1] if changes else texts})).columns
    return WrittenColumn(replace(column, **changes), pa.array(texts))


def test_a_stray_cell_among_numbers_is_a_key_and_not_missing():
    numbers = Format("int")
    own = written(["1005", "10O5", "", "7b"], format=numbers)
    found = match_rows([own], [written(["1005", "7b"], format=numbers)])
    assert [MATCHES[how] for how in found.how] == ["exact", "absent", "missing", "exact"]


def test_hops_follow_keys_from_parent_to_parent(shop, tables):
    joined = lids.enrich(shop, "orders", hops=2, jobs=0)
    customers = lids.enrich(shop, "customers").set_index("customer_id").loc[joined["customer_id"]]
    for name in ("cities.founded", "cities._match"):
        assert joined[f"customers.{name}"].equals(customers[name].reset_index(drop=True))
    assert lids.enrich(shop, "orders", hops=9).equals(joined)
    with pytest.raises(LidsError, match="hops is a whole number from 1"):
        lids.enrich(shop, "orders", hops=0)


def test_hops_round_a_circle(sqlite_of):
    schema = "create table kin (id integer primary key, ma references kin, pa references kin)"
    rows = pd.DataFrame({"id": [1, 2, 3, 4], "ma": [None, 1, 2, 9], "pa": [None, None, 1, 3]})
    path = sqlite_of(schema, {"kin": rows})
    joined = lids.enrich(path, "kin", hops=2, jobs=0)
    assert joined["ma.ma.id"].fillna(0).tolist() == [0, 0, 1, 0]
    assert joined["pa.ma.id"].fillna(0).tolist() == [0, 0, 0, 2]
    assert joined["ma.ma._match"].tolist() == ["missing", "missing", "exact", "missing"]
    with pytest.raises(LidsError, match="take over 200 joins"):
        lids.enrich(path, "kin", hops=1000)


@pytest.mark.parametrize("moment", ["open_reader", "select_columns", "match_rows"])
def test_a_parent_that_is_replaced_meanwhile_gives_no_wrong_row(lake, monkeypatch, moment):
    """The new file has its rows and columns in another order, and decimal commas."""
    folder = lake({"items.csv": "id,price\n1,1.5\n2,2.5\n3,3.5\n", "sales.csv": "item\n3\n1\n1\n"})
    lids.confirm_key(folder, "sales", "item", "items", "id", jobs=0)
    module = enrichment if moment == "match_rows" else snapshot
    original, calls = getattr(module, moment), []

    def call_and_replace(*arguments, **options):
        result = original(*arguments, **options)
        calls.append(moment)
        if len(calls) == (1 if module is enrichment else 2):
            (folder / "items.csv").write_text("price;id\n3,50;3\n2,50;2\n1,50;1\n")
        return result

    monkeypatch.setattr(module, moment, call_and_replace)
    assert lids.enrich(folder, "sales")["items.price"].tolist() == [3.5, 1.5, 1.5]
    assert ";" in (folder / "items.csv").read_text()


def test_a_file_that_never_rests_is_refused(shop, monkeypatch):
    monkeypatch.setattr(snapshot, "stamp_of", lambda file, ticks=count(): next(ticks))  # noqa: B008
    with pytest.raises(LidsError, match=r"orders\.csv keeps changing"):
        lids.enrich(shop, "orders", jobs=0)
