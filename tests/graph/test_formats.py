import json
import re
import zipfile
from pathlib import Path

import pytest

import lids
from lids import queries
from lids.catalog.stored import find_table
from lids.errors import GraphFormatError
from lids.graph.home import FORMAT_VERSION
from tests.support import quads, run_lids


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.zip")), ids=lambda p: p.stem)
def stored(request, lids_home):
    """A graph as a release stored it, with a listing of its quads."""
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(lids_home)
    return lids.KnowledgeGraph("shop")


def test_a_stored_graph_opens_whole(stored, lids_home):
    listing = (lids_home / "quads.txt").read_text()
    upgraded = re.sub(r'(?<=hasFormatVersion> )"\d+"', f'"{FORMAT_VERSION}"', listing)
    assert quads(stored) == set(upgraded.splitlines())
    assert stored.get_operations()["columns"].tolist() == [["amount"]]
    assert stored.search("amount")["table"][0] == "orders"
    assert stored.recommend_k_joinable_tables("orders")["table"][0] == "cities"
    view = stored.view()
    orders = find_table(view, "orders").node
    assert len(queries.run(view, "preparation/saved", table=orders)) == 3
    assert "Berlin" in queries.run(view, "explore/saved_findings", table=orders).rows[0][2]
    keys = lids.get_foreign_keys("shop", verify=False).set_index("dependent_table")
    assert keys.loc["orders", "confirmed"] and keys.loc["member", "declared"]


def test_a_stored_graph_takes_new_tables(stored, lake):
    stored.ingest(lake({"towns.csv": "city,mayor\nParis,a\nBerlin,b\nVienna,c\n"}), jobs=0)
    assert len(stored.get_tables_info()) == 5
    assert "cities" in stored.recommend_k_joinable_tables("towns")["table"].tolist()
    assert stored.query("ASK { [] a kglids:Exploration }")["answer"][0]


def test_a_newer_format_is_refused_and_left_untouched(stored, lids_home, lake):
    pointer = lids_home / "graphs/shop/current.json"
    pointer.write_text(json.dumps(json.loads(pointer.read_text()) | {"format": 99}))

    def files():
        return {path: path.read_bytes() for path in pointer.parent.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(GraphFormatError, match="Upgrade LiDS"):
        stored.ingest(lake({"t.csv": "a\n1\n"}))
    done = run_lids("query", "shop", "ASK {}")
    assert done.returncode == 1 and "format 99" in done.stderr
    assert files() == before
