"""What a user saved or decided outlives whatever happens to the files."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

import lids
from lids.catalog.stored import find_table
from lids.catalog.table import load_columns, load_tables
from lids.graph import Writer, graph_names
from lids.graph.ledger import Ledger
from lids.ingest import tasks
from lids.ingest.keeping import moves
from lids.ingest.sources import default_name
from lids.ontology.terms import RDFS
from lids.sind.analysis import Analysis
from lids.sind.database import Database
from lids.sind.findings import Key
from lids.sind.keys.decisions import CONFIRMED, REJECTED
from tests.support import zipped

ORDERS = "id,item,amount\n1,1,5\n2,1,7\n3,2,9\n"
ITEMS = "id,size\n1,10\n2,20\n"
SHOP = {"orders.csv": ORDERS, "items.csv": ITEMS}


def ingest(*paths, name=None, **options):
    graph = lids.KnowledgeGraph(name or default_name(paths[0]))
    graph.ingest(*paths, jobs=0, progress=False, **options)
    return graph


def save_note(graph, table="orders"):
    stored = find_table(graph.view(), table)
    result = stored.result("note")
    result.add(result.graph, RDFS.seeAlso, stored.node)
    with Writer(graph.folder) as writer:
        writer.replace(result)
        writer.commit()
    return graph


def notes(graph):
    """The name of each note's table, if the graph has it, and whether the note is out of date."""
    query = """SELECT ?name (EXISTS { ?note kglids:isOutOfDate true } AS ?old) {
        ?note rdfs:seeAlso ?table OPTIONAL { ?table schema:name ?name } } ORDER BY ?name"""
    return graph.view().query(query).rows


def decide(database, origin=CONFIRMED):
    analysis = Analysis(Database.open(database, jobs=0), verified=True)
    columns = {column.name: column.number for column in analysis.schema.columns}
    analysis.decide(Key((columns["item"],), (columns["size"],)), origin)


def decisions(database):
    return [key.origin for key in Analysis(Database.open(database, jobs=0), verified=True).stated]


def names(graph):
    return sorted(table.name for table in load_tables(graph.view()))


@pytest.fixture
def shop(lake):
    return lake(SHOP, "old/db")


@pytest.mark.parametrize(
    ("content", "expected"),
    [(ORDERS.replace("7", "8"), "orders.csv"), ("", None), (None, None)],
    ids=["edited", "unreadable", "deleted"],
)
def test_a_result_is_out_of_date_until_its_content_returns(shop, content, expected):
    graph, path = save_note(ingest(shop)), shop / "orders.csv"
    path.unlink() if content is None else path.write_text(content)
    assert notes(ingest(shop)) == [(expected, True)]
    path.write_text(ORDERS + "4,2,1\n")
    assert notes(ingest(shop)) == [("orders.csv", True)]
    path.write_text(ORDERS)
    ingest(shop)
    assert notes(graph) == [("orders.csv", False)]


def test_a_result_that_is_saved_again_belongs_to_the_new_content(shop):
    save_note(ingest(shop))
    (shop / "orders.csv").write_text(ORDERS + "4,2,1\n")
    assert notes(save_note(ingest(shop))) == [("orders.csv", False)]
    (shop / "orders.csv").write_text(ORDERS)
    assert notes(ingest(shop)) == [("orders.csv", True)]


def test_outdated_work_goes_only_when_a_user_says_so(shop):
    graph = save_note(save_note(ingest(shop)), "items")
    (shop / "orders.csv").unlink()
    assert (ingest(shop).remove_outdated(), notes(graph)) == (1, [("items.csv", False)])


def test_removing_outdated_work_erases_a_dropped_file_from_the_store(shop):
    def is_on_disk(graph):
        files = (path for path in graph.folder.path.rglob("*") if path.is_file())
        return any(word.encode()[8:24] in path.read_bytes() for path in files)

    word = "Zq7xWv3kJp9mRt5nBy1cHd8fLs4gUe6a"
    (shop / "more.csv").write_text("kind,n\n" + f"{word} x,1\nother,2\n" * 9)
    ingest(shop).label_column("more", "kind", "none")
    graph = ingest(shop)
    (shop / "more.csv").unlink()
    assert is_on_disk(ingest(shop))
    kept = set(graph.view().store)
    graph.remove_outdated()
    assert set(graph.view().store) == kept
    assert not is_on_disk(graph)


def test_only_its_own_content_and_reading_outdate_a_result(shop):
    save_note(ingest(shop))
    (shop / "orders.csv").chmod(0o600)
    (shop / "items.csv").write_text(ITEMS + "3,30\n")
    assert notes(ingest(shop, types={"size": "string"})) == [("orders.csv", False)]
    assert notes(ingest(shop, types={"amount": "string"})) == [("orders.csv", True)]
    assert notes(ingest(shop, types={"amount": "auto"})) == [("orders.csv", False)]


def test_a_decision_is_out_of_date_while_its_column_is_gone(shop):
    decide(shop)
    marked = "ASK { ?decision kglids:isOutOfDate true }"
    (shop / "items.csv").write_text("id,width\n1,10\n")
    assert ingest(shop).view().query(marked).rows == [(True,)]
    (shop / "items.csv").write_text(ITEMS + "3,30\n")
    assert ingest(shop).view().query(marked).rows == [(False,)]
    assert decisions(shop) == [CONFIRMED]


def test_a_question_leaves_out_a_deleted_table_and_drops_nothing(shop, lake):
    graph = save_note(ingest(shop, drive := lake({"far.csv": "n\n1\n"}, "drive")))
    (shop / "orders.csv").unlink()
    (drive / "far.csv").unlink()
    asked = Database.open("db", needs_rows=False, jobs=0)
    assert [table.name for table in asked.schema.tables] == ["items", "far"]
    assert names(graph) == ["far.csv", "items.csv", "orders.csv"]
    assert notes(graph) == [("orders.csv", False)]


def test_an_unchanged_ingest_reads_no_file(shop, monkeypatch):
    graph = save_note(ingest(shop))
    for module, name in ((tasks, "fingerprint"), (moves, "fingerprint"), (tasks, "_read_entry")):
        monkeypatch.setattr(module, name, None)
    snapshot = graph.folder.current()
    assert ingest(shop).folder.current() == snapshot


@pytest.mark.parametrize("new", ["new/db", "old/shop"])
def test_everything_follows_a_moved_folder(shop, tmp_path, new):
    graph = save_note(ingest(shop, types={"amount": "string"}, sep=","))
    graph.label_column("items", "size", "personal")
    decide(shop)
    (tmp_path / "new").mkdir()
    moved = shop.rename(tmp_path / new)
    (moved / "items.csv").write_text(ITEMS + "3,30\n")
    ingest(moved)
    ingest(moved)
    assert (graph_names(), names(graph)) == (["db"], ["items.csv", "orders.csv"])
    assert (notes(graph), decisions(moved)) == ([("orders.csv", False)], [CONFIRMED])
    tables = load_tables(graph.view())
    assert {table.options.sep for table in tables} == {","}
    assert load_columns(graph.view(), tables)[-1].declared == "string"
    assert graph.get_sensitive_columns()["column"].tolist() == ["size"]
    assert graph.ingest(jobs=0).unchanged == 2
    decide(moved, None)
    assert decisions(moved) == []


def test_everything_follows_a_renamed_file_and_not_its_copy(shop):
    graph = save_note(ingest(shop, types={"orders": {"amount": "string"}}))
    decide(shop)
    shutil.copyfile(shop / "orders.csv", shop / "a copy.csv")
    (shop / "sales").mkdir()
    (shop / "orders.csv").rename(shop / "sales/2024.csv")
    assert decisions(shop) == [CONFIRMED]
    assert notes(graph) == [("2024.csv", False)]
    assert names(graph) == ["2024.csv", "a copy.csv", "items.csv"]
    declared = [
        c.table.name for c in load_columns(graph.view(), load_tables(graph.view())) if c.declared
    ]
    assert declared == ["2024.csv"]


@pytest.mark.parametrize("name", ["shop.zip", "shop.sqlite"])
def test_decisions_follow_a_renamed_file_of_several_tables(tmp_path, name):
    path = tmp_path / name
    if path.suffix == ".zip":
        path.write_bytes(zipped(SHOP))
    else:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(
                "CREATE TABLE orders AS SELECT 1 AS item; CREATE TABLE items AS SELECT 2 AS size"
            )
    decide(path)
    assert decisions(path.rename(path.with_stem("store"))) == [CONFIRMED]
    assert len(names(lids.KnowledgeGraph(*graph_names()))) == 2


def test_a_copy_and_a_look_alike_get_nothing(shop, lake, tmp_path):
    decide(shop)
    copy = shutil.copytree(shop, tmp_path / "copy/db")
    assert decisions(copy) == []
    away = shop.rename(tmp_path / "away")
    look_alike = lake(SHOP | {"orders.csv": ORDERS.replace("7", "8")}, "other/db")
    assert decisions(look_alike) == decisions(copy) == []
    away.rename(shop)
    assert decisions(shop) == [CONFIRMED]


@pytest.mark.parametrize("name", [None, "db"], ids=["by its path", "by the graph's name"])
def test_a_source_that_comes_back_has_what_its_backup_took(shop, tmp_path, name):
    graph = save_note(ingest(shop))
    decide(shop)
    backup = shutil.copytree(shop, tmp_path / "backup")
    away = shop.rename(tmp_path / "away")
    ingest(backup, name=name)
    away.rename(shop)
    ingest(shop, name=name)
    assert decisions(shop) == decisions(backup) == [CONFIRMED]
    assert notes(graph) == [("orders.csv", False)] * (2 if name else 1)


@pytest.mark.parametrize("is_parent_first", [True, False])
def test_a_folder_and_its_parent_agree(shop, is_parent_first):
    first, second = (shop.parent, shop) if is_parent_first else (shop, shop.parent)
    ingest(first, types={"amount": "string"})
    decide(first)
    assert decisions(second) == [CONFIRMED]
    assert Database.open(second).schema.columns[-1].declared == "string"
    decide(second, REJECTED)
    assert decisions(first) == [REJECTED]
    decide(first, None)
    assert decisions(second) == []


def test_two_graphs_of_one_folder_stay_apart(shop):
    ingest(shop, name="first")
    decide("first")
    ingest(shop, name="second")
    assert decisions("second") == []


def test_a_moved_folder_is_known_among_much_else(shop, lake):
    decide(shop)
    new = lake({f"{n}.csv": f"n\n{n}\n" for n in range(3)}, "new")
    shop.rename(new / "shop")
    assert decisions(new) == decisions(new / "shop") == [CONFIRMED]


def test_work_survives_a_parent_folder_taking_over(shop):
    graph = save_note(ingest(shop))
    decide(shop)
    ingest(shop.parent, name="db")
    assert (notes(graph), decisions("db")) == ([("orders.csv", False)], [CONFIRMED])


@pytest.mark.parametrize("change", ["none", "edit", "move"])
def test_a_graph_without_fingerprints_loses_nothing(shop, change):
    graph = save_note(ingest(shop))
    with Writer(graph.folder) as writer:
        ledger = Ledger.from_graph(writer)
        for iri, record in ledger.files.items():
            ledger.files[iri] = replace(record, stamp="old", file_stamp="", size=0, content="")
        ledger.save(writer)
        writer.commit()
    if change == "edit":
        (shop / "orders.csv").write_text(ORDERS.replace("7", "8"))
        assert notes(ingest(shop)) == [("orders.csv", True)]
        (shop / "orders.csv").write_text(ORDERS)
    ingest(shop.rename(shop.with_name("shop")) if change == "move" else shop)
    assert (notes(graph), len(names(graph))) == ([("orders.csv", False)], 2)
