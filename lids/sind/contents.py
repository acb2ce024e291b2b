"""What discovery reads from the tables themselves, each table in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa

from ..catalog.rows import read_batches
from ..profiler.hashing import Hashes
from ..tables.texts import as_texts
from .arrays import Indices
from .schema import Column, Table
from .values import NO_VALUES, KeyCounts, Values, combine, hash_cells

# Keys of several columns are judged by this many rows, which bounds the memory that they take.
LEADING_ROWS = 1_000_000  # of a column that is kept row by row, which then takes 8 MB
_PARTS_BEFORE_MERGING = 8  # batches, each of which may hold the same values again
_MOST_THREADS = 4  # each holds a batch of another table
# Enough typos to count how many give another key, from among the rows that are searched.
_SAMPLED_ROWS, _SAMPLED_AMONG = 400, 50_000


class Contents:
    """Holds the distinct keys of some columns, with or without their texts, and leading rows."""

    def __init__(self) -> None:
        self._tallies: dict[Column, KeyCounts] = {}
        self._values: dict[Column, Values] = {}
        self._rows: dict[Column, Hashes] = {}
        self._samples: dict[Column, tuple[Indices, list[str]]] = {}

    def tally(self, column: Column) -> KeyCounts:
        self.load(tallies=[column])
        return self._tallies[column]

    def values(self, column: Column) -> Values:
        self.load(values=[column])
        return self._values[column]

    def rows(self, columns: Sequence[Column]) -> Hashes:
        """Return the key that these columns give each leading row of their table."""
        self.load(rows=columns)
        return combine(self._rows[column] for column in columns)

    def sample(self, column: Column) -> tuple[Indices, list[str]]:
        """Return some early rows and their texts. A short table gives each row several times."""
        self.load(rows=[column])
        return self._samples[column]

    def load(
        self,
        *,
        tallies: Iterable[Column] = (),
        values: Iterable[Column] = (),
        rows: Iterable[Column] = (),
    ) -> None:
        """Read what will be asked for, so that no table is read once for each column."""
        wanted = defaultdict[Table, list[set[Column]]](lambda: [set(), set(), set()])
        known = self._tallies.keys(), self._values.keys(), self._rows.keys()
        for kind, columns in enumerate((tallies, values, rows)):
            for column in columns:
                if column not in known[kind]:
                    wanted[column.table][kind].add(column)
        if wanted:
            longest_first = sorted(wanted, key=lambda table: -table.rows)
            with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as pool:
                list(pool.map(lambda table: self._read(table, *wanted[table]), longest_first))

    def clear(self) -> None:
        for held in (self._tallies, self._values, self._rows, self._samples):
            held.clear()

    def _read(
        self, table: Table, tallied: set[Column], with_texts: set[Column], kept: set[Column]
    ) -> None:
        counted, done = tallied | with_texts, 0
        parts: dict[Column, list[Any]] = {column: [] for column in counted}
        leading = {column: [NO_VALUES.hashes] for column in kept}
        for size, cells in read_batches(table, list(counted | kept)):
            for column in counted | kept if done < LEADING_ROWS else counted:
                own = cells[column.name]
                hashes = hash_cells(own, column)
                if column in kept and done < LEADING_ROWS:
                    leading[column].append(hashes[: LEADING_ROWS - done])
                if column in kept and size and not done:
                    rows = np.arange(_SAMPLED_ROWS) * min(size, _SAMPLED_AMONG) // _SAMPLED_ROWS
                    self._samples[column] = rows, as_texts(own.take(rows)).to_pylist()
                if column in counted:
                    some = parts[column]
                    some.append(
                        Values.from_rows(hashes, own, done)
                        if column in with_texts
                        else KeyCounts.from_hashes(hashes)
                    )
                    if len(some) > _PARTS_BEFORE_MERGING:
                        some[:] = [some[0].merged(some[1:])]
            done += size
            if done >= LEADING_ROWS and not counted:
                break
        merged = {c: some[0].merged(some[1:]) if some else NO_VALUES for c, some in parts.items()}
        self._tallies |= merged
        self._values |= {column: merged[column] for column in with_texts}
        self._rows |= {column: np.concatenate(some) for column, some in leading.items()}


def read_cells(wanted: Iterable[tuple[Column, int]]) -> dict[tuple[Column, int], str]:
    """Return the text of single cells, given by column and row, reading no further than needed."""
    by_table = defaultdict[Table, defaultdict[Column, set[int]]](lambda: defaultdict(set))
    for column, row in wanted:
        by_table[column.table][column].add(row)
    found: dict[tuple[Column, int], str] = {}
    for table, columns in by_table.items():
        done, last = 0, max(map(max, columns.values()))
        for size, cells in read_batches(table, list(columns)):
            for column, rows in columns.items():
                here = [row for row in rows if done <= row < done + size]
                texts = as_texts(cells[column.name].take(np.array(here, int) - done)).to_pylist()
                found |= {(column, row): text for row, text in zip(here, texts, strict=True)}
            done += size
            if done > last:
                break
    return found
