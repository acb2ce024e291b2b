"""The mergeable summary of some rows of a table."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from ..tables.readers.base import Batch
from .cells import ColumnSummary, summarise_column

# What the hashes of a table's distinct values may take before their counts become estimates.
BUDGET_BYTES = 128 << 20
_CELLS_WORTH_THREADS, _ROWS_WORTH_THREADS = 200_000, 5000
_BYTES_WORTH_THREADS = 16 << 20
_HEAD_ROWS = 5000


@dataclass(frozen=True)
class Summary:
    rows: int = 0
    columns: dict[str, ColumnSummary] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)
    head: Mapping[str, pa.Array] = field(default_factory=dict)  # the first rows, for their order

    @classmethod
    def from_batch(
        cls, batch: Batch, declared: Mapping[str, str], *, sketches: bool = True
    ) -> Self:
        def summarise(name: str) -> ColumnSummary:
            column = summarise_column(batch.columns[name], declared.get(name))
            return column.with_keys() if sketches else column

        # Short columns are mostly Python's work, and threads would only wait for each other.
        is_large = batch.rows > max(
            _ROWS_WORTH_THREADS, _CELLS_WORTH_THREADS / (len(batch.columns) or 1)
        )
        head = batch.columns
        if batch.rows > _HEAD_ROWS:  # a slice would keep the whole batch in memory
            head = {k: v[:_HEAD_ROWS].take(np.arange(_HEAD_ROWS)) for k, v in head.items()}
        columns = _each(summarise, batch.columns, is_large=is_large)
        return cls(batch.rows, columns, batch.notes, head)

    def merge(self, other: Self) -> Self:
        """Return the summary of these rows followed by `other`'s."""
        shared = [name for name in self.columns if name in other.columns]
        needs = [self.columns[name].size + other.columns[name].size for name in shared]
        budget = _share(needs)

        def merge_column(name: str) -> ColumnSummary:
            return self.columns[name].merge(other.columns[name], budget)

        merged = _each(
            merge_column,
            shared,
            is_large=sum(needs) > _BYTES_WORTH_THREADS and other.rows > _ROWS_WORTH_THREADS,
        )
        columns = self.columns | other.columns | merged
        head = self.head if self.rows else other.head
        return type(self)(self.rows + other.rows, columns, self.notes + other.notes, head)


def _each(
    work: Callable[[str], ColumnSummary], names: Collection[str], *, is_large: bool
) -> dict[str, ColumnSummary]:
    """Work on each column, on as many threads as Arrow is set to use."""
    if not is_large or pa.cpu_count() == 1:
        return {name: work(name) for name in names}
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))


def _share(needs: list[int]) -> int:
    """Return the bytes that any one column may take, once the modest ones have had their fill."""
    left = BUDGET_BYTES
    for served, need in enumerate(sorted(needs)):
        if need > (share := left // (len(needs) - served)):
            return max(share, 1 << 13)
        left -= need
    return BUDGET_BYTES
