"""What the user says of a file overrules what the reader would choose."""

import openpyxl
import pytest

from lids.errors import UnreadableFileError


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
def test_separator_and_header(read, name, content, options, expected):
    assert read(content, name, **options).cells == expected


@pytest.mark.parametrize("encoding", ["cp1254", "cp857", "utf-16-le", "utf-32", "utf-8-sig"])
@pytest.mark.parametrize(
    ("name", "content"), [("t.csv", "şehir,n\nMuğla,1\n"), ("t.jsonl", '{"şehir": "Muğla"}\n')]
)
def test_encoding(read, name, content, encoding):
    assert read(content.encode(encoding), name, encoding=encoding).cells["şehir"] == ["Muğla"]


def test_a_header_past_the_end_is_refused(read):
    with pytest.raises(UnreadableFileError, match="no line 9"):
        read("a,b\n1,2\n", header=9)


def test_a_sheets_header_is_the_row_that_the_spreadsheet_shows(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [[], ["a", "b"], [7, 8], [1, 2]]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    assert read(tmp_path / "b.xlsx", header=3).cells == {"7": ["1"], "8": ["2"]}
    assert read(tmp_path / "b.xlsx", header="none").cells["column_1"] == ["a", "7", "1"]


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1254", ["İstanbul", "Şanlıurfa", "Muğla", "Eskişehir", "Diyarbakır"]),
        ("cp1253", ["Αθήνα", "Θεσσαλονίκη", "Πάτρα", "Ηράκλειο", "Λάρισα"]),
        ("koi8-r", ["Москва", "Новосибирск", "Екатеринбург", "Казань", "Самара"]),
        ("euc-jp", ["東京都", "おおさか", "さいたま市", "ふくおか", "北海道"]),
        ("utf-16-be", ["Köln", "Zürich"]),
        ("utf-32", ["Köln", "Zürich"]),
    ],
)
def test_the_encoding_is_found_and_a_guess_is_told(read, encoding, towns):
    content = "town,n\n" + "".join(f"{town},1\n" for town in towns * 5)
    found = read(content.encode(encoding))
    assert found.cells["town"] == towns * 5
    assert ("encoding=" in found.told) == (not encoding.startswith("utf"))


def test_bytes_that_the_encoding_lacks_are_counted(read):
    assert "could not be decoded" in read("a,b\nKöln,1\n".encode("cp1252"), encoding="utf-8").told
