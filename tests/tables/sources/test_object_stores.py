import random
import sqlite3

import pandas as pd
import pytest

import lids
from lids.ingest import dispatch
from lids.tables import sources
from lids.tables.opening import open_reader
from tests.support import kaggle_dump, quads, zipped


@pytest.fixture
def graph():
    return lids.KnowledgeGraph("g")


def parquet(**columns):
    return pd.DataFrame(columns).to_parquet(compression=None)


def test_a_bucket_gives_the_triples_of_a_folder(s3, graph_of, lake, graph):
    files = kaggle_dump() | {
        "sales/year=2020/part-0.parquet": parquet(n=[1, 2]),
        "sales/year=2021/part-0.parquet": parquet(n=[3]),
        "sales/_SUCCESS": "",
        "odd name/a+b?c#d%20.csv": "a,b\n1,2\n",
        "empty.csv": "",
        ".hidden/t.csv": "a\n1\n",
        "env/pyvenv.cfg": "",
        "env/t.csv": "a\n1\n",
    }
    local = graph_of(files)
    bucket = s3.create({f"lake/{name}": data for name, data in files.items()} | {"lake/dir/": ""})
    url = f"s3://{bucket}/lake"
    graph.ingest(f"{url}/", jobs=1)
    assert {quad.replace(url, str(lake({}))) for quad in quads(graph)} == quads(local)
    assert lids.read_table(f"{url}/sales")["year"].tolist() == [2020, 2020, 2021]
    assert lids.read_table(f"{url}/cli/cars/cars.zip/train.csv")["age"][0] == 10
    s3.requests.clear()
    assert graph.ingest().read == 0
    assert not [each for each in s3.requests if each["PATH_INFO"].endswith((".csv", ".ipynb"))]


def test_listing_goes_past_the_first_page_and_a_failure_drops_nothing(s3, graph):
    images = {f"m/{n}.png": "x" for n in range(1001)}
    bucket = s3.create(images | {"a.csv": "a\n1\n", "z.csv": "z\n1\n"})
    assert graph.ingest(f"s3://{bucket}", jobs=0).tables == 2
    before = quads(graph)
    s3.fault = lambda request: "continuation-token" in request["QUERY_STRING"] and 500
    for call in (graph.ingest, lambda: lids.get_sIND("g")):
        with pytest.raises(lids.LidsError, match=f"Cannot list s3://{bucket}"):
            call()
    assert quads(graph) == before


def test_an_edit_of_the_same_size_and_second_is_seen(s3, graph):
    bucket = s3.create({"t.csv": "a\n1\n", "u.csv": "a\n1\n", "v.csv": "b\n1\n"})
    graph.ingest(f"s3://{bucket}", jobs=0)
    s3.put(bucket, {"t.csv": "a\n2\n", "u.csv": "a\n1\n"})
    s3.client.delete_object(Bucket=bucket, Key="v.csv")
    report = graph.ingest(jobs=0)
    assert (report.read, report.unchanged, report.removed) == (1, 1, 1)
    assert lids.read_table(f"s3://{bucket}/t.csv")["a"].tolist() == [2]


def test_only_the_ranges_that_are_needed_are_fetched(s3):

    wide = parquet(text=[f"{n:0400}" for n in range(20_000)], n=range(20_000))
    packed = zipped({"noise.bin": random.Random(0).randbytes(8 << 20), "t.csv": "a\n1\n"})
    bucket = s3.create({"t.parquet": wide, "t.zip": packed})
    assert (
        sum(b.rows for b in open_reader(f"s3://{bucket}/t.parquet").batches(None, ["n"])) == 20_000
    )
    assert len(lids.read_table(f"s3://{bucket}/t.zip/t.csv")) == 1
    ranges = [each["HTTP_RANGE"][6:].split("-") for each in s3.requests if "HTTP_RANGE" in each]
    assert 0 < sum(int(last) - int(first) for first, last in ranges) < len(wide + packed) / 3


def test_an_object_that_changes_while_it_is_read_is_refused(s3):
    bucket = s3.create({"t.bin": bytes(2 << 20)})
    with sources.to_place(f"s3://{bucket}/t.bin").open() as stream:
        stream.read(10)
        s3.put(bucket, {"t.bin": b"x" * (2 << 20)})
        with pytest.raises(OSError, match="changed while"):
            stream.read()


def test_requests_are_repeated_and_a_denied_object_fails_alone(s3, graph, monkeypatch):
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "2")
    bucket, faults = s3.create({"a.csv": "a\n1\n", "b.csv": "b\n1\n"}), iter([503])
    s3.fault = lambda r: (
        {"a": next(faults, 0), "b": 403}[r["PATH_INFO"][-5]] if "HTTP_RANGE" in r else 0
    )
    report = graph.ingest(f"s3://{bucket}", jobs=0)
    assert (report.tables, [path[-5:] for path, _ in report.failed]) == (1, ["b.csv"])
    s3.fault = None
    assert graph.ingest(jobs=0).tables == 2


def test_the_store_stops_in_the_middle_of_an_ingest(s3, graph, monkeypatch):

    url = f"s3://{(bucket := s3.create({'a.csv': 'a,b'}))}"
    graph.ingest(url, jobs=0)
    s3.put(bucket, {"a.csv": "a\n1\n", "b.csv": "b\n1\n"})
    before, read = quads(graph), dispatch.read_entries
    with monkeypatch.context() as patch:
        patch.setattr(dispatch, "read_entries", lambda *given: s3.stop() or read(*given))
        with pytest.raises(lids.LidsError, match=r"Cannot reach.*again"):
            graph.ingest(url, jobs=0)
    s3.start()
    assert quads(graph) == before
    assert graph.ingest(url, jobs=0).read == 2


def test_what_is_not_there_is_named(s3, graph):
    bucket = s3.create({"data2/t.csv": "a\n1\n"})
    for url in (f"s3://{bucket}/data", "s3://no-such-bucket", "s3://no bucket/x"):
        with pytest.raises(lids.LidsError, match=f"Cannot read {url}: .*Nothing was changed"):
            graph.ingest(url)


def test_a_delta_table_and_a_database_file_in_a_bucket(s3, tmp_path, graph):

    deltalake = pytest.importorskip("deltalake")
    for rows in ([1, 2], [3]):
        deltalake.write_deltalake(tmp_path / "d", pd.DataFrame({"n": rows}), mode="overwrite")
    sqlite3.connect(tmp_path / "s.db").executescript("create table t (a); insert into t values (5)")
    files = {str(p.relative_to(tmp_path)): p.read_bytes() for p in tmp_path.rglob("*.*")}
    url = f"s3://{s3.create(files)}"
    assert lids.read_table(f"{url}/d")["n"].tolist() == [3]
    assert lids.read_table(f"{url}/s.db")["a"].tolist() == [5]
    report = graph.ingest(url, jobs=0)
    assert (report.tables, report.failed) == (2, [])


def test_a_store_of_fsspec(graph, monkeypatch):
    store = pytest.importorskip("fsspec").filesystem("memory")
    monkeypatch.setitem(sources.OBJECT_STORES, "memory", "fsspec_stores")
    monkeypatch.setattr(type(store), "store", {})
    store.pipe({"/b/lake/a.csv": b"a\n1\n", "/b/lake/x/b.parquet": parquet(b=[1, 2])})
    assert [graph.ingest("memory://b/lake", jobs=0).read for _ in range(2)] == [2, 0]
    store.pipe("/b/lake/a.csv", b"a\n2\n")
    assert graph.ingest(jobs=0).read == 1
    assert lids.read_table("memory://b/lake/a.csv")["a"].tolist() == [2]
