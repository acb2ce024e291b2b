import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import lids
from lids.graph import Writer
from lids.ontology import iris
from lids.ontology.terms import DATA
from lids.ontology.triples import Triples


def joins(graph, table, **options):
    found = graph.recommend_k_joinable_tables(table, **options)
    return list(zip(found.table, found.column, found.other_column, strict=True))


def test_references_rank_first(shop):
    assert set(joins(shop, "orders")[:2]) == {
        ("customers", "customer_id", "id"),
        ("products", "article", "sku"),
    }
    assert joins(shop, "products") == [("orders", "sku", "article")]


def test_counters_constants_and_empty_tables_are_no_joins(shop):
    assert joins(shop, "customers") == [("orders", "id", "customer_id")]
    assert joins(shop, "nothing") == []
    dull = pd.DataFrame({"id": range(1, 41), "unit": "V", "note": None})
    assert joins(shop, dull) == [("orders", "id", "customer_id")]


def test_a_few_codes_and_a_large_key_find_each_other(graph_of):
    key = [f"K{number}" for number in range(40_000)]
    few = pd.DataFrame({"part": key[7:10] * 3})
    graph = graph_of({"all.csv": "\n".join(["code", *key]), "few.csv": few.to_csv(index=False)})
    assert joins(graph, "few") == [("all", "part", "code")]
    assert joins(graph, "all") == [("few", "code", "part")]


def test_integers_join_a_run_far_from_zero_but_not_a_row_counter(graph_of):
    def column(name, values):
        return "\n".join(map(str, [name, *values]))

    files = {
        "rows.csv": column("id", range(60_000)),
        "parts.csv": column("part", range(30_000, 50_000)),
    }
    graph = graph_of(files | {"used.csv": column("item", [30_417, 41_002, 48_731] * 2)})
    assert joins(graph, "used") == [("parts", "item", "part")]
    assert joins(graph, "rows") == []


def test_declared_keys_count_even_against_the_names(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "firm.db")) as database:
        database.executescript("""
            CREATE TABLE person (n INTEGER PRIMARY KEY); INSERT INTO person VALUES (1), (2), (3);
            CREATE TABLE task (boss REFERENCES person (n)); INSERT INTO task VALUES (1), (1), (3);
        """)
    graph = lids.KnowledgeGraph("firm")
    graph.ingest(path, jobs=0)
    (row,) = graph.recommend_k_joinable_tables(path, member="task").itertuples()
    assert (row.table, row.score, row.evidence) == ("person", 1, "declared key")
    assert joins(graph, "person") == [("task", "n", "boss")]
    with pytest.raises(lids.LidsError, match="member='task'"):
        graph.recommend_k_joinable_tables(path)


@pytest.mark.parametrize("evidence", ["inferred key", "inclusion"])
def test_inferred_keys_and_inclusions_count(graph_of, evidence):
    graph = graph_of({"a.csv": "town\nOlso\nLmia\nOlso\n", "b.csv": "city\nOslo\nLima\n"})
    assert joins(graph, "a") == []
    table, other = (iris.resource("lake", "lake", name) for name in ("a.csv", "b.csv"))
    town, city = iris.child(table, "town"), iris.child(other, "city")
    key, part = iris.aside(table, "key"), iris.aside(table, "part")
    triples = Triples(key)
    triples.add(town, DATA.hasInclusionDependency, city)
    if evidence == "inferred key":
        triples.add(table, DATA.hasInferredKey, key)
        triples.add(key, DATA.withCertainty, 0.9)
        triples.add(key, DATA.hasKeyPart, part)
        triples.add(part, DATA.hasKeyColumn, town)
        triples.add(part, DATA.hasReferencedColumn, city)
    with Writer(graph.folder) as writer:
        writer.replace(triples)
        writer.commit()
    assert graph.recommend_k_joinable_tables("a").evidence.tolist() == [evidence]


def test_a_path_is_a_frame_of_hops(shop):
    path = shop.get_path_between_tables("customers", "products")
    assert path[["hop", "table", "column", "other_table", "other_column"]].values.tolist() == [
        [1, "customers", "id", "orders", "customer_id"],
        [2, "orders", "article", "products", "sku"],
    ]
    assert shop.get_path_between_tables("customers", "products", hops=1).empty
    assert shop.get_path_between_tables("staff", "products").empty
    outside = pd.DataFrame({"customer": [3, 5, 5, 8, 9, 12]})
    assert shop.get_path_between_tables(outside, "products").other_table.iloc[-1] == "products"


def test_the_shown_queries_run(shop, capsys):
    shop.recommend_k_joinable_tables("orders", show_query=True)
    shown = capsys.readouterr().out
    assert "data:hasInclusionDependency" in shown
    columns = shop.query(shown[: shown.index("PREFIX", shown.index("SELECT"))])
    assert set(columns["value"]) > {"id", "customer_id", "article"}


def test_quantities_join_nothing_by_chance(graph_of):
    draw = random.Random(0)

    def table(rows=300, **columns):
        cells = {name: draw.choices(values, k=rows) for name, values in columns.items()}
        return pd.DataFrame(cells).to_csv(index=False)

    years, amounts = range(1990, 2020), range(20_000, 90_000, 1000)
    files = {
        "people.csv": table(age=range(18, 70), salary=amounts, order_count=range(1, 40)),
        "patients.csv": table(age=range(18, 70), salary=amounts, year=years),
        "calls.csv": table(duration=[*range(80), *range(1000, 90_000, 1000)] * 2, rows=900),
        "orders.csv": pd.DataFrame({"order_id": range(1, 60)}).to_csv(index=False),
        "prices.csv": pd.DataFrame({"year": years, "rate": 0.5}).to_csv(index=False),
    }
    graph = graph_of(files)
    assert joins(graph, "people") == joins(graph, "calls") == joins(graph, "orders") == []
    assert joins(graph, "patients") == [("prices", "year", "year")]
    linked = graph.query("SELECT ?name { ?a data:hasValueOverlap ?b ; schema:name ?name }")
    assert set(linked["name"]) == {"year"}
