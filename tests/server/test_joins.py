import sqlite3

import duckdb
import pytest

import lids
from lids.server.pages.join_sql import to_sql
from lids.server.pages.joins import find_joins, find_path
from lids.server.pages.naming import find_table
from lids.server.pages.reading import Reader

SCHEMA = """
create table "te""am\n--" (id integer primary key, country references countries);
create table countries (id integer primary key);
create table games (day, slot, home references "te""am\n--", away references "te""am\n--",
  primary key (day, slot));
create table "order" (id integer primary key, day, slot, "select" references "order",
  foreign key (day, slot) references games);
create table alone (x);
"""
TEAMS = 'te"am\n--'
ROWS = {
    "countries": [(100 + n,) for n in range(3)],
    TEAMS: [(200 + n, 100 + n % 3) for n in range(6)],
    "games": [(n // 2, n % 2, 200 + n % 6, 200 + (n + 1) % 6) for n in range(12)],
    "order": [(300 + n, n % 12 // 2, n % 2, 300 + n // 2) for n in range(48)],
    "alone": [("a",)],
}


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    with sqlite3.connect(folder / "league.db") as database:
        database.executescript(SCHEMA)
        for table, rows in ROWS.items():
            name, marks = table.replace('"', '""'), ", ".join("?" * len(rows[0]))
            database.executemany(f'insert into "{name}" values ({marks})', rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDS_HOME", str(folder / "home"))
        (graph := lids.KnowledgeGraph("league")).ingest(folder / "league.db", jobs=0)
        yield Reader(graph.view()), database
    database.close()


@pytest.mark.parametrize("table", ROWS)
def test_each_join_does_to_the_rows_what_it_says(league, table):
    reader, database = league
    joins = find_joins(reader, find_table(reader, table).iri)
    assert len(joins) == {"countries": 1, TEAMS: 3, "games": 3, "order": 3, "alone": 0}[table]
    for join in joins:
        rows = database.execute(to_sql([join]).replace("LEFT JOIN", "JOIN")).fetchall()
        width = len(ROWS[table][0])
        assert len(rows) / len({row[:width] for row in rows}) == join.matches
        assert join.multiplies != join.leaves


def test_a_chain_has_each_role_and_sql_that_runs(league):
    reader, database = league
    order, countries, alone = (find_table(reader, n).iri for n in ("ORDER", "countries", "alone"))
    hops = find_path(reader, order, countries)
    assert [sorted(join.here.columns for join in roles) for roles in hops] == [
        [("day", "slot")],
        [("away",), ("home",)],
        [("country",)],
    ]
    sql = to_sql([best for best, *_ in hops])
    rows = database.execute(sql).fetchall()
    assert len(rows) == 48
    assert all(row[-1] for row in rows)
    assert len(duckdb.extract_statements(sql)) == 1
    assert find_path(reader, order, alone) == []
