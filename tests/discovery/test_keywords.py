import json

import pytest

import lids
from tests.support import run_lids


@pytest.mark.parametrize(
    ("words", "table", "match"),
    [
        ("product", "products", "the table"),
        ("occupation", "staff", "occupation"),
        ("ocupation", "staff", "occupation"),
        ("voltage", "readings", "volts #1, Süd"),
        ("süd", "readings", "volts #1, Süd"),
        ("nairobi", "customers", "cells of city"),
        ("00042", "products", "cells of sku"),
        ("customer_id article", "orders", "customer_id"),
        ("people wages", "workers", "the dataset"),
    ],
)
def test_words_find_tables(shop, words, table, match):
    best = shop.search(words).iloc[0]
    assert best.table == table
    assert match in best.matches
    assert 0 < best.score <= 1


def test_the_word_itself_ranks_above_a_synonym(shop):
    assert shop.search("salary").table.tolist() == ["staff", "workers"]
    assert shop.search("xylophone").empty
    with pytest.raises(lids.LidsError, match="at least one word"):
        shop.search("?!")


def test_a_subject_that_nothing_is_called_finds_what_is_related(graph_of):
    graph = graph_of({"a.csv": "humidity,wind\n1,2\n", "b.csv": "price,rooms\n1,2\n"})
    assert graph.search("weather").table.tolist() == ["a"]


def test_the_command_finds_titles_and_tags(graph_of):
    metadata = {"id": "ann/set", "title": "Penguin census", "keywords": ["antarctica"]}
    files = {"set/dataset-metadata.json": json.dumps(metadata), "set/t.csv": "a,b\n1,2\n"}
    graph_of(files | {"u.csv": "a,b\n1,2\n"})
    done = run_lids("search", "lake", "penguins", "Antarctica", "--format", "json")
    (row,) = json.loads(done.stdout)
    assert (row["table"], row["matches"]) == ("t", ["the dataset"])
    assert row["why"] == "title Penguin census; tag antarctica"


@pytest.mark.parametrize(
    ("conditions", "tables"),
    [
        (["^age", ["wage", "salary"]], {"staff", "workers"}),
        (["age years", "job"], {"workers"}),
        ("volts #1, Süd", {"readings"}),
        (["sku", "age"], set()),
        ("(", set()),
    ],
)
def test_conditions_are_and_of_or(shop, conditions, tables):
    assert set(shop.search_tables_on(conditions).table) == tables


def test_no_rare_word_is_stored_as_text(graph_of):
    graph = graph_of({"t.csv": "note,n\nmet Zebulon,1\nran home,2\n"})
    assert graph.search("zebulon").table.tolist() == ["t"]
    assert "zebulon" not in "".join(map(str, graph.view().store)).lower()
    for path in (graph.view().folder / "columns").iterdir():
        assert b"zebulon" not in path.read_bytes().lower()
