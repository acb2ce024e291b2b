"""The exported SQL is run, and then given all rows, in each of the three engines."""

import re
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lids
from lids.sind.sql.identifiers import RESERVED_COLUMNS, comment, make_legal, quote

SERIAL = 89_000_000_000_000_000_001
LONG = "a long name " * 6
ODD = 'odd"); drop table teams; --\n/* :x \\'
# In the order of their columns, as the export keeps it.
TABLES = {
    "teams": {
        "id": [1001, 1002, 1003],
        "captain": [2, 3, 3],
        "serial": [SERIAL + n for n in range(3)],
    },
    "players": {"id": [1, 2, 3], "team": [1001, 1002, 1001], "mentor": [3, 3, None]},
    "clubs": {"id": [11, 12, 13], "code": ["ab", "cd", "ef"], "town": ["Ely", "Ely", "Rye"]},
    "fans": {"n": [1, 1, 2], "club": ["11", "1O", "12"], "town": ["Ely", "Rye", "Rye"]},
    "bills": {"club": [11, 13, None], "code": ["ab", "CD", "ef"], "day": ["2024-03-01"] * 3},
    "seats": {"row": [1, 1, 2], "place": ["a", "b", "a"], "price": [1.5, None, 2.25]},
    "tickets": {"place": ["b", None, "a"], "row": [1, 9, 2], "paid": ["yes", "no", "yes"]},
    "sqlite_odd": {ODD: [1, 2, 7], "xmin": [1, 2, 3], "Name": list("abc"), "name": list("abc")},
    "pg_class": {LONG + "1": [1, 2, 3], LONG + "2": [4, 5, 6], "select": [7, 8, 9]},
}
KEYS = [
    *((table, "id") for table in ("teams", "players", "clubs")),
    ("fans", "n"),
    ("seats", ["row", "place"]),
    ("teams", "captain", "players", "id"),
    ("players", "team", "teams", "id"),
    ("players", "mentor", "players", "id"),
    ("fans", "club", "clubs", "id"),
    ("fans", "town", "clubs", "town"),
    ("bills", "club", "clubs", "id"),
    ("bills", "code", "clubs", "code"),
    ("tickets", ["place", "row"], "seats", ["place", "row"]),
    ("sqlite_odd", ODD, "players", "id"),
    ("sqlite_odd", "xmin", "pg_class", LONG + "1"),
]


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("league")
    for name, columns in TABLES.items():
        pd.DataFrame(columns, dtype=object).to_csv(folder / f"{name}.csv", index=False)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDS_HOME", str(tmp_path_factory.mktemp("home")))
        for key in KEYS:
            lids.confirm_key(folder, *key, jobs=0)
        found = {name: lids.export_keys(folder, name) for name in ("sql", "postgresql", "sqlite")}
        return found | {"unverified": lids.export_keys(folder, verify=False)}


def with_rows(script):
    """Append the rows as they are written in the files, table by table in the script's order."""

    def literal(cell):
        return "NULL" if cell is None else f"'{cell}'"

    inserts = []
    for name in re.findall(r'^CREATE TABLE "(\w+)"', script, re.MULTILINE):
        rows = zip(*TABLES[name.strip("_")].values(), strict=True)
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        inserts.append(f'INSERT INTO "{name}" VALUES {values};')
    assert len(inserts) == len(TABLES)
    return "\n".join([script, "BEGIN;", *inserts, "COMMIT;"])


def declared(script):
    return len(re.findall(r"^(  |ALTER TABLE .* ADD )FOREIGN KEY", script, re.MULTILINE))


@pytest.mark.parametrize("dialect", ["sql", "postgresql"])
def test_postgresql_takes_the_rows(scripts, postgresql, dialect):
    ask = "SELECT min(serial) FROM teams; SELECT count(*) FROM pg_constraint WHERE contype = 'f';"
    answer = postgresql.run(postgresql.create(), with_rows(scripts[dialect]) + ask)
    assert answer.split() == [str(SERIAL), str(declared(scripts[dialect]))]


def test_duckdb_takes_the_rows(scripts):
    with duckdb.connect() as made:
        made.execute(with_rows(scripts["sql"]))
        assert made.sql("SELECT min(serial) FROM teams").fetchall() == [(str(SERIAL),)]
        with pytest.raises(duckdb.ConstraintException):
            made.execute("INSERT INTO bills (club) VALUES ('99')")


@pytest.mark.parametrize(("dialect", "checks"), [("sql", "ON"), ("sqlite", "OFF")])
def test_sqlite_takes_the_rows(scripts, dialect, checks):
    with closing(sqlite3.connect(":memory:")) as made:
        made.executescript(f"PRAGMA foreign_keys = {checks};" + with_rows(scripts[dialect]))
        assert made.execute("SELECT min(serial) FROM teams").fetchall() == [(str(SERIAL),)]
        broken = {row[0] for row in made.execute("PRAGMA foreign_key_check")}
    assert broken == ({"fans", "bills", "_sqlite_odd_"} if dialect == "sqlite" else set())


def test_each_key_is_declared_or_explained(scripts):
    reasons = re.findall(r'-- Not enforced: (.*)\.\n-- ALTER TABLE "(\w+)"', scripts["sql"])
    circle = "it closes a circle, and DuckDB could not load the rows in one go"
    assert sorted(table for reason, table in reasons if reason == circle)[0] == "players"
    assert {
        ("it is repeated in 1 row", "fans"),
        ("the parent lacks the value of 1 row", "fans"),
        ("in the parent, it is repeated in 1 row", "fans"),
        ("the parent lacks the value of 1 row", "bills"),
    } <= set(reasons)
    assert 'FOREIGN KEY ("row", "place") REFERENCES "seats" ("row", "place")\n' in scripts["sql"]
    assert declared(scripts["postgresql"]) >= declared(scripts["sql"]) + 2
    assert declared(scripts["sqlite"]) >= declared(scripts["postgresql"]) + 3


def test_the_graph_alone_gives_sql_that_runs(scripts):
    with duckdb.connect() as made:
        made.execute(scripts["unverified"])
        types = made.sql("SELECT table_name, column_name, data_type FROM duckdb_columns()")
        kinds = {row[:2]: row[2] for row in types.fetchall()}
    assert kinds["teams", "serial"] == "VARCHAR"
    assert kinds["fans", "club"] == kinds["clubs", "id"] == kinds["bills", "club"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('aA_2"\n\r\0-é', max_size=3) | st.just(LONG), min_size=1, max_size=8))
def test_any_names_can_be_told_apart(names):
    legal = make_legal(names, RESERVED_COLUMNS)
    assert len({name.encode()[:63].lower() for name in legal}) == len(names)
    with closing(sqlite3.connect(":memory:")) as made:
        made.execute(f"{comment(''.join(names))}CREATE TABLE t ({', '.join(map(quote, legal))})")
        assert [row[1] for row in made.execute("PRAGMA table_info(t)")] == legal
