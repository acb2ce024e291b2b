import gzip
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat, Store, parse

import lids
from lids.ingest import part_files, parts
from lids.ingest.scan import spooled, walk
from lids.ingest.schedulers.base import Scheduler, Task
from lids.ontology.terms import PIPELINE, SCHEMA, SKETCHES
from lids.tables import large_archives
from tests.support import kaggle_dump, quads, reading, zipped

# Two more versions of the notebook 1001, of which the last is the one that counts.
VERSIONS = {f"code/0000/002/{n}.py": reading("../input/train.csv") for n in (2001, 2002)}


def dump():
    files = kaggle_dump() | VERSIONS | {"broken.ipynb": "{", "photo.png": "x"}
    files["meta/KernelVersions.csv"] += "2002,2,,Last,\n2001,2,,Between,\n"
    return files


def loaded(packed):
    content = b"".join(map(gzip.decompress, packed))
    return set(map(str, parse(content, RdfFormat.N_QUADS)))


def without_totals(graph):
    """What parts hold: no sketches, and nothing that is worked out over all notebooks."""
    kept = (quad for quad in graph.view().store if quad.predicate not in SKETCHES)
    return {str(q) for q in kept if not q.graph_name.value.endswith(("/@votes", "/@lineage"))}


def canonical(lines):
    """A store has one way to write each number."""
    store = Store()
    store.load(" .\n".join([*lines, ""]), RdfFormat.N_QUADS)
    return set(map(str, store))


def test_parts_hold_the_triples_of_a_graph(graph_of, lake, tmp_path, monkeypatch):
    monkeypatch.setattr(spooled, "VERSIONS_A_LOOKUP", 1)
    monkeypatch.setattr(parts, "SECONDS_A_PART", 0.04)
    graph, out = graph_of(dump()), tmp_path / "out"
    report = lids.write_parts(lake({}), to=out, jobs=0)
    files = list(out.glob("*.nq.gz"))
    assert len(files) > 3 and (out / "_SUCCESS").exists()
    assert canonical(loaded(each.read_bytes() for each in files)) == without_totals(graph)
    again = graph.ingest()
    assert (report.tables, report.notebooks) == (again.tables, again.notebooks)
    assert report.failed == again.failed != []
    assert all(each.stat().st_mode & 0o077 == 0 for each in files)


def test_workers_write_to_a_bucket_and_a_second_run_finishes(s3, monkeypatch):
    monkeypatch.setattr(parts, "SECONDS_A_PART", 0.02)
    bucket = s3.create({f"in/{n}.py": reading("t.csv") for n in range(6)})
    source, out, write = f"s3://{bucket}/in", f"s3://{bucket}/out", part_files._write

    def write_one(*arguments):
        summary, s3.fault = write(*arguments), lambda request: 503
        return summary

    with monkeypatch.context() as patch, pytest.raises(lids.LidsError, match="again"):
        patch.setattr(part_files, "_write", write_one)
        lids.write_parts(source, to=out, jobs=0)
    s3.fault = None
    report = lids.write_parts(source, to=out, jobs=1)
    assert (report.unchanged, report.read) == (2, 4)
    listed = s3.client.list_objects_v2(Bucket=bucket, Prefix="out/")["Contents"]
    keys = [each["Key"] for each in listed if each["Key"].endswith(".nq.gz")]
    found = loaded(s3.client.get_object(Bucket=bucket, Key=key)["Body"].read() for key in keys)
    assert sum("#type> <http://kglids.org/ontology/Pipeline>" in quad for quad in found) == 6
    s3.put(bucket, {"in/0.py": "x = 1"})
    with pytest.raises(lids.LidsError, match="Give another folder"):
        lids.write_parts(source, to=out, jobs=0)


def test_a_separate_store_loads_the_parts(lake, tmp_path):
    if not (program := shutil.which("oxigraph", path=Path(sys.executable).parent)):
        pytest.skip("needs the oxigraph command (`make setup`)")
    out, store = tmp_path / "out", ["--location", tmp_path / "store"]
    files = {"t.csv": "age,won\n1,0\n,1\n", "a.py": reading("t.csv"), "b.py": reading("u.csv")}
    lids.write_parts(lake(files), to=out, jobs=0)
    subprocess.run([program, "load", *store, "--file", *out.glob("*.nq.gz")], check=True)
    query = f"SELECT ?n {{ [] {PIPELINE.resolvesTo} [ {SCHEMA.name} ?n ] }}"
    options = ["--query", query, "--union-default-graph", "--results-format", "csv"]
    assert subprocess.check_output([program, "query", *store, *options]).split() == [b"n", b"t.csv"]


def test_a_folder_of_the_user_is_refused(lake):
    folder = lake({"a.py": "x = 1"})
    with pytest.raises(lids.LidsError, match="not empty"):
        lids.write_parts(folder, to=folder)
    assert [path.name for path in folder.iterdir()] == ["a.py"]


def test_a_large_archive_is_read_in_slices(lake, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 5)  # so that it is written as ZIP64
    folder = lake({"dump.zip": zipped(dump())})
    whole, sliced = lids.KnowledgeGraph("whole"), lids.KnowledgeGraph("sliced")
    whole.ingest(folder, jobs=0)
    monkeypatch.setattr(large_archives, "MEMBERS_OF_A_LARGE_ONE", 5)
    monkeypatch.setattr(large_archives, "MEMBERS_A_SLICE", 7)
    monkeypatch.setattr(walk, "MOST_MEMBERS", 10)
    assert len({found.location.records for found in walk.walk(folder, {})}) > 3
    sliced.ingest(folder, jobs=0)
    assert quads(sliced) == quads(whole)


def test_the_tasks_under_way_follow_the_slots():
    class Changing(Scheduler):
        count = 1

        def slots(self):
            return self.count

        def call(self, task):
            return task()

        def close(self):
            pass

    scheduler, taken, ahead = Changing(), [], {}
    tasks = (taken.append(n) or (n, Task(int, (), 1)) for n in range(90))
    for done, _ in enumerate(scheduler.run(tasks)):
        ahead[done] = len(taken) - done
        scheduler.count = 8 if 20 <= done < 50 else 1
    phases = [range(20), range(20, 50), range(70, 90)]
    assert [max(map(ahead.get, phase)) for phase in phases] == [2, 9, 2]
