import pytest

from lids.ingest.abstractor import Selection
from lids.ingest.abstractor.selection import select

COLUMNS = [("ID", True), (" Unit Price", True), ("town", False), ("Town", False), ("y", True)]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, ["ID", " Unit Price", "town", "Town", "y"]),
        ({"names": ()}, []),
        ({"names": ("y", "absent", "id", "unit_price")}, ["ID", " Unit Price", "y"]),
        ({"names": ("Town",)}, ["Town"]),
        ({"names": ("TOWN",)}, []),
        ({"excluded": ("id",), "positions": "0,-1,9"}, [" Unit Price", "y"]),
        ({"positions": "1:", "kind": "numeric"}, [" Unit Price", "y"]),
        ({"between": ("Town", None)}, ["Town", "y"]),
        ({"between": ("absent", "y")}, []),
        ({"within": Selection(0, kind="text"), "positions": "0"}, ["town"]),
        ({"without": (Selection(0, positions=":-1"),)}, ["y"]),
    ],
)
def test_select(fields, expected):
    assert select(Selection(0, **fields), COLUMNS) == expected
