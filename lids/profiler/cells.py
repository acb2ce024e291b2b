"""Turn one batch of a column, whatever its Arrow type, into a summary."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.booleans import TRUTHS, parse_truths
from ..tables.dates import names_zone, parse_dates, read_dates
from ..tables.format import COMMA, DAY_FIRST, MONTH_FIRST, POINT, TEXT_TYPES
from ..tables.missing import PLACEHOLDERS
from ..tables.numbers import exact_integers, find_unit, parse_numbers, read_numbers
from ..tables.readers.objects import to_json
from ..tables.texts import clean_texts, flatten
from .tally import Counts, Tally

BOOLEAN, TEXT = "boolean", "text"
# What a user may declare, and the readings that each declaration leaves.
DECLARABLE = {
    "int": (POINT, COMMA),
    "float": (POINT, COMMA),
    "date": (DAY_FIRST, MONTH_FIRST),
    **{reading: (reading,) for reading in (BOOLEAN, POINT, COMMA, DAY_FIRST, MONTH_FIRST)},
    **dict.fromkeys(TEXT_TYPES, (TEXT,)),
}

_PLACEHOLDERS = pa.array(sorted(PLACEHOLDERS))
_PROBED = 4096


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    """One tally for each way of reading that fits every value seen.

    Whether 1,234 is a thousand, or 01/02/2024 is in January, may only show in a later batch, so
    both readings are kept. Readings that agree share one tally.
    """

    readings: dict[str, Tally] | None = None  # None without values; empty if batches disagree
    placeholders: Counter[str] = field(default_factory=Counter)
    flags: frozenset[str] = frozenset()
    has_zone: bool = False  # some date says which time zone it is in
    rejected: int = 0  # values that do not fit the declared type
    unit: str | None = None
    words: frozenset[str] = frozenset()  # that truth values are written as

    @property
    def size(self) -> int:
        return max((tally.size for tally in (self.readings or {}).values()), default=0)

    def with_keys(self) -> Self:
        if not self.readings:
            return self
        tallies = {id(tally): tally for tally in self.readings.values()}
        keyed = {key: tally.with_keys() for key, tally in tallies.items()}
        return replace(self, readings={name: keyed[id(t)] for name, t in self.readings.items()})

    def merge(self, other: Self, budget: int) -> Self:
        readings = other.readings if self.readings is None else self.readings
        if self.readings is not None and other.readings is not None:
            mine, theirs = self.readings, other.readings
            pairs = {name: (mine[name], theirs[name]) for name in mine if name in theirs}
            distinct = {(id(a), id(b)): (a, b) for a, b in pairs.values()}
            merged = {key: a.merge(b, budget) for key, (a, b) in distinct.items()}
            readings = {name: merged[id(a), id(b)] for name, (a, b) in pairs.items()}
        if self.unit and other.unit and self.unit != other.unit:
            readings = {}
        return type(self)(
            readings,
            self.placeholders + other.placeholders,
            self.flags | other.flags,
            self.has_zone or other.has_zone,
            self.rejected + other.rejected,
            self.unit or other.unit,
            self.words | other.words,
        )


def summarise_column(column: pa.Array | pa.ChunkedArray, declared: str | None) -> ColumnSummary:
    cells = flatten(column)
    if cells.null_count == len(cells):
        return ColumnSummary()
    cells = cells.drop_null()
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.float64())
        cells = cells.filter(~np.isnan(cells.to_numpy()))
        if not len(cells):
            return ColumnSummary()
    if not declared and (readings := _read_typed(cells)):
        return ColumnSummary(readings, has_zone=getattr(cells.type, "tz", None) is not None)
    texts, flags = _as_text(cells)
    texts, counts, placeholders = _count_texts(texts)
    if not len(texts):
        return ColumnSummary(None, placeholders, flags)
    if declared:
        fitting, rejected = _read_declared(texts, counts, declared)
    else:
        fitting, rejected = {} if flags else _read_written(texts, counts), 0
        fitting = fitting or {TEXT: Tally.from_texts(texts, counts)}
    has_zone, words = names_zone(texts[0].as_py()), frozenset[str]()
    unit = find_unit(texts) if {POINT, COMMA}.intersection(fitting or ()) else None
    if BOOLEAN in (fitting or ()):
        words = frozenset(text for text in texts.unique().to_pylist() if text.lower() in TRUTHS)
    return ColumnSummary(fitting, placeholders, flags, has_zone, rejected, unit, words)


def _read_typed(cells: pa.Array) -> dict[str, Tally]:
    kind = cells.type
    if pa.types.is_boolean(kind):
        return {BOOLEAN: Tally.from_numbers(cells.cast(pa.int64()).to_numpy())}
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        instants = cells.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
        tally = Tally.from_instants(instants.cast(pa.int64()).to_numpy())
        return {DAY_FIRST: tally, MONTH_FIRST: tally}
    if pa.types.is_uint64(kind) and pc.max(cells).as_py() >= 2**63:
        numbers = exact_integers(cells.to_pylist())
    elif pa.types.is_integer(kind):
        numbers = cells.cast(pa.int64()).to_numpy()
    elif pa.types.is_floating(kind):
        numbers = cells.to_numpy()
    else:
        return {}
    return dict.fromkeys((POINT, COMMA), Tally.from_numbers(numbers))


def _as_text(cells: pa.Array) -> tuple[pa.Array, frozenset[str]]:
    kind = cells.type
    if isinstance(kind, pa.JsonType):
        return cells.storage, frozenset({"nested"})
    if pa.types.is_nested(kind):
        return pa.array(map(to_json, cells.to_pylist()), pa.large_string()), frozenset({"nested"})
    if "binary" in str(kind):
        digests = [hashlib.sha256(blob).hexdigest()[:32] for blob in cells.to_pylist()]
        return pa.array(digests), frozenset({"binary"})
    if isinstance(kind, pa.BaseExtensionType) or pa.types.is_duration(kind):
        return pa.array(map(str, cells.to_pylist()), pa.large_string()), frozenset()
    return (cells if pa.types.is_string(kind) else cells.cast(pa.large_string())), frozenset()


def _count_texts(texts: pa.Array) -> tuple[pa.Array, Counts | None, Counter[str]]:
    """Trim the texts and set the placeholders aside. Repetitive ones are counted first."""
    counts = None
    if len(texts) <= _PROBED or len(texts.slice(0, _PROBED).unique()) < 0.7 * _PROBED:
        counted = texts.value_counts()
        texts, counts = counted.field(0), counted.field(1).to_numpy()
    texts = clean_texts(texts)
    is_missing = pc.is_in(texts, _PLACEHOLDERS).to_numpy(zero_copy_only=False)
    placeholders: Counter[str] = Counter()
    if is_missing.any():
        times = np.ones(is_missing.sum(), int) if counts is None else counts[is_missing]
        for text, count in zip(texts.filter(is_missing).to_pylist(), times.tolist(), strict=True):
            placeholders[text] += count
        texts, counts = texts.filter(~is_missing), None if counts is None else counts[~is_missing]
    return texts, counts, placeholders


def _read_written(texts: pa.Array, counts: Counts | None) -> dict[str, Tally]:
    if texts[0].as_py().lower() in TRUTHS:
        truths, fits = parse_truths(texts, TRUTHS)
        # A lone letter is more likely a code: F for female.
        is_code = truths.min() == truths.max() and pc.max(pc.binary_length(texts)).as_py() == 1
        return {BOOLEAN: Tally.from_numbers(truths, counts)} if fits.all() and not is_code else {}
    if numbers := read_numbers(texts):
        return _tally_each(numbers, Tally.from_numbers, counts)
    return _tally_each(read_dates(texts), Tally.from_instants, counts)


def _tally_each(
    readings: dict[str, NDArray[Any]], tally: Callable[..., Tally], counts: Counts | None
) -> dict[str, Tally]:
    """Tally each of at most two readings. Those that agree share one tally."""
    arrays = list(readings.values())
    if len(arrays) == 2 and (arrays[0] is arrays[1] or np.array_equal(arrays[0], arrays[1])):
        return dict.fromkeys(readings, tally(arrays[0], counts))
    return {name: tally(values, counts) for name, values in readings.items()}


def _read_declared(
    texts: pa.Array, counts: Counts | None, declared: str
) -> tuple[dict[str, Tally] | None, int]:
    """Read as the user says. Return the readings that fit most values, and how many do not."""
    if declared in TEXT_TYPES:
        return {TEXT: Tally.from_texts(texts, counts)}, 0
    counts = np.ones(len(texts), np.int64) if counts is None else counts
    names = DECLARABLE[declared]
    if declared == BOOLEAN:
        parsed = {BOOLEAN: parse_truths(texts)}
    elif names[0] in (POINT, COMMA):
        parsed = {name: parse_numbers(texts, name, padded=True) for name in names}
    else:
        parsed = {name: parse_dates(texts, name) for name in names}
    fitting = {name: int(counts[fits].sum()) for name, (_, fits) in parsed.items()}
    most = max(fitting.values())
    tally = Tally.from_instants if names[0] in (DAY_FIRST, MONTH_FIRST) else Tally.from_numbers
    readings = {
        name: tally(values, counts[fits])
        for name, (values, fits) in parsed.items()
        if most and fitting[name] == most
    }
    if len(readings) == 2 and np.array_equal(parsed[names[0]][0], parsed[names[1]][0]):
        readings = dict.fromkeys(readings, readings[names[0]])
    return readings or None, int(counts.sum()) - most
