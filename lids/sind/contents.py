"""What discovery reads from the tables themselves, each table in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from ..ingest.typed import as_texts
from ..profiler.hashing import Hashes
from .arrays import Indices
from .catalogue import Column, Table
from .values import Values, combine, hash_cells, read_batches

# Keys of several columns are judged by this many rows, which bounds the memory that they take.
LEADING_ROWS = 1_000_000
_PARTS_BEFORE_MERGING = 8
_SAMPLED_ROWS, _SAMPLED_AMONG = 400, 50_000


class Contents:
    """Holds all distinct values of some columns, and the leading rows of others."""

    def __init__(self) -> None:
        self._values: dict[int, Values] = {}
        self._rows: dict[int, Hashes] = {}
        self._samples: dict[int, tuple[Indices, list[str]]] = {}

    def values(self, column: Column) -> Values:
        if column.number not in self._values:
            self.load(values=[column])
        return self._values[column.number]

    def rows(self, columns: Sequence[Column]) -> Hashes:
        """Return the key that these columns give each leading row of their table."""
        self.load(rows=columns)
        return combine(self._rows[column.number] for column in columns)

    def sample(self, column: Column) -> tuple[Indices, list[str]]:
        """Return some early rows and their texts. A short table gives each row several times."""
        self.load(rows=[column])
        return self._samples[column.number]

    def load(self, *, values: Iterable[Column] = (), rows: Iterable[Column] = ()) -> None:
        """Read what will be asked for, so that no table is read once for each column."""
        wanted = defaultdict[Table, tuple[set[Column], set[Column]]](lambda: (set(), set()))
        for column in (each for each in values if each.number not in self._values):
            wanted[column.table][0].add(column)
        for column in (each for each in rows if each.number not in self._rows):
            wanted[column.table][1].add(column)
        if wanted:
            largest_first = sorted(wanted, key=lambda table: -table.rows)
            with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
                list(pool.map(lambda table: self._read(table, *wanted[table]), largest_first))

    def _read(self, table: Table, counted: set[Column], kept: set[Column]) -> None:
        empty = np.zeros(0, np.uint64)
        parts: dict[Column, list[Values]] = {column: [] for column in counted}
        leading = {column: [empty] for column in kept}
        done = 0
        for size, cells in read_batches(table, list(counted | kept)):
            for column in counted | kept if done < LEADING_ROWS else counted:
                hashes = hash_cells(cells[column.name], column)
                if column in kept and done < LEADING_ROWS:
                    leading[column].append(hashes[: LEADING_ROWS - done])
                if column in kept and size and not done:
                    rows = np.arange(_SAMPLED_ROWS) * min(size, _SAMPLED_AMONG) // _SAMPLED_ROWS
                    texts = as_texts(cells[column.name].take(rows)).to_pylist()
                    self._samples[column.number] = rows, texts
                if column in counted:
                    parts[column].append(Values.from_rows(hashes, cells[column.name], done))
                    if len(parts[column]) > _PARTS_BEFORE_MERGING:
                        parts[column] = [Values.merged(parts[column])]
            done += size
            if done >= LEADING_ROWS and not counted:
                break
        for column, some in parts.items():
            self._values[column.number] = Values.merged(
                some or [Values.from_rows(empty, pa.nulls(0))]
            )
        self._rows |= {column.number: np.concatenate(some) for column, some in leading.items()}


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
