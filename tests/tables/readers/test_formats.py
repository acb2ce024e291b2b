"""Every other format gives what the same table gives as CSV."""

import sqlite3
from contextlib import closing
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

import lids
from tests.support import zipped

FRAME = pd.DataFrame(
    {
        "id": [1, 2, 3],
        "code": ["007", "010", None],
        "price": [1.125, None, 3.375],
        "day": pd.to_datetime(["2024-01-31", "2024-03-02", None]),
        "paid": [True, False, True],
    }
)
pytestmark = pytest.mark.filterwarnings("ignore::lids.LidsWarning")


def to_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        FRAME.to_sql("t", database, index=False)


WRITERS = {
    "t.csv": lambda path: FRAME.to_csv(path, index=False),
    "t.csv.zip": lambda path: FRAME.to_csv(path, index=False),
    "t.csv.xz": lambda path: FRAME.to_csv(path, index=False),
    "t.parquet": lambda path: FRAME.set_axis([5, 9, 2]).to_parquet(path),
    "t.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "t.json.gz": lambda path: FRAME.to_json(path, orient="records", lines=True, date_format="iso"),
    "t.db": to_sqlite,
    "parquet-misnamed.csv": FRAME.to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_profile(tmp_path, name):
    WRITERS[name](tmp_path / name)
    pd.testing.assert_frame_equal(lids.profile(tmp_path / name), lids.profile(FRAME))


def test_every_sheet_is_read_past_titles_and_totals(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Sales"], [], ["item", "sum"], ["a", 1], [], ["b", 2], ["c", 4], ["Total", 7]]:
        book.active.append(row)
    book.create_sheet("blank")
    days = book.create_sheet("days")
    for row in [["day"], [datetime(2024, 1, 2)], [datetime(2024, 1, 3, 8)]]:
        days.append(row)
    book.save(tmp_path / "b.xlsx")
    result = lids.profile(tmp_path / "b.xlsx")
    assert result[["table", "column", "total"]].to_numpy().tolist() == [
        ["Sheet", "item", 3],
        ["Sheet", "sum", 3],
        ["days", "day", 2],
    ]
    assert lids.profile(tmp_path / "b.xlsx", member="days")["type"].tolist() == ["date"]


def test_json_lines_may_change_keys_and_types(lake):
    lines = '{"a": 1}\n\n{"a": "x", "b": [1]}\n{"a": NaN, "c": 2}\n{"a": 3\n'
    with pytest.warns(lids.LidsWarning, match="no JSON object, left out: 1"):
        result = lids.profile(lake({"t.jsonl": lines}) / "t.jsonl")
    assert result[["column", "total", "missing"]].to_numpy().tolist() == [
        ["a", 3, 1],
        ["b", 3, 2],
        ["c", 3, 2],
    ]


def test_a_partitioned_folder_is_one_table(tmp_path):
    frame = pd.DataFrame({"year": [2023, 2024, 2024], "x": [1, 2, 4]})
    frame.to_parquet(tmp_path / "sales", partition_cols=["year"])
    assert lids.profile(tmp_path / "sales")["max"].tolist() == [4, 2024]
    for name, path in [("around", tmp_path), ("itself", tmp_path / "sales")]:
        graph = lids.KnowledgeGraph(name)
        graph.ingest(path, jobs=0)
        tables = graph.get_tables_info()
        assert tables[["path", "rows"]].to_numpy().tolist() == [[str(tmp_path / "sales"), 3]]


def test_declared_keys_reach_the_graph_and_the_database_is_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as database:
        database.executescript(
            """pragma journal_mode = wal;
            create table "a ""b" (x, y, primary key (y, x));
            create table c (p, q, foreign key (P, q) references "A ""B");
            create view v as select * from c;
            insert into c values (1, x'ff'), ('one', 2)"""
        )
    graph = lids.KnowledgeGraph("shop")
    assert graph.ingest(tmp_path, jobs=0).tables == 2
    keys = graph.query(
        """SELECT ?from ?to { ?t data:hasDeclaredKey/data:hasKeyPart ?part .
        ?part data:hasKeyColumn/schema:name ?from ; data:hasReferencedColumn/schema:name ?to }"""
    )
    assert sorted(map(tuple, keys.to_numpy())) == [("p", "y"), ("q", "x")]
    assert [path.name for path in tmp_path.iterdir()] == ["shop.sqlite"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.parquet", b"PAR1 and no more"),
        ("t.parquet", b"a,b\n1,2\n"),
        ("t.xlsx", b"PK\3\4 broken"),
        ("t.xlsx", zipped({"a.txt": "x"})),
        ("t.sqlite", b"SQLite format 3\0" + b"\7" * 500),
        ("t.jsonl", b"[" * 100_000),
        ("t.zip", b"PK\3\4 broken"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_named(lake, name, content):
    with pytest.raises(lids.LidsError, match=f"Cannot read .*{name}: "):
        lids.profile(lake({name: content}) / name)


def test_json_records_behind_their_details(read):
    found = read('[{"page": 1}, [{"a": 1, "b": 2}, {"a": 3, "b": 4}]]', "t.json")
    assert found.cells == {"a": [1, 3], "b": [2, 4]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", '{"range": "A1:B3", "values": [["a", "b"], ["x", 2], ["y", 4]]}'),
        ("t.json", '{"set": {"column_names": ["a", "b"], "data": [["x", 2], ["y", 4]]}}'),
        ("t.response", '{"n": 2, "items": [{"a": "x", "b": 2}, {"a": "y", "b": 4}]}'),
    ],
)
def test_json_tables_under_a_key(read, name, content):
    assert read(content, name).cells == {"a": ["x", "y"], "b": [2, 4]}
