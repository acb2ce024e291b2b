"""What is proved from the graph, or read only in part, against counting every row."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from lids.catalog.read_ahead import read_ahead
from lids.catalog.rows import gather, read_batches
from lids.profiler.hashing import hash_numbers
from lids.sind import scanning
from lids.sind.candidates.proofs import common_keys, is_within, shows_common_keys
from lids.sind.contents import Contents
from lids.sind.database import Database
from lids.sind.values import hash_cells
from lids.tables.readers import delimited, text

WORDS = ["the quick brown fox", "jumps over a lazy dog", "and then it runs away", "into the woods"]


@pytest.fixture
def small_parts(monkeypatch):
    def shrink():
        monkeypatch.setattr(text, "BLOCK_BYTES", 20_000)
        monkeypatch.setattr(text, "PART_BYTES", 100_000)

    return shrink


def plain_hashes(column):
    cells = gather(read_batches(column.table, [column]), [column.name])[column.name]
    return hash_cells(cells, column)


def test_proofs_agree_with_the_values(folder_of):
    draw, rows = random.Random(0), 60
    cells = {"words": WORDS * 15, "words_and_number": [*(WORDS * 15)[1:], "7"]}
    for n in range(40):
        low = draw.randint(-3, 12)
        pool = [*range(low, low + draw.randint(2, 14)), *draw.choice([[], [], [""], [5.5], [40]])]
        del pool[1 : draw.choice([1, 1, 2])]
        cells[f"c{n}"] = pd.Series((pool * rows)[:rows], dtype=object)
    cells["endless"] = pd.Series([100, 101, "inf"] * 20, dtype=object)
    cells["infinite"] = pd.Series([0.5, "inf"] * 30, dtype=object)
    columns = Database.open(folder_of({"t": pd.DataFrame(cells)}), jobs=0).schema.columns
    keys, shown = {c: set(plain_hashes(c).tolist()) - {0} for c in columns}, Counter()
    for own, other in permutations(columns, 2):
        assert is_within(own, other) == (keys[own] <= keys[other])
        if shows_common_keys(own, other):
            common = keys[own] & keys[other]
            assert keys[own].intersection(common_keys(own, other).tolist()) == common
            shown[other.is_text, bool(common)] += 1
    assert len(shown) == 3


def test_a_run_proves_what_the_sketches_cannot(folder_of):
    ids = np.arange(1, 5001).repeat(3)
    cells = {"run": ids, "gapped": np.where(ids == 77, 78, ids), "longer": ids + (ids == 5000)}
    run, gapped, longer = Database.open(
        folder_of({"t": pd.DataFrame(cells)}), jobs=0
    ).schema.columns
    assert not gapped.sketch.is_complete and is_within(gapped, run)
    assert not is_within(run, gapped) and not is_within(longer, run)


def test_reading_ends_once_the_sketch_has_the_rest(folder_of, small_parts, monkeypatch):
    draw = np.random.default_rng(0)
    cells = {
        "few": draw.choice(["a", "b", "c"], 40_000),
        "late": [*["x"] * 39_999, "y"],
        "many": draw.integers(0, 15_000, 40_000),
    }
    few, *_ = columns = Database.open(folder_of({"t": pd.DataFrame(cells)}), jobs=0).schema.columns
    small_parts()
    hashed = Counter()

    def counting(cells, column):
        hashed[column.name] += len(cells)
        return hash_cells(cells, column)

    monkeypatch.setattr(scanning, "hash_cells", counting)
    contents = Contents()
    contents.load(values=columns, rows=[(few, 100)])
    assert hashed["few"] < 20_000 and hashed["late"] == hashed["many"] == 40_000
    for column in columns:
        plain, values = plain_hashes(column), contents.values(column)
        expected = np.unique(plain, return_index=True, return_counts=True)
        assert all(map(np.array_equal, (values.hashes, values.first_rows, values.counts), expected))
        for most in (100, 30_000, 50_000):
            assert np.array_equal(contents.rows([column], most), plain[:most])


def test_a_part_that_ends_inside_a_cell_loses_no_row(folder_of, small_parts, monkeypatch):
    notes = ["plain"] * 20_000
    notes[12_000] = "1,in a cell\n" * 20_000
    frame = pd.DataFrame({"id": range(20_000), "note": notes})
    schema = Database.open(folder_of({"t": frame}), jobs=0).schema
    small_parts()
    parts, batches = [], delimited.DelimitedReader.batches
    monkeypatch.setattr(
        delimited.DelimitedReader,
        "batches",
        lambda self, part=None, columns=(): parts.append(part) or batches(self, part, columns),
    )
    ids = gather(read_ahead(schema.tables[0], lambda: schema.columns[:1]), ["id"])["id"]
    assert np.array_equal(hash_cells(ids, schema.columns[0]), hash_numbers(np.arange(20_000)))
    assert len(parts) > 2 and None in parts
