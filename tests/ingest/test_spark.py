import shutil
import socket
from importlib.util import find_spec

import pytest

import lids
from lids.ingest import dispatch
from lids.ingest.schedulers import spark
from tests.support import kaggle_dump, quads

needs_spark = pytest.mark.skipif(
    not (find_spec("pyspark") and shutil.which("java")),
    reason="needs the spark extra (`make setup`) and a Java 17 runtime",
)


@needs_spark
def test_spark_gives_the_triples_of_a_local_run(graph_of, lake, monkeypatch):
    def in_small_parts(entries, settings):
        import os

        from lids.ingest.tasks import read_entries
        from lids.tables.readers import text

        if any(entry.location.name == "dies.py" for entry in entries):
            os._exit(1)
        before, text.PART_BYTES = text.PART_BYTES, 8000
        results = read_entries(entries, settings)
        text.PART_BYTES = before
        assert any(hasattr(r, "parts") for r in results) == any(e.size > 20_000 for e in entries)
        return results

    monkeypatch.setattr(dispatch, "read_entries", in_small_parts)
    large = "n,x\n" + "".join(f"{n},{n / 7}\n" for n in range(1500))
    local = graph_of(kaggle_dump() | {"large.csv": large})
    on_spark = lids.KnowledgeGraph("spark")
    assert on_spark.ingest(lake({}), spark="local[2]").failed == []
    assert quads(on_spark) == quads(local)
    report = on_spark.ingest(lake({"dies.py": "x = 1", "lives.py": "x = 1"}), spark="local[2]")
    assert (report.read, [why.split()[-1] for _, why in report.failed]) == (1, ["died"])


@needs_spark
def test_a_master_that_does_not_answer_is_named(lake):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))  # held and not listening, so it refuses
        master = f"spark://127.0.0.1:{own.getsockname()[1]}"
        with pytest.raises(lids.LidsError, match="No Spark master answers"):
            lids.KnowledgeGraph("g").ingest(lake({"t.csv": "a\n1\n"}), spark=master)


def test_what_is_missing_is_named_and_nothing_falls_back(lake, monkeypatch, tmp_path):
    graph, folder = lids.KnowledgeGraph("g"), lake({"t.csv": "a\n1\n"})
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    for master, found, message in [
        ("lokal", True, "no Spark master"),
        ("local[*]", None, "needs PySpark"),
        ("local[*]", True, "needs Java"),
    ]:
        monkeypatch.setattr(spark, "find_spec", lambda _, found=found: found)
        with pytest.raises(lids.LidsError, match=message):
            graph.ingest(folder, spark=master)
    assert not graph.folder.exists()
