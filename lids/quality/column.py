"""A column under check: its profile from the graph, its distinct cells, and what was flagged."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from rapidfuzz.distance import OSA

from ..catalog.table import Column
from ..profiler.codes import is_named_like_code
from ..tables.booleans import TRUTHS
from ..tables.cells import cast_cells, distinct_texts, find_missing, parse_texts
from ..tables.format import COMMA, DAY_FIRST, MONTH_FIRST, Format
from ..tables.roles import Role
from ..tables.texts import as_texts
from .arrays import Floats, Integers, Mask, matches, sample, totals

_MICROSECONDS_A_DAY = 86_400e6
_EXACT_FLOATS = 2**53
_SOUND_STEPS = 2.0**44  # a float's last nine bits are noise from arithmetic
_FEW = 0.01  # of the rows
_PROBED_ROWS = 300
MANY_NUMBERS = 50_000  # distinct ones; a hash table of more no longer fits the processor's cache
_LEAST_FIT, _CLOSE_FIT = 0.7, 0.9  # of a text column's cells, to check it as numbers or dates
_TRUTHS = Format("boolean", truth_words=("False", "True"))
_LIKELY_FORMATS = (
    Format("float"),
    Format("float", COMMA),
    Format("date", date_order=DAY_FIRST),
    Format("date", date_order=MONTH_FIRST),
)


class CheckedColumn:
    """Checks work on the distinct cells, and `codes` gives each row's place among those."""

    def __init__(self, profile: Column, cells: pa.Array, name: str | None = None) -> None:
        self.profile, self.name = profile, name or profile.name
        self.is_written = "string" in str(cells.type)  # and not typed, as in Parquet
        if self.is_written and (ordered := _in_order_of_value(cells, profile)):
            self.distinct, indices, self.values = ordered
            self.is_plain = True
        elif self.is_written and profile.distinct == len(cells) and not cells.null_count:
            self.distinct, indices = cells, pa.array(np.arange(len(cells), dtype=np.int32))
        elif self.is_written:
            coded = cells.fill_null("").dictionary_encode()
            self.distinct, indices = coded.dictionary, coded.indices
        elif pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            coded = cells.dictionary_encode(null_encoding="encode")
            self.distinct, indices = coded.dictionary, coded.indices
        else:
            self.texts, self.distinct, indices = distinct_texts(cells)
        self.codes: Integers = indices.to_numpy()
        self.counts: Integers = np.bincount(self.codes, minlength=len(self.distinct))
        self.is_suspect = np.zeros(len(cells), bool)  # by row; later checks leave these cells out
        self.suggestions: dict[int, str] = {}  # by row
        self.is_withheld = bool(profile.sensitivity)  # also if it repeats a column that is
        self.unproven: set[int] = set()  # suspect rows whose cell may be right, and is not repaired

    @cached_property
    def texts(self) -> pa.Array:
        """The distinct cells as trimmed text."""
        return as_texts(self.distinct)

    @cached_property
    def format(self) -> Format:
        """The profile's, unless so many cells are wrong that they made the column text."""
        own = self.profile.format
        if own.type == "date" or not own.is_text or self.profile.declared:
            return own
        probe = self.texts.take(sample(self.codes, _PROBED_ROWS))
        if not len(probe):
            return own
        if parse_texts(probe, _TRUTHS)[1].mean() >= 0.9 and matches(probe, r"^\pL{3}").any():
            return (
                _TRUTHS._replace(missing_tokens=own.missing_tokens)
                if self._has_only_truths()
                else own
            )
        probe = probe.filter(matches(probe, "[0-9]"))
        if len(probe) < 5 or matches(probe, r"^0[0-9]+$|^\+[0-9]{7}").any():
            return own
        fits = {each: parse_texts(probe, each)[1].mean() for each in _LIKELY_FORMATS}
        best = max(fits, key=fits.__getitem__)
        if fits[best] < _LEAST_FIT:
            return own
        best = best._replace(missing_tokens=own.missing_tokens)
        fit = parse_texts(self.texts, best)[1]
        # Many different texts beside numbers, as among ticket numbers, are values too.
        is_varied = best.type == "float" and np.count_nonzero(~fit) > 8
        needed = _CLOSE_FIT if is_varied else _LEAST_FIT
        return best if self.counts[fit].sum() >= needed * self.profile.filled else own

    def _has_only_truths(self) -> bool:
        """Whether no other answer is common, as "maybe" would be."""
        is_other = ~parse_texts(self.texts, _TRUTHS)[1] & ~find_missing(
            self.texts, self.profile.format
        )
        others = self.texts.filter(is_other).to_pylist()[:100]
        return all(nearest_truth(text) for text in others)

    @property
    def is_text(self) -> bool:
        return self.format.is_text

    @property
    def is_date(self) -> bool:
        return self.format.type == "date" and not self.is_text

    @property
    def is_number(self) -> bool:
        return self.format.type in ("int", "float")

    @cached_property
    def is_amount(self) -> bool:
        if not self.is_number or self.profile.role in (Role.IDENTIFIER, Role.CODE):
            return False
        # Wrong cells can turn a column of codes into text or decimals, and so change its role.
        if self.profile.type == "int" or not is_named_like_code(self.name, is_whole=True):
            return True
        return bool(self.counts[np.modf(self.values)[0] > 0].sum() > _FEW * self.profile.filled)

    @cached_property
    def is_plain(self) -> bool:
        """Whether all its cells are numbers as programs write them, so that none needs reading."""
        return self.is_number and cast_cells(self.distinct, self.format) is not None

    @cached_property
    def values(self) -> Floats:
        """The number, or the days since 1970, of each distinct cell; NaN where it holds none."""
        if self.is_text:
            return np.full(len(self.distinct), np.nan)
        if self.is_plain:
            return _to_floats(cast_cells(self.distinct, self.format))
        return read_values(self.texts, self.format)

    @cached_property
    def is_missing(self) -> Mask:
        return np.isnan(self.values) if self.is_plain else find_missing(self.texts, self.format)

    @cached_property
    def live(self) -> Integers:
        """How many rows hold each distinct cell, leaving out the missing and the suspect."""
        return np.where(
            self.is_missing,
            0,
            self.counts - np.bincount(self.codes[self.is_suspect], minlength=len(self.counts)),
        )

    def flag(self, rows: Integers) -> None:
        self.is_suspect[rows] = True
        for outdated in ("live", "tally"):
            vars(self).pop(outdated, None)

    @cached_property
    def groups(self) -> Integers:
        """One number for cells that mean the same, as 1 and 1.0 do. Numbers' groups ascend."""
        finite = self.values[np.isfinite(self.values)]
        is_exact = self.is_amount or np.abs(finite).max(initial=0) < _EXACT_FLOATS
        if self.is_text or not is_exact:
            if self.texts.equals(self.distinct.cast(self.texts.type)):
                return np.arange(len(self.counts), dtype=np.int32)
            return self.texts.dictionary_encode().indices.to_numpy()
        values = self.values
        if self.format.type == "float" and self.is_amount:  # 0.1 + 0.2 is 0.3
            fractions, powers = np.frexp(values)
            values = np.ldexp(np.round(fractions * _SOUND_STEPS) / _SOUND_STEPS, powers)
        if (values[1:] >= values[:-1])[~np.isnan(values[1:])].all():  # they are in order already
            return np.append(False, values[1:] != values[:-1]).cumsum(dtype=np.int32)[: len(values)]
        return np.unique(values, return_inverse=True, equal_nan=False)[1].astype(np.int32)

    def keys(self, rows: Integers | slice = slice(None)) -> Integers:
        """Each row's group, or -1 where its cell is missing or suspect."""
        keys = np.where(self.is_missing, np.int32(-1), self.groups)[self.codes[rows]]
        keys[self.is_suspect[rows]] = -1
        return keys

    def row_values(self, rows: Integers | slice = slice(None)) -> Floats:
        """Each row's number or day, or NaN where its cell is missing or suspect."""
        values = self.values[self.codes[rows]]
        values[self.is_suspect[rows] | np.isinf(values)] = np.nan
        return values

    @cached_property
    def tally(self) -> tuple[Floats, Integers]:
        """The distinct numbers or days that are not suspect, ascending, and their counts."""
        counts = totals(self.groups, np.where(np.isfinite(self.values), self.live, 0))
        numbers = np.zeros(len(counts))
        numbers[self.groups] = self.values
        if not self.is_amount:  # long integers are grouped by their text
            order = np.argsort(numbers, kind="stable")
            numbers, counts = numbers[order], counts[order]
        return numbers[counts > 0], counts[counts > 0]

    def rows_of(self, chosen: Mask | Integers | Sequence[int]) -> Integers:
        """The rows, not yet suspect, that hold one of the chosen distinct cells."""
        is_chosen = np.zeros(len(self.counts), bool)
        is_chosen[np.asarray(chosen) if len(chosen) else slice(0)] = True
        if not is_chosen.any():
            return np.zeros(0, np.intp)
        return np.flatnonzero(is_chosen[self.codes] & ~self.is_suspect)

    def written(self, rows: Integers | slice = slice(None)) -> pa.Array:
        """The rows' cells as text, with their padding."""
        cells = self.distinct.take(self.codes[rows])
        return cells if self.is_written else as_texts(cells)

    def live_texts(self) -> tuple[list[int], list[str], list[int]]:
        """The places, texts and counts of the distinct cells that are not missing or suspect."""
        counts = self.live
        places = np.flatnonzero(counts)
        return places.tolist(), self.texts.take(places).to_pylist(), counts[places].tolist()

    def mostly(self, pattern: str) -> bool:
        """Whether over half of the filled cells hold a pattern."""
        return self.is_written and self.share(pattern) > 0.5

    def share(self, pattern: str) -> float:
        """The share of filled cells that hold a pattern, by a sample."""
        return float(matches(self.probe, pattern).sum() / max(len(self.probe), 1))

    @cached_property
    def probe(self) -> pa.Array:
        """The texts of a sample of the filled rows."""
        codes = self.codes[~self.is_missing[self.codes]] if self.is_missing.any() else self.codes
        places = sample(codes, _PROBED_ROWS)
        return as_texts(self.distinct.take(places))


def _in_order_of_value(
    cells: pa.Array, profile: Column
) -> tuple[pa.Array, pa.Array, Floats] | None:
    """Return the distinct cells of many plain numbers, each row's place, and their values.

    One sort then serves for everything, and is quicker than hashing the texts.
    """
    if not profile.is_number or profile.distinct < MANY_NUMBERS:
        return None
    if (numbers := cast_cells(cells, profile.format)) is None:
        return None
    values = _to_floats(numbers)
    order = np.argsort(values)
    cells, values = cells.fill_null(""), values[order]
    is_first = np.append(True, (values[1:] != values[:-1]) & ~np.isnan(values[:-1]))
    repeats = np.flatnonzero(~is_first)
    if not cells.take(order[repeats]).equals(cells.take(order[repeats - 1])):
        return None  # one number is written in two ways
    places = np.empty(len(order), np.int32)
    places[order] = is_first.cumsum(dtype=np.int32) - 1
    return cells.take(order[is_first]), pa.array(places), values[is_first]


def read_values(texts: pa.Array | Sequence[str], format: Format) -> Floats:
    """Return the number, or the days since 1970, that each text holds, or NaN."""
    texts = texts if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
    values = np.full(len(texts), np.nan)
    if not find_missing(texts, format).all():
        parsed, fits = parse_texts(texts, format)
        values[fits] = _to_floats(parsed)
    return values


def nearest_truth(text: str) -> str | None:
    """Return the truth word that a text is, or is one letter off."""
    near = (word for word in TRUTHS if len(word) > 1 and OSA.distance(word, text.lower()) <= 1)
    return next(near, None)


def _to_floats(values: pa.Array) -> NDArray[Any]:
    if pa.types.is_timestamp(values.type):
        return _to_floats(values.cast(pa.int64())) / _MICROSECONDS_A_DAY
    return pc.cast(values, pa.float64(), safe=False).to_numpy(zero_copy_only=False)
