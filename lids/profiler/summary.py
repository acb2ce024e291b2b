"""The mergeable summary of some rows of a table."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import pyarrow as pa

from ..tables.readers.base import Batch
from ..tables.texts import flatten
from .cells import ColumnSummary, summarise_column, summarise_texts
from .counting import CountedTexts
from .tally import Plan, Tally

Piece = ColumnSummary | CountedTexts
_Result = TypeVar("_Result")

# What the hashes of a table's distinct values may take before their counts become estimates.
BUDGET_BYTES = 128 << 20
_MOST_PIECES = 64
_CELLS_WORTH_THREADS, _ROWS_WORTH_THREADS = 200_000, 20_000
_HEAD_ROWS = 5000


@dataclass(frozen=True)
class Summary:
    """Merging only lists the pieces of each column. They are added up once they fill the budget."""

    declared: Mapping[str, str] = field(default_factory=dict)
    sketches: bool = True
    rows: int = 0
    pieces: dict[str, tuple[Piece, ...]] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)
    head: Mapping[str, pa.Array] = field(default_factory=dict)  # the first rows, for their order
    loose_bytes: int = 0  # of the pieces that have not been added up

    @classmethod
    def from_batch(
        cls,
        batch: Batch,
        declared: Mapping[str, str],
        *,
        sketches: bool = True,
        batches: int = 1,
        threads: bool = True,
    ) -> Self:
        """`batches` says how many such the table has at least."""
        budget = BUDGET_BYTES // batches
        plan = Plan(sketches, budget // (len(batch.columns) or 1) if batches > 1 else None, batches)
        pieces = _each(
            lambda name: summarise_column(batch.columns[name], declared.get(name), plan),
            batch.columns,
            batch.rows if threads else 0,
        )
        read = {name: piece for name, piece in pieces.items() if isinstance(piece, ColumnSummary)}
        if sum(piece.thinned_hash_bytes for piece in read.values()) > budget:
            pieces |= {k: v.with_tallies(Tally.with_floats_estimated) for k, v in read.items()}
        return cls(
            declared,
            sketches,
            batch.rows,
            {name: (piece,) for name, piece in pieces.items()},
            batch.notes,
            loose_bytes=sum(piece.nbytes for piece in pieces.values()),
        )

    def with_head(self, batch: Batch) -> Self:
        head = {name: flatten(cells[:_HEAD_ROWS]) for name, cells in batch.columns.items()}
        if batch.rows > _HEAD_ROWS:  # a slice would keep the whole batch in memory
            head = {name: pa.concat_arrays([cells]) for name, cells in head.items()}
        return replace(self, head=head)

    def merge(self, other: Self) -> Self:
        """Return the summary of these rows followed by `other`'s."""
        names = self.pieces | other.pieces
        merged = replace(
            other,
            rows=self.rows + other.rows,
            pieces={name: self.pieces.get(name, ()) + other.pieces.get(name, ()) for name in names},
            notes=self.notes + other.notes,
            head=self.head if self.rows else other.head,
            loose_bytes=self.loose_bytes + other.loose_bytes,
        )
        most_pieces = max(map(len, merged.pieces.values()), default=0)
        if most_pieces < 2 or (merged.loose_bytes <= BUDGET_BYTES and most_pieces <= _MOST_PIECES):
            return merged
        pieces: dict[str, tuple[Piece, ...]] = {k: (v,) for k, v in merged.columns().items()}
        return replace(merged, pieces=pieces, loose_bytes=0)

    def columns(self) -> dict[str, ColumnSummary]:
        """Add up each column's pieces, and cut the sums to the budget."""

        def add_up(name: str) -> ColumnSummary:
            pieces = [piece for piece in self.pieces[name] if isinstance(piece, ColumnSummary)]
            if counted := [piece for piece in self.pieces[name] if isinstance(piece, CountedTexts)]:
                texts, declared = CountedTexts.merged(counted), self.declared.get(name)
                pieces.append(summarise_texts(texts, declared, Plan(self.sketches)))
            return ColumnSummary.merged(pieces)

        columns = _each(add_up, self.pieces, self.loose_bytes // (32 * len(self.pieces) or 1))
        if all(len(pieces) == 1 for pieces in self.pieces.values()):
            return columns
        budget = _share([column.size for column in columns.values()])
        return {k: v.with_tallies(lambda tally: tally.within(budget)) for k, v in columns.items()}


def _each(work: Callable[[str], _Result], names: Collection[str], rows: int) -> dict[str, _Result]:
    """Work on each column, on as many threads as Arrow is set to use."""
    # Short columns are mostly Python's work, and threads would only wait for each other.
    is_short = rows < _ROWS_WORTH_THREADS or rows * len(names) < _CELLS_WORTH_THREADS
    if is_short or pa.cpu_count() == 1:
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
