import errno
import os
import random
import shutil

import pytest

import lids
from lids.graph import GraphFolder, Writer
from lids.ingest import dispatch
from lids.ingest.sources import default_name
from lids.tables.readers import text
from tests.support import kaggle_dump, notebook, quads, read_or_misbehave, reading

TABLE = "age,won\n3,0\n,1\n"
LARGE = "n,cell\n" + "".join(f"{n},v{n % 7}\n" for n in range(2000))


def paths(graph):
    return sorted(os.path.basename(path) for path in graph.get_tables_info()["path"])  # noqa: PTH119


def test_a_second_ingest_reads_what_changed_and_drops_what_went(graph_of, lake):
    graph = graph_of({"same.csv": TABLE, "edited.csv": TABLE, "gone/gone.csv": TABLE})
    edited = lake({}) / "edited.csv"
    times = edited.stat()
    edited.write_text(TABLE.replace("3", "9"))
    os.utime(edited, ns=(times.st_atime_ns, times.st_mtime_ns))
    shutil.rmtree(edited.parent / "gone")
    report = graph.ingest(lake({"new.csv": TABLE}), jobs=0)
    assert (report.read, report.unchanged, report.removed, report.tables) == (2, 1, 1, 3)
    assert graph.get_datasets_info()["dataset"].tolist() == ["lake"]
    assert graph.query("ASK { ?c data:hasMaxValue 9 }")["answer"][0]


def test_only_the_folder_given_is_looked_at(graph_of, lake):
    graph = graph_of({"a/t.csv": TABLE, "ab/u.csv": TABLE})
    (lake({}) / "ab" / "u.csv").unlink()
    assert graph.ingest(lake({}) / "a", jobs=0).unchanged == 1
    assert paths(graph) == ["t.csv", "u.csv"]


def test_a_missing_or_unreadable_folder_deletes_nothing(graph_of, lake, monkeypatch):
    graph = graph_of({"locked/t.csv": TABLE})
    folder, before, scandir = lake({}), quads(graph), os.scandir

    def refuse(path):
        if str(path).endswith("locked"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert graph.ingest(folder, jobs=0).failed == [
            (str(folder / "locked"), "permission denied")
        ]
    assert paths(graph) == ["t.csv"]
    graph.ingest(folder, jobs=0)
    shutil.rmtree(folder)
    with pytest.raises(lids.LidsError, match="Nothing was changed"):
        graph.ingest(folder)
    assert quads(graph) == before


def test_failures_stay_in_the_report_and_the_graph_until_mended(graph_of, lake):
    graph = graph_of({"good.csv": TABLE, "bad.ipynb": "{"})
    ((path, reason),) = graph.ingest(jobs=0).failed
    stored = graph.query("SELECT ?path ?why { ?f data:hasFailure ?why ; data:hasFilePath ?path }")
    assert stored.to_numpy().tolist() == [[path, reason]]
    assert graph.ingest(lake({"bad.ipynb": notebook("x = 1")}), jobs=0).failed == []


def test_any_order_of_arrival_gives_the_graph_of_a_fresh_ingest(graph_of, lake):
    files = kaggle_dump()
    extra = {"extra.py": "import odd.mod\nodd.mod.run(1)", "cli/train.csv": TABLE}
    arrivals = list((files | extra | {"also.py": "from odd import mod\nmod()"}).items())
    random.Random(0).shuffle(arrivals)
    stepwise = lids.KnowledgeGraph("stepwise")
    for start in range(0, len(arrivals), 5):
        stepwise.ingest(lake(dict(arrivals[start : start + 5])), jobs=0)
    for name in extra:
        (lake({}) / name).unlink()
    stepwise.ingest(jobs=0)
    assert quads(stepwise) == quads(graph_of({}))
    assert len({quad.triple for quad in stepwise.view().store}) == len(quads(stepwise))


def test_a_folder_takes_over_what_was_ingested_below_it(graph_of, lake):
    folder = lake({"a/t.csv": TABLE, "b/u.csv": TABLE, "v.csv": TABLE})
    graph = lids.KnowledgeGraph("pieces")
    for path in (folder / "a", folder / "b" / "u.csv", folder):
        graph.ingest(path, jobs=0)
    assert quads(graph) == quads(graph_of({}))


def test_folders_of_one_name_stay_apart(lake):
    first, second = (
        lake({"t.csv": TABLE, "db/t.csv": TABLE}, "x/db"),
        lake({"t.csv": TABLE}, "y/db"),
    )
    lids.KnowledgeGraph(default_name(first)).ingest(first, jobs=0)
    assert default_name(first) == "db" != default_name(second)
    graph = lids.KnowledgeGraph("db")
    graph.ingest(second, jobs=0)
    assert len(graph.query("SELECT DISTINCT ?t { ?t a kglids:Table }")) == 3


def test_a_declared_type_lasts_until_it_is_taken_back(graph_of, lake):
    graph = graph_of({"t.csv": TABLE, "u.csv": TABLE}, types={"t": {"age": "string"}})
    query = """SELECT ?type { ?c schema:name "age" ; data:hasDataType ?type } ORDER BY ?c"""
    graph.ingest(lake({"t.csv": TABLE + "4,1\n"}), jobs=0)
    assert graph.query(query)["type"].tolist() == ["string", "int"]
    report = graph.ingest(jobs=0, types={"age": "auto", "aeg": "int"})
    assert graph.query(query)["type"].tolist() == ["int", "int"]
    assert "no table has a column 'aeg'" in report.warnings[-1]


def test_rare_cells_and_credentials_never_reach_the_disk(graph_of):
    email, key = "zq.planted@example.org", "sk-9fQ2x7LmZp4TbV8cR1yHn6WdK3sJe0Au"
    rows = "".join(f"{n},common@example.org,Lisbon\n" for n in range(8)) + f"8,{email},Rome\n" * 4
    graph = graph_of(
        {
            "people.csv": "id,email,city\n" + rows,
            "headless.csv": f"{email},1\nb@example.org,2\n",
            "ragged.csv": f"id,n\n1,2\n3,4,{email}\n5,6\n",
            "broken.jsonl": f'{{"email": "{email}',
            "n.ipynb": notebook(f"API_KEY = '{key}'\nconnect(token='{key}')", f"oops( '{key}'"),
        }
    )
    stored = "\n".join(quads(graph)).encode()
    stored += b"".join(p.read_bytes() for p in graph.folder.path.rglob("*") if p.is_file())
    assert b"Lisbon" in stored
    assert b"common@example.org" not in stored
    assert b"API_KEY" in stored
    assert b"zq.planted" not in stored
    assert key[3:].encode() not in stored


def test_a_full_disk_leaves_the_previous_graph(graph_of, lake, monkeypatch):
    graph = graph_of({"t.csv": TABLE})
    before = quads(graph)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(GraphFolder, "point_to", full)
        with pytest.raises(lids.LidsError, match="No space left"):
            graph.ingest(lake({"t.csv": LARGE, "u.csv": TABLE}), jobs=0)
    assert quads(graph) == before
    assert graph.ingest(jobs=0).read == 2


def test_a_file_that_hangs_or_kills_its_worker_costs_only_itself(lake, monkeypatch):
    monkeypatch.setattr(dispatch, "read_entries", read_or_misbehave)
    folder = lake(dict.fromkeys(["a.py", "dies.py", "hangs.py", "z.py"], reading("t.csv")))
    report = lids.KnowledgeGraph("g").ingest(folder, jobs=2, timeout=8)
    assert report.notebooks == 2
    assert [why.split()[-1] for _, why in report.failed] == ["died", "seconds"]


def test_workers_give_the_graph_that_one_process_gives(graph_of, lake):
    alone = graph_of(kaggle_dump())
    shared = lids.KnowledgeGraph("shared")
    shared.ingest(lake({}), jobs=2)
    assert quads(shared) == quads(alone)


def test_a_file_in_parts_gives_the_profile_of_the_whole(graph_of, lake, monkeypatch):
    query = "SELECT * { ?c data:hasDistinctValueCount ?n ; data:hasValueSketch ?s } ORDER BY ?c"
    whole = graph_of({"a.csv": LARGE, "b.csv": LARGE + "x,y\n"})
    monkeypatch.setattr(text, "PART_BYTES", 3000)
    parts = lids.KnowledgeGraph("parts")
    parts.ingest(lake({}), jobs=0)
    assert parts.query(query).equals(whole.query(query))


def test_a_driver_that_reads_parts_itself_gives_the_same_graph(graph_of, lake, monkeypatch):
    monkeypatch.setattr(text, "PART_BYTES", 3000)
    alone = graph_of({"a.csv": LARGE})
    monkeypatch.setattr("lids.ingest.options._LARGE_BYTES", 0)
    monkeypatch.setattr("lids.ingest.options._SECONDS_WORTH_A_WORKER", 0.001)
    shared = lids.KnowledgeGraph("shared")
    shared.ingest(lake({}))
    assert quads(shared) == quads(alone)


def test_compacting_after_a_large_ingest_changes_no_triple(graph_of, monkeypatch):
    files = {"a.csv": "n\n1\n", "b.csv": "n\n2\n"}
    before = quads(graph := graph_of(files))
    graph.remove()
    compactions, compact = [], Writer.compact
    monkeypatch.setattr(Writer, "compact", lambda writer: compactions.append(compact(writer)))
    monkeypatch.setattr("lids.ingest.run._FILES_WORTH_COMPACTING", 2)
    assert quads(graph_of(files)) == before
    graph.ingest(jobs=0)
    assert len(compactions) == 1
