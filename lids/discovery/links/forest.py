"""Find each column's nearest vectors with a forest of locality-sensitive hashes.

Each tree sorts the columns by the sides that they take of fixed random hyperplanes, and a column is
compared with those that stand near it in some tree (Charikar 2002; Bawa et al. 2005). That costs
the same for each column however the vectors crowd, and depends on the set of columns alone.
"""

import hashlib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...profiler.sketch import run_starts
from .best import FULL_SCORE, LINKS_PER_COLUMN, TIE_BITS, Best, places_in_runs
from .postings import Positions, columns_of, pack, tokens_of

TREES = 16
WINDOW = 64  # columns on either side
PLANES = 29  # the other three bits of a code keep the types apart
_BLOCK = 64
_BLOCKS_AT_ONCE = 128
_ABSENT = -(1 << 30)


@dataclass(frozen=True)
class Vectors:
    """One row for each column of the index."""

    rows: NDArray[np.int8]
    lengths: NDArray[np.float32]  # 0 for a column that takes no part
    groups: NDArray[np.uint32]  # only columns of one group are compared
    tables: Positions
    trees: list[Positions]

    def cosines(self, some: Positions, others: Positions) -> NDArray[np.float32]:
        """Return thousandths. The products are exact, so no batch or thread count changes one."""
        products = self.rows[some].astype(np.float32) @ self.rows[others].astype(np.float32).T
        products *= FULL_SCORE
        products /= self.lengths[some, None] * self.lengths[others]
        return np.rint(products, out=products)


def sort_trees(
    lengths: NDArray[np.float32], digests: NDArray[np.uint32], codes: NDArray[np.uint32]
) -> list[Positions]:
    """Return the columns of each tree in order.

    Copies of one vector would fill each other's windows, so only the first tree has them all.
    """
    present = np.flatnonzero(lengths)
    by_digest = np.sort(pack(digests[present] ^ codes[present, 0], present))
    is_early = places_in_runs(tokens_of(by_digest)) <= LINKS_PER_COLUMN
    few = np.sort(columns_of(by_digest)[is_early])
    packed = [pack(codes[present, 0], present), *pack(codes[few, 1:].T.copy(), few)]
    return [columns_of(np.sort(tree)) for tree in packed]


@cache
def _planes(size: int) -> NDArray[np.float32]:
    # numpy does not promise that a seed gives the same numbers in its next release.
    noise = hashlib.shake_128(b"hyperplanes").digest(size * TREES * PLANES)
    return (np.frombuffer(noise, np.uint8) % 2 * np.float32(2) - 1).reshape(size, -1)


def hash_vectors(whole_numbers: NDArray[np.float32], groups: Any) -> NDArray[np.uint32]:
    """Return each row's code in each tree. Rows of different groups are never linked."""
    sides = (whole_numbers @ _planes(whole_numbers.shape[1]) > 0).reshape(-1, TREES, PLANES)
    codes = sides @ (1 << np.arange(PLANES, dtype=np.uint32))
    return codes | np.asarray(groups, np.uint32).reshape(-1, 1) << PLANES


def link_nearest(
    best: Best, vectors: Vectors, least: int, before: list[Positions], has_lost: NDArray[np.bool_]
) -> None:
    """Bring `best` up to date, comparing only the pairs that were not compared before.

    `before` has the earlier trees, with -1 for a column that has gone, and is empty at first.
    `has_lost` marks the columns that were linked to one that has gone.
    """
    trees, size = vectors.trees, len(vectors.lengths)
    sources, slots = np.nonzero(best.targets >= 0)
    targets = best.targets[sources, slots]
    for tree in trees:
        places = _places(tree, size)
        is_near = (places[sources] >= 0) & (np.abs(places[sources] - places[targets]) <= WINDOW)
        sources, targets = sources[~is_near], targets[~is_near]
    # What stood behind a lost link was not kept, so that column starts again.
    is_reset = has_lost.copy()
    is_reset[sources] = True
    best.clear(is_reset)
    for number, tree in enumerate(trees):
        earlier = _places(before[number] if before else tree[:0], size)[tree]
        farthest = np.maximum.accumulate(earlier).take(np.arange(len(tree)) + WINDOW, mode="clip")
        is_due = is_reset[tree] | (earlier < 0) | (farthest - earlier > WINDOW)
        _compare(best, vectors, least, tree, is_due)


def _places(tree: Positions, size: int) -> Positions:
    places = np.full(size + 1, _ABSENT)  # the last takes the columns that have gone
    places[tree] = np.arange(len(tree))
    return places[:-1]


def _compare(
    best: Best, vectors: Vectors, least: int, tree: Positions, is_due: NDArray[np.bool_]
) -> None:
    """Offer each pair of a due column and one in its window, in both directions."""
    due = np.flatnonzero(is_due)
    if not len(due):
        return
    groups, tables = vectors.groups[tree], vectors.tables[tree]
    floors = np.maximum(best.scores[tree, -1] >> TIE_BITS, least).astype(np.float32)
    floors_back = np.where(is_due, np.float32(np.inf), floors)  # a due column finds its own
    blocks = np.split(due, run_starts(due // _BLOCK)[1:])
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        found = []
        for block in blocks[first : first + _BLOCKS_AT_ONCE]:
            near = slice(max(block[0] - WINDOW, 0), block[-1] + WINDOW + 1)
            cosines = vectors.cosines(tree[block], tree[near])
            rows, columns = np.nonzero(
                cosines >= np.minimum(floors[block, None], floors_back[near])
            )
            found.append((block[rows], columns + near.start, cosines[rows, columns]))
        one, other, cosines = map(np.concatenate, zip(*found, strict=True))
        keep = (np.abs(one - other) <= WINDOW) & (tables[one] != tables[other])
        keep &= groups[one] == groups[other]
        one, other, scores = one[keep], other[keep], cosines[keep].astype(np.int64) << TIE_BITS
        best.offer(tree[one], tree[other], scores)
        back = ~is_due[other]
        best.offer(tree[other[back]], tree[one[back]], scores[back])
