"""The quick ways give what the plain ones do."""

from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from hypothesis import given, settings
from hypothesis import strategies as st

from lids.quality import column
from lids.quality.arrays import matches
from lids.tables.format import Format

PATTERNS = [r"\pL{3}", r"^\p{Lu}.*\p{Ll}", r"^[\s\pZ]|[\s\pZ]$", r"[\pL9.][\]\\]$", r"\[\pL"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.text("aZ9 .[]\\é\xa0", max_size=5)), st.sampled_from(PATTERNS))
def test_patterns_match_alike_in_ascii(texts, pattern):
    for some in (texts, [text for text in texts if text.isascii()]):
        cells = pa.array(some, pa.string())
        plain = pc.match_substring_regex(cells, pattern)
        assert matches(cells, pattern).tolist() == plain.to_pylist()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["1.5", "1.50", "-2", "", None, "7", "0.3", "inf"]), min_size=1))
def test_sorting_numbers_gives_what_hashing_them_does(texts):
    kind = {"is_number": True, "format": Format("float"), "type": "float", "role": None}
    profile = SimpleNamespace(name="x", distinct=0, sensitivity=None, **kind)

    def described(least):
        with patch.object(column, "MANY_NUMBERS", least):
            own = column.CheckedColumn(profile, pa.array(texts, pa.string()))
        order = np.unique(own.keys(), return_inverse=True)[1]
        tally = [each.tolist() for each in own.tally]
        return own.written().to_pylist(), own.counts[own.codes].tolist(), order.tolist(), tally

    assert described(0) == described(1)
