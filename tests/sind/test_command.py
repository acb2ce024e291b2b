import pandas as pd
import pytest
from click.testing import CliRunner

import lids
from lids.cli.sind import sind


def run(database, *arguments):
    arguments = [str(database), "--jobs", "0", *map(str, arguments)]
    return CliRunner().invoke(sind, arguments, catch_exceptions=False)


def test_joined_rows_are_written_but_never_over_a_source(shop, tmp_path):
    result = run(shop, "--enrich", "orders", "--out", out := tmp_path / "joined.parquet")
    assert (result.stdout, result.stderr) == ("", f"Wrote {out}.\n")
    pd.testing.assert_frame_equal(pd.read_parquet(out), lids.enrich(shop, "orders", jobs=0))
    with pytest.raises(lids.LidsError, match="Give another name"):
        run(shop, "--enrich", "orders", "--out", shop / "orders.csv")
    assert "--out goes with --enrich" in run(shop, "--out", out).stderr


def test_a_result_without_rows_says_why(shop):
    result = run(shop / "cities.csv")
    assert not result.stdout and "is the only table" in result.stderr
    result = run(shop / "cities.csv", "--keys", "--format", "json")
    assert result.stdout == "[]\n" and "is the only table" in result.stderr
    assert "No row of cities" in run(shop / "cities.csv", "--unmatched", "cities").stderr


def test_a_terminal_gets_each_key_as_confirm_takes_it(shop):
    lines = run(shop, "--keys").stdout.splitlines()
    key = ["shipments::order_id,line_no", "order_lines::order_id,line_no"]
    assert key in [line.split()[:2] for line in lines]
    assert max(map(len, lines)) <= 100


def test_a_graph_stands_for_its_database_though_a_folder_has_its_name(shop, monkeypatch, tmp_path):
    graph = lids.KnowledgeGraph("sales")
    graph.ingest(shop, jobs=0, progress=False)
    expected = lids.get_foreign_keys("sales", jobs=0)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sales").mkdir()
    pd.testing.assert_frame_equal(lids.get_foreign_keys(graph, jobs=0), expected)
    lids.confirm_key(graph, "orders", "customer_id", "customers", jobs=0)
    assert "customers.email" in lids.enrich(graph, "orders", jobs=0)
    assert len(lids.plan_features(graph, "cities", jobs=0).apply()) == 12
    with pytest.raises(lids.LidsError, match="nothing"):
        lids.get_sIND(lids.KnowledgeGraph("nothing"))
