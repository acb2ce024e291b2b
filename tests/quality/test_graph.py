"""Databases, deliveries, and what is read from and saved in the graph."""

import numpy as np
import pandas as pd
import pytest
from pyoxigraph import Literal, NamedNode, Quad

import lids
from lids.catalog.table import load_columns, load_tables
from lids.graph import GraphFolder, Writer
from lids.ontology.terms import DATA


def found(report, *fields):
    issues = report.issues[report.issues["severity"] != "note"]
    return set(issues[list(fields or ("column", "kind"))].itertuples(index=False, name=None))


def ingested(path, name="shop"):
    graph = lids.KnowledgeGraph(name)
    graph.ingest(path.parent, jobs=0)
    return graph


def literals(graph):
    return " ".join(quad.object.value for quad in graph.view().store)


def test_a_database_is_checked_along_its_keys(saved):
    rng = np.random.default_rng(0)
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, 80), "D")
    customers = pd.DataFrame({"customer_id": np.arange(80) + 500, "joined": joined})
    customers["segment"] = rng.choice(["retail", "trade", "public"], 80)
    orders = customers.sample(400, replace=True, random_state=0, ignore_index=True)
    orders["placed"] = orders.pop("joined") + pd.to_timedelta(rng.integers(0, 700, 400), "D")
    orders = orders.assign(order_id=np.arange(400) + 7000, amount=rng.uniform(5, 90, 400).round(2))
    customers["spent"] = customers["customer_id"].map(
        orders.groupby("customer_id")["amount"].sum().round(2)
    )
    customers.loc[3, "spent"] += 25
    segment = orders.loc[20, "segment"]
    orders.loc[20, "segment"] = "trade" if segment == "retail" else "retail"
    orders.loc[30, "placed"] = joined[orders.loc[30, "customer_id"] - 500] - pd.Timedelta(days=90)
    orders.loc[400] = orders.loc[1].to_dict() | {"customer_id": 777, "order_id": 7400}
    saved(customers, "shop/customers.csv")
    report = lids.check(saved(orders, "shop/orders.csv").parent, jobs=0)
    assert set(
        report.cells[["table", "row", "column", "kind"]].itertuples(index=False, name=None)
    ) == {
        ("customers", 3, "spent", "dependency"),
        ("orders", 20, "segment", "dependency"),
        ("orders", 30, "placed", "dependency"),
        ("orders", 400, "customer_id", "orphan"),
    }
    assert report.repaired("orders").loc[20, "segment"] == segment
    with pytest.raises(lids.LidsError, match="Say which table"):
        report.repaired()
    assert f">{segment}<" in report.to_html()
    lids.KnowledgeGraph("shop").label_column("customers", "segment", "personal")
    assert f">{segment}<" not in lids.check("shop").to_html()  # as the repair of its copy


def test_options_that_do_not_apply_are_refused(orders):
    for options in ({"models": "no such folder"}, {"dataset": "shop"}):
        with pytest.raises(lids.LidsError):
            lids.check(orders(20), **options)
    with pytest.raises(TypeError, match="seperator"):
        lids.check(orders(20), seperator=";")


def next_delivery(orders):
    table = orders(seed=1).drop(columns="paid").assign(channel="web")
    table.loc[:150, "total"] = "10.5"
    table.loc[:40, "status"] = "lost"
    table.loc[:99, "age"] = ""
    table["grams"] = table["grams"].astype(int) + 60
    return table


CHANGES = {(name, "change") for name in ("paid", "channel", "status", "age", "grams", "total")}


def test_against_an_earlier_table(orders, saved):
    earlier = saved(orders())
    assert found(lids.check(orders(seed=1), against=earlier)) == set()
    assert found(lids.check(next_delivery(orders))) == set()
    report = lids.check(next_delivery(orders), against=earlier)
    assert found(report) == CHANGES | {("total", "dependency")}
    assert report.has_errors


def test_against_a_graph_needs_no_earlier_file(orders, saved):
    ingested(earlier := saved(orders(), "shop/january.csv"))
    earlier.unlink()
    assert found(lids.check(orders(seed=1), against="shop")) == set()
    assert found(lids.check(next_delivery(orders), against="shop")) == CHANGES


def test_saved_rules_hold_the_next_delivery_until_they_are_rejected(orders, saved):
    ingested(saved(orders(), "shop/orders.csv"))
    rules = lids.check("shop", jobs=0).rules.set_index("text")["rule"]
    later = orders(seed=1)
    later.loc[:150, "total"] = "10.5"
    saved(later, "shop/orders.csv")
    for _ in range(2):  # a bad delivery does not replace the rules
        assert found(lids.check("shop", jobs=0)) == {("total", "dependency")}
    rule = rules["total = price × quantity"]
    assert found(lids.check("orders", graph="shop", reject=rule)) == set()
    assert found(lids.check("orders", graph="shop")) == set()
    with pytest.raises(lids.LidsError, match="no rule"):
        lids.check("orders", graph="shop", reject="12345678")
    assert found(lids.check("orders", graph="shop", restore=rule)) == {("total", "dependency")}
    assert found(lids.check("orders", graph="shop", relearn=True)) == set()


def test_a_second_check_of_the_same_delivery_says_the_same(orders, saved):
    table = orders()
    table.loc[7, "order_id"] = table.loc[3, "order_id"]
    ingested(saved(table, "shop/orders.csv"))
    first, second = (lids.check("orders", graph="shop") for _ in range(2))
    assert found(first, "kind", "severity") == {("duplicate", "warning")}
    assert first.issues.equals(second.issues)
    assert first.rules.equals(second.rules)


def test_changing_a_triple_changes_the_result(orders, saved):
    table = orders()
    table.loc[5, "age"] = "138"
    view = ingested(saved(table, "shop/orders.csv")).view()
    assert found(lids.check("orders", graph="shop", relearn=True)) == {("age", "outlier")}
    age = next(NamedNode(c.iri) for c in load_columns(view, load_tables(view)) if c.name == "age")
    with Writer(GraphFolder("shop")) as writer:
        store = writer.writable_store()
        (quad,) = store.quads_for_pattern(age, DATA.hasRole, None)
        store.remove(quad)
        store.add(Quad(age, DATA.hasRole, Literal("code"), quad.graph_name))
        writer.write_file("changed", b"")
        writer.commit()
    assert found(lids.check("orders", graph="shop", relearn=True)) == set()


def test_no_rare_or_personal_cell_is_saved_or_shown_in_a_page(orders, saved):
    table = orders().assign(email=[f"user{n % 20}@example.org" for n in range(400)])
    table.loc[5, ["status", "email"]] = "delivred", "user5example.org"
    graph = ingested(saved(table, "shop/orders.csv"))
    report = lids.check("orders", graph="shop")
    assert set(report.cells["value"]) == {"delivred", "user5example.org"}
    assert "delivred" in report.to_html()
    assert "example.org" not in report.to_html() + repr(report) + report.to_pandera()
    stored = literals(graph)
    assert "much commoner value" in stored
    assert "delivred" not in stored
    assert "example.org" not in stored


def test_it_says_how_notebooks_cleaned_a_column(orders, saved):
    table = orders()
    table.loc[:9, "grams"], table.loc[20, "age"] = "-999", "138"
    path = saved(pd.concat([table, table[30:31]]), "shop/orders.csv")
    code = "import pandas as pd\nt = pd.read_csv('orders.csv')\n"
    code += "t['grams'] = t['grams'].replace(-999, None)\n"
    code += "t = t[t['age'] < 110]\nt = t.drop_duplicates()\n"
    path.with_name("clean.py").write_text(code)
    ingested(path)
    texts = lids.check("orders", graph="shop").issues["text"]
    assert [text.partition("1 notebook cleans ")[2] for text in texts] == [
        "it with replace.",
        "it with a filter.",
        "the table with drop_duplicates.",
    ]
