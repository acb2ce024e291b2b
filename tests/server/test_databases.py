import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

import lids
from lids.graph import graph_names
from lids.server import pages
from lids.server.copies import Copy
from lids.server.pages.key_diagram import draw_keys
from lids.server.pages.keys import read_keys
from lids.server.pages.reading import Reader
from tests.server.conftest import write_shop
from tests.server.running import section


def test_the_keys_in_force_are_those_of_the_python_calls(tmp_path):
    write_shop(shop := tmp_path / "shop.db")
    lids.get_foreign_keys(shop, jobs=0)
    lids.reject_key(shop, "orders", "customer_id", "customers", "customer_id")
    lids.confirm_key(shop, "orders", "product_code", "products", "product_code")
    lids.confirm_key(shop, "orders", ["order_id", "customer_id"])
    reader = Reader(lids.KnowledgeGraph(graph_names()[0]).view())
    tables = dict(reader.select("SELECT ?t ?d { ?t a kglids:Table ; kglids:isPartOf ?d }").rows)
    keys = read_keys(reader, tables)

    primary = {
        k.own.table.name: list(k.own.columns) for k in keys if k.is_in_force and not k.parent
    }
    assert primary == dict(lids.get_primary_keys(shop)[["table", "columns"]].to_numpy())
    arrows = draw_keys(keys, [], *set(tables.values())).arrows
    assert [(arrow.key.origin, *arrow.key.own.columns) for arrow in arrows] == [
        ("confirmed", *lids.get_foreign_keys(shop)["dependent_column"])
    ]
    void = {key.own.columns: key.evidence for key in keys if not key.is_in_force}
    assert void["customer_id",][:2] == ["Rejected by a user", "Declared in the schema"]
    assert void["order_id",][-1] == "Overruled by another key"


def show(graph, iri):
    folder = graph.view().folder
    return pages.show(Copy(str(folder / "store"), str(folder)), "g", "/item", {"id": iri})


def test_a_child_that_repeats_its_parent_has_one_arrow_and_join_for_each_role(tmp_path):
    (folder := tmp_path / "cup").mkdir()
    random = np.random.default_rng(0)
    codes = ["".join(random.choice([*"BCDFGKLMNPRST"], 5)) for _ in range(40)]
    ids = [f"T-{n:02}" for n in range(40)]
    teams = pd.DataFrame({"team_id": ids, "team_code": codes})
    teams["team_name"] = teams["team_code"].str.title() + " United"
    sides = [
        teams.sample(300, replace=True, random_state=random, ignore_index=True).add_prefix(role)
        for role in ("home_", "away_")
    ]
    measures = [f"measurement_of_the_weather_{n}" for n in range(30)]
    weather = pd.DataFrame(random.normal(size=(300, 30)).round(3), columns=measures)
    teams.to_csv(folder / "teams.csv", index=False)
    pd.concat([*sides, weather], axis=1).to_csv(folder / "games.csv", index=False)
    (graph := lids.KnowledgeGraph("cup")).ingest(folder, jobs=0, progress=False)
    lids.get_foreign_keys("cup", jobs=0)

    assert show(graph, "cup/cup").count("marker-end") == 2
    games = show(graph, "cup/cup/games.csv")
    joins = re.findall(r"(\w+) → (\w+) adds no rows", section(games, "Joins"))
    assert sorted(joins) == [("away_team_id", "team_id"), ("home_team_id", "team_id")]
    assert "home_team_id and, copied from there: home_team_code, home_team_name" in section(
        show(graph, "cup/cup"), "Keys and"
    )
    assert ", ".join(measures) in section(games, "Recommended preparation")


def test_all_of_a_graph_of_the_first_format_has_pages(lids_home):
    zipfile.ZipFile(Path(__file__).parents[1] / "graph/format-1.zip").extractall(lids_home)
    graph = lids.KnowledgeGraph("shop")
    things = (
        "?x a ?kind FILTER(?kind IN (kglids:Dataset, kglids:Table, kglids:Column, kglids:Pipeline))"
    )
    iris = graph.query(f"SELECT ?x {{ {things} }}")["x"]
    assert len(iris) > 10
    assert all("<h1>" in show(graph, iri) for iri in iris)
