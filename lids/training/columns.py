"""The sampled columns that the models learn from, and their split by table header."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..tables.words import split_words

_HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class TrainingColumn:
    path: Path
    header: str
    name: str
    type: str
    sample: Any  # as `Encoders.embed_column` takes it
    texts: Sequence[str]  # distinct cells; none unless the column is text


def is_held_out(header: str) -> bool:
    """Copies of a table share their `header_key`, and so fall on the same side."""
    return zlib.crc32(header.encode()) % _HELD_OUT_ONE_IN == 0


def header_words(names: Iterable[str]) -> frozenset[str]:
    """Return column names in a form that survives restyling and an added index column."""
    spelled = ("".join(split_words(name)) for name in names)
    return frozenset(name for name in spelled if name and not name.startswith("unnamed"))


def header_key(names: Iterable[str]) -> str:
    return ",".join(sorted(header_words(names)))


def split_columns(
    columns: Sequence[TrainingColumn],
) -> tuple[list[TrainingColumn], list[TrainingColumn]]:
    """Return the columns to train on and those held out. A tiny lake may hold out none."""
    training = [column for column in columns if not is_held_out(column.header)]
    if not training:
        return list(columns), []
    return training, [column for column in columns if is_held_out(column.header)]


def describe_split(columns: Sequence[TrainingColumn]) -> str:
    training, held_out = (
        f"{len(side):,} columns of {len({column.header for column in side}):,} distinct headers"
        for side in split_columns(columns)
    )
    return f"Trained on {training}; {held_out} were held out."
