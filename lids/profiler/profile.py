"""What the profiler says about a table and its columns."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .sketch import Sketch

Value = int | float | datetime


@dataclass(frozen=True, slots=True)
class ColumnProfile:
    """Statistics that are undefined are None. Dates are in UTC where a zone was given."""

    name: str
    type: str
    total: int
    missing: int
    distinct: int = 0
    infinite: int = 0
    minimum: Value | None = None
    maximum: Value | None = None
    mean: Value | None = None
    median: Value | None = None
    iqr: float | None = None  # in days for dates, as is `deviation`
    deviation: float | None = None
    skew: float | None = None
    true_ratio: float | None = None
    frequent: tuple[tuple[Value | str, int], ...] = ()
    histogram: tuple[int, ...] = ()  # rows in equal bins from minimum to maximum
    flags: tuple[str, ...] = ()  # empty, constant, unique, mixed, nested, binary, ambiguous
    estimated: tuple[str, ...] = ()  # the statistics that are not exact
    declared: str | None = None
    spelling: str | None = None  # the reading that was taken, such as decimal-comma
    real_placeholders: tuple[str, ...] = ()  # those, such as NA, that are values in this column
    sketch: Sketch | None = None
    entity_kind: str | None = None
    embedding: NDArray[np.float32] | None = None
    label_embedding: NDArray[np.float32] | None = None
    word_sketch: NDArray[np.uint32] | None = None  # ascending hashes of the words in its cells
    # Cells, for the encoders alone: never stored. Numbers are float64, and dates seconds.
    sample: NDArray[np.float64] | tuple[str, ...] = ()
    distinct_sample: tuple[Any, ...] = ()


@dataclass(frozen=True, slots=True)
class TableProfile:
    rows: int
    columns: tuple[ColumnProfile, ...]
    warnings: tuple[str, ...] = ()  # these name columns and never quote cells
