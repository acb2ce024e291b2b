"""The mergeable summaries against plain pandas."""

from collections import Counter
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lids.profiler import summary as summary_module
from lids.profiler.conclusions import conclude
from lids.profiler.hashing import hash_keys, hash_numbers, hash_texts
from lids.profiler.sketch import Sketch
from lids.profiler.summary import Summary
from lids.tables.readers.base import Batch


def profile_in_parts(values, size):
    pieces = [values[start : start + size] for start in range(0, len(values), size)]
    summaries = (Summary.from_batch(Batch(len(p), {"x": pa.array(p)}), {}) for p in pieces)
    summary = reduce(Summary.merge, summaries)
    return conclude(summary, summary.columns(), {}).columns[0]


numbers = st.one_of(
    st.none(), st.integers(-50, 50), st.floats(-1e6, 1e6).map(lambda x: round(x, 4))
)


@given(st.lists(numbers, min_size=4, max_size=60), st.integers(1, 60), st.booleans())
def test_numbers_agree_with_pandas_however_they_are_cut(values, size, as_text):
    series = pd.Series(values, dtype=float)
    cells = [None if v is None else str(v) for v in values] if as_text else values
    found = profile_in_parts(cells, size)
    assert (found.total, found.missing) == (len(values), series.isna().sum())
    assert found.distinct == series.nunique()
    if series.count() > 2 and series.std() > 1e-2:
        iqr = series.quantile(0.75) - series.quantile(0.25)
        assert [found.minimum, found.maximum] == [series.min(), series.max()]
        assert [found.mean, found.median, found.iqr, found.deviation, found.skew] == pytest.approx(
            [series.mean(), series.median(), iqr, series.std(), series.skew()], abs=1e-5
        )
        assert sum(found.histogram) == series.count()


@given(
    st.lists(st.text("abcé_", min_size=2, max_size=3), min_size=1, max_size=200), st.integers(1, 50)
)
def test_texts_are_counted_exactly(values, size):
    found, counts = profile_in_parts(values, size), Counter(values)
    assert found.distinct == len(counts)
    assert [count for _, count in found.frequent] == [
        n for _, n in counts.most_common(10) if n >= 5
    ]
    assert all(counts[text] == count for text, count in found.frequent)
    assert found.sketch.to_bytes() == profile_in_parts(values, len(values)).sketch.to_bytes()


def test_past_the_budget_counts_are_close_and_marked(monkeypatch):
    monkeypatch.setattr(summary_module, "BUDGET_BYTES", 1 << 17)
    values = np.random.default_rng(0).lognormal(size=200_000)
    values[::4] = 0
    found = profile_in_parts(values, 20_000)
    assert {"distinct", "median", "iqr"} <= set(found.estimated)
    assert found.distinct == pytest.approx(150_001, rel=0.03)
    assert found.median == pytest.approx(np.median(values), rel=0.01)
    assert (found.missing, found.maximum, found.frequent) == (0, values.max(), ((0, 50_000),))
    assert found.mean == pytest.approx(values.mean())


def test_thinning_never_makes_a_rare_text_look_frequent(monkeypatch):
    monkeypatch.setattr(summary_module, "BUDGET_BYTES", 1 << 13)
    found = profile_in_parts([f"user{n}@example.org" for n in range(30_000)], 3000)
    assert "frequent" in found.estimated
    assert found.frequent == ()


def mix(word):
    word = (word + 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


@given(st.lists(st.text(max_size=40), min_size=2))
def test_the_text_hash_is_the_one_that_stored_sketches_use(texts):
    def plain(data):
        words = [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data) or 1, 8)]
        total = sum(mix(word + at * 0x9E3779B97F4A7C15) for at, word in enumerate(words))
        return mix(total % 2**64 ^ len(data))

    assert hash_texts(pa.array(texts).slice(1)).tolist() == [plain(t.encode()) for t in texts[1:]]


def test_one_key_has_one_hash_however_it_is_saved():
    keys = hash_keys(pa.array(["7", "7.0", "2.5", "Berlin", "BERLIN", "007", str(2**62)]))
    assert keys[0] == keys[1] == hash_numbers(np.array([7]))[0] == hash_numbers(np.array([7.0]))[0]
    assert keys[2] == hash_numbers(np.array([2.5]))[0]
    assert keys[3] == keys[4]
    assert keys[5] != keys[0]
    assert keys[6] == hash_numbers(np.array([2**62]))[0]


def test_a_date_column_shares_keys_with_its_text():
    dates = profile_in_parts(["2024-01-05", "2024-01-06 10:30:00"], 2)
    spoiled = profile_in_parts(["2024-01-05", "2024-01-06 10:30:00", "2024x01-07"], 3)
    assert (dates.type, spoiled.type) == ("date", "string")
    assert set(dates.sketch.hashes) < set(spoiled.sketch.hashes)


def test_a_large_sketch_keeps_exact_counts_below_its_limit():
    values = np.random.default_rng(1).integers(0, 400_000, 500_000)
    sketch = Sketch.from_bytes(profile_in_parts(values, 200_000).sketch.to_bytes())
    hashes = hash_numbers(values) >> 32
    expected, counts = np.unique(hashes[hashes <= sketch.limit], return_counts=True)
    assert not sketch.is_complete
    assert np.array_equal(sketch.hashes, expected)
    assert np.array_equal(sketch.counts, counts)
