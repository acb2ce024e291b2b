"""The mergeable summary of some rows of a table."""

from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self

import pyarrow as pa

from .cells import ColumnSummary, summarise_column

# What the hashes of a table's distinct values may take before their counts become estimates.
BUDGET_BYTES = 128 << 20
_CELLS_WORTH_THREADS = 200_000


@dataclass(frozen=True)
class Batch:
    """Some rows. A column that is absent is empty in these rows."""

    rows: int
    columns: Mapping[str, pa.Array | pa.ChunkedArray]
    notes: Counter[str] = field(default_factory=Counter)  # what the reader met, and how often


@dataclass(frozen=True)
class Summary:
    rows: int = 0
    columns: dict[str, ColumnSummary] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)

    @classmethod
    def from_batch(
        cls, batch: Batch, declared: Mapping[str, str], *, sketches: bool = True
    ) -> Self:
        """Summarise each column, on as many threads as Arrow is set to use."""

        def summarise(name: str) -> ColumnSummary:
            column = summarise_column(batch.columns[name], declared.get(name))
            return column.with_keys() if sketches else column

        if pa.cpu_count() > 1 and batch.rows * len(batch.columns) > _CELLS_WORTH_THREADS:
            with ThreadPoolExecutor(pa.cpu_count()) as pool:
                columns = list(pool.map(summarise, batch.columns))
        else:
            columns = [summarise(name) for name in batch.columns]
        return cls(batch.rows, dict(zip(batch.columns, columns, strict=True)), batch.notes)

    def merge(self, other: Self) -> Self:
        """Return the summary of these rows followed by `other`'s."""
        columns = self.columns | other.columns
        shared = self.columns.keys() & other.columns.keys()
        budget = _share([self.columns[name].size + other.columns[name].size for name in shared])
        for name in shared:
            columns[name] = self.columns[name].merge(other.columns[name], budget)
        return replace(
            self, rows=self.rows + other.rows, columns=columns, notes=self.notes + other.notes
        )

    @property
    def conflicts(self) -> list[str]:
        """The columns whose batches share no reading, and so must be read again as text."""
        return [name for name, column in self.columns.items() if column.readings == {}]


def _share(needs: list[int]) -> int:
    """Return the bytes that any one column may take, once the modest ones have had their fill."""
    left = BUDGET_BYTES
    for served, need in enumerate(sorted(needs)):
        if need > (share := left // (len(needs) - served)):
            return max(share, 1 << 13)
        left -= need
    return BUDGET_BYTES
