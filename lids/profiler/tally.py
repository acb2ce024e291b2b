"""The values of one column under one reading, in a form that merges within a memory budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..tables.texts import flatten
from .hashing import Hashes, are_numbers, hash_numbers, hash_texts, hash_texts_and_keys
from .instants import MICROSECONDS_A_DAY, hash_instants
from .moments import Moments
from .sketch import (
    FLOAT_SKETCH,
    LARGEST_SKETCH,
    USUAL_SKETCH,
    Sketch,
    are_firsts,
    run_lengths,
    run_starts,
    sum_runs,
)

Counts = NDArray[np.int64]

_THINNED_SIZE, _COMMONEST = 1 << 16, 64
_FLOAT_HASHES = 2048  # of each batch; ten batches then give a standard error of 0.7%
_NEARLY_ALL, _ROWS_A_VALUE, _FEWEST_VALUES = 0.8, 32, 256
# Values get a quarter of what hashes get: thinning barely moves a median, and makes merging cheap.
_VALUES_PRICE = 4


class Plan(NamedTuple):
    """What to keep of a batch."""

    sketches: bool  # of the values as join keys, which only a graph needs
    budget: int | None = None  # in bytes, for each column of a batch that is one of many
    batches: int = 1

    @property
    def sketch_size(self) -> int:
        """Only a column that is half distinct keeps a large sketch, to which every batch adds."""
        return min(max(3 * LARGEST_SKETCH // self.batches, 2 * USUAL_SKETCH), LARGEST_SKETCH)


UNSKETCHED = Plan(sketches=False)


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

    @classmethod
    def from_numbers(cls, numbers: NDArray[Any], counts: Counts | None = None) -> Self:
        """Tally numbers without NaN; `counts` says how often each stands, if not once."""
        values, counts, _ = _add_up(numbers, counts)
        finite, fractional = slice(0, len(values)), False
        if values.dtype.kind == "f":
            values += 0.0  # -0.0 becomes 0.0
            finite = slice(int(values[0] == -np.inf), len(values) - int(values[-1] == np.inf))
            fractional = any((some != np.floor(some)).any() for some in (values[:64], values))
        moments = (
            Moments.from_counts(values[finite], counts[finite]) if len(values[finite]) else None
        )
        return cls(
            values,
            counts,
            counts,
            hash_numbers(values),
            moments=moments,
            infinite=int(counts[: finite.start].sum() + counts[finite.stop :].sum()),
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
            fractional=any((some % MICROSECONDS_A_DAY).any() for some in (values[:64], values)),
        )

    @classmethod
    def from_texts(cls, texts: pa.Array, counts: Counts | None, plan: Plan = UNSKETCHED) -> Self:
        """Only the texts that `plan` keeps are copied."""
        counts = np.ones(len(texts), np.int64) if counts is None else counts
        is_number, keys = are_numbers(texts), None
        numeric = int(counts[is_number].sum())
        if plan.sketches:
            hashes, key_hashes = hash_texts_and_keys(texts, is_number)
            keys = Sketch.from_hashes(key_hashes, counts, plan.sketch_size)
        else:
            hashes = hash_texts(texts)
        hashes, counts, firsts = _add_up(hashes, counts)
        lazy = pa.DictionaryArray.from_arrays(firsts, texts, safe=False)
        tally = cls(hashes, counts, counts, hashes, keys, lazy, numeric_texts=numeric)._as_planned(
            plan
        )
        return replace(tally, texts=flatten(tally.texts).cast(pa.large_string()))

    def finished(self, plan: Plan) -> Self:
        """Sketch numbers or instants as join keys, and thin them. Do this before any merge."""
        if not plan.sketches:
            return self._as_planned(plan)
        hashes = hash_instants(self.values) if self.is_date else self.hashes
        size = FLOAT_SKETCH if self.fractional and not self.is_date else plan.sketch_size
        return replace(self, keys=Sketch.from_hashes(hashes, self.counts, size))._as_planned(plan)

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
    def nbytes(self) -> int:
        sketch = 12 * len(self.keys.hashes) if self.keys else 0
        return self.hashes.nbytes + len(self.values) * self._bytes_each // _VALUES_PRICE + sketch

    @property
    def _bytes_each(self) -> int:
        text = 0 if self.texts is None else self.texts.nbytes // len(self.texts) + 1
        return _VALUES_PRICE * (24 + text)

    @classmethod
    def merged(cls, tallies: Sequence[Self]) -> Self:
        first = tallies[0]
        if len(tallies) == 1:
            return first
        joined = np.concatenate([tally.values for tally in tallies])
        order = np.argsort(joined, kind="stable")  # which merges ascending runs
        starts = run_starts(joined[order])
        firsts = order[starts]
        values, thinned = joined[firsts], any(tally.thinned for tally in tallies)
        counts = weights = sum_runs(np.concatenate([t.counts for t in tallies])[order], starts)
        if thinned:
            weights = sum_runs(np.concatenate([t.weights for t in tallies])[order], starts)
        limit = min((tally.hash_limit for tally in tallies if tally.hash_limit), default=None)
        hashes = np.concatenate(
            [t.hashes[t.hashes <= np.uint64(limit)] if limit else t.hashes for t in tallies]
        )
        hashes.sort()
        moments = [tally.moments for tally in tallies if tally.moments]
        sketches = [tally.keys for tally in tallies if tally.keys]
        texts = [tally.texts for tally in tallies if tally.texts is not None]
        return cls(
            values,
            counts,
            weights,
            hashes[are_firsts(hashes)],
            Sketch.merged(sketches) if len(sketches) == len(tallies) else None,
            pa.concat_arrays(texts).take(firsts) if texts else None,
            first.is_date,
            reduce(Moments.merge, moments) if moments else None,
            sum(tally.infinite for tally in tallies),
            any(tally.fractional for tally in tallies),
            sum(tally.numeric_texts for tally in tallies),
            thinned,
            limit,
        )

    def within(self, budget: int) -> Self:
        """Cut it to `budget` bytes."""
        tally = self
        if self.hashes.nbytes > budget:
            smallest = np.partition(self.hashes, budget // 8 - 1)[: budget // 8].copy()
            tally = replace(tally, hashes=smallest, hash_limit=int(smallest[-1]))
        room = max(budget // self._bytes_each, 64)
        size = min(room, _THINNED_SIZE)
        return tally if len(self.values) <= (size if self.thinned else room) else tally._thin(size)

    def _as_planned(self, plan: Plan) -> Self:
        """Thin values at once if they are nearly all distinct, and so will outgrow the budget."""
        if plan.budget is None or len(self.values) * self._bytes_each < plan.budget:
            return self
        rows = int(self.weights.sum())
        size = max(rows // _ROWS_A_VALUE, _FEWEST_VALUES)
        return self._thin(size) if size < _NEARLY_ALL * rows <= len(self.values) else self

    def with_floats_estimated(self) -> Self:
        """Thinned floats are no keys, so where hashes are too many, theirs go first."""
        is_float = self.fractional and not self.is_date
        if not (self.thinned and is_float and len(self.hashes) > _FLOAT_HASHES):
            return self
        limit = 2**64 * _FLOAT_HASHES // len(self.hashes)
        return replace(self, hashes=self.hashes[self.hashes <= np.uint64(limit)], hash_limit=limit)

    def _thin(self, size: int) -> Self:
        """Keep the values of `size` evenly spaced rows, and the commonest.

        Each stands for its own rows, and for half of those up to its neighbours.
        """
        common = np.flatnonzero(self.counts > 1)
        if len(common) > _COMMONEST:
            common = common[np.argsort(-self.counts[common], kind="stable")[:_COMMONEST]]
        ends = np.cumsum(self.weights)
        kept = np.sort(np.concatenate([_spread(ends, size), common]))
        kept = kept[are_firsts(kept)]
        bounds = np.concatenate([[0], (ends[kept[:-1]] + ends[kept[1:] - 1]) // 2, ends[-1:]])
        return replace(
            self,
            values=self.values[kept],
            counts=self.counts[kept],
            weights=np.diff(bounds),
            texts=None if self.texts is None else self.texts.take(kept),
            thinned=True,
        )

    def spread(self, size: int) -> NDArray[np.intp]:
        """Return the indices of the values that up to `size` evenly spaced rows hold."""
        return _spread(np.cumsum(self.weights), size)


def _spread(ends: Counts, size: int) -> NDArray[np.intp]:
    size = min(size, int(ends[-1]))
    return ends.searchsorted((2 * np.arange(size) + 1) * ends[-1] // (2 * size), "right")


def _add_up(
    values: NDArray[Any], counts: Counts | None
) -> tuple[NDArray[Any], Counts, NDArray[np.intp] | None]:
    """Return the distinct values ascending, their counts and, given counts, where each stood."""
    if counts is None:
        ordered = np.sort(values)
        starts = run_starts(ordered)
        return ordered.take(starts), run_lengths(starts, len(values)), None
    order = _order_of_hashes(values) if values.dtype == np.uint64 else np.argsort(values)
    ordered = values.take(order)
    starts = run_starts(ordered)
    return ordered.take(starts), sum_runs(counts.take(order), starts), order.take(starts)


def _order_of_hashes(hashes: Hashes) -> NDArray[np.intp]:
    """As `np.argsort`, which takes three times as long as sorting each index in its hash's end."""
    last_bits = np.uint64((1 << len(hashes).bit_length()) - 1)
    packed = hashes & ~last_bits | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    order = (packed & last_bits).view(np.intp)
    ordered = hashes.take(order)
    is_done = (ordered[1:] >= ordered[:-1]).all()
    return order if is_done else order.take(np.argsort(ordered, kind="stable"))
