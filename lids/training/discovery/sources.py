"""The tables that examples are made from, and their split by header."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...catalog.rows import read_batches, to_frame
from ...catalog.table import load_columns, load_tables
from ...graph import View
from ..columns import header_key, header_words

Split = Literal["training", "validation", "test"]

FEWEST_ROWS, ROWS_READ = 44, 800
_FEWEST_COLUMNS, _WIDEST = 4, 16
_SPLITS: tuple[Split, ...] = ("test", "validation", "training", "training", "training")


@dataclass(frozen=True)
class Source:
    name: str
    split: Split
    cells: pd.DataFrame


def is_same_header(names: frozenset[str], others: frozenset[str]) -> bool:
    """Whether two tables are likely versions of one, so that neither is a wrong answer."""
    return len(names & others) > 0.5 * min(len(names), len(others))


def read_sources(view: View) -> Iterator[Source]:
    """Yield one table of each header, without its sensitive columns."""
    headers: list[frozenset[str]] = []
    for table in load_tables(view):
        if table.rows < FEWEST_ROWS:
            continue
        columns = [
            column
            for column in load_columns(view, [table])
            if column.filled and not (column.sensitivity or column.is_opaque)
        ][:_WIDEST]
        names = [column.name for column in columns]
        header = header_words(names)
        if len(header) < _FEWEST_COLUMNS or any(is_same_header(header, h) for h in headers):
            continue
        headers.append(header)
        rows = np.arange(min(table.rows, ROWS_READ))
        cells = to_frame(read_batches(table, columns), columns, rows)
        yield Source(table.stem, _split_of(names), cells)


def _split_of(names: list[str]) -> Split:
    return _SPLITS[zlib.crc32(header_key(names).encode()) % len(_SPLITS)]
