"""One pass over a table, which ends for each column as soon as enough of it has been seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..catalog.read_ahead import read_ahead
from ..profiler.hashing import Hashes
from ..tables.texts import as_texts
from .arrays import Indices, shorten
from .schema import Column, Table
from .values import NO_VALUES, KeyCounts, Values, hash_cells

# Enough typos to count how many give another key, from among the rows that are searched.
_SAMPLED_ROWS, _SAMPLED_AMONG = 400, 50_000


class KeyCounter:
    """Counts a column's keys. If its sketch has all the counts, each key need only be met once."""

    def __init__(self, column: Column, *, has_texts: bool) -> None:
        self.column, self.has_texts, self.is_done = column, has_texts, False
        self.result: KeyCounts = NO_VALUES
        self._later: list[KeyCounts] = []
        # With as many hashes as values, no two keys share their short hash.
        self._is_sketched = (
            column.is_comparable
            and column.sketch.is_complete
            and len(column.sketch.hashes) == column.distinct
        )

    def add(self, cells: pa.Array, hashes: Hashes, first_row: int) -> None:
        self._later.append(
            Values.from_rows(hashes, cells, first_row)
            if self.has_texts
            else KeyCounts.from_hashes(hashes)
        )
        # Merging only what has doubled keeps the work in proportion to the rows.
        if self._is_sketched or sum(len(p.hashes) for p in self._later) > len(self.result.hashes):
            self.finish()
        if self._is_sketched and np.array_equal(
            shorten(self.result.hashes), self.column.sketch.hashes
        ):
            self.result, self.is_done = replace(self.result, counts=self.column.sketch.counts), True

    def finish(self) -> None:
        self.result, self._later = self.result.merged(self._later), []


class LeadingRows:
    """Keeps the key of each of a column's first `most` rows, and the texts of a few."""

    def __init__(self, column: Column, most: int) -> None:
        self.column, self.most, self.is_done = column, most, False
        self.hashes: Hashes = NO_VALUES.hashes
        self.sample: tuple[Indices, list[str]] = np.zeros(0, int), []
        self._later: list[Hashes] = []

    def add(self, cells: pa.Array, hashes: Hashes, first_row: int) -> None:
        if len(cells) and not first_row:
            rows = np.arange(_SAMPLED_ROWS) * min(len(cells), _SAMPLED_AMONG) // _SAMPLED_ROWS
            self.sample = rows, as_texts(cells.take(rows)).to_pylist()
        self._later.append(hashes[: self.most - first_row])
        self.is_done = first_row + len(hashes) >= self.most

    def finish(self) -> None:
        self.hashes, self._later = np.concatenate([self.hashes, *self._later]), []


def scan(table: Table, collectors: Sequence[KeyCounter | LeadingRows]) -> None:
    """Hand the table's batches to each collector, until it is done."""

    def unfinished() -> dict[Column, list[KeyCounter | LeadingRows]]:
        by_column = defaultdict(list)
        for collector in collectors:
            if not collector.is_done:
                by_column[collector.column].append(collector)
        return by_column

    done = 0
    for size, batch in read_ahead(table, lambda: list(unfinished())):
        for column, own in unfinished().items():
            needed = max(
                each.most - done if isinstance(each, LeadingRows) else size for each in own
            )
            cells = batch[column.name].slice(0, needed)
            hashes = hash_cells(cells, column)
            for collector in own:
                collector.add(cells, hashes, done)
        done += size
        if not unfinished():
            break
    for collector in collectors:
        collector.finish()
