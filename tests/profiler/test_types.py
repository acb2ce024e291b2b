"""What a column is taken for, from how its cells are written."""

from datetime import datetime

import pyarrow as pa
import pytest

from lids.catalog.resolve import HeldReader
from lids.profiler.profiling import profile_table
from lids.tables.readers.base import Batch

JANUARY, MARCH = datetime(2024, 1, 31), datetime(2024, 3, 2)


def profile(columns, declared=None, separator=",", size=10**6):
    arrays = {name: pa.array(cells) for name, cells in columns.items()}
    pieces = (
        {name: cells[start : start + size] for name, cells in arrays.items()}
        for start in range(0, len(next(iter(columns.values()))), size)
    )
    held = [Batch(len(next(iter(piece.values()))), piece) for piece in pieces]
    return profile_table(
        HeldReader(columns=list(columns), separator=separator, held=held), declared
    )


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", " 2 ", "n/a", "?", "-"], ("int", 3, 1, 2)),
        (["1.0", "2.0", ""], ("int", 1, 1, 2)),
        (["1.0", "1e+05"], ("int", 0, 1, 100_000)),
        (["1e3", "-.5", "+2"], ("float", 0, -0.5, 1000)),
        (["1,234.5", "12"], ("float", 0, 12, 1234.5)),
        (["1.234,5", "12,25"], ("float", 0, 12.25, 1234.5)),
        (["1\u00a0234,5", "−3"], ("float", 0, -3, 1234.5)),
        (["12,34,567", "1,000"], ("int", 0, 1000, 1234567)),
        (["$1,200", "-$5"], ("int", 0, -5, 1200)),
        (["12%", "50%"], ("float", 0, 0.12, 0.5)),
        (["$5", "€5"], ("string", 0, None, None)),
        (["0x1A", "12"], ("string", 0, None, None)),
        (["+4915112345678", "+4915112345679"], ("string", 0, None, None)),
        ([str(10**30), "1"], ("int", 0, 1, 10**30)),
        (["TRUE", "false", "NA"], ("boolean", 1, 0, 1)),
        (["Yes", "no"], ("boolean", 0, 0, 1)),
        (["0", "1"], ("boolean", 0, 0, 1)),
        (["F", "F"], ("string", 0, None, None)),
        (["2024-01-31", "2024-03-02"], ("date", 0, JANUARY, MARCH)),
        (["31/01/2024", "02/03/2024"], ("date", 0, JANUARY, MARCH)),
        (["1/31/2024", "3/2/2024"], ("date", 0, JANUARY, MARCH)),
        (["1/31/24", "3/2/24"], ("date", 0, JANUARY, MARCH)),
        (["02.03.2024", "02.03.2024"], ("date", 0, MARCH, MARCH)),
        (["20240131T000000", "20240302T000000"], ("date", 0, JANUARY, MARCH)),
        (["2024/01/31", "2024/03/02"], ("date", 0, JANUARY, MARCH)),
        (["31 Jan 2024", "March 2, 2024"], ("date", 0, JANUARY, MARCH)),
        (["31-Jan-24", "02-Mar-24"], ("date", 0, JANUARY, MARCH)),
        (
            ["1/31/2024 12:00 AM", "3/2/2024 3:30 PM"],
            ("date", 0, JANUARY, datetime(2024, 3, 2, 15, 30)),
        ),
        (["2024-02-30", "2024-03-02"], ("string", 0, None, None)),
        (["31/01/2024", "01/31/2024"], ("string", 0, None, None)),
        (["1.2.10", "1.2.11"], ("string", 0, None, None)),
        (["None", "Mild", "NULL"], ("string", 1, None, None)),
        (["NA", "DE", "FR"], ("string", 0, None, None)),
        (["NA", "Berlin", "?"], ("string", 2, None, None)),
        (["+", "-"], ("string", 0, None, None)),
    ],
)
def test_cells_are_read_as_they_are_meant(cells, expected):
    (found,) = profile({"x": cells}).columns
    assert (found.type, found.missing, found.minimum, found.maximum) == expected


def test_na_is_a_gap_among_codes_where_the_numbers_use_it_too():
    state, _ = profile({"state": ["NY", "NA"], "size": ["NA", "3"]}).columns
    assert state.missing == 1


def test_clear_columns_settle_doubtful_ones():
    result = profile(
        {
            "rate": ["0,5", "1,25"],
            "sum": ["4.059", "1.200"],
            "due": ["01/02/2024", "02/03/2024"],
            "paid": ["31/01/2024", "02/03/2024"],
        }
    )
    assert [column.maximum for column in result.columns] == [1.25, 4059, MARCH, MARCH]
    assert result.warnings == ()


def test_dates_that_read_both_ways_claim_no_range_until_declared():
    cells = {"due": ["01/02/2024", "02/03/2024"]}
    result = profile(cells)
    assert (result.columns[0].type, result.columns[0].minimum) == ("date", None)
    assert "day-first or month-first" in result.warnings[0]
    assert profile(cells, {"due": "day-first"}).columns[0].maximum == MARCH
    assert profile(cells, {"due": "month-first"}).columns[0].maximum == datetime(2024, 2, 3)


def test_day_numbers_under_a_date_name_are_pointed_out():
    result = profile({"order_date": [45322, 45353], "salary": [45322, 45353]})
    assert [warning.split(":")[0] for warning in result.warnings] == ["column 'order_date'"]


def test_a_doubtful_mark_is_named():
    result = profile({"x": ["1,234", "2,500"]}, separator=";")
    assert result.columns[0].maximum == 2.5
    assert "decimal-point" in result.warnings[0]


@pytest.mark.parametrize(
    ("cells", "declared", "expected"),
    [
        ([1, 2], "string", ("string", 0, None)),
        ([0, 1], "int", ("int", 0, 1)),
        ([1, 2], "float", ("float", 0, 2)),
        (["007", "010"], "int", ("int", 0, 10)),
        (["3", "unknown"], "int", ("int", 1, 3)),
        ([20240131, 20240302], "date", ("date", 0, MARCH)),
        ([45322, 45353], "date", ("date", 0, MARCH)),
        (["1", "no"], "boolean", ("boolean", 0, 1)),
    ],
)
def test_a_declared_type_wins(cells, declared, expected):
    result = profile({"x": cells}, {"x": declared})
    (found,) = result.columns
    assert (found.type, found.missing, found.maximum) == expected
    assert bool(result.warnings) == bool(found.missing)
