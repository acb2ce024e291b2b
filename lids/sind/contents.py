"""What discovery reads from the tables themselves, each table in one pass."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa

from ..catalog.read_ahead import MOST_THREADS
from ..catalog.rows import read_batches
from ..profiler.hashing import Hashes
from ..tables.texts import as_texts
from .arrays import Indices
from .scanning import KeyCounter, LeadingRows, scan
from .schema import Column, Table
from .values import KeyCounts, Values, combine

# Keys of several columns are judged by this many rows, which bounds the memory that they take.
LEADING_ROWS = 1_000_000  # of a column that is kept row by row, which then takes 8 MB
SEARCHED_ROWS = 60_000  # they are sought in these, so that a table's sets take under a second


class Contents:
    """Holds the distinct keys of some columns, with or without their texts, and leading rows."""

    def __init__(self) -> None:
        self._counters: dict[Column, KeyCounter] = {}
        self._rows: dict[Column, LeadingRows] = {}

    def tally(self, column: Column) -> KeyCounts:
        self.load(tallies=[column])
        return self._counters[column].result

    def values(self, column: Column) -> Values:
        self.load(values=[column])
        values = self._counters[column].result
        assert isinstance(values, Values)
        return values

    def rows(self, columns: Sequence[Column], most: int = LEADING_ROWS) -> Hashes:
        """Return the key that these columns give each leading row of their table."""
        self.load_rows(columns, most)
        return combine(self._rows[column].hashes[:most] for column in columns)

    def sample(self, column: Column) -> tuple[Indices, list[str]]:
        """Return some early rows and their texts. A short table gives each row several times."""
        self.load_rows([column], SEARCHED_ROWS)
        return self._rows[column].sample

    def load_rows(self, columns: Iterable[Column], most: int = LEADING_ROWS) -> None:
        self.load(rows=((column, most) for column in columns))

    def load(
        self,
        *,
        tallies: Iterable[Column] = (),
        values: Iterable[Column] = (),
        rows: Iterable[tuple[Column, int]] = (),
    ) -> None:
        """Read what will be asked for, so that no table is read once for each column.

        `rows` pairs columns with how many of their leading rows to keep.
        """
        counters = {
            column: KeyCounter(column, has_texts=has_texts)
            for column, has_texts in (
                dict.fromkeys(tallies, False) | dict.fromkeys(values, True)
            ).items()
            if column not in self._counters or has_texts > self._counters[column].has_texts
        }
        leading = {
            column: LeadingRows(column, most)
            for column, most in sorted(rows, key=lambda pair: pair[1])
            if column not in self._rows or self._rows[column].most < min(most, column.total)
        }
        wanted = defaultdict[Table, list[KeyCounter | LeadingRows]](list)
        for each in (counters, leading):
            for column, collector in each.items():
                wanted[column.table].append(collector)
        if wanted:
            longest_first = sorted(wanted, key=lambda table: -table.rows)
            with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
                list(pool.map(lambda table: scan(table, wanted[table]), longest_first))
            self._counters |= counters
            self._rows |= leading

    def clear(self) -> None:
        self._counters.clear()
        self._rows.clear()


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
