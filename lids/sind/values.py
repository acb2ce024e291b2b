"""Read columns as join keys, by the same rules as the profiler's sketches."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog import rows as typed
from ..catalog.resolve import open_readers, wrap_read_errors
from ..catalog.rows import Cells, as_texts, parse
from ..profiler.hashing import Hashes, hash_keys, hash_numbers
from ..profiler.sketch import run_starts
from ..profiler.tally import hash_instants
from ..tables.missing import PLACEHOLDERS, real_values
from ..tables.numbers import COMMA
from ..tables.readers import wrap_library_errors
from .arrays import Indices, Mask, find, shorten
from .schema import Column, Table

MISSING_HASH = np.uint64(0)  # the hash of a missing value
_PLACEHOLDERS = pa.array(sorted(PLACEHOLDERS))
_PLAIN_NUMBERS = {"int": pa.int64(), "float": pa.float64()}
_ODD = np.uint64(0x9E3779B97F4A7C15)


def read_batches(table: Table, columns: Sequence[Column]) -> Iterator[tuple[int, Cells]]:
    """Yield the number of rows, and the cells of `columns` as the file has them."""
    with wrap_read_errors(table.path), wrap_library_errors():
        opened = open_readers(table.path, table.member)[0]
        yield from typed.read_batches(opened, [column.name for column in columns])


def find_missing(texts: pa.Array, column: Column) -> Mask:
    """Which texts stand for a missing value. The sketch knows whether `NA` is one here."""
    is_missing = pc.is_in(texts, _PLACEHOLDERS).to_numpy(zero_copy_only=False)
    if column.is_text and is_missing.any() and column.stored_sketch:
        found = texts.filter(is_missing).unique()
        hashes, sketch = shorten(hash_keys(found)[0]), column.sketch
        others = texts.filter(~is_missing).slice(0, 64).to_pylist()
        guessed = np.isin(found.to_pylist(), real_values(found.to_pylist(), others, ()))
        is_real = np.where(hashes <= sketch.limit, find(sketch.hashes, hashes) >= 0, guessed)
        is_missing = is_missing & ~pc.is_in(texts, found.filter(is_real)).to_numpy(
            zero_copy_only=False
        )
    return is_missing


def hash_cells(cells: pa.Array, column: Column) -> Hashes:
    """Return the key of each cell, or GAP."""
    kind = _PLAIN_NUMBERS.get(column.type) if column.spelling != COMMA else None
    if kind and not pa.types.is_floating(cells.type):
        with suppress(pa.ArrowException):  # there are placeholders, or other spellings
            cells.slice(0, 64).cast(kind)  # a cast is slow to fail on many values
            return _hash_typed(cells.cast(kind))
    is_typed = pa.types.is_floating(cells.type) or pa.types.is_timestamp(cells.type)
    if is_typed and not column.is_text:
        return _hash_typed(cells)
    is_string = pa.types.is_string(cells.type)
    coded = (cells.fill_null("") if is_string else as_texts(cells)).dictionary_encode()
    texts = as_texts(coded.dictionary)
    filled = np.flatnonzero(~find_missing(texts, column))
    hashes = np.full(len(texts), MISSING_HASH)
    if len(filled) and column.is_text:
        hashes[filled] = hash_keys(texts.take(filled))[0]
    elif len(filled):
        parsed, fits = parse(texts.take(filled), column.type, column.spelling)
        hashes[filled[fits]] = (hash_instants if column.type == "date" else hash_numbers)(parsed)
    return hashes[coded.indices.to_numpy()]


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
        (cells if cells.type == pa.int64() else cells.cast(pa.float64())).to_numpy()
    )


def combine(parts: Iterable[Hashes]) -> Hashes:
    """Return one key for each row of several columns; a gap in any of them is a gap."""
    combined, *others = parts
    for part in others:
        mixed = (combined ^ (combined >> np.uint64(29))) * _ODD + part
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
        return KeyCounts(ordered[starts], np.diff(starts, append=len(ordered)))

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
        counts = np.diff(starts, append=len(order))
        return cls(hashes[firsts], counts, firsts + first_row, as_texts(cells.take(firsts)))

    def _rest(self, parts: Sequence[Self], firsts: Indices) -> dict[str, Any]:
        return {
            "first_rows": np.concatenate([part.first_rows for part in parts])[firsts],
            "texts": pa.concat_arrays([part.texts for part in parts]).take(firsts),
        }

    @cached_property
    def spellings(self) -> list[str]:
        """The texts that edit distances are taken between."""
        lower = pc.utf8_lower(self.texts)
        return pc.replace_substring_regex(lower, r"^(-?\d+)\.0+$", r"\1").to_pylist()


NO_VALUES = Values.from_rows(np.zeros(0, np.uint64), pa.nulls(0))
