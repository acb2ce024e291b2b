"""Read a column again that no plain reading fits in every batch.

A batch cannot tell a few stray cells from a column of codes, nor the century of 55. So such a
column is tallied as text, and its format is decided from all of its distinct texts at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..tables.booleans import TRUTHS
from ..tables.cells import parse_texts
from ..tables.format import CLOCKS, DURATION, YEAR_FIRST, Format
from ..tables.numbers import CODE_IN_DIGITS, exact_integers
from ..tables.texts import matches
from .cells import BOOLEAN, CENTURIES, ColumnSummary, distinct_offsets
from .codes import are_dotted_codes
from .short_years import settle_century, short_years, year_may_be_in_front
from .strays import are_strays
from .summary import BUDGET_BYTES
from .tally import Plan, Tally

_MOST_PADDED = 0.01  # of the cells; 05.3 may stand among measurements, but not often
_BUDGET = BUDGET_BYTES // 8  # few columns of a table are read again


@dataclass(frozen=True)
class Trial:
    """What one format makes of some of a column's texts."""

    format: Format
    values: Tally | None
    strays: Tally | None
    padded: int  # cells such as 007
    offsets: frozenset[int | None]

    @classmethod
    def from_texts(cls, format: Format, tally: Tally, *, sketches: bool) -> Self:
        assert tally.texts is not None
        parsed, fits = parse_texts(tally.texts, format)
        texts, counts, values = tally.texts.filter(fits), tally.weights[fits], None
        if len(parsed) and format.type == "date":
            values = Tally.from_instants(parsed.cast(pa.int64()).to_numpy(), counts)
        elif len(parsed) and pa.types.is_string(parsed.type):
            values = Tally.from_numbers(exact_integers([*map(int, parsed.to_pylist())]), counts)
        elif len(parsed):
            numbers = parsed.cast(pa.int64()) if format.type == BOOLEAN else parsed
            values = Tally.from_numbers(numbers.to_numpy(), counts)
        is_number = format.type == "int" and format.notation not in CLOCKS
        return cls(
            format,
            values and values.finished(Plan(sketches)),
            None
            if fits.all()
            else Tally.from_texts(tally.texts.filter(~fits), tally.weights[~fits]),
            int(counts[matches(texts, CODE_IN_DIGITS)].sum()) if is_number else 0,
            distinct_offsets(texts) if format.type == "date" else frozenset(),
        )

    def merge(self, other: Self) -> Self:
        values, strays = (
            Tally.merged([a, b]).within(_BUDGET) if a and b else a or b
            for a, b in ((self.values, other.values), (self.strays, other.strays))
        )
        padded, offsets = self.padded + other.padded, self.offsets | other.offsets
        return type(self)(self.format, values, strays, padded, offsets)

    @property
    def fitting(self) -> int:
        return int(self.values.weights.sum()) if self.values else 0


def try_formats(formats: Mapping[str, Format], tally: Tally, *, sketches: bool) -> dict[str, Trial]:
    trials = {f: Trial.from_texts(f, tally, sketches=sketches) for f in set(formats.values())}
    return {reading: trials[format] for reading, format in formats.items()}


def judge(
    name: str,
    column: ColumnSummary,
    trials: Mapping[str, Trial],
    declared: str | None,
    slack: float = 1,
) -> ColumnSummary | None:
    """Return the column under the formats that fit most cells, or None if it is text after all."""
    (tally,) = (column.readings or {}).values()
    assert tally.texts is not None
    most = max(trial.fitting for trial in trials.values())
    best = {reading: trial for reading, trial in trials.items() if trial.fitting == most}
    if YEAR_FIRST in best and len(best) > 1:
        is_in_front = year_may_be_in_front(tally.texts)
        best = {k: v for k, v in best.items() if is_in_front in (None, k == YEAR_FIRST)}
    first = next(iter(best.values()))
    if not declared and not _is_convincing(name, first, tally, slack):
        return None
    readings = {
        reading: first.values if _agree(first.values, trial.values) else trial.values
        for reading, trial in best.items()
        if trial.values
    }
    is_truth = first.format.type == BOOLEAN
    words = [text for text in tally.texts.to_pylist() if text.lower() in TRUTHS] if is_truth else []
    return replace(
        column,
        readings=readings or None,  # type: ignore[arg-type]
        formats={reading: trial.format for reading, trial in best.items()},
        strays=first.strays,
        offsets=first.offsets,
        unit=first.format.unit,
        words=frozenset(words),
        doubt=_doubt(name, first.format, tally.texts, declared),
    )


def _agree(one: Tally | None, other: Tally | None) -> bool:
    if one is None or other is None:
        return False
    return np.array_equal(one.values, other.values) and np.array_equal(one.counts, other.counts)


def _is_convincing(name: str, trial: Trial, tally: Tally, slack: float) -> bool:
    values, kind = trial.values, trial.format.type
    if values is None or trial.padded > slack * _MOST_PADDED * trial.fitting * values.fractional:
        return False
    if kind == BOOLEAN:
        digits = tally.weights[pc.utf8_is_digit(tally.texts).to_numpy(zero_copy_only=False)].sum()
        if values.distinct < 2 or digits > _MOST_PADDED * trial.fitting:
            return False
    if kind == "int" and not trial.format.notation and are_dotted_codes(name, tally):
        return False
    return trial.strays is None or are_strays(name, kind, values, trial.strays, slack)


def _doubt(name: str, format: Format, texts: pa.Array, declared: str | None) -> str | None:
    if format.first_year and declared not in CENTURIES:
        years = short_years(texts, str(format.date_order))
        return "century" if settle_century(name, years)[1] else None
    is_bare = format.notation == DURATION and not matches(texts, r"(?i):.*[:.]|[a-z]").any()
    return "minutes" if is_bare else None
