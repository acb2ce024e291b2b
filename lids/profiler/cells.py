"""Turn one batch of a column, whatever its Arrow type, into a summary."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..tables.booleans import TRUTHS, parse_truths
from ..tables.clocks import typed_seconds
from ..tables.dates import read_dates
from ..tables.format import (
    COMMA,
    DATE_ORDERS,
    DAY_FIRST,
    DURATION,
    MONTH_FIRST,
    POINT,
    TEXT_TYPES,
    TIME_OF_DAY,
    Format,
)
from ..tables.numbers import exact_integers, find_unit, read_numbers
from ..tables.offsets import read_offsets
from ..tables.readers.objects import to_json
from ..tables.texts import flatten, in_one_piece
from .codes import padded_decimals
from .counting import CountedTexts, are_repetitive
from .plain_numbers import read_plain_numbers
from .tally import Counts, Plan, Tally

BOOLEAN, TEXT = "boolean", "text"
CENTURIES = {"19xx": 1900, "20xx": 2000}
# What a user may declare, and the readings that each declaration leaves.
DECLARABLE: dict[str, tuple[str, ...]] = {
    "int": (POINT, COMMA),
    "float": (POINT, COMMA),
    **dict.fromkeys(("date", *CENTURIES), DATE_ORDERS),
    **{reading: (reading,) for reading in (BOOLEAN, POINT, COMMA, *DATE_ORDERS)},
    **dict.fromkeys(TEXT_TYPES, (TEXT,)),
}
_MOST_DEFERRED = 20_000
_OFFSET_AT_END = re.compile(r"(?<=:\d\d)(?:\.\d+)?(Z|[-+]\d\d:\d\d)$")
_MOST_VIEWED_BYTES = 1 << 30  # the offsets of string views have 31 bits


@dataclass(frozen=True, slots=True)
class ColumnSummary:
    """One tally for each way of reading that fits every value seen.

    Whether 1,234 is a thousand, or 01/02/2024 is in January, may only show in a later batch, so
    both readings are kept. Readings that agree share one tally.
    """

    readings: dict[str, Tally] | None = None  # None without values; empty if batches disagree
    placeholders: Counter[str] = field(default_factory=Counter)
    flags: frozenset[str] = frozenset()
    offsets: frozenset[int | None] = frozenset()  # of times from UTC, in minutes
    unit: str | None = None
    words: frozenset[str] = frozenset()  # that truth values are written as
    decimals: frozenset[int] = frozenset()  # see `padded_decimals`
    formats: Mapping[str, Format] = field(default_factory=dict)  # of readings that are not plain
    # Only a second look finds these, once all batches are merged.
    strays: Tally | None = None
    doubt: str | None = None

    @property
    def size(self) -> int:
        return max((tally.size for tally in (self.readings or {}).values()), default=0)

    @property
    def text_tally(self) -> Tally | None:
        """That of a column of plain text, as opposed to lists or bytes."""
        return None if self.flags else (self.readings or {}).get(TEXT)

    @property
    def nbytes(self) -> int:
        return max((tally.nbytes for tally in (self.readings or {}).values()), default=0)

    @property
    def thinned_hash_bytes(self) -> int:
        """Those of nearly unique values, to which every further batch will add as many."""
        tallies = (self.readings or {}).values()
        return max((tally.hashes.nbytes for tally in tallies if tally.thinned), default=0)

    def with_tallies(self, change: Callable[[Tally], Tally]) -> Self:
        if not self.readings:
            return self
        tallies = {id(tally): tally for tally in self.readings.values()}
        changed = {key: change(tally) for key, tally in tallies.items()}
        return replace(self, readings={name: changed[id(t)] for name, t in self.readings.items()})

    def finished(self, plan: Plan) -> Self:
        return self.with_tallies(lambda tally: tally.finished(plan))

    @classmethod
    def merged(cls, pieces: Sequence[Self]) -> Self:
        if len(pieces) == 1:
            return pieces[0]
        filled = [piece for piece in pieces if piece.readings is not None]
        formats = filled[0].formats if filled else {}
        units = {piece.unit for piece in pieces} - {None}
        is_clash = len(units) > 1 or any(piece.formats != formats for piece in filled)
        readings = _merge_readings([piece.readings or {} for piece in filled]) if filled else None
        return cls(
            {} if is_clash else readings,
            sum((piece.placeholders for piece in pieces), Counter()),
            frozenset().union(*(piece.flags for piece in pieces)),
            frozenset().union(*(piece.offsets for piece in pieces)),
            min(units, default=None),  # type: ignore[type-var]
            frozenset().union(*(piece.words for piece in pieces)),
            frozenset().union(*(piece.decimals for piece in pieces)),
            formats,
        )


def _merge_readings(pieces: Sequence[dict[str, Tally]]) -> dict[str, Tally]:
    """Keep the readings that fit every piece. Those that agree in all still share one tally."""
    shared = [name for name in pieces[0] if all(name in piece for piece in pieces)]
    keys = {name: tuple(id(piece[name]) for piece in pieces) for name in shared}
    distinct = {keys[name]: [piece[name] for piece in pieces] for name in shared}
    merged = {key: Tally.merged(tallies) for key, tallies in distinct.items()}
    return {name: merged[keys[name]] for name in shared}


def summarise_column(
    column: pa.Array | pa.ChunkedArray, declared: str | None, plan: Plan
) -> ColumnSummary | CountedTexts:
    """Repetitive texts are only counted, to be read together with those of other batches."""
    cells = in_one_piece(column)
    if pa.types.is_string_view(cells.type) and len(cells) and not cells.null_count:
        return _summarise_views(cells, declared, plan)
    cells = flatten(cells)
    if cells.null_count == len(cells):
        return ColumnSummary()
    cells = cells.drop_null()
    if pa.types.is_floating(cells.type):
        cells = cells.cast(pa.float64())
        cells = cells.filter(~np.isnan(cells.to_numpy()))
        if not len(cells):
            return ColumnSummary()
    if (pa.types.is_duration(cells.type) or pa.types.is_time(cells.type)) and not declared:
        notation = DURATION if pa.types.is_duration(cells.type) else TIME_OF_DAY
        formats = dict.fromkeys((POINT, COMMA), Format(notation=notation))
        return ColumnSummary(_read_typed(typed_seconds(cells)), formats=formats).finished(plan)
    if not declared and (readings := _read_typed(cells)):
        is_date = DAY_FIRST in readings
        offsets = distinct_offsets(cells) if is_date else frozenset()
        return ColumnSummary(readings, offsets=offsets).finished(plan)
    texts, flags = _as_text(cells)
    if flags or texts.nbytes > _MOST_VIEWED_BYTES:
        return summarise_texts(CountedTexts(texts), declared, plan, flags)
    return _summarise_views(texts.cast(pa.string_view()), declared, plan)


def _summarise_views(
    cells: pa.Array, declared: str | None, plan: Plan
) -> ColumnSummary | CountedTexts:
    if are_repetitive(cells):
        counted = CountedTexts.from_cells(cells)
        # A long tail of rare texts is read now, while batches are still worked on side by side.
        is_varied = plan.batches > 1 and len(counted.texts) > _MOST_DEFERRED
        return summarise_texts(counted, declared, plan) if is_varied else counted
    if declared not in TEXT_TYPES and (plain := read_plain_numbers(cells)):
        numbers, placeholders, decimals = plain
        marks = (POINT, COMMA) if numbers.dtype.kind == "i" else (POINT,)
        readings = dict.fromkeys(marks, Tally.from_numbers(numbers))
        if found := _as_declared(
            ColumnSummary(readings, placeholders, decimals=decimals), declared
        ):
            return found.finished(plan)
    return summarise_texts(CountedTexts(flatten(cells)), declared, plan)


def summarise_texts(
    counted: CountedTexts, declared: str | None, plan: Plan, flags: frozenset[str] = frozenset()
) -> ColumnSummary:
    texts, counts, placeholders = counted.without_placeholders()
    if not len(texts):
        return ColumnSummary(None, placeholders, flags)
    found = ColumnSummary() if flags or declared in TEXT_TYPES else _read_written(texts, counts)
    if allowed := _as_declared(found, declared):
        return replace(allowed, placeholders=placeholders).finished(plan)
    return ColumnSummary({TEXT: Tally.from_texts(texts, counts, plan)}, placeholders, flags)


def _as_declared(found: ColumnSummary, declared: str | None) -> ColumnSummary | None:
    allowed = DECLARABLE[declared] if declared else found.readings or ()
    readings = {name: tally for name, tally in (found.readings or {}).items() if name in allowed}
    return replace(found, readings=readings) if readings else None


def distinct_offsets(dates: pa.Array) -> frozenset[int | None]:
    if pa.types.is_temporal(dates.type) and getattr(dates.type, "tz", None) in (None, "UTC"):
        return frozenset({0 if getattr(dates.type, "tz", None) else None})
    first = None if pa.types.is_temporal(dates.type) else dates[:1].to_pylist()
    if (
        first
        and (end := _OFFSET_AT_END.search(first[0]))
        and pc.all(pc.ends_with(dates, end[1])).as_py()
    ):
        dates = dates[:1]
    offsets = pa.array(read_offsets(dates), from_pandas=True).unique().to_pylist()
    return frozenset(None if offset is None else round(offset) for offset in offsets)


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


def _read_written(texts: pa.Array, counts: Counts | None) -> ColumnSummary:
    """Find the plain readings that fit every text. All else is left to the second look."""
    if texts[0].as_py().lower() in TRUTHS:
        truths, fits = parse_truths(texts, TRUTHS)
        # A lone letter is more likely a code: F for female.
        if not fits.all() or (
            truths.min() == truths.max() and pc.max(pc.binary_length(texts)).as_py() == 1
        ):
            return ColumnSummary()
        words = frozenset(texts.unique().to_pylist())
        return ColumnSummary({BOOLEAN: Tally.from_numbers(truths, counts)}, words=words)
    if numbers := read_numbers(texts):
        has_points = POINT in numbers and numbers[POINT].dtype.kind == "f"
        decimals = padded_decimals(texts) if has_points else frozenset({0})
        readings = _tally_each(numbers, Tally.from_numbers, counts)
        return ColumnSummary(readings, unit=find_unit(texts), decimals=decimals)
    instants, may_have_zones = read_dates(texts)
    offsets = distinct_offsets(texts) if may_have_zones else frozenset({None})
    return ColumnSummary(_tally_each(instants, Tally.from_instants, counts), offsets=offsets)


def _tally_each(
    readings: dict[str, NDArray[Any]], tally: Callable[..., Tally], counts: Counts | None
) -> dict[str, Tally]:
    """Tally each of at most two readings. Those that agree share one tally."""
    arrays = list(readings.values())
    if len(arrays) == 2 and (arrays[0] is arrays[1] or np.array_equal(arrays[0], arrays[1])):
        return dict.fromkeys(readings, tally(arrays[0], counts))
    return {name: tally(values, counts) for name, values in readings.items()}
