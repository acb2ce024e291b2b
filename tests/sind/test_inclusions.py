import shutil

import numpy as np
import pandas as pd
import pytest
from pyoxigraph import Literal, NamedNode, Quad

import lids
from lids.api.sind import get_foreign_keys, get_primary_keys, get_sIND
from lids.catalog.table import load_tables
from lids.errors import UnknownGraphError
from lids.graph import GraphFolder, Writer, graph_names
from lids.ontology.terms import DATA
from lids.sind import analysis, contents
from lids.sind.candidates.features import Candidates
from lids.sind.schema import Schema

PAIR = ["dependent_table", "dependent_column", "referenced_table", "referenced_column"]
CITY = ("customers", "city", "cities", "name")
QUANTITY = ("order_lines", "quantity", "orders", "order_id")


def found(database, **options):
    return get_sIND(database, jobs=0, **options).set_index(PAIR)


def test_typos_are_told_from_absent_values(shop):
    result = found(shop)
    city = result.loc[CITY]
    assert [city.exact, city.approximate, city.absent] == pytest.approx(
        [116 / 120, 3 / 120, 1 / 120]
    )
    assert city.examples == [("Berln", "Berlin"), ("Stutgart", "Stuttgart")]
    assert result.loc[("orders", "customer_id", "customers", "customer_id")].exact == 1
    assert result.score.is_monotonic_decreasing
    assert QUANTITY not in result.index
    assert found(shop, coincidences=True).loc[QUANTITY].coincidence


def test_a_repeated_call_reads_examples_again_and_works_out_nothing(shop, lids_home, monkeypatch):
    before = {path: path.read_bytes() for path in shop.iterdir()}
    first = found(shop)
    monkeypatch.setattr(analysis, "discover", None)
    pd.testing.assert_frame_equal(found("db"), first)
    assert not any("Berln" in str(quad) for quad in GraphFolder("db").view().store)
    assert not any(b"Berln" in path.read_bytes() for path in lids_home.rglob("*") if path.is_file())
    assert {path: path.read_bytes() for path in shop.iterdir()} == before


def test_the_same_key_saved_differently_matches(lake):
    codes = [f"ab{number}x" for number in range(10, 40)]
    parents = "".join(f"{7 * n},{code}\n" for n, code in enumerate(codes))
    rows = [f"{n},{7 * (n % 30)}.0,  {codes[n % 30].upper()} \n" for n in range(90)]
    files = {
        "parts.csv": f"part_id,code\n{parents}",
        "uses.csv": "n,part_id,code\n" + "".join(rows),
    }
    result = found(lake(files))
    assert result.loc[("uses", "part_id", "parts", "part_id")].exact == 1
    assert result.loc[("uses", "code", "parts", "code")].exact == 1


def test_without_verifying_no_table_is_opened(shop, monkeypatch):
    lids.KnowledgeGraph("db").ingest(shop, jobs=0)
    monkeypatch.setattr(contents, "read_batches", None)
    city = found("db", verify=False).loc[CITY]
    assert city.exact == pytest.approx(116 / 120)
    assert np.isnan(city.approximate)
    assert city.examples == []


def test_sources_that_have_gone(shop):
    found(shop)
    shutil.rmtree(shop)
    for database in ("db", shop):
        with pytest.raises(lids.LidsError, match=r"have gone.*verify=False"):
            found(database)
        assert CITY in found(database, verify=False).index


def test_results_are_triples_that_go_with_their_files(shop, tables):
    found(shop)
    graph = lids.KnowledgeGraph("db")
    query = """SELECT ?exact ?score WHERE {
        ?from schema:name "city" ; data:hasInclusionDependency ?to .
        ?link data:linksFrom ?from ; data:linksTo ?to ; data:withExactShare ?exact ;
            data:withCertainty ?score }"""
    assert graph.query(query).exact.tolist() == pytest.approx([116 / 120])
    tables["cities"].assign(name=lambda t: t.name.str[::-1]).to_csv(
        shop / "cities.csv", index=False
    )
    graph.ingest(jobs=0)
    assert graph.query(query).empty
    assert CITY not in found("db").index


def test_a_changed_source_is_read_again(shop):
    found(shop)
    path = shop / "customers.csv"
    path.write_text(path.read_text().replace("Berln", "Berlin"))
    assert found("db").loc[CITY].examples == [("Stutgart", "Stuttgart")]


def test_features_follow_the_triples(shop):
    def distinct():
        view = GraphFolder("db").view()
        schema = Schema.from_graph(view, load_tables(view))
        column = schema.column(schema.table("cities"), "name")
        candidates = Candidates(schema)
        values = candidates.features["referenced_distinct"][candidates.referenced == column.number]
        return NamedNode(column.iri), set(values.tolist())

    lids.KnowledgeGraph("db").ingest(shop, jobs=0)
    node, before = distinct()
    with Writer(GraphFolder("db")) as writer:
        (old,) = writer.store.quads_for_pattern(node, DATA.hasDistinctValueCount, None)
        writer.writable_store().remove(old)
        writer.writable_store().add(Quad(node, old.predicate, Literal(11), old.graph_name))
        writer.write_file("changed", b"")
        writer.commit()
    assert (before, distinct()[1]) == ({12}, {11})


def test_folders_of_one_name_and_datasets_of_one_graph(tables, folder_of):
    first = folder_of({name: tables[name] for name in ("cities", "customers")}, "a/db")
    second = folder_of({name: tables[name] for name in ("orders", "customers")}, "b/db")
    assert CITY in found(first).index
    assert CITY not in found(second).index
    assert len(graph_names()) == 2

    both = folder_of({"orders": tables["orders"]}, "a/old").parent
    (both / "old" / "cities.csv").write_bytes((first / "cities.csv").read_bytes())
    assert ("db/cities", "name", "old/cities", "name") in found(both).index
    assert set(found("a", dataset="db").reset_index().dependent_table) == {"cities", "customers"}
    with pytest.raises(lids.LidsError, match="The datasets are: db, old"):
        found("a", dataset="new")
    with pytest.raises(UnknownGraphError, match="The graphs are: a, db, db-"):
        found("nothing")


def test_a_busy_graph_still_answers(shop):
    lids.KnowledgeGraph("db").ingest(shop, jobs=0)
    with Writer(GraphFolder("db")), pytest.warns(lids.LidsWarning, match="Another process"):
        assert CITY in found("db").index


@pytest.mark.parametrize(
    "files",
    [
        {"one.csv": "id,name\n1,Ada\n2,Grace\n3,Edsger\n"},
        {"a.csv": "id,name\n", "b.csv": "id,a_id\n"},
        {"a.csv": "id,none\n1,\n2,\n", "b.csv": "one,none,x\n1,,u\n1,,v\n1,,w\n"},
        {"a.jsonl": '{"id": 1, "t": [1]}\n{"id": 2, "t": [2]}\n', "b.jsonl": '{"t": [1]}\n' * 3},
    ],
    ids=["one table", "no rows", "constant and empty", "nested"],
)
def test_nothing_to_find(lake, files):
    folder = lake(files)
    for verify in (True, False):
        result = get_sIND(folder, verify=verify, jobs=0)
        assert (len(result), list(result.columns[:5])) == (0, [*PAIR, "score"])
        assert get_foreign_keys(folder, verify=verify).empty
    assert list(get_primary_keys(folder).columns[:2]) == ["table", "columns"]


def test_a_scale_that_many_columns_share_is_stated_once_for_each(folder_of):
    draw = np.random.default_rng(0)
    answers = pd.DataFrame({f"q{n}": draw.integers(1, 8, 200) for n in range(40)})
    result = get_sIND(folder_of({"survey": answers}), jobs=0)
    assert sorted(result.dependent_column) == sorted(answers.columns[1:])
    assert set(zip(result.referenced_column, result.domain, strict=True)) == {("q0", 40)}


def test_findings_of_an_earlier_release_are_worked_out_again(shop, lids_home):
    first = found(shop)
    for path in lids_home.rglob("*-verified.json"):
        path.write_text(
            '{"inclusions":[[0,1,1.0,1.0,0.0,[],false]],"keys":[[[0],[],1.0,1.0,"inferred"]],"stamp":"old"}'
        )
    pd.testing.assert_frame_equal(found(shop), first)


def test_a_public_database(shared, tmp_path):
    source = shared("data/relational/classicmodels")
    folder = shutil.copytree(source, tmp_path / "db", ignore=shutil.ignore_patterns("keys.json"))
    keys = set(get_foreign_keys(folder, jobs=0)[PAIR].itertuples(index=False, name=None))
    assert len(keys) == 8
    assert ("employees", "reportsTo", "employees", "employeeNumber") in keys


@pytest.mark.parametrize(
    ("first", "inject_typos", "approximate"),
    [
        (1, lambda n, key: 9000 + 7 * n, 0),
        (700_001, lambda n, key: 701_000 + n, 0),
        (700_001, lambda n, key: key % 1000 + 70_000 if n % 2 else key * 10 + 3, 0.04),
    ],
    ids=["absent and far", "absent and next in line", "mistyped"],
)
def test_numbers_that_miss(folder_of, first, inject_typos, approximate):
    keys = np.random.default_rng(0).integers(first, first + 500, 2000)
    keys[:80] = [inject_typos(n, key) for n, key in enumerate(keys[:80])]
    users = pd.DataFrame({"id": range(first, first + 500)})
    posts = pd.DataFrame({"id": range(1, 2001), "user_id": keys})
    result = found(folder_of({"users": users, "posts": posts})).loc[
        ("posts", "user_id", "users", "id")
    ]
    assert (result.exact, result.approximate) == pytest.approx((0.96, approximate), abs=0.01)
