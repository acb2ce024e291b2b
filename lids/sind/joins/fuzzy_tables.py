"""Join two tables on their names."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from ...catalog.resolve import open_table
from ...catalog.rows import gather, read_as_written, select_columns
from ...errors import LidsError, nearest
from ...profiler.encoders.word_vectors import WordVectors
from ...tables.cells import distinct_texts, find_missing, to_series
from ...tables.opening import is_path, open_reader
from ...tables.options import ReadOptions
from ...tables.readers import TableReader
from ...tables.readers.base import unique_names
from ..arrays import Indices
from ..trees import Trees
from .fuzzy import match_names


@dataclass(frozen=True)
class NamedRows:
    frame: pd.DataFrame
    names: list[str]  # the distinct ones
    places: Indices  # of each row's name, or -1 if it is missing

    @classmethod
    def read(cls, source: Any, on: Hashable, side: str, options: ReadOptions) -> Self:
        """A file is typed as `read_table` types it. A frame's values stay as they are."""
        if is_path(source):
            opened = open_table(source, **options)
            frame, cells = opened.frame, _read_names(opened.reader, on, side)
            (column,) = (column for column in opened.columns if column.name == on)
        else:
            reader = open_reader(source)
            cells, is_pandas = _read_names(reader, on, side), isinstance(source, pd.DataFrame)
            frame = source if is_pandas else read_as_written(source, reader, reader.columns)
            alone = pd.DataFrame({"name": to_series(cells)})
            (column,) = open_table(alone, types={"name": "string"}).columns
        written, _, rows = distinct_texts(cells)
        texts = written.dictionary_encode(null_encoding="mask")  # trimming has made some equal
        is_name = ~find_missing(texts.dictionary, column.format)
        places = np.where(is_name, is_name.cumsum() - 1, -1)[texts.indices.take(rows).to_numpy()]
        return cls(frame, texts.dictionary.filter(is_name).to_pylist(), places)

    def find_only_rows(self) -> Indices:
        """Return the row of each name, or -1 if rows that differ share it."""
        named = np.flatnonzero(self.places >= 0)
        _, firsts, counts = np.unique(self.places[named], return_index=True, return_counts=True)
        shared = named[counts[self.places[named]] > 1]
        versions = shared[~self.frame.iloc[shared].astype(str).duplicated().to_numpy()]
        return np.where(
            np.bincount(self.places[versions], minlength=len(firsts)) > 1, -1, named[firsts]
        )


def join_on_names(
    left: NamedRows, right: NamedRows, model: Trees, vectors: WordVectors, min_score: float
) -> pd.DataFrame:
    places, scores = match_names(left.names, right.names, model, vectors)
    # The place -1 picks what is appended here.
    rows = np.append(right.find_only_rows(), -1)[np.where(scores > min_score, places, -1)]
    scores = np.append(np.where(rows >= 0, scores, np.nan), np.nan)[left.places]
    rows = np.append(rows, -1)[left.places]
    levels = [name for name in right.frame.index.names if name and name not in right.frame]
    added = [
        _take(cells, rows).rename(f"right.{label}")
        for label, cells in right.frame.reset_index(levels).items()
    ]
    joined = pd.concat([*added, pd.Series(scores, name="_score")], axis=1)
    # What an earlier join added keeps its name.
    names = unique_names([*map(str, left.frame.columns), *joined.columns])[0][-joined.shape[1] :]
    joined = pd.concat([left.frame.reset_index(drop=True), joined.set_axis(names, axis=1)], axis=1)
    return joined.set_axis(left.frame.index)


def _read_names(reader: TableReader, on: Hashable, side: str) -> pa.Array:
    names = dict(zip(getattr(reader, "labels", reader.columns), reader.columns, strict=True))
    if on not in names:
        raise LidsError(f"The {side} table has no column {on!r}.{nearest(str(on), reader.columns)}")
    return gather(select_columns(reader, [names[on]]), [names[on]])[names[on]]


def _take(cells: pd.Series, rows: Indices) -> pd.Series:
    """Beside a missing value, pandas would round integers to floats."""
    is_plain = isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iub"
    values = pd.array(cells.to_numpy()) if is_plain and (rows < 0).any() else cells.array
    return pd.Series(values.take(rows, allow_fill=True))
