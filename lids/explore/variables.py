"""Decide how each column is explored, and sort its cells into levels: values, or bins."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..catalog.table import Column
from ..tables.roles import Role
from ..tables.words import split_words

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

KINDS = CATEGORY, CODE, ORDINAL, CONTINUOUS, DATE, TEXT = (
    "category", "code", "ordinal", "continuous", "date", "text"
)  # fmt: skip
RARE = 5  # a cell that occurs less often is never named by a step or a finding

_MOST_WHOLE_LEVELS, _MOST_FRACTIONAL_LEVELS = 24, 10
_LATITUDE, _LONGITUDE = {"latitude", "lat"}, {"longitude", "long", "lon", "lng"}
# The longest span, in days, that each of pandas' periods is used for.
_PERIODS = {"min": 1 / 12, "h": 2, "D": 45, "W": 200, "M": 4 * 366, "Y": math.inf}


@dataclass(frozen=True, eq=False)
class Variable:
    profile: Column
    kind: str
    codes: Ints  # each row's level; -1 is missing
    levels: pd.Index  # values, or the bins' names. Unordered ones have the commonest first.
    sizes: Ints  # of the levels, in the whole table
    numbers: Floats | None = None  # seconds for dates
    edges: tuple[Any, ...] = ()  # the lower edge of each bin but the first
    period: str | None = None
    expression: str | None = None  # pandas for a derived column,
    parts: tuple[str, ...] = ()  # and the table's columns that it is worked out from
    real_names: Mapping[str, str] = field(default_factory=dict)  # of a few people, by stand-in

    @property
    def sources(self) -> tuple[str, ...]:
        return self.parts or (self.name,)

    @property
    def values(self) -> Floats:
        assert self.numbers is not None
        return self.numbers

    @property
    def name(self) -> str:
        return self.profile.name

    @property
    def is_ordered(self) -> bool:
        return self.kind in (ORDINAL, CONTINUOUS, DATE)

    @property
    def is_binned(self) -> bool:
        return self.kind in (CONTINUOUS, DATE)

    @property
    def is_quantity(self) -> bool:
        """Whether an analyst would sooner average it than count its values."""
        return self.kind in (ORDINAL, CONTINUOUS)

    @property
    def has_few_values(self) -> bool:
        """Whether, as the focus, its shares fit beside any count."""
        return not self.is_binned and len(self.levels) <= 8

    @property
    def can_be_aggregated(self) -> bool:
        return self.numbers is not None and self.kind != DATE

    @property
    def yes_level(self) -> int | None:
        written = [str(level).lower() for level in self.levels[:3]]
        said = [at for at, text in enumerate(written) if text in ("1", "1.0", "true", "yes", "y")]
        return said[0] if said and len(written) == 2 else None

    @property
    def notable_level(self) -> int:
        """Of two values, the one whose rate is reported: a yes, or else the rarer."""
        return 1 if self.yes_level is None else self.yes_level

    def value(self, level: int) -> Any:
        return plain_value(self.levels[level])

    def take(self, rows: Ints) -> Self:
        numbers = None if self.numbers is None else self.numbers[rows]
        return replace(self, codes=self.codes[rows], numbers=numbers)


def plain_value(cell: Any) -> Any:
    """Return what JSON holds and `repr` writes as a literal."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def encode(profile: Column, cells: pd.Series, *, is_key: bool = False) -> Variable | None:
    """Return None for a column that has nothing to explore."""
    if profile.is_opaque or profile.distinct < 2:
        return None
    if cells.dtype.kind == "M":
        column = _in_periods(profile, cells)
    else:
        numbers = cells.to_numpy(np.float64) if cells.dtype.kind in "iufb" else None
        kind = _kind(profile, numbers, is_key)
        if kind == CONTINUOUS and numbers is not None:
            column = _in_bins(profile, numbers)
        else:
            column = _by_value(profile, kind, cells, numbers)
    return column if len(column.levels) > 1 else None


def coordinates(columns: Iterable[Variable]) -> set[str]:
    """Return the names of latitudes and longitudes: they say where a row is, and are no outcome."""
    words = {c.name: set(split_words(c.name)) for c in columns if c.profile.type == "float"}
    across, along = (
        {name for name, own in words.items() if own & axis} for axis in (_LATITUDE, _LONGITUDE)
    )
    # Alone, `long` or `lat` may be any word.
    spelled = {name for name, own in words.items() if own & {"latitude", "longitude"}}
    return across | along if across and along else spelled


def as_focus(column: Variable) -> Variable:
    """Numbers that never repeat, such as ranks, are a quantity to whoever asks about them."""
    if column.kind == CODE and column.sizes.max() < RARE and column.numbers is not None:
        return _in_bins(column.profile, column.numbers)
    return column


def _kind(profile: Column, numbers: Floats | None, is_key: bool) -> str:
    filled = profile.filled
    if numbers is None:
        is_varied = profile.distinct > max(filled / RARE, 12)
        is_prose = profile.type == "natural_language_text" and profile.distinct > 50
        return TEXT if is_varied or is_prose else CATEGORY
    if profile.distinct == 2:
        return CATEGORY
    is_whole = profile.type != "float"
    is_key = is_key and is_whole and profile.distinct > _MOST_WHOLE_LEVELS
    if is_key or profile.role in (Role.IDENTIFIER, Role.CODE):
        return CODE
    most = _MOST_WHOLE_LEVELS if is_whole else _MOST_FRACTIONAL_LEVELS
    return ORDINAL if profile.distinct <= min(most, max(filled / RARE, 4)) else CONTINUOUS


def _by_value(profile: Column, kind: str, cells: pd.Series, numbers: Floats | None) -> Variable:
    codes, levels = cells.factorize(sort=kind == ORDINAL)
    sizes = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    if kind != ORDINAL:
        order = np.argsort(-sizes, kind="stable")
        codes, levels, sizes = np.append(order.argsort(), -1)[codes], levels[order], sizes[order]
    return Variable(profile, kind, codes.astype(np.int32), pd.Index(levels), sizes, numbers)


def _in_periods(profile: Column, cells: pd.Series) -> Variable:
    seconds = (cells - pd.Timestamp(0).as_unit("s")).dt.total_seconds().to_numpy()
    early, late = np.nanquantile(seconds, [0.01, 0.99])
    period = next(name for name, days in _PERIODS.items() if late - early <= days * 86_400)
    codes, periods = cells.dt.to_period(period).factorize(sort=True)
    starts = pd.PeriodIndex(periods).start_time
    edges = tuple(str(start).removesuffix(" 00:00:00") for start in starts[1:])
    sizes, names = np.bincount(codes + 1)[1:], periods.astype(str)
    return Variable(profile, DATE, codes.astype(np.int32), names, sizes, seconds, edges, period)


def _in_bins(profile: Column, numbers: Floats) -> Variable:
    known, is_whole = numbers[~np.isnan(numbers)], profile.type != "float"
    edges = _round_edges(np.sort(known[:: len(known) // 50_000 + 1]), is_whole)
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(edges, numbers, side="right"))
    sizes = np.bincount(codes + 1, minlength=len(edges) + 2)[1:]
    names = pd.Index(_name_bins(edges, is_whole, plain_value(known.min(initial=np.inf))))
    return Variable(profile, CONTINUOUS, codes.astype(np.int32), names, sizes, numbers, edges)


def _round_edges(ordered: Floats, is_whole: bool) -> tuple[Any, ...]:
    """Cut sorted numbers into bins of one round width, or at round quantiles if they are skewed."""
    if not len(ordered) or ordered[0] == ordered[-1]:
        return ()
    low, high = np.quantile(ordered, [0.02, 0.98]).tolist()
    edges: list[float] = []
    if 1e-290 < high - low < math.inf:
        width = _round((high - low) / min(8, max(len(ordered) // 10, 3)))
        width = max(width, 1) if is_whole else width
        edges = [
            n * width for n in range(math.floor(low / width) + 1, math.floor(high / width) + 1)
        ]
    fullest = np.diff(np.searchsorted(ordered, [-np.inf, *edges, np.inf])).max()
    if fullest > 0.5 * len(ordered):
        values, counts = np.unique(ordered, return_counts=True)
        common = values[counts.argmax()]
        # A value that most rows share, such as 0, gets a bin to itself.
        others = ordered[ordered != common] if counts.max() > 0.4 * len(ordered) else ordered
        cuts = np.quantile(others, [0, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98], method="lower").tolist()
        cuts = cuts[1:] if others is ordered else cuts
        edges = [_round(cut) for cut in cuts]
        if len(set(edges)) < 0.6 * len(set(cuts)):
            edges = cuts
    tidy = {round(edge) if is_whole else float(f"{edge:.12g}") for edge in edges}
    inner = [edge for edge in sorted(tidy) if ordered[0] < edge <= ordered[-1]]
    return tuple(map(plain_value, inner or [ordered[-1]]))


def _round(number: float) -> float:
    """Return the nearest of 1, 2 and 5 times a power of ten."""
    if abs(number) < 1e-300:
        return 0
    power = 10.0 ** math.floor(math.log10(abs(number)))
    factor = min((1, 2, 5, 10), key=lambda f: abs(math.log(f * power / abs(number))))
    return math.copysign(factor * power, number)


def _shortened(edges: tuple[Any, ...]) -> tuple[Any, ...]:
    """Round edges that are not round, to within a hundredth of the narrowest bin."""
    narrowest = np.diff(np.array(edges, float)).min(initial=np.inf)
    if not 1e-290 < narrowest < math.inf:
        return edges
    places = max(2 - math.floor(math.log10(narrowest)), 0)
    return tuple(e if float(f"{e:.4g}") == e else plain_value(round(e, places)) for e in edges)


def _name_bins(edges: tuple[Any, ...], is_whole: bool, least: Any) -> list[str]:
    if not edges:
        return ["all"]
    # Small whole numbers are named up to the last that a bin holds, as in "20 to 29".
    step = 1 if is_whole and max(map(abs, edges)) < 3000 else 0
    edges = edges if is_whole else _shortened(edges)
    starts = [f"{edge:,}" if abs(edge) >= 10_000 else f"{edge}" for edge in edges]
    ends = [f"{edge - 1}" for edge in edges] if step else starts
    inner = [a if a == b else f"{a} to {b}" for a, b in zip(starts, ends[1:], strict=False)]
    first = f"{least}" if step and least == edges[0] - 1 else f"under {starts[0]}"
    return [first, *inner, f"{starts[-1]} or more"]
