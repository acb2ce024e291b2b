import pytest

from lids.catalog.stored import find_table
from lids.errors import UnknownTableError, nearest
from tests.support import zipped

FILES = {"a/sales.csv": "n\n1\n", "b/sales.csv": "n\n2\n", "b/staff.csv": "n\n3\n"}


def test_a_table_is_found_by_name_or_path(graph_of, tmp_path):
    view = graph_of(FILES).view()
    assert find_table(view, "staff") == find_table(view, "staff.csv")
    assert find_table(view, tmp_path / "lake/a/sales.csv").node.value.endswith("a/sales.csv")
    with pytest.raises(UnknownTableError, match="2 tables answer"):
        find_table(view, "sales")
    with pytest.raises(UnknownTableError, match="nearest are: staff"):
        find_table(view, "stuff")


def test_an_archive_of_one_table_stands_for_it(graph_of, tmp_path):
    view = graph_of({"a.zip": zipped({"t.csv": "n\n1\n"})}).view()
    assert find_table(view, tmp_path / "lake/../lake/a.zip").name == "t.csv"


def test_the_nearest_names_ignore_case_and_include_longer_ones():
    known = ["Origin", "scheduled_departure_delay", "carrier"]
    assert nearest("origin", known) == " The nearest are: Origin."
    assert nearest("delay", known) == " The nearest are: scheduled_departure_delay."
    assert nearest("delay", []) == ""
