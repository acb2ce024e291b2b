"""What an exploration takes from around the table, and what it keeps out of its files."""

import numpy as np
import pandas as pd
import pytest

import lids
from lids.api.explore import explore_table
from tests.support import quads

STAFF = ["Maria Johnson", "Peter Williams", "Susan Miller", "David Anderson"]


def shop():
    rng = np.random.default_rng(0)
    customers = pd.DataFrame({"customer_id": [f"C{n:04}" for n in range(120)]})
    customers["segment"] = rng.choice(["retail", "wholesale", "charity"], 120)
    customers["email"] = [f"fake{n}@example.com" for n in range(120)]
    orders = customers.sample(900, replace=True, random_state=0)
    orders["amount"] = (rng.normal(50, 9, 900) + 20 * (orders["segment"] == "wholesale")).round(2)
    orders = orders[["customer_id", "amount"]].assign(paid=rng.choice(["card", "cash"], 900))
    return {
        "customers.csv": customers.to_csv(index=False),
        "orders.csv": orders.to_csv(index=False),
    }


@pytest.mark.parametrize("has_keys", [False, True])
def test_a_graphs_table_is_explored_with_its_parents_columns(graph_of, tmp_path, has_keys):
    graph = graph_of(shop())
    if has_keys:
        lids.get_foreign_keys("lake", jobs=0)
    before = quads(graph)
    tour = explore_table("orders", "amount", steps=3, graph="lake")
    assert quads(graph) == before
    first = tour.findings.iloc[0]
    assert (first["columns"], first["value"]) == (["customers.segment", "amount"], "wholesale")
    if has_keys:
        copy = pd.read_parquet(tour.save(tmp_path / "out")[-1])
        assert copy["customers.segment"].equals(lids.enrich("lake", "orders")["customers.segment"])
        assert "customers.email" not in copy
        tour.record("lake")
        assert "wholesale (" in "".join(quads(graph))
        graph.label_column("customers", "segment", "secret")
        assert "wholesale" not in "".join(quads(graph))


def test_only_the_callers_frame_names_staff(graph_of, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"assigned_to": rng.choice(STAFF, 400, p=[0.7, 0.1, 0.1, 0.1])})
    frame["hours"] = (rng.normal(9, 1, 400) + 3 * (frame["assigned_to"] == STAFF[2])).round(1)
    graph = graph_of({"tickets.csv": frame.to_csv(index=False)})
    tour = explore_table("tickets", steps=2, graph="lake")
    assert set(tour.findings["value"]) == {STAFF[0], STAFF[2]}
    assert f"where assigned_to is {STAFF[2]}" in " ".join(tour.findings["text"])
    tour.record("lake")
    *texts, data = tour.save(tmp_path / "out")
    written = [*(path.read_text() for path in texts), pd.read_parquet(data).to_csv(), repr(tour)]
    assert not [name for name in STAFF if name in "".join([*written, *quads(graph)])]
    graph.label_column("tickets", "assigned_to", "personal")
    assert explore_table("tickets", steps=2, graph="lake").findings.empty


def test_an_excluded_column_is_in_no_file_and_the_page_has_the_checks_issues(orders, tmp_path):
    frame = orders.assign(weight=orders["weight"].mask(orders.index < 9, -999))
    tour = explore_table(frame, "wait", steps=2, exclude=["region"])
    *texts, data = tour.save(tmp_path)
    assert "region" not in "".join([*(p.read_text() for p in texts), *pd.read_parquet(data)])
    (issue,) = lids.check(frame).issues.query("kind == 'placeholder'").itertuples()
    assert f"({issue.rows} rows, {issue.severity})" in texts[1].read_text()
    assert "Each row has its own <code>order_id</code>" in texts[1].read_text()
