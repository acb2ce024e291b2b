"""Which of several possible parents a column gets, and which of a parent's columns."""

import random
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import lids
from lids.profiler.hashing import hash_numbers
from lids.sind.candidates.names import Names
from lids.sind.database import Database
from lids.sind.findings import Key
from lids.sind.keys.primary import PrimaryOptions, choose_primary
from lids.sind.schema import Column, Schema, Table
from lids.tables.format import Format

PAIR = ["dependent_table", "dependent_column", "referenced_table", "referenced_column"]


def keys_in(folder, **options):
    found = lids.get_foreign_keys(folder, jobs=0, **options)
    return {f"{a}.{b}>{c}.{d}" for a, b, c, d in found[PAIR].to_numpy()}


@pytest.fixture
def draw():
    return random.Random(0)


@pytest.fixture
def clinic(draw):
    def tables(doctors, seen=30):
        names = [f"dr {draw.getrandbits(24):x}" for _ in range(doctors)]
        visits = {"id": range(1, 201), "doctor_id": draw.choices(range(1, seen + 1), k=200)}
        return pd.DataFrame({"id": range(1, doctors + 1), "name": names}), pd.DataFrame(visits)

    return tables


def test_the_nearest_parent_wins_even_if_another_fits_better(folder_of, clinic):
    (east, east_visits), (west, west_visits) = clinic(45), clinic(30, seen=33)
    tables = {"east/doctors": east, "east/visits": east_visits, "east/old/doctors": east[:30]}
    tables |= {"west/doctors": west, "west/visits": west_visits, "east/doctors_backup": east[:31]}
    assert keys_in(folder_of(tables)) == {
        "east/visits.doctor_id>east/doctors.id",
        "west/visits.doctor_id>west/doctors.id",
    }


def test_a_missing_parent_is_not_borrowed_from_another_branch(folder_of, clinic):
    doctors, visits = clinic(40)
    tables = {"east/doctors": doctors, "east/visits": visits, "west/visits": clinic(35)[1]}
    assert keys_in(folder_of(tables)) == {"east/visits.doctor_id>doctors.id"}


def test_one_database_in_several_folders(folder_of, clinic):
    doctors, visits = clinic(30)
    folder = folder_of({"staff/doctors": doctors, "events/visits": visits})
    assert keys_in(folder) == {"visits.doctor_id>doctors.id"}


def test_level_parents_are_named_and_can_be_settled(folder_of, clinic):
    (east, visits), (west, _) = clinic(32), clinic(32)
    east["fee"], west["fee"] = east["id"] % 7 + 0.5, west["id"] % 5 + 0.5
    folder = folder_of({"east/doctors": east, "west/doctors": west, "visits": visits})
    with pytest.warns(lids.LidsWarning, match="west/doctors::id is about as likely"):
        (key,) = lids.get_foreign_keys(folder, jobs=0).itertuples()
    assert (key.referenced_table, key.alternatives) == ("east/doctors", ["west/doctors::id"])
    assert key.score <= 0.5
    with pytest.warns(lids.LidsWarning):
        assert lids.enrich(folder, "visits")["east/doctors.name"].isna().all()
        assert lids.get_unmatched_rows(folder, "visits")["_match"].tolist() == ["ambiguous"] * 200
        assert not [name for name in lids.build_features(folder, "visits") if "doctors." in name]
    lids.reject_key(folder, "visits", "doctor_id", "east/doctors")
    assert [name for name in lids.build_features(folder, "visits") if "doctors." in name]
    (key,) = lids.get_foreign_keys(folder).itertuples()
    assert (key.referenced_table, key.alternatives) == ("west/doctors", [])


@pytest.fixture
def library(draw):
    isbns = [f"B-{number}" for number in draw.sample(range(1000, 9999), 60)]
    titles = [f"title {draw.getrandbits(32):x}" for _ in isbns]
    books = pd.DataFrame({"book_id": range(501, 561), "shelfmark": isbns, "title": titles})
    lent = books.iloc[draw.choices(range(60), k=300)].reset_index(drop=True)
    return books, lent.assign(days=draw.choices(range(1, 22), k=300))


def test_a_key_to_a_unique_column_that_is_not_primary(folder_of, library):
    books, lent = library
    folder = folder_of({"books": books, "loans": lent[["shelfmark", "days"]]})
    assert keys_in(folder) == {"loans.shelfmark>books.shelfmark"}


@pytest.mark.parametrize("verify", [True, False])
def test_copied_columns_are_one_relationship(folder_of, library, verify):
    folder = folder_of(dict(zip(("books", "loans"), library, strict=True)))
    (key,) = lids.get_foreign_keys(folder, verify=verify, jobs=0).itertuples()
    assert (key.dependent_column, key.copies) == ("book_id", ["shelfmark", "title"])
    query = "SELECT ?name { ?copy data:isCopyOf/schema:name ?name } ORDER BY ?name"
    assert lids.KnowledgeGraph("db").query(query)["name"].tolist() == ["shelfmark", "title"]
    lids.confirm_key(folder, "loans", "shelfmark", "books", "shelfmark")
    assert keys_in(folder, verify=verify) == {"loans.shelfmark>books.shelfmark"}


@pytest.mark.parametrize(("counter", "first"), [("", 0), ("RowNumber", 1), ("index", 0)])
def test_a_row_counter_is_no_key(folder_of, library, counter, first):
    books, lent = library
    tables = {"books": books, "loans": lent[["book_id", "days"]].copy()}
    for rows in tables.values():
        rows.insert(0, counter, range(first, first + len(rows)))
    folder = folder_of(tables)
    assert keys_in(folder) == {"loans.book_id>books.book_id"}
    assert lids.get_primary_keys(folder)["columns"].tolist() == [["book_id"]]


@pytest.mark.parametrize(
    ("parent", "key", "child", "own", "count"),
    [
        ("Policies", "PolicySeq", "Claims", "ClaimSeq", "Days"),
        ("kunden", "kundennr", "rechnungen", "rechnungsnr", "anzahl"),
        ("客户", "客户编号", "订单", "订单编号", "数量"),
        ("KNA1", "KUNNR", "VBAK", "VBELN", "MENGE"),
    ],
)
def test_keys_whose_names_no_list_knows(folder_of, draw, parent, key, child, own, count):
    rows = {own: range(1, 301), key: draw.choices(range(1, 41), k=300)}
    tables = {
        parent: pd.DataFrame({key: range(1, 41), "x": [draw.random() for _ in range(40)]}),
        child: pd.DataFrame(rows | {count: draw.choices(range(1, 13), k=300)}),
    }
    assert keys_in(folder_of(tables)) == {f"{child}.{key}>{parent}.{key}"}


@pytest.mark.parametrize("script", ["report.sql", "report.py"])
def test_a_join_in_code_decides_what_the_values_cannot(folder_of, draw, script):
    def named(size):
        names = [f"{draw.getrandbits(32):x}" for _ in range(size)]
        return pd.DataFrame({"id": range(1, size + 1), "name": names})

    tickets = named(300).assign(q7=draw.choices(range(1, 21), k=300))
    folder = folder_of({"agents": named(45), "queues": named(20), "tickets": tickets})
    assert "tickets.q7>agents.id" not in keys_in(folder)
    code = {
        "report.sql": "select * from tickets t join agents a on t.q7 = a.id",
        "report.py": "import pandas as pd\ntickets = pd.read_csv('tickets.csv')\n"
        "tickets.merge(pd.read_csv('agents.csv'), left_on='q7', right_on='id')",
    }
    (folder / script).write_text(code[script])
    assert keys_in(folder) == {"tickets.q7>agents.id"}


def test_a_join_of_two_children_or_of_other_values_is_no_key(folder_of, clinic):
    doctors, visits = clinic(30)
    badges = pd.DataFrame({"badge_id": range(701, 731), "doctor_id": range(30, 0, -1)})
    folder = folder_of({"doctors": doctors, "visits": visits, "badges": badges})
    (folder / "report.sql").write_text(
        "select * from visits join badges using (doctor_id);"
        "select * from badges b join visits v on b.badge_id = v.id"
    )
    assert keys_in(folder) == {"visits.doctor_id>doctors.id", "badges.doctor_id>doctors.id"}


def test_a_confirmed_key_replaces_its_inferred_reverse(folder_of, library):
    books, _ = library
    folder = folder_of({"books": books, "covers": books[["book_id"]].assign(pages=7)})
    assert keys_in(folder) == {"covers.book_id>books.book_id"}
    lids.confirm_key(folder, "books", "book_id", "covers", "book_id")
    assert keys_in(folder) == {"books.book_id>covers.book_id"}


def test_a_sibling_is_no_parent_unless_its_rows_are_repeated(folder_of, draw):
    pairs = draw.sample([(p, s) for p in range(101, 161) for s in range(501, 541)], 300)
    names = ["player_id", "season_id"]
    tables = {
        "players": pd.DataFrame({"player_id": range(101, 161), "height": range(150, 210)}),
        "seasons": pd.DataFrame({"season_id": range(501, 541), "games": [38, 34] * 20}),
        "contracts": pd.DataFrame(pairs, columns=names).assign(pay=[0.5, 1.5, 2.5] * 100),
        "awards": pd.DataFrame(pairs[:100], columns=names).assign(prize=["gold", "silver"] * 50),
        "payments": pd.DataFrame(draw.choices(pairs, k=1500), columns=names),
    }
    tables["payments"].insert(0, "payment_id", range(9001, 10501))
    found = {key.split(".")[0] for key in keys_in(folder_of(tables)) if ">contracts" in key}
    assert found == {"payments"}


def test_a_table_s_initial_before_a_glued_marker(folder_of):
    tables = {
        "customer": pd.DataFrame({"c_custkey": range(1, 41)}),
        "orders": pd.DataFrame({"o_orderkey": range(1, 81), "o_custkey": [*range(1, 41)] * 2}),
    }
    names = Names(Database.open(folder_of(tables), jobs=0).schema.columns)
    assert names.affinity(np.array([2, 2]), np.array([0, 1])).tolist() == [1, 0]


def test_a_key_that_fails_in_later_rows_leaves_its_place_to_the_next():
    table = Table("t", "", "t", 100_000, ())
    columns = [
        Column(name, Format("int"), table.rows, 0, iri=name, table=table, position=n, number=n)
        for n, name in enumerate("abc")
    ]
    rows = np.arange(table.rows)
    cells = dict(zip(columns, (rows // 5, rows % 5 * (rows < 70_000), rows % 5), strict=True))
    contents = SimpleNamespace(
        load_rows=lambda *_: None, rows=lambda some, most: hash_numbers(cells[some[0]][:most])
    )
    keys = [Key((0, 1), share=1.0), Key((0, 2), share=1.0)]
    options = PrimaryOptions(keys, np.zeros(2, int), {}, np.zeros(3))
    (key,) = choose_primary(Schema([table], columns, ""), options, np.array([0.7, 0.24]), contents)
    assert key.columns == (0, 2) and key.score == pytest.approx(0.8)
