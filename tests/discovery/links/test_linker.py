import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

import lids
from tests.support import quads

LINKS = """SELECT ?a ?b ?certainty WHERE {{
  ?x data:has{kind}Link [ data:linksTo ?y ; data:withCertainty ?certainty ] ; data:{plain} ?y .
  ?x schema:name ?an ; kglids:isPartOf/rdfs:label ?at .
  ?y schema:name ?bn ; kglids:isPartOf/rdfs:label ?bt .
  BIND(CONCAT(STR(?at), ".", ?an) AS ?a) BIND(CONCAT(STR(?bt), ".", ?bn) AS ?b)
}}"""
PLAIN = {
    "Label": "hasLabelSimilarity",
    "Content": "hasContentSimilarity",
    "Overlap": "hasValueOverlap",
}


def links(graph, kind):
    rows = graph.view().query(LINKS.format(kind=kind, plain=PLAIN[kind]))
    return {(a, b): certainty for a, b, certainty in rows}


def csv(**columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])


def test_names_link_by_meaning(graph_of):
    graph = graph_of(
        {
            "a.csv": csv(customer_name=["x", "y"], latitude=[1.5, 2.5]),
            "b.csv": csv(CustomerName=["p", "q"], invoice=[3, 4]),
        }
    )
    assert links(graph, "Label") == {
        ("a.customer_name", "b.CustomerName"): 1.0,
        ("b.CustomerName", "a.customer_name"): 1.0,
    }


def test_content_links_samples_of_one_kind_and_nothing_dull(graph_of):
    draw = random.Random(0)

    def table():
        return csv(
            height=[round(draw.gauss(170, 9), 1) for _ in range(300)],
            share=[round(draw.random(), 4) for _ in range(300)],
            same=["yes sir"] * 300,
            blank=[""] * 300,
        )

    graph = graph_of({"a.csv": table(), "b.csv": table()})
    assert set(links(graph, "Content")) == {
        (f"{one}.{name}", f"{other}.{name}")
        for name in ("height", "share")
        for one, other in ("ab", "ba")
    }
    assert links(graph, "Overlap") == {}


def test_booleans_link_by_the_gap_between_their_ratios(graph_of):
    graph = graph_of({"a.csv": csv(p=[1] * 5 + [0] * 5), "b.csv": csv(q=[1] * 4 + [0] * 6)})
    assert links(graph, "Content")["a.p", "b.q"] == pytest.approx(0.9, abs=0.01)


def test_a_few_codes_are_found_in_a_large_key(graph_of):
    key = [f"{number:06d}" for number in range(30_000)]
    graph = graph_of({"parts.csv": csv(part=key), "used.csv": csv(item=key[100:104] * 5)})
    assert links(graph, "Overlap") == {("used.item", "parts.part"): 1.0}


def test_a_few_small_numbers_refer_to_nothing(graph_of):
    titles = ["0", "1", "2", *(f"film {n}" for n in range(50))]
    graph = graph_of({"a.csv": csv(level=[0, 1, 2] * 9), "b.csv": csv(title=titles)})
    assert links(graph, "Overlap") == {}


def test_counters_overlap_only_where_names_agree(graph_of):
    graph = graph_of(
        {
            "customers.csv": csv(id=range(1, 51)),
            "products.csv": csv(id=range(1, 51)),
            "dirty.csv": csv(id=[*range(1, 20), "2O", *range(21, 51)]),
            "sales.csv": csv(index=range(1, 51), customerId=[1 + n % 9 for n in range(50)]),
        }
    )
    assert links(graph, "Overlap") == {
        ("sales.customerId", "customers.id"): 1.0,
        ("sales.customerId", "dirty.id"): 1.0,
    }


def test_a_new_threshold_relinks(graph_of):
    files = {"a.csv": csv(tag="abcd"), "b.csv": csv(tags="abcx")}
    graph = graph_of(files)
    assert links(graph, "Overlap")["a.tag", "b.tags"] == 0.75
    graph.ingest(jobs=0, overlap_threshold=0.8, label_threshold=1)
    assert links(graph, "Overlap") == links(graph, "Label") == {}
    graph.ingest(jobs=0, overlap_threshold=0.75)
    assert len(links(graph, "Overlap")) == 2


def test_many_equal_columns_get_few_links_and_a_new_one_changes_few(graph_of, lake):
    table = csv(id=["u1", "u2", "u3"])
    graph = graph_of({f"t{number}.csv": table for number in range(90)})
    before = {kind: set(links(graph, kind)) for kind in PLAIN}
    graph.ingest(lake({"new.csv": table}), jobs=0)
    for kind, earlier in before.items():
        assert len(earlier) == 3 * 90
        assert len(earlier - set(links(graph, kind))) <= 9


def random_table(draw):
    makers = [
        lambda: draw.randrange(20),
        lambda: round(draw.gauss(50, 5), 1),
        lambda: draw.choice(["red", "green", "blue", "grey", "pink"]),
        lambda: f"K{draw.randrange(40)}",
        lambda: draw.randrange(2),
    ]
    names = draw.sample(["id", "user_id", "user", "price", "prices", "cost", "colour", "color"], 4)
    rows = draw.choice([5, 20])
    chosen = {name: draw.choice(makers) for name in names}
    return csv(**{name: [make() for _ in range(rows)] for name, make in chosen.items()})


def test_any_order_of_arrival_and_removal_gives_the_same_graph(lake, monkeypatch):
    monkeypatch.setattr("lids.discovery.links.forest.WINDOW", 2)
    monkeypatch.setattr("lids.discovery.links.overlap._WINDOW", np.arange(-1, 1))
    draw = random.Random(1)
    names = [f"d{number % 3}/t{number}.csv" for number in range(30)]
    stepwise = lids.KnowledgeGraph("stepwise")
    for step in range(8):
        folder = lake({name: random_table(draw) for name in draw.sample(names, 6)})
        for path in draw.sample(sorted(folder.glob("*/*.csv")), 2):
            path.unlink()
        stepwise.ingest(folder, jobs=0)
        if step % 4 == 3:
            fresh = lids.KnowledgeGraph(f"fresh{step}")
            fresh.ingest(folder, jobs=0)
            assert quads(stepwise) == quads(fresh)
    assert all(len(links(stepwise, kind)) > 50 for kind in PLAIN)
    for path in folder.glob("*/*.csv"):
        path.unlink()
    stepwise.ingest(folder, jobs=0)
    assert not any("-links" in str(name) for name in stepwise.view().store.named_graphs())


def test_a_lost_index_is_rebuilt_from_the_graph(graph_of, lake):
    graph = graph_of({"a.csv": csv(tag="abcd"), "b.csv": csv(tag="abc")})
    shutil.rmtree(graph.view().folder / "columns")
    graph.ingest(lake({"c.csv": csv(tag="ab")}), jobs=0)
    assert len(links(graph, "Label")) == 6


def test_the_linker_loads_no_heavy_library():
    heavy = "{'pandas', 'pyarrow', 'torch', 'spacy'}"
    code = f"import sys, lids.ingest.links; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
