import numpy as np
import pytest

from lids.discovery.links import forest
from lids.discovery.links.best import LINKS_PER_COLUMN, TIE_BITS, Best

LEAST = 700


def clustered(seed, size, clusters):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(clusters, 64))[random.integers(clusters, size=size)]
    rows += random.normal(size=rows.shape) * random.choice([0, 0.2, 0.5], size=(size, 1))
    return np.rint(rows * 20).astype(np.float32)


def vectors_of(rows, tables):
    lengths, codes = np.sqrt((rows * rows).sum(1)), forest.hash_vectors(rows, 0)
    trees = forest.sort_trees(lengths, np.zeros(len(rows), np.uint32), codes)
    return forest.Vectors(rows.astype(np.int8), lengths, np.zeros(len(rows)), tables, trees)


def linked(vectors):
    best = Best(len(vectors.rows))
    forest.link_nearest(best, vectors, LEAST, [], np.zeros(len(vectors.rows), bool))
    return best


def test_the_forest_finds_what_all_pairs_find():
    everything = np.arange(3000)
    vectors = vectors_of(clustered(0, 3000, 300), everything // 5)
    cosines = vectors.cosines(everything, everything)
    cosines[vectors.tables[:, None] == vectors.tables] = -1
    top = -np.sort(-cosines)[:, :LINKS_PER_COLUMN]
    found = linked(vectors).scores >> TIE_BITS
    assert (found == top)[top >= LEAST].mean() > 0.98
    assert (found[top < LEAST] == -1).all()


@pytest.mark.parametrize("seed", range(10))
def test_updates_equal_a_fresh_start(seed, monkeypatch):
    monkeypatch.setattr(forest, "WINDOW", 1 + seed % 3)
    rows, random = clustered(seed, 400, 4), np.random.default_rng(seed)
    was, stays = (np.flatnonzero(random.random(400) < 0.95) for _ in range(2))
    before, after = vectors_of(rows[was], was // 2), vectors_of(rows[stays], stays // 2)
    moved = np.where(np.isin(was, stays), stays.searchsorted(was), -1)
    earlier, best, kept = linked(before), Best(len(stays)), moved >= 0
    best.targets[moved[kept]] = np.where(earlier.targets < 0, -1, moved[earlier.targets])[kept]
    best.scores[moved[kept]] = earlier.scores[kept]
    has_lost = ((best.targets < 0) & (best.scores >= 0)).any(axis=1)
    forest.link_nearest(best, after, LEAST, [moved[tree] for tree in before.trees], has_lost)
    assert (best.targets == linked(after).targets).all()


def test_best_keeps_the_highest_and_then_the_next_in_a_ring():
    best = Best(10)
    best.offer(np.full(5, 7), np.array([1, 6, 9, 2, 9]), np.array([5, 5, 5, 8, 5]))
    assert best.targets[7].tolist() == [2, 9, 1]
    assert best.scores[7].tolist() == [8, 5, 5]
