import pickle
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lids
from lids.tables.location import is_within
from lids.tables.sources import to_place, without_secrets
from lids.tables.sources.urls import DatabaseUrl


@pytest.mark.parametrize(
    ("given_url", "stored"),
    [
        ("postgres://ann:pw@db:5/shop/", "postgresql://ann@db:5/shop"),
        ("postgresql+psycopg2://ann:p@w/x#1@db/shop", "postgresql://ann@db/shop"),
        ("jdbc:postgresql://db/shop?user=a@b&password=p@w", "postgresql://db/shop?user=a%40b"),
        (
            "postgresql:///shop?host=/run/pg&sslkey=k",
            "postgresql:///shop?host=%2Frun%2Fpg&sslkey=k",
        ),
        ("postgresql://[::1]:5,db/?dbname=shop", "postgresql://[::1]:5,db/shop"),
        (Path("mysql://ann:pw@db/shop"), "mysql://ann@db/shop"),
        ("snowflake://ann@db/shop?token=pw&role=r", "snowflake://ann@db/shop?role=r"),
        ("s3://bucket/a b/c?d/", "s3://bucket/a b/c?d"),
        ("sqlite:///shop.db", "shop.db"),
        ("file:///a%20b/t.csv", "/a b/t.csv"),
        ("c:/data/t.csv", "c:/data/t.csv"),
    ],
)
def test_urls_as_they_are_stored(given_url, stored):
    assert without_secrets(given_url) == stored == without_secrets(stored)
    assert b"pw" not in pickle.dumps(to_place(given_url))


@given(st.text(" @:/?#&=%[]'Z", max_size=8))
def test_no_part_of_an_unescaped_password_is_kept(signs):
    try:
        shown = without_secrets(f"postgresql://ann:Z{signs}Z@db/shop?sslmode=require")
    except lids.LidsError as error:
        shown = str(error)
    assert "Z" not in shown


@given(st.text(min_size=1))
def test_any_table_has_a_url_below_its_database(name):
    database = to_place("postgresql://db/shop?port=1")
    table = str(database / name)
    assert DatabaseUrl.parse(table).steps == ("shop", name)
    assert is_within(table, str(database))
    assert not is_within(table, "postgresql://db/shop")
