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
LEADING_ROWS = 1_000_000
_PARTS_BEFORE_MERGING = 8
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
        spelled = {column for column in values if column not in self._values}
        tallied = {column for column in tallies if column not in self._tallies}
        kept = {column for column in rows if column not in self._rows}

        def read(table: Table) -> None:
            kinds = tallied, spelled, kept
            self._read(table, *({c for c in some if c.table == table} for some in kinds))

        if tables := {column.table for column in tallied | spelled | kept}:
            with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
                list(pool.map(read, sorted(tables, key=lambda table: -table.rows)))

    def _read(
        self, table: Table, tallied: set[Column], spelled: set[Column], kept: set[Column]
    ) -> None:
        counted, done = tallied | spelled, 0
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
                        if column in spelled
                        else KeyCounts.from_hashes(hashes)
                    )
                    if len(some) > _PARTS_BEFORE_MERGING:
                        some[:] = [some[0].merged(some[1:])]
            done += size
            if done >= LEADING_ROWS and not counted:
                break
        merged = {c: some[0].merged(some[1:]) if some else NO_VALUES for c, some in parts.items()}
        self._tallies |= merged
        self._values |= {column: merged[column] for column in spelled}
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
