"""Text tables as people save them."""

import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lids
from lids.errors import UnreadableFileError
from lids.profiler.profiling import profile_table
from lids.tables.readers import NotATableError, open_tables, text

CLEAN = "id,name,price\n1,Müller,2.5\n2,José Köln,4\n3,Al,10\n"
HEADER, *BODY = CLEAN.splitlines(keepends=True)


def rows_of(path):
    (table,) = open_tables(path)
    names = [column.name for column in profile_table(table).columns]
    rows = []
    for batch in (batch for part in table.parts() for batch in table.batches(part)):
        rows += map(list, zip(*(batch.columns[name].to_pylist() for name in names), strict=True))
    return names, rows


def gist(path):
    columns = profile_table(open_tables(path)[0]).columns
    return [(c.name, c.type, c.total, c.missing, c.mean, c.sketch.to_bytes()) for c in columns]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CLEAN.replace(",", ";").replace(".", ",")),
        ("t.TSV", CLEAN.replace(",", "\t")),
        ("t.txt", CLEAN.replace(",", "|")),
        ("t.data", CLEAN.replace(",", ", ")),
        ("t.xls", CLEAN.replace(",", "\t")),
        ("t.csv", CLEAN.replace("\n", "\r\n")),
        ("t.csv", CLEAN.replace("\n", "\r")),
        ("t.csv", CLEAN.replace("\n", ",\n")),
        ("t.csv", CLEAN.replace(",", ", ").replace("Al", '"Al"')),
        ("t.csv", CLEAN.encode("utf-8-sig")),
        ("t.csv", CLEAN.encode("utf-16")),
        ("t.csv", CLEAN.encode("cp1252")),
        ("t.csv", CLEAN.replace("ü", "u\u0308")),
        ("t.csv.gz", gzip.compress(CLEAN.encode())),
        ("t.csv", "sep=,\n" + CLEAN),
        ("t.csv", "Sales, 2024\n\n" + CLEAN),
        ("t.csv", "Sales,,\n,,\n" + CLEAN),
        ("t.csv", "Exported:,2024-01-01\nBy:,Ann\n\n" + CLEAN),
        ("t.csv", "# made by a tool\n" + CLEAN.replace("3,Al", "# checked\n3,Al")),
        ("t.csv", "```csv\n" + CLEAN + "```\n"),
        ("t.csv", HEADER + "-,,EUR\n" + "".join(BODY)),
        ("t.csv", HEADER + BODY[0] + "\n,,\n  \n" + HEADER + "".join(BODY[1:]) + ",,\n"),
        ("t.csv", CLEAN + "Total,,16.5\n"),
        ("t.csv", CLEAN + "\nSource: the shop\n"),
    ],
)
def test_a_file_reads_like_its_clean_form(lake, name, content):
    folder = lake({"clean.csv": CLEAN, name: content})
    assert gist(folder / name) == gist(folder / "clean.csv")


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", ["column_1", "column_2", "column_3"], 2),
        ("p,x\ne,x\np,b\n", ["column_1", "column_2"], 3),
        ("ann@example.org,Ann\nbo@example.org,Bo\n", ["column_1", "column_2"], 2),
        ("1,,\n2,5,6\n3,7,8\n", ["column_1", "column_2", "column_3"], 3),
        (" 1.5   2\n10.0  30\n", ["column_1", "column_2"], 2),
        ("land,2019,2020\nPeru,5,6\nChad,7,8\n", ["land", "2019", "2020"], 2),
        (",0\n0,1.5\n1,2.5\n", ["Unnamed: 0", "0"], 2),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', ["Unnamed: 0", "a", "b"], 2),
        (
            "left,,right,\nx,y,x,y\n1,2,3,4\n5,6,7,8\n",
            ["left x", "left y", "right x", "right y"],
            2,
        ),
        ("name\nAnn Lee\nBo Ek\n", ["name"], 2),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("firm,sales\nBP,5\nShell,6\nTotal,3\n", ["firm", "sales"], 3),
        ("name,age\nAnn,3\nBo,\n", ["name", "age"], 2),
        ("name,age\nAnn,unknown\nBo,4\nCy,5\nDi,6\n", ["name", "age"], 4),
    ],
)
def test_the_table_is_found(lake, content, names, rows):
    found, body = rows_of(lake({"t.csv": content}) / "t.csv")
    assert (found, len(body)) == (names, rows)


def test_a_comma_and_a_space_before_a_closing_quote_are_text(lake):
    (table,) = open_tables(lake({"t.csv": 'a,b\n1,"x, "\n2," y"\n'}) / "t.csv")
    assert not table.dialect.skips_spaces


def test_ragged_rows_lose_nothing_and_are_reported(lake):
    path = lake({"t.csv": "a,b,c\n1,2,3,4\n5,6\n7,8,9\n1,2,3\n4,5,6\n"}) / "t.csv"
    assert rows_of(path)[1][:2] == [["1", "2", "3", "4"], ["5", "6", "", ""]]
    assert len(profile_table(open_tables(path)[0]).warnings) == 2


def test_a_stray_quote_swallows_no_rows(lake):
    path = lake({"t.csv": 'id,item\n1,"5 inch\n2,nail\n3,"saw"\n4,"open\n'}) / "t.csv"
    assert [row[0] for row in rows_of(path)[1]] == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("<!DOCTYPE html>\n<p>Sign in, please", "web page"),
        ("version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ('{\n"a": 1}', "JSON"),
        (bytes(range(256)), "binary"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
    ],
)
def test_what_is_no_table_is_refused_with_its_cause(lake, content, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        rows_of(lake({"t.csv": content}) / "t.csv")


@pytest.mark.parametrize(
    "content", ["numpy\npandas>=2\n", "Dear Ann, hello there\nAs ever, your friend\n"]
)
def test_prose_is_not_a_table(lake, content):
    with pytest.raises(NotATableError):
        open_tables(lake({"notes.txt": content}) / "notes.txt")


@pytest.fixture
def tiny_parts(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 150)
    monkeypatch.setattr(text, "PART_BYTES", 400)
    monkeypatch.setattr(text, "_TAIL_BYTES", 120)


@given(st.lists(st.text('ab ,"\né', max_size=12).map("x{}y".format), min_size=1, max_size=150))
def test_parts_count_the_rows_that_were_written(tiny_parts, tmp_path, cells):
    content = io.StringIO()
    csv.writer(content).writerows([["n", "cell", "m"], *([n, c, n] for n, c in enumerate(cells))])
    (tmp_path / "t.csv").write_bytes(content.getvalue().encode())
    number, cell, _ = profile_table(open_tables(tmp_path / "t.csv")[0]).columns
    assert (number.total, number.distinct, cell.distinct) == (
        len(cells),
        len(cells),
        len(set(cells)),
    )


def test_a_stray_quote_far_above_the_end_costs_only_its_line(tiny_parts, lake, monkeypatch):
    monkeypatch.setattr("lids.tables.readers.delimited.LONGEST_RECORD", 1000)
    rows = "".join(f"{n},x\n" for n in range(1000))
    (table,) = open_tables(lake({"t.csv": f'n,cell\n{rows}7,"open\n{rows}'}) / "t.csv")
    limit = csv.field_size_limit(1000)
    try:
        assert profile_table(table).rows == 2001
    finally:
        csv.field_size_limit(limit)


def test_a_cut_inside_a_cell_that_looks_like_rows_is_noticed(tiny_parts, lake):
    inner = "".join(f"{n},x\n" for n in range(400))
    (table,) = open_tables(lake({"t.csv": f'n,cell\n1,a\n2,"{inner}"\n3,b\n'}) / "t.csv")
    assert len(table.parts()) > 1
    assert profile_table(table).rows == 3


@pytest.mark.parametrize(
    ("last", "expected"),
    [("2.5", ("float", 501, 0)), ("R7", ("string", 501, 0)), ("Köln", ("int", 500, 1))],
)
def test_a_late_value_counts_as_an_early_one_would(tiny_parts, lake, last, expected):
    content = "x,y\n" + "".join(f"{n},a\n" for n in range(500)) + f"{last},a\n"
    (table,) = open_tables(lake({"t.csv": content.encode("cp1252")}) / "t.csv")
    column = profile_table(table).columns[0]
    assert len(table.parts()) > 1
    assert (column.type, column.distinct, column.missing) == expected


def test_csv_spectrum(shared):
    paths = sorted(shared("data/formats/csv-spectrum/csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        names, rows = rows_of(path)
        expected = json.loads((path.parents[1] / "json" / f"{path.stem}.json").read_bytes())
        assert [dict(zip(names, row, strict=True)) for row in rows] == expected, path.name


def test_w3c_csvw(shared):
    folder = shared("data/formats/w3c-csvw")
    pairs = [(path, path.with_suffix(".json")) for path in folder.glob("test*.csv")]
    assert len(pairs) == 7
    for path, answer in [*pairs, (folder / "countries.csv", folder / "test028.json")]:
        names, rows = rows_of(path)
        expected = [
            row["describes"][0] for row in json.loads(answer.read_bytes())["tables"][0]["row"]
        ]
        found = [
            {n: c.strip() for n, c in zip(names, row, strict=True) if c.strip()} for row in rows
        ]
        assert found == expected, path.name


@pytest.mark.parametrize("after", ["", "\n" + "2,y\n" * 100_000], ids=["last", "not last"])
def test_a_line_just_past_the_limit_is_refused(lake, monkeypatch, after):
    monkeypatch.setattr("lids.tables.readers.text.LONGEST_RECORD", 1 << 20)
    path = lake({"t.csv": "a,b\n1," + "x" * (1 << 20) + after}) / "t.csv"
    with pytest.raises(lids.LidsError, match="a line is longer than 1 MB"):
        lids.profile(path)
