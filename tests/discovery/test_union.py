import shutil

import pandas as pd
import polars as pl
import pytest

import lids
from lids.profiler.encoders import load_encoders


def test_columns_pair_off_under_other_names(shop, shop_folder):
    found = shop.recommend_k_unionable_tables("staff", k=3)
    best = found.iloc[0]
    assert (best.table, best.path) == ("workers", str(shop_folder / "people/workers.csv"))
    assert best.matches == [("occupation", "Job"), ("age", "AgeYears"), ("salary", "Wage")]
    assert "staff" not in set(found.table)
    assert found.score.between(0, 1).all()
    assert found.score.is_monotonic_decreasing


def test_every_way_to_name_a_table_gives_the_same(shop, shop_folder):
    expected = shop.recommend_k_unionable_tables("staff")
    row = shop.search("staff").iloc[0]
    kglids = pd.Series({"Dataset": row.dataset, "Table": "staff.csv"})
    for table in (
        shop_folder / "people/staff.csv",
        "staff.csv",
        f"{row.dataset}/staff",
        row,
        kglids,
    ):
        assert shop.recommend_k_unionable_tables(table).equals(expected)


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_frame_finds_its_own_file_first(shop, shop_folder, read):
    found = shop.recommend_k_unionable_tables(read(shop_folder / "people/staff.csv"), k=2)
    assert found.table.tolist() == ["staff", "workers"]
    assert found.score[0] == pytest.approx(1, abs=0.01)


def test_wrong_arguments_are_explained(shop, graph_of):
    with pytest.raises(lids.LidsError, match="nearest are: staff"):
        shop.recommend_k_unionable_tables("staf")
    with pytest.raises(lids.LidsError, match="k must be"):
        shop.recommend_k_unionable_tables("staff", k=0)
    twins = graph_of({"a/train.csv": "x,y\n1,2\n", "b/train.csv": "x,y\n3,4\n"})
    with pytest.raises(lids.LidsError, match=r"2 tables answer to 'train'.*a/train\.csv"):
        twins.recommend_k_unionable_tables("train")


def test_graphs_of_no_table_or_one_give_no_rows(graph_of):
    frame = pd.DataFrame({"x": ["a", "b"]})
    empty, single = graph_of({"n.py": "x = 1"}, "empty"), graph_of({"t.csv": "x,y\na,1\nb,2\n"})
    for graph, table in ((empty, frame), (single, "t")):
        assert graph.recommend_k_unionable_tables(table).empty
        assert graph.recommend_k_joinable_tables(table).empty
    assert empty.search("x").empty
    assert empty.search_tables_on("x").empty


def test_vectors_of_other_models_are_never_compared(graph_of, lake, monkeypatch):
    table = "colour,size\nred,1.5\nblue,2.5\n"
    graph, frame = graph_of({"kept.csv": table}), pd.DataFrame({"colour": ["red", "blue"]})
    graph.ingest(gone := lake({"gone.csv": table}, "elsewhere"), jobs=0)
    shutil.rmtree(gone)
    monkeypatch.setitem(load_encoders(None, None).versions, "colr", "newer")
    with pytest.raises(lids.LidsError, match="lids ingest PATH --name lake"):
        graph.recommend_k_unionable_tables(frame)
    graph.ingest(lake({}), jobs=0)
    assert graph.recommend_k_unionable_tables(frame).table.tolist() == ["kept"]
    assert not graph.view().query("ASK { ?a data:hasContentSimilarity ?b }").rows[0][0]


def test_searches_work_without_a_stored_index(graph_of):
    graph = graph_of({"a.csv": "x,y\np,1\nq,2\n", "b.csv": "x,y\np,3\nr,4\n"})
    shutil.rmtree(graph.view().folder / "columns")
    assert graph.recommend_k_unionable_tables("a").table.tolist() == ["b"]
