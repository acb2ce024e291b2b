"""A sample of a column's join keys that can be compared with any other column's."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

LARGEST_SKETCH, USUAL_SKETCH, FLOAT_SKETCH = 1 << 16, 4096, 512
_ALL = (1 << 32) - 1


def are_firsts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """Mark the first of each run of equal values."""
    is_first = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_first[1:])
    return is_first


def run_starts(ordered: NDArray[Any]) -> NDArray[np.intp]:
    return np.flatnonzero(are_firsts(ordered))


def run_lengths(starts: NDArray[np.intp], size: int) -> NDArray[np.intp]:
    """As `np.diff(starts, append=size)`, without its copy."""
    ends = np.empty_like(starts)
    ends[:-1], ends[-1:] = starts[1:], size
    return np.subtract(ends, starts, out=ends)


def sum_runs(counts: NDArray[np.int64], starts: NDArray[np.intp]) -> NDArray[np.int64]:
    """As `np.add.reduceat`, which is several times slower on short runs."""
    if len(starts) == len(counts):
        return counts
    return np.diff(np.concatenate([[0], np.cumsum(counts)])[np.append(starts, len(counts))])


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
    def from_hashes(
        cls, hashes: NDArray[np.uint64], counts: NDArray[np.int64], size: int = LARGEST_SKETCH
    ) -> Self:
        limit = _ALL
        # Different texts can share a key, so cut generously here and exactly after adding up.
        if len(hashes) > 2 * size:
            limit = int(_ALL * (2 * size / len(hashes)))
            kept = np.flatnonzero(hashes <= np.uint64(limit << 32 | _ALL))
            hashes, counts = hashes[kept], counts[kept]
        return cls._add_up(hashes >> np.uint64(32), counts, limit).smallest(size)

    @classmethod
    def merged(cls, sketches: Sequence["Sketch"]) -> "Sketch":
        def up_to(limit: int) -> "Sketch":
            ends = [each.hashes.searchsorted(np.uint32(limit), "right") for each in sketches]
            hashes = [each.hashes[:end] for each, end in zip(sketches, ends, strict=True)]
            counts = [each.counts[:end] for each, end in zip(sketches, ends, strict=True)]
            return cls._add_up(np.concatenate(hashes), np.concatenate(counts), limit)

        limit = min(each.limit for each in sketches)
        # If the keys do not repeat, a small share of them fills the sketch.
        held = sum(len(each.hashes) * (limit + 1) / (each.limit + 1) for each in sketches)
        if held > 4 * LARGEST_SKETCH:
            early = up_to(int(limit * 1.5 * LARGEST_SKETCH / held))
            if len(early.hashes) > LARGEST_SKETCH:
                return early.smallest(LARGEST_SKETCH)
        return up_to(limit).smallest(LARGEST_SKETCH)

    @classmethod
    def _add_up(cls, hashes: NDArray[Any], counts: NDArray[np.int64], limit: int) -> Self:
        # Sorting hash and index as one number is several times faster than argsort.
        packed = hashes.astype(np.uint64) << 32 | np.arange(len(hashes), dtype=np.uint64)
        packed.sort()
        ordered = (packed >> 32).astype(np.uint32)
        starts = run_starts(ordered)
        totals = sum_runs(counts.take((packed & _ALL).view(np.int64)), starts)
        return cls(ordered.take(starts), totals, limit)

    @property
    def is_complete(self) -> bool:
        return self.limit == _ALL

    def smallest(self, size: int) -> Self:
        if len(self.hashes) <= size:
            return self
        return type(self)(self.hashes[:size], self.counts[:size], int(self.hashes[size - 1]))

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
