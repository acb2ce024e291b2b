"""Read columns as join keys, by the same rules as the profiler's sketches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..profiler.hashing import Hashes, hash_keys, hash_numbers
from ..profiler.instants import hash_instants
from ..profiler.profile import ColumnProfile
from ..profiler.sketch import run_lengths, run_starts
from ..tables.cells import cast_cells, distinct_texts, parse_texts
from ..tables.format import DAY_FIRST
from ..tables.texts import as_texts
from .arrays import Indices

MISSING_HASH = np.uint64(0)  # the hash of a missing value
# SplitMix64's increment and a shift near its own: each step is a bijection that spreads the bits.
_ODD, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


def hash_cells(cells: pa.Array, column: ColumnProfile) -> Hashes:
    """Return the key of each cell, or MISSING_HASH."""
    if not column.is_text and (values := cast_cells(cells, column.format)) is not None:
        return _hash_typed(values)
    texts, _, rows = distinct_texts(cells)
    # As in the sketch, dates that could be read either way are taken with the day first.
    format = column.format._replace(date_order=column.format.date_order or DAY_FIRST)
    values, fits = parse_texts(texts, format)
    hashes = np.full(len(texts), MISSING_HASH)
    if len(values):
        is_text = "string" in str(values.type)  # as integers beyond 64 bits are, too
        hashes[fits] = hash_keys(values) if is_text else _hash_typed(values)
    return hashes[rows.to_numpy()]


def _hash_typed(cells: pa.Array) -> Hashes:
    if pc.any(is_missing := cells.is_null(nan_is_null=True)).as_py():
        hashes, is_filled = (
            np.full(len(cells), MISSING_HASH),
            ~is_missing.to_numpy(zero_copy_only=False),
        )
        hashes[is_filled] = _hash_typed(cells.filter(is_filled))
        return hashes
    if pa.types.is_timestamp(cells.type):
        instants = cells.cast(pa.timestamp("us", cells.type.tz), safe=False).cast(pa.int64())
        return hash_instants(instants.to_numpy())
    return hash_numbers(
        (cells.cast(pa.int64()) if pa.types.is_boolean(cells.type) else cells).to_numpy()
    )


def combine(parts: Iterable[Hashes]) -> Hashes:
    """Return one key for each row of several columns; it is missing if any of them is."""
    combined, *others = parts
    for part in others:
        mixed = (combined ^ (combined >> _SHIFT)) * _ODD + part
        combined = np.where(
            (combined == MISSING_HASH) | (part == MISSING_HASH), MISSING_HASH, mixed
        )
    return combined


@dataclass
class KeyCounts:
    """The distinct keys of a column, in the order of their hashes."""

    hashes: Hashes
    counts: Indices

    @classmethod
    def from_hashes(cls, hashes: Hashes) -> "KeyCounts":
        ordered = np.sort(hashes)[np.count_nonzero(hashes == MISSING_HASH) :]
        starts = run_starts(ordered)
        return KeyCounts(ordered[starts], run_lengths(starts, len(ordered)))

    def merged(self, later: Sequence[Self]) -> Self:
        """Add the keys of the batches that follow."""
        parts = [part for part in (self, *later) if len(part.hashes)] or [self]
        if len(parts) == 1:
            return parts[0]
        hashes = np.concatenate([part.hashes for part in parts])
        order = np.argsort(hashes, kind="stable")
        starts = run_starts(hashes[order])
        firsts = order[starts]
        counts = np.add.reduceat(np.concatenate([part.counts for part in parts])[order], starts)
        return replace(self, hashes=hashes[firsts], counts=counts, **self._rest(parts, firsts))

    def _rest(self, parts: Sequence[Self], firsts: Indices) -> dict[str, Any]:
        return {}


@dataclass
class Values(KeyCounts):
    """The same, with where and how each key was first written."""

    first_rows: Indices
    texts: pa.Array

    @classmethod
    def from_rows(cls, hashes: Hashes, cells: pa.Array, first_row: int = 0) -> "Values":
        order = np.argsort(hashes)
        order = order[np.count_nonzero(hashes == MISSING_HASH) :]
        starts = run_starts(hashes[order])
        firsts = np.minimum.reduceat(order, starts)
        counts = run_lengths(starts, len(order))
        return cls(hashes[firsts], counts, firsts + first_row, as_texts(cells.take(firsts)))

    def _rest(self, parts: Sequence[Self], firsts: Indices) -> dict[str, Any]:
        return {
            "first_rows": np.concatenate([part.first_rows for part in parts])[firsts],
            "texts": pa.concat_arrays([part.texts for part in parts]).take(firsts),
        }

    @cached_property
    def folded_texts(self) -> list[str]:
        """The texts that edit distances are taken between."""
        lower = pc.utf8_lower(self.texts)
        return pc.replace_substring_regex(lower, r"^(-?\d+)\.0+$", r"\1").to_pylist()


NO_VALUES = Values.from_rows(np.zeros(0, np.uint64), pa.nulls(0))
