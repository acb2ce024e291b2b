"""The values of one column under one reading, in a form that merges within a memory budget."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .hashing import Hashes, are_numbers, hash_keys, hash_numbers, hash_texts, is_lower_ascii
from .moments import Moments
from .sketch import Sketch, are_firsts, run_starts

Counts = NDArray[np.int64]

MICROSECONDS_A_DAY = 86_400_000_000
_THINNED_SIZE = 1 << 16
# Values get a quarter of what hashes get: thinning barely moves a median, and makes merging cheap.
_VALUES_PRICE = 4


@dataclass(frozen=True, slots=True)
class Tally:
    """Each distinct value with its count, or past the budget an even sample of the rows."""

    values: NDArray[Any]  # ascending: numbers, microseconds since 1970, or the hashes of `texts`
    counts: Counts  # rows known to hold the value; a lower bound once thinned
    weights: Counts  # rows that the value stands for
    hashes: Hashes  # of the distinct values, none above `hash_limit`
    keys: Sketch | None = None
    texts: pa.Array | None = None
    is_date: bool = False
    moments: Moments | None = None
    infinite: int = 0
    fractional: bool = False  # some number is not whole, or some date has a time of day
    numeric_texts: int = 0
    thinned: bool = False
    hash_limit: int | None = None
    is_merged: bool = False  # and so its hashes ascend

    @classmethod
    def from_numbers(cls, numbers: NDArray[Any], counts: Counts | None = None) -> Self:
        """Tally numbers without NaN; `counts` says how often each stands, if not once."""
        values, counts, _ = _add_up(numbers, counts)
        hashes = hash_numbers(values)
        finite, fractional = slice(None), False
        if values.dtype.kind == "f":
            values = values + 0.0  # -0.0 becomes 0.0
            finite = slice(int(values[0] == -np.inf), len(values) - int(values[-1] == np.inf))
            fractional = bool((values != np.floor(values)).any())
        moments = (
            Moments.from_counts(values[finite], counts[finite]) if len(values[finite]) else None
        )
        return cls(
            values,
            counts,
            counts,
            hashes,
            moments=moments,
            infinite=int(counts.sum()) - (moments.count if moments else 0),
            fractional=fractional,
        )

    @classmethod
    def from_instants(cls, microseconds: NDArray[np.int64], counts: Counts | None = None) -> Self:
        values, counts, _ = _add_up(microseconds, counts)
        return cls(
            values,
            counts,
            counts,
            hash_numbers(values),
            is_date=True,
            moments=Moments.from_counts(values, counts),
            fractional=bool((values % MICROSECONDS_A_DAY).any()),
        )

    @classmethod
    def from_texts(cls, texts: pa.Array, counts: Counts | None = None) -> Self:
        counts = np.ones(len(texts), np.int64) if counts is None else counts
        hashes, counts, firsts = _add_up(hash_texts(texts), counts)
        distinct = texts.take(firsts).cast(pa.large_string())
        numeric = int(counts[are_numbers(distinct)].sum())
        return cls(hashes, counts, counts, hashes, texts=distinct, numeric_texts=numeric)

    def with_keys(self) -> Self:
        """Sketch the values as join keys, which only a graph needs. Do this before any merge."""
        if self.texts is not None:
            is_own_key = not self.numeric_texts and is_lower_ascii(self.texts)
            hashes = self.hashes if is_own_key else hash_keys(self.texts)[0]
        else:
            hashes = hash_instants(self.values) if self.is_date else self.hashes
        return replace(self, keys=Sketch.from_hashes(hashes, self.counts))

    @property
    def distinct(self) -> int:
        if self.hash_limit is None:
            return len(self.hashes)
        return min(round(len(self.hashes) * 2**64 / self.hash_limit), int(self.weights.sum()))

    @property
    def size(self) -> int:
        """The budget, in bytes, under which nothing more would be cut."""
        return max(self.hashes.nbytes, len(self.values) * self._bytes_each)

    @property
    def _bytes_each(self) -> int:
        text = 0 if self.texts is None else self.texts.nbytes // len(self.texts) + 1
        return _VALUES_PRICE * (24 + text)

    def merge(self, other: Self, budget: int) -> Self:
        """Add up two tallies, then cut them to `budget` bytes."""
        joined = np.concatenate([self.values, other.values])
        # A stable sort merges two ascending runs in one pass.
        order = np.argsort(joined, kind="stable")
        starts = run_starts(joined[order])
        firsts = order[starts]
        limit = min((t.hash_limit for t in (self, other) if t.hash_limit), default=None)
        ordered = np.concatenate([self._hashes_up_to(limit), other._hashes_up_to(limit)])
        ordered.sort(kind="stable")
        moments = self.moments or other.moments
        return type(self)(
            joined[firsts],
            _sum_runs(np.concatenate([self.counts, other.counts])[order], starts),
            _sum_runs(np.concatenate([self.weights, other.weights])[order], starts),
            ordered[are_firsts(ordered)],
            self.keys.merge(other.keys) if self.keys and other.keys else None,
            None
            if self.texts is None
            else pa.concat_arrays([self.texts, other.texts]).take(firsts),
            self.is_date,
            self.moments.merge(other.moments) if self.moments and other.moments else moments,
            self.infinite + other.infinite,
            self.fractional or other.fractional,
            self.numeric_texts + other.numeric_texts,
            self.thinned or other.thinned,
            limit,
            is_merged=True,
        )._within(budget)

    def _hashes_up_to(self, limit: int | None) -> Hashes:
        ascending = self.hashes if self.is_merged else np.sort(self.hashes)
        return (
            ascending[: ascending.searchsorted(np.uint64(limit), "right")] if limit else ascending
        )

    def _within(self, budget: int) -> Self:
        tally = self
        if self.hashes.nbytes > budget:
            smallest = self.hashes[: budget // 8]
            tally = replace(tally, hashes=smallest, hash_limit=int(smallest[-1]))
        room = max(budget // self._bytes_each, 64)
        if len(self.values) <= (min(room, _THINNED_SIZE) if self.thinned else room):
            return tally
        # Each of `size` evenly spaced rows stands for the rows around it.
        size, rows = min(room, _THINNED_SIZE), int(self.weights.sum())
        picked = self.spread(size)
        starts = run_starts(picked)
        kept = picked[starts]
        return replace(
            tally,
            values=self.values[kept],
            counts=self.counts[kept],
            weights=np.diff(np.append(starts, size) * rows // size),
            texts=None if self.texts is None else self.texts.take(kept),
            thinned=True,
        )

    def spread(self, size: int) -> NDArray[np.intp]:
        """Return the indices of the values that up to `size` evenly spaced rows hold."""
        ends = np.cumsum(self.weights)
        size = min(size, int(ends[-1]))
        return ends.searchsorted((2 * np.arange(size) + 1) * ends[-1] // (2 * size), "right")


def hash_instants(microseconds: NDArray[np.int64]) -> Hashes:
    """Hash instants by their ISO text, so they join a date column that a typo made text."""
    hashes = hash_numbers(microseconds)
    seconds, rest = np.divmod(microseconds, 1_000_000)
    is_day = microseconds % MICROSECONDS_A_DAY == 0
    for chosen, kind in ((is_day, pa.date32()), ((rest == 0) & ~is_day, pa.timestamp("s"))):
        instants = pa.array(seconds[chosen], pa.timestamp("s"))
        hashes[chosen] = hash_texts(instants.cast(kind).cast(pa.string()))
    return hashes


def _add_up(
    values: NDArray[Any], counts: Counts | None
) -> tuple[NDArray[Any], Counts, NDArray[np.intp] | None]:
    """Return the distinct values ascending, their counts and, given counts, where each stood."""
    if counts is None:
        ordered = np.sort(values)
        starts = run_starts(ordered)
        return ordered[starts], np.diff(starts, append=len(values)), None
    order = np.argsort(values)
    starts = run_starts(values[order])
    firsts = order[starts]
    return values[firsts], _sum_runs(counts[order], starts), firsts


def _sum_runs(counts: Counts, starts: NDArray[np.intp]) -> Counts:
    """As `np.add.reduceat`, which is several times slower on short runs."""
    if len(starts) == len(counts):
        return counts
    return np.diff(np.concatenate([[0], np.cumsum(counts)])[np.append(starts, len(counts))])
