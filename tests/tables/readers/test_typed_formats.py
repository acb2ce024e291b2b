"""JSON, Arrow, Parquet, Delta, databases, statistics packages and ARFF."""

import json
import pickle
import random
import shutil
import sqlite3
import sys
import zipfile
from contextlib import closing
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

import lids
from lids.errors import UnreadableFileError
from lids.tables.location import Location
from lids.tables.readers import NotATableError, base, open_tables

CELLS = {"id": [1, 2, 3], "name": ["Ann", "Bö", None], "size": [0.5, None, 2.5]}
FRAME, TABLE = pd.DataFrame(CELLS), pa.table(CELLS)
RECORDS = TABLE.to_pylist()


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
        "[" + ",\n".join(map(json.dumps, RECORDS)) + "]",
        "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
        json.dumps({"count": 3, "results": RECORDS}),
        json.dumps({"response": {"status": "ok", "docs": RECORDS}}, indent=1),
        json.dumps(FRAME.astype(object).to_dict("records")).replace('"name": NaN', '"name": null'),
        json.dumps(CELLS),
        json.dumps([list(CELLS), *(list(record.values()) for record in RECORDS)]),
        *(FRAME.to_json(orient=orient) for orient in ("columns", "index", "split")),
        FRAME.to_json(orient="table", index=False),
    ],
    ids=range(13),
)
def test_json_in_its_usual_shapes(read, content):
    pd.testing.assert_frame_equal(pd.DataFrame(read(content, "t.json").cells), FRAME)


def test_each_array_of_records_is_a_member(read_all):
    tables = read_all(json.dumps({"users": RECORDS[:2], "items": RECORDS}), "t.json")
    assert [(t.member, len(t.rows), t.table.is_secondary) for t in tables] == [
        ("users", 2, True),
        ("items", 3, False),
    ]


@pytest.mark.parametrize(
    "content",
    [{"name": "x", "a": 1, "b": 2, "authors": [{"name": "Ann"}]}, [1, 2], {"a": {"b": 1}}, "text"],
)
def test_settings_are_not_a_table(read, content):
    with pytest.raises(NotATableError, match="no array of records"):
        read(json.dumps(content), "t.json")


def test_broken_json_is_refused_with_its_line(read):
    with pytest.raises(UnreadableFileError, match="not valid JSON at line 4"):
        read('[\n{"a": 1},\n{"a": 2}\n{"a": 3}\n]', "t.json")


def write_stream(table, path):
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write_table(table, 1)


def write_zstandard(table, path):
    with pa.CompressedOutputStream(path, "zstd") as stream:
        stream.write("\n".join(map(json.dumps, table.to_pylist())).encode())


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("t.feather", pyarrow.feather.write_feather),
        ("t.bin", pyarrow.feather.write_feather),
        ("t.arrow", write_stream),
        ("t.ipc", lambda t, path: pytest.importorskip("polars").from_arrow(t).write_ipc(path)),
        ("t.orc", pyarrow.orc.write_table),
        ("t.jsonl.zst", write_zstandard),
    ],
)
def test_arrow_formats(read, tmp_path, name, write):
    write(TABLE, str(tmp_path / name))
    assert read(tmp_path / name).cells == CELLS
    assert lids.profile(tmp_path / name)["missing"].tolist() == [0, 1, 1]


def test_int96_keeps_dates_outside_the_nanoseconds(read, tmp_path):
    ends = {"end": [datetime(1, 1, 1), datetime(2020, 1, 1, 0, 0, 0, 5), datetime(9999, 12, 31)]}
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table(ends), tmp_path / "t.parquet", **options)
    assert read(tmp_path / "t.parquet").cells == ends


@pytest.mark.parametrize("name", ["t.parquet", "t.feather"])
def test_a_named_range_index_is_a_column_in_every_part(read, tmp_path, monkeypatch, name):
    monkeypatch.setattr(base, "CELLS_A_BATCH", 0)
    table = pa.Table.from_pandas(pd.DataFrame({"x": 1}, pd.RangeIndex(2000, 0, -2, name="id")))
    if name == "t.parquet":
        pq.write_table(table, tmp_path / name, row_group_size=150)
    else:
        pyarrow.feather.write_feather(table, tmp_path / name)
    assert read(tmp_path / name).cells["id"] == list(range(2000, 0, -2))
    pq.write_table(table.slice(5), tmp_path / "cut.parquet")
    assert read(tmp_path / "cut.parquet").names == ["x"]


def tables_in(folder):
    graph = lids.KnowledgeGraph(folder.name)
    report = graph.ingest(folder, jobs=0)
    tables = graph.get_tables_info()
    return sorted(zip(tables["table"], tables["rows"], strict=True)), report


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["data_0.parquet", "data_1.parquet"], [("sales", 6)]),
        (["00000000.parquet", "00000001.parquet"], [("sales", 6)]),
        (["y=1/data_0.csv", "y=2/data_0.csv"], [("sales", 6)]),
        (["part-00000-ab-c000.csv", "part-00001-ab-c000.csv"], [("sales", 6)]),
        (
            [f"{s}.parquet" for s in ("a-00000-of-00002", "a-00001-of-00002", "b-00000-of-00001")],
            [("a", 6), ("b", 3)],
        ),
        (["data_2019.parquet", "data_2020.parquet"], [("data_2019", 3), ("data_2020", 3)]),
        (["data_0.csv", "data_1.csv"], [("data_0", 3), ("data_1", 3)]),
    ],
)
def test_shards_are_one_table(lake, names, expected):
    contents = {".csv": FRAME.to_csv(index=False), "quet": FRAME.to_parquet()}
    folder = lake({f"sales/{name}": contents[name[-4:]] for name in names})
    assert tables_in(folder)[0] == expected


def test_numbered_files_with_other_columns_are_not_pooled(read_all, lake):
    other = FRAME.rename(columns={"size": "age"}).to_parquet()
    tables = read_all(lake({"data_0.parquet": FRAME.to_parquet(), "data_1.parquet": other}))
    assert [table.names[-1] for table in tables] == ["size", "age"]


@pytest.fixture
def delta(tmp_path):
    deltalake = pytest.importorskip("deltalake")
    path = tmp_path / "lake" / "stock"
    deltalake.write_deltalake(path, TABLE, partition_by=["id"])
    deltalake.write_deltalake(path, TABLE, partition_by=["id"], mode="overwrite")
    deltalake.DeltaTable(path).delete("id = 2")
    deltalake.DeltaTable(path).create_checkpoint()
    return path


def test_a_delta_table_has_only_its_live_rows(read, delta):
    assert sorted(read(delta).cells["id"]) == [1, 3]
    assert tables_in(delta.parent)[0] == [("stock", 2)]
    pytest.importorskip("deltalake").DeltaTable(delta).delete("id = 1")
    assert tables_in(delta.parent)[0] == [("stock", 1)]


def test_a_delta_table_is_never_read_as_its_files(delta, tmp_path):
    shutil.make_archive(tmp_path / "packed" / "stock", "zip", delta.parent)
    tables, report = tables_in(tmp_path / "packed")
    assert (tables, len(report.failed)) == ([], 1)
    assert "unpack it" in report.failed[0][1]


def test_a_delta_log_cannot_lead_out_of_its_folder(read, delta, tmp_path):
    FRAME.to_parquet(tmp_path / "other.parquet")
    added = {"path": str(tmp_path / "other.parquet"), "size": 1, "modificationTime": 0}
    added |= {"partitionValues": {"id": "9"}, "dataChange": True}
    (delta / "_delta_log" / f"{3:020}.json").write_text(json.dumps({"add": added}))
    with pytest.raises(UnreadableFileError, match="outside its folder"):
        read(delta)


def test_a_missing_library_is_named_and_the_file_is_read_once_it_is_there(delta, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "deltalake", None)
        assert "pip install '.[delta]'" in tables_in(delta.parent)[1].failed[0][1]
    assert tables_in(delta.parent)[0] == [("stock", 2)]


@pytest.mark.parametrize("is_zipped", [True, False])
def test_rows_in_a_copied_write_ahead_log(read, tmp_path, is_zipped):
    (copy := tmp_path / "copy").mkdir()
    with closing(sqlite3.connect(tmp_path / "a.db", isolation_level=None)) as live:
        live.executescript("pragma journal_mode=wal; create table t(a); insert into t values (1)")
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            for name in ("a.db", "a.db-wal"):
                archive.write(shutil.copy(tmp_path / name, copy), name)
    place = Location(tmp_path / "a.zip", ("a.db",)) if is_zipped else copy / "a.db"
    assert read(place).cells == {"a": [1]}
    assert len([*copy.iterdir()]) == 2


def test_what_a_sqlite_schema_computes_does_not_fail_the_file(read_all, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.create_function("own", 1, str, deterministic=True)
        database.create_collation("backwards", lambda a, b: (a < b) - (a > b))
        database.executescript(
            """create table t (doc, kind as (json_extract(doc, '$.k')));
            create index by_kind on t (json_extract(doc, '$.k'));
            create index by_own on t (own(doc), doc collate backwards);
            create virtual table notes using fts5(body);
            create table sales_data (x);
            insert into t values ('{"k": 7}')"""
        )
    sales, table = read_all(tmp_path / "a.db")
    assert (sales.member, table.cells["kind"]) == ("sales_data", [7])


def test_duckdb_tables_keys_and_comments(read_all, tmp_path):
    with pytest.importorskip("duckdb").connect(tmp_path / "shop.db") as database:
        database.execute(
            """create table "a ""b" (id int primary key); create schema shop;
            create table c (b int references "a ""b" (id)); comment on column c.b is 'Buyer';
            create table shop.shop.c as select 5 x; create view v as select 1;
            insert into "a ""b" values (1)"""
        )
    parent, child, other = read_all(tmp_path / "shop.db")
    assert (parent.cells, parent.table.primary_key) == ({"id": [1]}, ("id",))
    assert child.table.foreign_keys == (base.ForeignKey(("b",), 'a "b', ("id",)),)
    assert child.table.descriptions == {"b": "Buyer"}
    assert (other.member, other.cells) == ("shop.c", {"x": [5]})
    assert [path.name for path in tmp_path.iterdir()] == ["shop.db"]


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_labels_of_variables_and_values(read, tmp_path, suffix):
    getattr(pytest.importorskip("pyreadstat"), f"write_{suffix}")(
        pd.DataFrame({"sex": [1, 2, np.nan], "age": [30, 99, 41]}),
        tmp_path / f"t.{suffix}",
        column_labels={"age": "Age in years"},
        variable_value_labels={"sex": {1: "male", 2: "female"}, "age": {99: "Refused"}},
    )
    found = read(tmp_path / f"t.{suffix}")
    assert found.cells == {"sex": ["male", "female", None], "age": [30, 99, 41]}
    assert found.table.descriptions == {"age": "Age in years"}
    assert "'age'" in found.told


@pytest.mark.parametrize(("suffix", "writer"), [("xpt", "write_xport"), ("por", "write_por")])
def test_transport_files(read, tmp_path, suffix, writer):
    cells = {"ID": [1, 2], "NAME": ["Ann", "Bo"]}
    getattr(pytest.importorskip("pyreadstat"), writer)(
        pd.DataFrame(cells), tmp_path / f"t.{suffix}"
    )
    assert read(tmp_path / f"t.{suffix}").cells == cells


ARFF = """% A comment
@RELATION my shop
@attribute\tid integer [1,9]
@attribute 'first name' string
@attribute day date "yyyy-MM-dd"
@attribute size{s,m}
@data
1,'Ann, B',2024-01-02,m
% another
{0 2, 1 Bo, 2 ?}
"""


@pytest.mark.parametrize("name", ["t.arff", "t.dat"])
def test_arff(read, name):
    pytest.importorskip("arff")
    found = read(ARFF, name)
    assert found.names == ["id", "first name", "day", "size"]
    assert found.rows == [[1, "Ann, B", "2024-01-02", "m"], [2, "Bo", None, "s"]]
    with pytest.raises(UnreadableFileError, match="not valid ARFF") as refusal:
        read(ARFF + "3,Cy,?,secret\n", name)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("name", ["t.csv", "t.dat", "t.xyz", "t.dta", "t.duckdb", "t.feather"])
@pytest.mark.parametrize(
    "content",
    [
        random.Random(0).randbytes(3000),
        pickle.dumps(RECORDS),
        np.arange(500).tobytes(),
        np.linspace(1, 2, 500).tobytes(),
        b"%PDF-1.4\n1,2\n3,4\n",
    ],
    ids=["noise", "pickle", "integers", "floats", "pdf"],
)
def test_a_binary_file_is_never_read_as_text(lake, name, content):
    with pytest.raises(UnreadableFileError):
        open_tables(lake({name: content}) / name)


def test_a_variables_label_is_in_the_graph(graph_of, tmp_path):
    pytest.importorskip("pyreadstat")
    FRAME[["id"]].to_stata(tmp_path / "t.dta", write_index=False, variable_labels={"id": "Person"})
    graph = graph_of({"t.dta": (tmp_path / "t.dta").read_bytes()})
    assert graph.query("SELECT ?text { ?c schema:description ?text }")["text"].tolist() == [
        "Person"
    ]


def test_duckdbs_infinite_dates_are_missing(read, tmp_path):
    with pytest.importorskip("duckdb").connect(tmp_path / "t.duckdb") as database:
        database.execute("create table t as select date 'infinity' a, timestamp '-infinity' b")
    found = read(tmp_path / "t.duckdb")
    assert (found.rows, found.told) == ([[None, None]], "infinite dates, read as missing values")


def test_nested_views_and_intervals_reach_a_frame(read, tmp_path):
    pytest.importorskip("polars").DataFrame({"tags": [["a"]]}).write_ipc(tmp_path / "t.feather")
    assert list(lids.read_table(tmp_path / "t.feather")["tags"][0]) == ["a"]
    with pytest.importorskip("duckdb").connect(tmp_path / "t.duckdb") as database:
        database.execute("create table t as select interval 36 hour a, interval 1 month b")
    assert read(tmp_path / "t.duckdb").rows == [[pd.Timedelta(hours=36), "P1M0DT0S"]]
