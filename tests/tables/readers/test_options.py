"""What the user says of a file overrules what the reader would choose."""

import openpyxl
import pytest

from lids.errors import UnreadableFileError
from lids.tables.options import TextOptions
from lids.tables.readers import open_tables


def read(path, **options):
    (table,) = open_tables(path, options=TextOptions(**options))
    (batch,) = table.batches()
    return {name: batch.columns[name].to_pylist() for name in table.columns or batch.columns}


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a;b,c\n1;2,3\n", {"sep": ","}, {"a;b": ["1;2"], "c": ["3"]}),
        ("a;b,c\n1;2,3\n", {"sep": ";"}, {"a": ["1"], "b,c": ["2,3"]}),
        ("a^b\nx^y\n", {"sep": "^"}, {"a": ["x"], "b": ["y"]}),
        ("a  b\nx y\n", {"sep": " "}, {"a": ["x"], "b": ["y"]}),
        ("a,b\n1,2\n", {"header": "none"}, {"column_1": ["a", "1"], "column_2": ["b", "2"]}),
        ("7,8\n1,2\n", {"header": 1}, {"7": ["1"], "8": ["2"]}),
        ("a;b;c\n\nx,y\nkg,m\n1,2\n", {"header": 3}, {"x": ["kg", "1"], "y": ["m", "2"]}),
    ],
)
@pytest.mark.parametrize("name", ["t.csv", "t.txt"])
def test_separator_and_header(lake, name, content, options, expected):
    assert read(lake({name: content}) / name, **options) == expected


@pytest.mark.parametrize("encoding", ["cp1254", "cp857", "utf-16-le", "utf-32", "utf-8-sig"])
@pytest.mark.parametrize(
    ("name", "content"), [("t.csv", "şehir,n\nMuğla,1\n"), ("t.jsonl", '{"şehir": "Muğla"}\n')]
)
def test_encoding(lake, name, content, encoding):
    path = lake({name: content.encode(encoding)}) / name
    assert read(path, encoding=encoding)["şehir"] == ["Muğla"]


def test_a_header_past_the_end_is_refused(lake):
    with pytest.raises(UnreadableFileError, match="no line 9"):
        read(lake({"t.csv": "a,b\n1,2\n"}) / "t.csv", header=9)


def test_a_sheets_header_is_the_row_that_the_spreadsheet_shows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["a", "b"], [7, 8], [1, 2]]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    assert read(tmp_path / "b.xlsx", header=3) == {"7": ["1"], "8": ["2"]}
    assert read(tmp_path / "b.xlsx", header="none")["column_1"] == ["a", "7", "1"]
