"""The quick ways through a long column, against the plain ones."""

from collections import Counter
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lids.profiler import counting, instants
from lids.profiler import summary as summaries
from lids.profiler.cells import distinct_offsets, summarise_column, summarise_texts
from lids.profiler.conclusions import conclude
from lids.profiler.counting import CountedTexts
from lids.profiler.hashing import hash_keys, hash_numbers, hash_texts
from lids.profiler.plain_numbers import read_plain_numbers
from lids.profiler.sketch import LARGEST_SKETCH, Sketch
from lids.profiler.summary import Summary
from lids.profiler.tally import Plan, _order_of_hashes
from lids.tables.offsets import read_offsets
from lids.tables.readers.base import Batch


def views(texts):
    return pa.array(texts, pa.string()).cast(pa.string_view())


@given(st.integers(1, 14).flatmap(lambda n: st.lists(st.text("aé \0", max_size=n), min_size=1)))
def test_texts_are_counted_as_a_counter_does(texts):
    found, counts, placeholders = CountedTexts.from_cells(views(texts)).without_placeholders()
    for text, count in zip(found.to_pylist(), counts, strict=True):
        placeholders[text] += count
    assert placeholders == Counter(text.strip(" \0") for text in texts)


ODD = [
    "",
    "NA",
    "-",
    "007",
    "+4",
    "10E100",
    "1e-05",
    " 3",
    "4 ",
    "1,5",
    "0x1F",
    "inf",
    "5%",
    "1.50",
]
WRITTEN = [
    st.integers(-(2**64), 2**64).map(str),
    st.integers(0, 999).map(str),
    st.floats(allow_nan=False, allow_infinity=False).map(repr),
    *(st.floats(-900, 900).map(f"{{:.{places}f}}".format) for places in (2, 3, 6)),
]


def gist(column):
    readings = {k: (t.values.tolist(), t.counts.tolist()) for k, t in column.readings.items()}
    return readings, column.placeholders, column.unit


@given(
    st.one_of([st.lists(each, min_size=1, max_size=30) for each in WRITTEN]),
    st.lists(st.sampled_from(ODD), max_size=2),
)
def test_plain_numbers_are_read_as_any_texts_are(numbers, odd):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lids.profiler.cells.are_repetitive", lambda cells: False)
        quick = summarise_column(views(numbers + odd), None, Plan(False))
    plain = summarise_texts(CountedTexts(pa.array(numbers + odd)), None, Plan(False))
    assert gist(quick) == gist(plain)


def test_the_quick_way_takes_what_programs_write():
    numbers, placeholders, _ = read_plain_numbers(views(["0.5", "", "-12", "1e-05", "NA", "0"]))
    assert (numbers.tolist(), placeholders) == ([0.5, -12, 1e-5, 0], {"": 1, "NA": 1})
    assert not counting.are_repetitive(views([f"{n:06}" for n in range(5000)]))


@given(st.lists(st.text("aZ@[`{É ", max_size=200).map("x{}".format), min_size=1, max_size=20))
def test_a_key_is_the_hash_of_the_text_in_lower_case(texts):
    assert hash_keys(pa.array(texts)).tolist() == hash_texts(pc.utf8_lower(texts)).tolist()


@pytest.mark.parametrize("first", [-62_200_000_000, -(10**6), 1_700_000_000, 253_402_000_000])
def test_many_instants_are_hashed_as_few_are(first):
    seconds = first + np.random.default_rng(0).integers(0, 4 * 10**7, 12_000)
    microseconds = np.concatenate([seconds, seconds[:9] // 86_400 * 86_400]) * 10**6
    microseconds[:5] += 1
    few = [instants.hash_instants(some) for some in np.array_split(microseconds, 3)]
    assert np.array_equal(instants.hash_instants(microseconds), np.concatenate(few))


@given(st.lists(st.integers(0, 40) | st.integers(2**64 - 40, 2**64 - 1), min_size=1))
def test_hashes_that_differ_only_at_their_ends_are_put_in_order(numbers):
    hashes = np.array(numbers, np.uint64)
    assert hashes[_order_of_hashes(hashes)].tolist() == sorted(numbers)


@pytest.mark.parametrize("distinct", [70_000, 10**9])
def test_many_sketches_merge_to_that_of_all_their_keys(distinct):
    hashes = hash_numbers(np.random.default_rng(0).integers(0, distinct, 600_000))
    sketches = [Sketch.from_hashes(some, np.ones(len(some), int)) for some in np.split(hashes, 12)]
    keys, counts = np.unique(hashes >> 32, return_counts=True)
    merged = Sketch.merged(sketches)
    assert np.array_equal(merged.hashes, keys[:LARGEST_SKETCH])
    assert np.array_equal(merged.counts, counts[:LARGEST_SKETCH])
    assert merged.limit == keys[LARGEST_SKETCH - 1]


def test_a_long_table_keeps_keys_exact_and_marks_what_it_estimates(monkeypatch):
    monkeypatch.setattr(summaries, "BUDGET_BYTES", 1300 << 10)
    rng, rows = np.random.default_rng(0), 100_000
    values = {
        "key": rng.permutation(rows),
        "size": rng.normal(5, 1, rows),
        "few": np.arange(rows) % 9,
    }
    cells = {name: pa.array(each).cast(pa.string()) for name, each in values.items()}
    batches = (
        Batch(10_000, {name: each.slice(start, 10_000) for name, each in cells.items()})
        for start in range(0, rows, 10_000)
    )
    summary = reduce(Summary.merge, (Summary.from_batch(b, {}, batches=10) for b in batches))
    key, size, few = conclude(summary, summary.columns(), {}).columns
    assert (key.distinct, key.flags, "distinct" in key.estimated) == (rows, ("unique",), False)
    whole = Summary.from_batch(Batch(rows, cells), {})
    assert key.stored_sketch == conclude(whole, whole.columns(), {}).columns[0].stored_sketch
    assert {"distinct", "median"} <= set(size.estimated)
    assert size.distinct == pytest.approx(rows, rel=0.03)
    assert size.median == pytest.approx(np.median(values["size"]), abs=0.005)
    assert (size.mean, size.maximum) == (pytest.approx(values["size"].mean()), values["size"].max())
    assert (few.distinct, few.median, few.estimated) == (9, 4, ())


@given(st.lists(st.sampled_from(["Z", "+02:00", "-02:00", "", ".5Z", "+0200"]), min_size=1))
def test_offsets_are_those_of_each_time(endings):
    times = pa.array([f"2024-01-05T10:30:00{ending}" for ending in endings])
    each = {None if np.isnan(offset) else offset for offset in read_offsets(times)}
    assert distinct_offsets(times) == each


def test_a_long_tail_of_rare_texts_is_read_at_once_and_counted_alike(monkeypatch):
    cells = pa.array([f"page {n % 7 or n}" for n in range(900)])

    def described():
        batches = (Batch(300, {"x": cells.slice(start, 300)}) for start in (0, 300, 600))
        summary = reduce(Summary.merge, (Summary.from_batch(b, {}, batches=3) for b in batches))
        (column,) = conclude(summary, summary.columns(), {}).columns
        return type(summary.pieces["x"][0]), (
            column.distinct,
            column.frequent,
            column.stored_sketch,
        )

    deferred = described()
    monkeypatch.setattr("lids.profiler.cells._MOST_DEFERRED", 10)
    at_once = described()
    assert (deferred[0] != at_once[0], deferred[1]) == (True, at_once[1])


def test_thinning_keeps_the_count_of_a_text_that_recurs_among_unique_ones(monkeypatch):
    monkeypatch.setattr(summaries, "BUDGET_BYTES", 1 << 20)
    cells = pa.array([f"note {n % 5000 and n}" for n in range(60_000)])
    batches = (Batch(20_000, {"x": cells.slice(n * 20_000, 20_000)}) for n in range(3))
    summary = reduce(Summary.merge, (Summary.from_batch(b, {}, batches=3) for b in batches))
    (column,) = conclude(summary, summary.columns(), {}).columns
    assert (column.frequent, "frequent" in column.estimated) == ((("note 0", 12),), True)
