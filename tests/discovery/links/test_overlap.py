import numpy as np
import pytest

from lids.discovery.links import index as indexing
from lids.discovery.links import overlap
from lids.discovery.links.best import LINKS_PER_COLUMN, TIE_BITS
from lids.discovery.links.linker import relink
from lids.discovery.links.records import RECORD, TYPES, Described, TableEntry
from lids.discovery.links.shard import Shard

EMPTY = indexing.Index(indexing.Manifest(), [Shard()] * 16)


def values_of(graph):
    random = np.random.default_rng(int(graph))
    return np.unique(random.integers(1, 14, random.integers(4, 12), dtype=np.uint32))


def one_column_table(view, graph, models):
    values, (record,) = values_of(graph), (records := np.zeros(1, RECORD))
    record["type"], record["limit"] = TYPES.index("string"), 2**32 - 1
    record["distinct"] = record["probe_count"] = len(values)
    record["uniqueness"], record["probes"][: len(values)] = int(graph) % 2, values
    entry = TableEntry(graph, graph, graph, None, None, None, 9, ["c"])
    return [Described(entry, records, [values], [values[:0]])]


@pytest.fixture(autouse=True)
def made_up_tables(monkeypatch):
    monkeypatch.setattr(indexing, "read_tables", one_column_table)


def linked(graphs, before=EMPTY, earlier=None):
    index, change = before.updated(None, dict.fromkeys(map(str, graphs), "stamp"))
    best, _ = relink("overlap", 500, index, before, change, earlier)
    return index, np.stack([best.targets, best.scores])


def test_links_are_those_of_plain_sets():
    index, (_, scores) = linked(range(40))
    sets = [set(values_of(table.graph)) for table in index.tables]
    for ours, found in zip(sets, scores >> TIE_BITS, strict=True):
        shares = [
            round(1000 * len(ours & other) / len(ours)) for other in sets if other is not ours
        ]
        assert found.tolist() == sorted(shares, reverse=True)[:LINKS_PER_COLUMN]


@pytest.mark.parametrize("seed", range(6))
def test_updates_equal_a_fresh_start(seed, monkeypatch):
    monkeypatch.setattr(overlap, "_WINDOW", np.arange(-1, 1 + seed % 2))
    random, graphs = np.random.default_rng(seed), set(range(0, 200, 2))
    state = linked(graphs)
    for _ in range(10):
        graphs ^= set(random.integers(200, size=1 + seed).tolist())
        state = linked(graphs, *state)
        assert (state[1] == linked(graphs)[1]).all()
