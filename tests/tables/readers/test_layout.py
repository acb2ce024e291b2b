"""Headers, titles, spaced columns and several tables in a file."""

import random

import pandas as pd
import pytest

import lids
from lids.tables.readers import layout, text_tables


def lines(template, count=12):
    return "".join(template.format(n=n + 1, x=(n * 37) % 23 + 0.5) + "\n" for n in range(count))


ITEMS = lines("A{n},{x},{n}")
NAMES = ["item", "price", "stock"]
HEADER = "item,price,stock\n"
NUMBERED = ["column_1", "column_2", "column_3"]


@pytest.mark.parametrize(
    ("head", "names", "more_rows"),
    [
        (HEADER + "A0,unknown,unknown\n", NAMES, 1),
        (HEADER + "A0,pending,TBD\n", NAMES, 1),
        (HEADER + "A0,,\n", NAMES, 1),
        (HEADER + ",EUR,pieces\n", NAMES, 0),
        (HEADER + "code,(EUR),(n)\n", NAMES, 0),
        (HEADER + "string,float,int\n,EUR,pieces\n", NAMES, 0),
        (HEADER + "Which item?,What does it cost?,How many?\n{a},{b},{c}\n", NAMES, 0),
        (HEADER + "5s,10n,8n\n", NAMES, 0),
        (HEADER + "----,-----,-----\n", NAMES, 0),
        ("Stock,,\n,as of May,\n" + HEADER, NAMES, 0),
        ("Shop,North\nTill,4\nClerk,Ann\n" + HEADER, NAMES, 0),
        ("Stock, by item, in May, final\n" + HEADER, NAMES, 0),
        ("# one, two, three\n" + HEADER, NAMES, 0),
        (lines("# Remark {n}", 150) + HEADER, NAMES, 0),
        (lines("Remark {n},,", 30) + HEADER, NAMES, 0),
        (lines("setting {n},{x}", 2) + "\n" + HEADER, NAMES, 0),
        ("item,Sales,\n,gross,net\n", ["item", "Sales gross", "Sales net"], 0),
        ("item,2019,2020\n", ["item", "2019", "2020"], 0),
        ("item,2024-01-31,2024-02-29\n", ["item", "2024-01-31", "2024-02-29"], 0),
        ("Stock in May\n\n", NUMBERED, 0),
    ],
    ids=lambda value: repr(value[:40]) if isinstance(value, str) else "",
)
def test_what_stands_above_the_rows(read, head, names, more_rows):
    found = read(head + ITEMS)
    assert (found.names, len(found.rows)) == (names, 12 + more_rows)


@pytest.mark.parametrize("index", [["a", "b", "c"], pd.date_range("2024-01-01", periods=3)])
@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_pandas_column_levels(read, tmp_path, index, name):
    columns = pd.MultiIndex.from_product([["price", "stock"], ["min", "max"]])
    frame = pd.DataFrame([[1.5, 7, 3, 2]] * 3, pd.Index(index, name="key"), columns)
    (frame.to_csv if name == "t.csv" else frame.to_excel)(tmp_path / name)
    found = read(tmp_path / name)
    assert found.names == ["key", "price min", "price max", "stock min", "stock max"]
    assert len(found.rows) == 3


def test_a_ticker_under_the_names_and_the_index_under_that(read):
    found = read("Price,Close,Volume\nTicker,ACME,ACME\nDate,,\n" + lines("2024-{n:02}-01,{x},{n}"))
    assert (found.names, len(found.rows)) == (["Date", "Close", "Volume"], 12)


def test_a_survey_with_a_row_of_options(read):
    head = "Respondent,Are you well?,Which pets?,\n,Response,Cat,Dog\n"
    found = read(head + lines("10{n},Often,Cat,") + lines("20{n},Never,,Dog"))
    assert found.names == [
        "Respondent",
        "Are you well? Response",
        "Which pets? Cat",
        "Which pets? Dog",
    ]


def test_numbers_in_a_header_beside_a_word_above_numbers(read):
    found = read("time,3,4,6\n" + lines("{x},{x},{n},7"))
    assert (found.names, "header=False" in found.told) == (["time", "3", "4", "6"], True)


def test_rs_row_names_are_told_of(read):
    found = read("price,stock\n" + ITEMS)
    assert (found.names, "unnamed" in found.told) == (["Unnamed: 0", "price", "stock"], True)


def test_a_header_of_rising_numbers(read):
    head = "sample," + ",".join(str(400 + n * n / 8) for n in range(10)) + "\n"
    assert read(head + lines("s{n}" + ",{x},0.5" * 5)).names[:2] == ["sample", "400.0"]


def test_a_long_list_of_settings_above_two_columns(read):
    settings = lines("gain {n},high\nrange {n},{x}", 30)
    found = read(settings + "\nseconds,volts\n" + lines("{n},{x}", 100))
    assert (found.names, len(found.rows)) == (["seconds", "volts"], 100)


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("a,b;c\nd,e;f\ng,h;i\n", "sep="),
        ("path\na|b\nc|d\n", "sep="),
        ("price\nunknown\n1\n2\n3\n", "header=2"),
        ("name,weight,height\nName,kg,m\nAnn,60,1.7\nBo,70,1.8\nCy,80,1.9\n", "header=1"),
    ],
)
def test_where_two_readings_are_level_the_option_is_named(read, content, option):
    assert option in read(content).told


@pytest.mark.parametrize("content", [HEADER + ITEMS, "a;b\n1,5;x\n2,5;y\n", "a,b\nx,y\nz,w\n"])
def test_a_plain_file_gets_no_warning(read, content):
    assert read(content).told == ""


SPACED = lines("{n:6}  {x:6}  {n:6}")


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("Readings from the roof, by month.\nSee the notes.\n\n month    rain     sun\n", None),
        ("Taken at noon.\n month    rain     sun\n", None),
        (" month    rain     sun\n            mm   hours\n", None),
        (" month    rain     sun\n------  ------  ------\n", None),
        ("# made today\n# month rain sun\n", None),
        ("Hill top\n\n month  mm wet  h. sun\n", ["month", "mm wet", "h. sun"]),
        (lines("# Note {n}, with commas, on the data", 40), NUMBERED),
    ],
)
def test_spaced_columns(read, head, names):
    found = read(head + SPACED, "t.txt")
    assert (found.names, len(found.rows)) == (names or ["month", "rain", "sun"], 12)


def test_prose_under_spaced_columns(read):
    notes = "------------------------\nNo readings were taken in 1824 or later\n\nAsk the office.\n"
    assert len(read(" month    rain     sun\n" + SPACED + notes, "t.txt").rows) == 12


def test_one_column_of_numbers_is_a_table_under_any_name(read):
    assert len(read(lines("{x}"), "flow.dat").rows) == 12


def test_aligned_columns_may_be_blank_or_hold_spaces(read):
    rows = [["New York", "8.3", "1624"], ["Rome", "", "753"], ["Rio de Janeiro", "6.7", "1565"]] * 3
    table = [["city", "people", "first year"], *rows]
    found = read("Cities\n\n" + "".join(f"{a:16}{b:>6}{c:>12}\n" for a, b, c in table), "t.txt")
    assert [found.names, *found.rows] == table


def test_a_markdown_table(read):
    found = read("| item | price |\n|:-----|------:|\n" + lines("| A{n} | {x} |"), "t.txt")
    assert (found.names, len(found.rows)) == (["item", "price"], 12)


TOWNS = "town,people\n" + lines("Town {n},{n}00", 4)


@pytest.mark.parametrize(
    ("between", "second", "member", "names"),
    [
        ("\n", TOWNS, "t 2", ["town", "people"]),
        ("\n", TOWNS.replace("\n", "\n\n", 1), "t 2", ["town", "people"]),
        ("", TOWNS, "t 2", ["town", "people"]),
        ("\n\nTowns\n\n", TOWNS, "Towns", ["town", "people"]),
        ("Last year\n", HEADER + lines("A{n},{x},{n}", 4), "Last year", NAMES),
        (",,\nLast year,,\n", HEADER + lines("A{n},{x},{n}", 4), "Last year", NAMES),
        (",,\n", "town,people,\n" + lines("Town {n},{n}00,", 4), "t 2", ["town", "people"]),
        ("\n", "shop,rent,staff\n" + lines("S{n},{x},{n}", 4), "t 2", ["shop", "rent", "staff"]),
        ("\nKey\n", "code,meaning\n" + lines("c{n},Thing {n}", 4), "Key", ["code", "meaning"]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 50])
def test_a_second_table_is_a_member(read_all, between, second, member, names, repeats):
    if repeats > 1 and not between.startswith(("\n", ",")):
        repeats = 30  # further down, only an empty row is looked for
    first, other = read_all(HEADER + ITEMS * repeats + between + second)
    assert (first.member, first.names, len(first.rows)) == ("t 1", NAMES, 12 * repeats)
    assert (other.member, other.names, len(other.rows)) == (member, names, 4)
    assert (first.table.is_secondary, other.table.is_secondary) == (False, True)
    assert "member=" in first.told


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_table_beyond_the_head_is_found(read_all, encoding):
    rows = lines("Товар {n},{x},{n}", 30_000)
    tables = read_all(f"Отчёт\n{HEADER}{rows}\n{TOWNS}".encode(encoding))
    assert [len(table.rows) for table in tables] == [30_000, 4]


@pytest.mark.parametrize("rows", [30, 1000, 40_000])
@pytest.mark.parametrize("between", ["", "\n", "Towns\n"])
@pytest.mark.parametrize("header", ["day,town,people", "day,town,people,area"])
def test_a_table_at_any_depth_is_not_pooled(read_all, monkeypatch, rows, between, header):
    monkeypatch.setattr(text_tables, "SEARCHED_BYTES", 0)
    monkeypatch.setattr(text_tables, "_TAIL_BYTES", 0)
    below = lines("2020-01-01,T{n},{n}" + ",7" * ("area" in header), 1500)
    tables = read_all(HEADER + lines("A{n},{x},{n}", rows) + between + header + "\n" + below)
    assert [len(table.rows) for table in tables] == [rows, 1500]


def test_blocks_of_text_that_may_be_two_tables_are_told_of(read):
    people = "name,city\nAnn,Rome\nBo,Oslo\nCy,Rome\nDi,Rome\n\n"
    assert "header=7" in read(people + "product,colour\npen,red\nink,red\ncap,blue\n").told
    assert not read(people + "Ed,Rome\nFlo,Oslo\nGus,Oslo\n").told


@pytest.mark.parametrize("rows", [2, 20])
@pytest.mark.parametrize(
    "key",
    [
        "user{}@example.org",
        "Ann Lee <ann{}@example.org>",
        "4111 1111 1111 10{:02}",
        "41111111111110{:02}",
        "123-45-67{:02}",
        "+1 (555) 010-10{:02}",
        "DE893704004405320130{:02}",
    ],
)
def test_a_first_row_with_a_key_like_those_below_is_data(read, key, rows):
    """Even where its other cells are words above numbers: a name would be stored."""
    rest = ["unknown,tbd,none yet", *(f"{n},{n}.5,2020-01-01" for n in range(1, rows))]
    found = read("".join(f"{key.format(n)},{cells}\n" for n, cells in enumerate(rest)))
    assert (found.names[0], len(found.rows)) == ("column_1", rows)
    assert len(read("".join(f"{key.format(n)}\n" for n in range(rows))).rows) == rows


@pytest.mark.parametrize("name", ["GSM1234567", "B01001_001E", "ann@example.org", "20240131"])
def test_a_key_above_other_cells_is_a_name(read, name):
    assert read(f"n,item,{name}\n" + lines("{n},A{n},{x}", 20)).names == ["n", "item", name]


def test_the_quick_way_finds_the_cheapest_layout():
    pick, quick = random.Random(0), 0
    names = ["id", "name", "x1", "C001", "the", "of", "yes", "red", "Total", "a_b", ""]
    cells = ["{}", "{}.5", "2020-01-1{}", "C00{}", "red", "u{}@example.org", "true", "19{}0"]
    for _ in range(600):
        columns = pick.choices(cells, k=pick.randint(3, 5))
        rows = [pick.sample(names, len(columns))]
        rows += [[cell.format(n) for cell in columns] for n in range(pick.randint(3, 6))]
        if layout.is_plain_header(rows):
            quick, found = quick + 1, layout._lay_out(rows, None)
            assert (found.names, found.body) == (rows[0], 1), rows
    assert quick > 50


@pytest.mark.parametrize(
    "between",
    ["\n", "\n" + HEADER, "\nSecond floor,,\n", "A0,unknown,unknown\n", "\nA0,,\n", ",,\n"],
)
def test_a_break_within_one_table_is_no_cut(read, between):
    assert len(read(HEADER + ITEMS + between + ITEMS).rows) >= 24


@pytest.mark.parametrize(
    "notes",
    ["\nSource:,The shop\nDate:,May\nBy:,Ann\nFor:,Bo\n", "\nPrices are net.\nSo is stock.\n"],
)
def test_notes_under_a_table_are_no_table(read, notes):
    found = read(HEADER + ITEMS + notes)
    assert len(found.rows) == 12
    assert "left out" in found.told


@pytest.mark.filterwarnings("ignore::lids.LidsWarning")
def test_each_table_of_a_file_is_in_the_graph(graph_of):
    graph = graph_of({"shop.csv": f"Items\n{HEADER}{ITEMS}\nTowns\n{TOWNS}"})
    tables = graph.get_tables_info()
    assert sorted(zip(tables["table"], tables["rows"], strict=True)) == [
        ("Items", 12),
        ("Towns", 4),
    ]
    assert lids.profile(tables["path"][0], member="Towns")["total"].tolist() == [4, 4]


def test_without_a_member_the_largest_table_is_read_and_the_others_are_named(lake):
    path = lake({"shop.csv": f"Towns\n{TOWNS}\nItems\n{HEADER}{ITEMS}"}) / "shop.csv"
    with pytest.warns(lids.LidsWarning) as told:
        assert lids.read_table(path).shape == (12, 3)
    assert any("member= ('Towns')" in str(each.message) for each in told)


def test_a_survey_of_mostly_words_has_three_header_rows(read):
    head = "Start,Q1,Q2\nStart Date,What is your name?,Colour?\n{start},{QID1},{QID2}\n"
    assert len(read(head + lines("2024-{n:02}-01,N{n},Red")).rows) == 12


@pytest.mark.parametrize("name", ["Cases_in_14_days_of_COVID-19_per_100000", "2010-2020"])
def test_digits_above_an_empty_column_are_a_name(read, name):
    assert read(f"item,n,{name}\n" + lines("A{n},{n},", 20)).names == ["item", "n", name]


def test_a_title_with_a_key_names_no_table(read_all):
    content = "Account DE89370400440532013000\n" + HEADER + lines("A{n},{x},{n}", 20)
    assert [t.member for t in read_all(content + "\nTowns\n" + TOWNS)] == ["t 1", "Towns"]


@pytest.mark.parametrize(
    "row", ["{n}::Star Trek: Part {n}, The::Drama|War", "{n}::1{n}::5::978{n}"]
)
def test_two_colons_separate(read, row):
    expected = [line.split("::") for line in lines(row, 30).splitlines()]
    assert read(lines(row, 30), "films.dat").rows == expected
