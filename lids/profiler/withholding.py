"""Take out of a column's profile whatever would tell its cells, and leave the counts."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..privacy.kinds import NEITHER, SECRET, Kind
from ..privacy.masking import is_harmless
from .profile import RUN, ColumnProfile

# With fewer values than this, or one that is common, their mean vector is close to one of them.
_FEWEST_BLENDED = 32
_DECADE_SECONDS = 3652.5 * 86_400
# No table is joined on these, and trying every candidate would undo their hashes.
_UNSKETCHED = (Kind.PASSWORD, Kind.BIRTH_DATE)


def withhold(column: ColumnProfile) -> ColumnProfile:
    """Return what a stored graph may say of a column."""
    if not column.sensitivity:
        if column.declared_sensitivity == NEITHER or not column.is_text:
            return column
        # Any text may quote a credential now and then, as a log's messages do.
        harmless = (pair for pair in column.frequent if is_harmless(pair[0]))
        return replace(column, frequent=tuple(harmless))
    # With three rows, the mean and the spread say as much as the extremes do.
    statistics: dict[str, Any] = dict.fromkeys(
        ["minimum", "maximum", "mean", "median", "iqr", "deviation", "skew", "serial_correlation"]
    )
    flags = {*column.flags, *[RUN] * column.is_run}
    return replace(
        column,
        frequent=(),
        histogram=(),
        flags=tuple(sorted(flags)),
        word_sketch=None,
        stored_sketch=None if column.sensitive_kind in _UNSKETCHED else column.stored_sketch,
        **statistics,
    )


def is_blended(column: ColumnProfile) -> bool:
    """Whether a sensitive column has so many texts that their embedding tells none of them."""
    return column.is_text and column.sensitivity != SECRET and column.distinct >= _FEWEST_BLENDED


def sample_to_embed(column: ColumnProfile) -> Any:
    """Values can be read back from an embedding, so a sensitive column lends only their shape."""
    if not column.sensitivity or not len(column.sample):
        return column.sample
    if is_blended(column):
        return column.distinct_sample[: len(column.sample)]
    if column.is_text:
        return tuple("".join(map(_shape_of, cell)) for cell in column.sample)
    numbers = np.asarray(column.sample, np.float64)
    if column.type == "date":
        return np.floor(numbers / _DECADE_SECONDS) * _DECADE_SECONDS
    return np.array([float(f"{number:.0e}") for number in numbers])


def _shape_of(character: str) -> str:
    return character if character.isspace() else "0" if character.isdigit() else "x"
