"""The fast ways against the plain ones."""

from collections import Counter
from itertools import takewhile
from operator import eq
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from lids.catalog.table import Table
from lids.profiler.hashing import hash_numbers
from lids.sind.arrays import best_other, find_all, shorten
from lids.sind.candidates import shortlist
from lids.sind.candidates.features import Candidates
from lids.sind.candidates.folders import Folders
from lids.sind.contents import Contents
from lids.sind.database import Database
from lids.sind.findings import Key
from lids.sind.keys.foreign import choose_foreign
from lids.sind.keys.row_checks import rooted_share
from lids.sind.typos.edit_distance import FAR, find_nearest, search_nearest
from lids.sind.typos.integer_typos import IntegerTypos
from lids.sind.values import NO_VALUES, KeyCounts, Values

texts = st.sets(st.text("abé", min_size=1, max_size=9), min_size=1, max_size=12)
numbers = st.lists(st.integers(0, 12), max_size=30)


@given(texts, texts)
def test_nearest(asked, pool):
    asked, pool = sorted(asked - pool) or ["z"], sorted(pool)
    found, searched = find_nearest(asked, pool), search_nearest(asked, pool)
    for at, text in enumerate(asked):
        distances = sorted([min(OSA.distance(text, other), FAR) for other in pool] + [FAR])
        assert [found.distance[at], found.runner_up[at]] == distances[:2]
        assert min(OSA.distance(text, pool[found.place[at]]), FAR) == distances[0]
        two = [searched.distance[at], searched.runner_up[at]]
        assert all(got == real or got > real > 1 for got, real in zip(two, distances, strict=False))
        assert two[0] in (FAR, OSA.distance(text, pool[searched.place[at]]))


def test_a_search_finds_several_edits_among_many_texts():
    draw = np.random.default_rng(0)
    pool = ["".join(letters) for letters in draw.choice(list("abcdefghijklm"), (2000, 16))]
    asked = [f"{text[:3]}x{text[3:8]}{text[9:14]}y{text[15]}" for text in pool[::10]]
    found, plain = search_nearest(asked, pool), find_nearest(asked, pool)
    assert found.place.tolist() == plain.place.tolist() == list(range(0, 2000, 10))
    assert found.distance.tolist() == plain.distance.tolist()


@given(numbers, numbers)
def test_find_all(pool, wanted):
    pool = sorted(pool)
    pairs = [(a, b) for a, x in enumerate(wanted) for b, y in enumerate(pool) if x == y]
    assert list(zip(*find_all(np.array(pool), np.array(wanted)), strict=True)) == pairs


@given(st.lists(numbers, min_size=1, max_size=4))
def test_values_add_up_over_batches(batches):
    parts, rows = [], []
    for batch in batches:
        hashes = hash_numbers(np.array(batch, np.int64))
        parts.append(Values.from_rows(hashes, pa.array(batch, pa.int64()), len(rows)))
        rows += batch
    values = NO_VALUES.merged(parts)
    tally = KeyCounts.from_hashes(hash_numbers(np.array(rows, np.int64)))
    assert (tally.hashes.tolist(), tally.counts.tolist()) == (
        values.hashes.tolist(),
        values.counts.tolist(),
    )
    held = list(map(int, values.folded_texts))
    assert dict(zip(held, values.counts, strict=True)) == Counter(rows)
    assert values.first_rows.tolist() == list(map(rows.index, held))


def test_sketches_give_the_containment_of_the_rows(shop, tables):
    schema = Database.open(shop, jobs=0).schema
    cells = [tables[column.table.name][column.name] for column in schema.columns]
    shares = {
        (a, b): own.isin(other).mean()
        for a, own in enumerate(cells)
        for b, other in enumerate(cells)
        if a != b
    }
    found = Candidates(schema)
    assert {pair for pair, share in shares.items() if share > 0.9} <= set(found.pairs())
    assert found.features["row_containment"] == pytest.approx([shares[p] for p in found.pairs()])
    for column in schema.columns:
        hashes = shorten(Contents().values(column).hashes)
        assert hashes.tolist() == column.sketch.hashes.tolist()


def test_candidates_are_capped(lake, monkeypatch):
    rows = [[f"c{n}" for n in range(12)], *([str(row % 8)] * 12 for row in range(24))]
    folder = lake({"wide.csv": "\n".join(map(",".join, rows))})
    monkeypatch.setattr(shortlist, "MOST_HOLDERS", 3)
    monkeypatch.setattr(shortlist, "MOST_PARENTS", 2)
    found = Candidates(Database.open(folder, jobs=0).schema)
    assert (np.bincount(found.dependent) >= 3).all() and (np.bincount(found.dependent) <= 5).all()
    assert found.capped == 12


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12))
def test_best_other(rows):
    plain = [
        max((v for v, g, k in rows if g == group and k != kin), default=0) for _, group, kin in rows
    ]
    assert best_other(*np.array(rows).T).tolist() == plain


@given(st.lists(st.tuples(st.text("ab", max_size=3), st.integers(0, 1)), min_size=1, max_size=6))
def test_distances_between_folders(places):
    paths = ["/".join(["", *steps, "t.csv"]) for steps, _ in places]
    columns = [SimpleNamespace(table=Table(path, "", "t", 0, (), path)) for path in paths]
    size, groups = len(places), np.array([group for _, group in places])
    plain = np.array(
        [
            [len(a + b) - 2 * len(list(takewhile(bool, map(eq, a, b)))) for b, _ in places]
            for a, _ in places
        ]
    )
    folders, (start, end) = Folders(columns), np.divmod(np.arange(size**2), size)
    assert folders.distance(start, end).tolist() == plain.ravel().tolist()
    nearest = [plain[a, groups == groups[b]].min() for a, b in zip(start, end, strict=True)]
    assert folders.to_nearest(start, end, groups).tolist() == nearest


def test_typos_among_small_integers_are_found():
    draw = np.random.default_rng(0)
    months = draw.integers(1, 13, 5000).astype(str).tolist()
    for row in range(400):
        at, digit = draw.integers(len(months[row])), str(draw.integers(1, 10))
        months[row] = months[row][:at] + digit + months[row][at + draw.integers(2) :]
    values, counts = np.unique(np.array(months, int), return_counts=True)
    edits = IntegerTypos(values, counts)
    rate, _ = edits.estimate_rate()
    assert rate == pytest.approx(0.08, abs=0.025)
    assert edits.numbers[edits.real(rate) > 0.5].tolist() == list(range(1, 13))


def test_a_long_column_that_shows_every_single_edit():
    edits = {
        f"{n[:at]}{d}{n[at + k :]}"
        for n in ["12"]
        for at in range(3)
        for d in ["", *"0123456789"]
        for k in (0, 1)
    }
    typos = sorted({int(text) for text in edits if text[0] != "0"} - {12})
    values, counts = (
        np.array([12, *typos]),
        np.array([90_000, *[10_000 // len(typos)] * len(typos)]),
    )
    assert IntegerTypos(values, counts).estimate_rate()[0] == pytest.approx(0.1, abs=0.03)


def test_keys_are_chosen_for_the_whole_schema():
    best, chain, wide = Key((0,), (1,), 0.9), Key((1,), (2,), 0.8), Key((4, 5), (6, 7), 0.5)
    worse, circle, part = Key((0,), (3,), 0.1), Key((2,), (0,), 0.6), Key((4,), (6,), 0.9)
    assert choose_foreign([circle, worse, chain, best, part, wide]) == [best, chain, wide]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8))
def test_following_parents(parents):
    """The ids count from 1, and the parent 0 is missing."""

    loops = [row for row, parent in enumerate(parents, 1) if row == parent]

    def ending(row):
        for _ in range(len(parents) + 1):
            if not 1 <= row <= len(parents) or [row] == loops:
                return "lost" if row else "root"
            row = parents[row - 1]
        return "circle"

    ends = Counter(ending(row) for row, parent in enumerate(parents, 1) if parent)
    ids = np.arange(1, len(parents) + 1, dtype=np.uint64)
    expected = ends["root"] / telling if (telling := ends["root"] + ends["circle"]) else 0.5
    assert rooted_share(np.array(parents, np.uint64), ids) == expected
