"""A graph that format 1 filled with secrets, and whose sources are gone."""

import errno
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from pyoxigraph import RdfFormat, Store

import lids
from lids.ingest import migrations
from lids.ingest.migrations import open_graph
from tests.support import quads

SECRETS = [
    *("fake-password", "4111111111111111", "5555555555554444", "1951-04-12", "fake-in-message"),
    *("fake-by-variable", "fake-by-attribute", "fake-in-portuguese", "fake-in-sql", "fake-in-url"),
]
REWRITTEN = {
    *("hasFormatVersion", "hasMinValue", "hasMaxValue", "hasMeanValue", "hasMedianValue"),
    *("hasInterquartileRange", "hasStandardDeviation", "hasSkew", "hasHistogram", "hasEmbedding"),
    *("hasFrequentValue", "hasFrequentValueCounts", "hasValueSketch", "hasWordSketch", "hasText"),
    *("withParameterValue", "hasInputPath", "hasCaption", "hasFindingText", "hasTerm"),
}


@pytest.fixture
def old(lids_home):
    with zipfile.ZipFile(Path(__file__).with_name("leaky-format-1.zip")) as archive:
        archive.extractall(lids_home)
    return open_graph("leaky").read_pointer()[1]


def quads_of(snapshot):
    return set(map(str, Store.read_only(str(snapshot / "store"))))


def leaked(lines):
    text = "\n".join(lines)
    return [secret for secret in SECRETS if secret in text]


def test_the_secrets_go_and_all_else_stays(old):
    before = quads_of(old)
    assert leaked(before) == SECRETS
    graph = lids.KnowledgeGraph("leaky")
    after = quads(graph)
    assert leaked(after) == []
    lost = before - after
    assert {quad.split()[1].rpartition("/")[2][:-1] for quad in lost} <= REWRITTEN
    assert not [quad for quad in lost if quad.split()[0].endswith(("/seconds>", "/device>"))]
    assert graph.get_sensitive_columns()["column"].tolist() == [
        *("password", "number", "date_of_birth", "number", "email")
    ]
    code = graph.query("SELECT ?text { [] pipeline:hasText ?text }")["text"].tolist()
    assert "return pymysql.connect(\"db.example\", '***', given, '***')" in code
    assert graph.get_operations()["columns"].tolist() == [["seconds"]]
    assert graph.recommend_k_joinable_tables("logins")["table"].tolist() == ["people"]
    assert graph.query('ASK { [] data:hasFrequentValue "slow" }')["answer"][0]


def test_no_file_keeps_them(old, lids_home):
    lids.KnowledgeGraph("leaky").view()
    assert not old.exists()
    for path in (path for path in lids_home.rglob("*") if path.is_file()):
        content = path.read_bytes()
        assert leaked([content.decode("latin-1")]) == [], path
        assert np.float64(4111111111111111).tobytes() not in content, path


def test_readers_that_come_at_once_get_one_snapshot(old):
    with ThreadPoolExecutor(3) as pool:
        views = list(pool.map(lambda _: lids.KnowledgeGraph("leaky").view(), range(3)))
    assert len({view.folder for view in views}) == 1


def test_a_writer_upgrades_it_too(old, lake):
    graph = lids.KnowledgeGraph("leaky")
    graph.ingest(lake({"towns.csv": "town\nParis\n"}, "more"), jobs=0)
    assert leaked(quads(graph)) == [] and not old.exists()
    assert len(graph.get_tables_info()) == 3


def test_a_read_only_disk_is_left_alone_and_shows_nothing(old, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(migrations, "FileLock", refuse)
    graph = lids.KnowledgeGraph("leaky")
    assert leaked(quads(graph)) == []
    assert graph.search("device")["table"][0] == "logins"
    assert json.loads((old.parents[1] / "current.json").read_text())["format"] == 1
    assert leaked(quads_of(old)) == SECRETS


def test_an_old_export_is_imported_without_them(old, tmp_path):
    Store.read_only(str(old / "store")).dump(tmp_path / "old.nq", RdfFormat.N_QUADS)
    imported = lids.import_graph(tmp_path / "old.nq")
    assert quads(imported) == quads(lids.KnowledgeGraph("leaky"))
