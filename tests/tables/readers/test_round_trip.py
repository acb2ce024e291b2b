"""What pandas, polars, DuckDB and the csv module write is read back cell for cell."""

import csv

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

AWKWARD = st.text("ab1 ,;|\t\"'\\#\n\ré.-", max_size=10)
TEMPLATES = ["a | b {}", "x; {}; y", "p\t{}", "{}|7|8", "'{}'", "{} 2 3", "C:\\{}\\", "{},\n1,2"]


@st.composite
def tables(draw):
    """Texts never stand for numbers here: a word above numbers can be a row of units."""
    size = draw(st.integers(1, 12))

    def some(cells):
        return st.lists(cells, min_size=size, max_size=size)

    words = some(AWKWARD.map(lambda text: text if set(text) - set("1 ,.'-\t\r\n#") else f"{text}b"))
    regular = st.sampled_from(TEMPLATES).map(lambda each: [*map(each.format, range(size))])
    numbers = some(st.integers(-99, 3000).map(str) | st.just(""))
    columns = [[f"k{number}" for number in range(size)]]
    columns += draw(st.lists(words | regular | numbers, max_size=4))
    columns = draw(st.permutations(columns))
    ending = draw(st.sampled_from(["", "", ", net", " (a|b)", '"x', "\nline"]))
    return {f"name{at}{ending if at == 1 else ''}": cells for at, cells in enumerate(columns)}


def with_csv(table, path, **options):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **options).writerows([list(table), *zip(*table.values(), strict=True)])


def with_polars(table, path):
    pytest.importorskip("polars").DataFrame(table).write_csv(path)


def with_duckdb(table, path):
    pytest.importorskip("duckdb").from_df(pd.DataFrame(table, dtype=object)).to_csv(str(path))


WRITERS = {
    "csv": with_csv,
    "csv, all quoted": lambda table, path: with_csv(table, path, quoting=csv.QUOTE_ALL),
    "pandas": lambda table, path: pd.DataFrame(table).to_csv(path, index=False),
    "polars": with_polars,
    "duckdb": with_duckdb,
}


@pytest.mark.parametrize("writer", WRITERS)
@given(table=tables())
def test_rfc_4180_is_read_as_that(read, tmp_path, writer, table):
    if writer == "pandas":  # before Python 3.13, it leaves a lone carriage return unquoted
        table = {name: [c.replace("\r", "\r\n") for c in cells] for name, cells in table.items()}
    WRITERS[writer](table, tmp_path / "t.csv")
    assert read(tmp_path / "t.csv").cells == table


@pytest.mark.parametrize(("separator", "name"), [("\t", "t.tsv"), (";", "t.csv"), ("|", "t.psv")])
@given(table=tables().filter(lambda table: len(table) > 1))
def test_other_separators_are_read_back_or_the_doubt_is_told(
    read, tmp_path, separator, name, table
):
    with_csv(table, tmp_path / name, delimiter=separator)
    found = read(tmp_path / name)
    assert found.cells == table or "sep=" in found.told


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_lone_column_stays_one(read, tmp_path, template):
    table = {"topic": [*map(template.format, range(9)), "", "z"]}
    with_csv(table, tmp_path / "t.csv")
    assert read(tmp_path / "t.csv").cells == table
