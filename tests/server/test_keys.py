import lids
from lids.graph import graph_names
from lids.server.pages.key_diagram import draw_keys
from lids.server.pages.keys import read_keys
from lids.server.pages.reading import Reader
from tests.server.conftest import write_shop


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
