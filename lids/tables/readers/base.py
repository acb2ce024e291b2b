"""What every reader hands to the profiler."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from ...errors import UnreadableFileError

MOST_COLUMNS = 100_000
CELLS_A_BATCH = 4_000_000
UNNAMED = "Unnamed: "


class NotATableError(UnreadableFileError):
    """A file whose name promised nothing, such as notes.txt, holds something else."""


class SplitError(Exception):
    """A part ends inside a quoted cell, so the table has to be read in one piece."""


@dataclass(frozen=True)
class Batch:
    """Some rows. A column that is absent is empty in these rows."""

    rows: int
    columns: Mapping[str, pa.Array | pa.ChunkedArray]
    notes: Counter[str] = field(default_factory=Counter)  # what the reader met, and how often


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    referenced_table: str
    referenced_columns: tuple[str, ...]


@dataclass(kw_only=True)
class TableReader(ABC):
    """A table that has been found and not yet read. Those of files are small enough to send."""

    columns: list[str]
    member: str | None = None  # a sheet, or a table of a database
    separator: str | None = None
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.columns, clashes = unique_names(self.columns)
        if clashes:
            listed = ", ".join(map(repr, clashes[:5]))
            self.warnings.append(f"columns share a name ({listed}); the later ones are numbered")

    def parts(self) -> Sequence[Any]:
        """Pieces that can be read apart, in order. They depend on the file alone."""
        return [None]

    @abstractmethod
    def batches(self, part: Any = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        """Read one of `parts`, or by default all rows. Other than `columns` may be left out."""


def unique_names(labels: Iterable[str]) -> tuple[list[str], list[str]]:
    """Name blank and repeated columns as pandas does. Also return the names that clashed."""
    names = [
        unicodedata.normalize("NFC", label.strip()) or f"{UNNAMED}{position}"
        for position, label in enumerate(labels)
    ]
    check_width(len(names))
    taken, repeats = set(names), Counter[str]()
    for position, name in enumerate(names):
        while repeats[name] and names[position] in taken:
            names[position] = f"{name}.{repeats[name]}"
            repeats[name] += 1
        repeats[name] = repeats[name] or 1
        taken.add(names[position])
    return names, [name for name, count in repeats.items() if count > 1]


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UnreadableFileError(f"it has over {MOST_COLUMNS:,} columns")


def rows_a_batch(columns: int) -> int:
    return max(CELLS_A_BATCH // max(columns, 1), 100)
