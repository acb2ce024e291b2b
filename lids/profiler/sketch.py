"""A sample of a column's join keys that can be compared with any other column's."""

import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

LARGEST_SKETCH = 1 << 16
_ALL = (1 << 32) - 1


def are_firsts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark the first of each run of equal values."""
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first


def run_starts(ordered: NDArray[Any]) -> NDArray[np.intp]:
    return np.flatnonzero(are_firsts(ordered))


@dataclass(frozen=True, slots=True)
class Sketch:
    """Every key whose 32-bit hash is at most `limit`, with its exact number of rows.

    All columns keep the smallest hashes, so below the lower of two limits both sketches hold the
    same random share of all possible keys.
    """

    hashes: NDArray[np.uint32]  # ascending
    counts: NDArray[np.int64]
    limit: int = _ALL

    @classmethod
    def from_hashes(cls, hashes: NDArray[np.uint64], counts: NDArray[np.int64]) -> Self:
        short = (hashes >> np.uint64(32)).astype(np.uint32)
        limit = _ALL
        # Different texts can share a key, so cut generously here and exactly after adding up.
        if len(short) > 2 * LARGEST_SKETCH:
            limit = int(_ALL * (2 * LARGEST_SKETCH / len(short)))
        return cls._add_up(short, counts, limit)

    @classmethod
    def _add_up(cls, hashes: NDArray[np.uint32], counts: NDArray[np.int64], limit: int) -> Self:
        kept = np.flatnonzero(hashes <= limit)
        # Sorting hash and index as one number is several times faster than argsort.
        packed = np.sort(hashes[kept].astype(np.int64).view(np.uint64) << 32 | kept.view(np.uint64))
        ordered = (packed >> 32).astype(np.uint32)
        starts = run_starts(ordered)
        totals = np.add.reduceat(counts[(packed & _ALL).view(np.int64)], starts)
        return cls(ordered[starts], totals, limit).smallest(LARGEST_SKETCH)

    @property
    def is_complete(self) -> bool:
        return self.limit == _ALL

    def smallest(self, size: int) -> Self:
        if len(self.hashes) <= size:
            return self
        return type(self)(self.hashes[:size], self.counts[:size], int(self.hashes[size - 1]))

    def merge(self, other: Self) -> Self:
        return self._add_up(
            np.concatenate([self.hashes, other.hashes]),
            np.concatenate([self.counts, other.counts]),
            min(self.limit, other.limit),
        )

    def to_bytes(self) -> bytes:
        """The limit and the hashes as little-endian uint32, then the deflated counts likewise."""
        head = np.array([self.limit, len(self.hashes)], "<u4").tobytes()
        counts = np.minimum(self.counts, _ALL).astype("<u4").tobytes()
        return head + self.hashes.astype("<u4").tobytes() + zlib.compress(counts, 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        limit, size = np.frombuffer(data, "<u4", 2).tolist()
        counts = np.frombuffer(zlib.decompress(data[8 + 4 * size :]), "<u4").astype(np.int64)
        return cls(np.frombuffer(data, "<u4", size, 8), counts, limit)
