"""What the profiler says about a table and its columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tables.format import NUMBER_TYPES, TEXT_TYPES, Format
from ..tables.roles import Role
from .sketch import Sketch

RUN = "run"  # the flag that stands in for the quartiles of withheld integers


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """Statistics that are undefined are None. Dates with several offsets are in UTC."""

    name: str
    format: Format
    total: int
    missing: int
    distinct: int = 0
    infinite: int = 0
    strays: int = 0  # cells that do not fit the format; they count in `missing`
    minimum: Any = None  # a number or a datetime, as are the next three
    maximum: Any = None
    mean: Any = None
    median: Any = None
    iqr: float | None = None  # in days for dates, as is `deviation`
    deviation: float | None = None
    skew: float | None = None
    true_ratio: float | None = None
    serial_correlation: float | None = None  # of numbers, where some are missing
    frequent: tuple[tuple[Any, int], ...] = ()
    histogram: tuple[int, ...] = ()  # rows in equal bins from minimum to maximum
    flags: tuple[str, ...] = ()  # empty, constant, unique, mixed, nested, binary, ambiguous
    estimated: tuple[str, ...] = ()  # the statistics that are not exact
    declared: str | None = None
    role: Role | None = None  # an empty column has none
    entity_kind: str | None = None
    sensitivity: str | None = None  # secret or personal; a stored graph then has counts alone
    sensitive_kind: str | None = None
    declared_sensitivity: str | None = None
    stored_sketch: bytes | None = field(default=None, repr=False)
    word_sketch: bytes | None = field(default=None, repr=False)  # ascending uint32 hashes
    embedding: bytes | None = field(default=None, repr=False)  # float16, as is the next
    label_embedding: bytes | None = field(default=None, repr=False)
    # Some cells for matching columns, which only a graph in memory has. Dates are seconds.
    examples: tuple[Any, ...] = field(default=(), repr=False)
    # Cells, for the encoders alone: never stored. Numbers are float64, and dates seconds.
    sample: NDArray[np.float64] | tuple[str, ...] = field(default=(), repr=False)
    distinct_sample: tuple[Any, ...] = field(default=(), repr=False)
    stray_cells: tuple[str, ...] = field(default=(), repr=False)  # the commonest, for the caller

    @property
    def type(self) -> str:
        return self.format.type

    @property
    def filled(self) -> int:
        return self.total - self.missing

    @property
    def uniqueness(self) -> float:
        return self.distinct / max(self.filled, 1)

    @property
    def is_number(self) -> bool:
        return self.type in NUMBER_TYPES

    @property
    def is_text(self) -> bool:
        return self.type in TEXT_TYPES

    @property
    def is_run(self) -> bool:
        """Whether it holds most integers of its range, which the quartiles give despite typos."""
        if self.sensitivity and self.iqr is None:
            return RUN in self.flags
        return self.type == "int" and self.distinct >= 1.5 * (self.iqr or 0)

    @property
    def is_opaque(self) -> bool:
        """Whether it holds lists or bytes."""
        return "nested" in self.flags or "binary" in self.flags

    @cached_property
    def sketch(self) -> Sketch:
        assert self.stored_sketch
        return Sketch.from_bytes(self.stored_sketch)


@dataclass(frozen=True, slots=True)
class TableProfile:
    rows: int
    columns: tuple[ColumnProfile, ...]
    warnings: tuple[str, ...] = ()  # these name columns and never quote cells
    head: Mapping[str, Any] = field(default_factory=dict)  # the first cells; never stored
    embedding: bytes | None = None
    is_in_time_order: bool = False
