"""The quick splitter against Python's own reader of CSV."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lids.tables.readers import fields
from lids.tables.readers.dialect import Dialect, split_lines


@pytest.fixture(autouse=True, params=[5, 1 << 19])
def chunk_size(request, monkeypatch):
    monkeypatch.setattr(fields, "CHUNK_BYTES", request.param)
    monkeypatch.setattr(fields, "_BYTES_A_COLUMN", 1)


def split(text, width, kept=None):
    found = fields.split_fields(text.encode(), Dialect(), width, kept or range(width))
    if found is None:
        return None
    for column in found[0]:
        column.validate(full=True)
    return [*map(list, zip(*(c.to_pylist() for c in found[0]), strict=True))], found[1].decode()


cells = st.text('ab1 ,"é\0', max_size=30) | st.text("ab,", max_size=4).map("{}\nx".format)


@given(
    st.integers(2, 4).flatmap(
        lambda width: st.lists(st.lists(cells, min_size=width, max_size=width), min_size=1)
    ),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_what_a_program_writes_is_split_the_quick_way(rows, quoting, line_end, is_ended):
    csv.writer(out := io.StringIO(), quoting=quoting, lineterminator=line_end).writerows(rows)
    text = out.getvalue() if is_ended or len(rows) == 1 else out.getvalue().removesuffix(line_end)
    assert split(text, len(rows[0])) == (rows, "")
    assert split(text, len(rows[0]), [1]) == ([row[1:2] for row in rows], "")


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(["a", ",", '"', "\n", "\r\n", "\r", 'b,"c"\n', "d,e\n"]), max_size=12)
)
def test_any_other_text_is_refused_or_split_as_the_plain_way_does(pieces):
    text = "".join(pieces)
    if found := split(text, 2):
        rows, unread = found
        lines = split_lines(text.removesuffix(unread))
        assert rows == [record or ["", ""] for _, record in Dialect().records(lines)]
        assert not [*Dialect().records(split_lines(unread), is_last=False)] or '"' in unread


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,5\'10"\nb,6"\n', ([["a", "5'10\""], ["b", '6"']], "")),
        ("a,b\n\nc,d\n", ([["a", "b"], ["", ""], ["c", "d"]], "")),
        ("a,b\rc,d\r", ([["a", "b"], ["c", "d"]], "")),
        ('a,b\nc,"d\n', ([["a", "b"]], 'c,"d\n')),
        ("a,b\nc\n", None),
        ("a,b,c\nd\n", None),
        ('a,"b"c\n', None),
        ('a,"b\nc,d\ne,f"\n', None),
    ],
)
def test_what_is_regular(text, expected):
    assert split(text, 2) == expected
