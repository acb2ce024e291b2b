"""pandas and polars frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from ...errors import LidsError
from .base import Batch, TableReader, rows_a_batch
from .objects import to_array, to_text

# The frame is in memory already, so larger batches cost little and keep more counts exact.
_BATCH_FACTOR = 8


@dataclass(kw_only=True)
class FrameReader(TableReader):
    labels: list[Any]  # as the frame has them
    series: list[Any]
    rows: int
    index: Any = None  # of a pandas frame

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        step = _BATCH_FACTOR * rows_a_batch(len(self.columns))
        for start in range(0, self.rows, step):
            arrays = (_to_arrow(series, slice(start, start + step)) for series in self.series)
            yield Batch(min(step, self.rows - start), dict(zip(self.columns, arrays, strict=True)))


def open_frame(frame: Any) -> FrameReader:
    if isinstance(frame, pd.Series):
        frame = frame.to_frame()
    if isinstance(frame, pd.DataFrame):
        index = frame.index
        levels = [level for level in range(index.nlevels) if _is_own_column(frame, level)]
        labels = [index.names[level] for level in levels] + list(frame.columns)
        series: list[Any] = [pd.Series(index.get_level_values(level)) for level in levels]
        series += [column for _, column in frame.items()]
    elif type(frame).__module__.startswith("polars") and hasattr(frame, "lazy"):
        frame = frame.lazy().collect()
        labels, series, index = frame.columns, frame.get_columns(), None
    else:
        kind = type(frame).__name__
        raise LidsError(f"A table is a path, or a pandas or polars DataFrame; this is a {kind}.")
    return FrameReader(
        columns=[*map(_name, labels)], labels=labels, series=series, rows=len(frame), index=index
    )


def _is_own_column(frame: pd.DataFrame, level: int) -> bool:
    """A named level of the index is a column, unless `set_index(drop=False)` only copied one."""
    cells = frame.index.get_level_values(level)
    copies = (own for label, own in frame.items() if label == cells.name)
    return cells.name is not None and not any(cells.equals(pd.Index(own)) for own in copies)


def _name(label: Any) -> str:
    """The levels of a column label are joined with underscores, leaving out blank ones."""
    levels = label if isinstance(label, tuple) else (label,)
    return "_".join(filter(None, map(to_text, levels)))


def _to_arrow(series: Any, rows: slice) -> pa.Array | pa.ChunkedArray:
    if not isinstance(series, pd.Series):
        needs_objects = str(series.dtype) in ("Object", "Int128", "UInt128")
        return to_array(series[rows].to_list()) if needs_objects else series[rows].to_arrow()
    series = series.iloc[rows]
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = _to_arrow(pd.Series(series.cat.categories), slice(None))
        codes = series.cat.codes.to_numpy()
        return categories.take(pa.array(codes, mask=codes < 0))
    if series.dtype != object and not isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            return pa.array(series)
        except (pa.ArrowException, TypeError):
            pass  # sparse and complex columns have no Arrow type
    cells = series.to_numpy(object, copy=True)
    cells[series.isna().to_numpy()] = None
    return to_array(cells.tolist())
