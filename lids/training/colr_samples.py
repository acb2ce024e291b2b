"""Draw the pairs of samples that CoLR learns from and is scored on."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lids.profiler.encoders.vocabulary import lookup_words

from ..tables.format import TEXT_TYPES
from .columns import TrainingColumn
from .noise import with_typo

_FEWEST_ROWS = 12
_COLUMNS_PER_TABLE = 20
_EMPTY_NAMES = frozenset({"unnamed", "column", "col", "feature", "var", "value", "name"})
_RESTYLINGS: list[Callable[[str], str]] = [str.strip, str.strip, str.upper, str.lower, str.title]
_YEAR = 365 * 86400


def usable_columns(
    columns: Sequence[TrainingColumn], column_type: str, seed: int
) -> list[TrainingColumn]:
    """Return the columns that can be halved, without copies, and few from any one table."""
    by_header = defaultdict(list)
    seen = set()
    for column in columns:
        if column.type == column_type and len(column.sample) >= 2 * _FEWEST_ROWS:
            values = frozenset(column.sample)
            if len(values) > 1 and values not in seen:
                seen.add(values)
                by_header[column.header].append(column)
    rng = random.Random(seed)
    return [
        column
        for table in by_header.values()
        for column in rng.sample(table, min(len(table), _COLUMNS_PER_TABLE))
    ]


def family_name(column: TrainingColumn) -> str:
    """Return the column's name in a plain form, or "" if it says nothing, like "V1"."""
    name = " ".join(word for word in lookup_words(column.name) if word.isalpha())
    return name if len(name) > 2 and name not in _EMPTY_NAMES else ""


def draw_pair(column_type: str, sample: Any, rng: random.Random) -> tuple[list[Any], list[Any]]:
    """Return two samples that share no row and differ in size. Half of the time, one has typos."""
    rows = rng.sample(list(sample), len(sample))
    cut = rng.randint(_FEWEST_ROWS, len(rows) // 2)
    first, second = rng.sample([rows[:cut], rows[cut:]], 2)
    if rng.random() < 0.5:
        is_text = column_type in TEXT_TYPES
        for at in rng.sample(
            range(len(first)), int(len(first) * rng.uniform(0, 0.3 if is_text else 0.05))
        ):
            first[at] = (
                with_typo(first[at], rng) if is_text else _mistyped(column_type, first[at], rng)
            )
    return first, second


def invent_column(column_type: str, sample: Any, rng: random.Random) -> Any:
    """Return a new, plausible column: the same one in another unit, period or format."""
    if column_type in TEXT_TYPES:
        kept = rng.sample(distinct := sorted(set(sample)), len(distinct))[
            : rng.choice([3, 10, 256])
        ]
        restyle = rng.choice(_RESTYLINGS)
        return [restyle(cell) for cell in rng.choices(kept, k=len(sample))]
    if column_type == "date":
        return np.asarray(sample) + 86400 * rng.randint(-9000, 4000)
    values = np.asarray(sample) * 10 ** rng.uniform(-2, 3)
    return values.round(0 if column_type == "int" else rng.choice([1, 2, 3, 8]))


def _mistyped(column_type: str, value: float, rng: random.Random) -> float:
    return value + rng.randint(-10, 10) * _YEAR if column_type == "date" else value * 10
