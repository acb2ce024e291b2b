"""What a sheet shows, and the tables that share one."""

import struct
import zipfile

import openpyxl
import pytest
import xlwt

import lids


@pytest.fixture
def sheet_file(tmp_path):
    def write(rows, merged=(), formats=None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in merged:
            book.active.merge_cells(cells)
        for cell, number_format in (formats or {}).items():
            book.active[cell].number_format = number_format
        book.save(tmp_path / "b.xlsx")
        return tmp_path / "b.xlsx"

    return write


def test_merged_titles_headers_and_cells(read, sheet_file):
    rows = [[], ["Sales"], ["Region", "Sum"], [None, "gross", "net"]]
    rows += [["North", 5, 4], [None, 6, 5], [None, 7, 6], ["South", 8, 7], [None, 9, 8]]
    found = read(sheet_file([[None, *row] for row in rows], ["B2:D2", "B3:B4", "C3:D3", "B5:B7"]))
    assert found.names == ["Region", "Sum gross", "Sum net"]
    assert found.cells["Region"] == ["North"] * 3 + ["South", ""]


def ods_cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def write_ods(path, rows, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("styles.xml", styles)
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="S">{body}</table:table>'
            "</office:document-content>",
        )
    return path


def test_merged_cells_in_open_document(read, tmp_path):
    north = ods_cell("North", 'office:value-type="string" table:number-rows-spanned="2"')
    rows = [
        ods_cell("shop") + ods_cell("region"),
        ods_cell("a") + north,
        ods_cell("b") + "<table:covered-table-cell/>",
    ]
    assert read(write_ods(tmp_path / "b.ods", rows)).cells["region"] == ["North", "North"]


def test_zeros_in_open_document(read, tmp_path):
    numbers = [
        ods_cell(shown, f'office:value-type="float" office:value="{value}"')
        for shown, value in [("00501", 501), ("0.50", 0.5), ("0", 0)]
    ]
    rows = [ods_cell("zip") + ods_cell("share") + ods_cell("n"), "".join(numbers)]
    path = write_ods(tmp_path / "b.ods", rows, '<number min-integer-digits="5"/>')
    assert read(path).rows == [["00501", "0.5", "0"]]


def test_zeros_in_xls(read, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("S")
    for column, (name, number_format) in enumerate([("zip", "00000"), ("n", "0.00")], 1):
        sheet.write(1, column, name)
        sheet.write(2, column, 501, xlwt.easyxf(num_format_str=number_format))
    book.save(tmp_path / "b.xls")
    assert read(tmp_path / "b.xls").cells == {"zip": ["00501"], "n": ["501"]}


def test_zeros_in_xlsb(read, tmp_path):
    def record(kind, layout="", *values, texts=()):
        data = struct.pack("<" + layout, *values)
        data += b"".join(struct.pack("<I", len(t)) + t.encode("utf-16-le") for t in texts)
        return (
            bytes([*([kind] if kind < 128 else [kind % 128 + 128, kind // 128]), len(data)]) + data
        )

    styles = record(615, "I", 1) + record(44, "H", 164, texts=["00000"]) + record(617, "I", 2)
    styles += record(47, "HH12x", 0, 0) + record(47, "HH12x", 0, 164)
    sheet = record(148, "4I", 0, 1, 0, 1) + record(145) + record(0, "I13x", 0)
    sheet += record(6, "II", 0, 0, texts=["zip"]) + record(6, "II", 1, 0, texts=["n"])
    sheet += record(0, "I13x", 1) + record(5, "IId", 0, 1, 501) + record(5, "IId", 1, 0, 501)
    book = record(156, "II", 0, 1, texts=["r1", "S"]) + record(144) + record(132)
    link = '<Relationships><Relationship Id="r1" Target="worksheets/sheet1.bin"/></Relationships>'
    with zipfile.ZipFile(tmp_path / "b.xlsb", "w") as archive:
        archive.writestr("xl/workbook.bin", book)
        archive.writestr("xl/_rels/workbook.bin.rels", link)
        archive.writestr("xl/styles.bin", styles)
        archive.writestr("xl/worksheets/sheet1.bin", sheet + record(146) + record(130))
    assert read(tmp_path / "b.xlsb").cells == {"zip": ["00501"], "n": ["501"]}


@pytest.mark.parametrize(
    ("number_format", "number", "shown"),
    [
        ("00000", 501, "00501"),
        ("00000", 123456, "123456"),
        ("000\\-00\\-0000", 1234567, "001-23-4567"),
        ("[<=99999]00000;00000\\-0000", 501, "00501"),
        ("00000", 1.5, "1.5"),
        ("0.00", 501, "501"),
    ],
)
def test_a_format_keeps_its_zeros(read, sheet_file, number_format, number, shown):
    path = sheet_file([[], [None, "code", "n"], [None, number, 7]], formats={"B3": number_format})
    assert read(path).cells == {"code": [shown], "n": ["7"]}


ITEMS = [["item", "price"], *([f"A{n}", n + 0.5] for n in range(6))]
TOWNS = [["town", "people", "area"], *([f"T{n}", 100 + n, 7] for n in range(3))]


def test_tables_under_one_another(read_all, sheet_file):
    tables = read_all(sheet_file([*ITEMS, [], ["Towns"], *TOWNS]))
    assert [(t.member, t.names, len(t.rows)) for t in tables] == [
        ("Sheet", ITEMS[0], 6),
        ("Sheet: Towns", TOWNS[0], 3),
    ]


def test_tables_side_by_side(read_all, sheet_file):
    rows = [[*left, None, *right] for left, right in zip(ITEMS, TOWNS + [[]] * 3, strict=True)]
    tables = read_all(sheet_file(rows))
    assert [(t.names, len(t.rows)) for t in tables] == [(ITEMS[0], 6), (TOWNS[0], 3)]


def test_an_empty_column_that_spaces_a_table_is_no_cut(read, sheet_file):
    rows = [[*left, None, *right] for left, right in zip(ITEMS, TOWNS, strict=False)]
    assert read(sheet_file(rows)).names == ITEMS[0] + TOWNS[0]


def test_a_cover_sheet_is_not_the_workbooks_table(sheet_file):
    book = openpyxl.load_workbook(path := sheet_file(ITEMS))
    book.create_sheet("Read me", 0).append(["Exported by the shop"])
    book.save(path)
    with pytest.warns(lids.LidsWarning, match="Read me"):
        assert lids.read_table(path).shape == (6, 2)


def test_a_number_among_codes_keeps_its_digits(read, sheet_file):
    rows = [["code", "n"], ["A1", 1], [1.234, 2], ["B2", 3]]
    assert read(sheet_file(rows)).cells["code"] == ["A1", "1.234", "B2"]
