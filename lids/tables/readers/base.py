"""What every reader hands to the profiler."""

import importlib
import re
import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import pyarrow as pa

from ...errors import UnreadableFileError
from ..failures import MissingExtraError

MOST_COLUMNS = 100_000
CELLS_A_BATCH = 4_000_000
UNNAMED = "Unnamed: "


class NotATableError(UnreadableFileError):
    """A file holds something else. That is no failure where its name promised nothing."""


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


@dataclass(frozen=True)
class ViewDefinition:
    name: str  # `view` or `schema.view`
    sql: str
    dialect: str  # as sqlglot names it


@dataclass(kw_only=True)
class TableReader(ABC):
    """A table that has been found and not yet read. Those of files are small enough to send."""

    columns: list[str]
    member: str | None = None  # a sheet, a table of a database, or one of several in a file
    is_secondary: bool = False  # a call that takes one table of the file takes another by default
    separator: str | None = None
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    description: str | None = None  # a schema's comment on the table
    descriptions: Mapping[str, str] = field(default_factory=dict)  # by column, as the file has them
    views: tuple[ViewDefinition, ...] = ()  # those of a database go with its first table
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.columns, clashes = unique_names(self.columns)
        if clashes:
            listed = ", ".join(map(repr, clashes[:5]))
            self.warnings.append(f"columns share a name ({listed}); the later ones are numbered")

    def find_columns(self, declared: Iterable[str]) -> tuple[str, ...]:
        """Return the names under which a schema's columns are read; SQL ignores letter case."""
        known = {name.lower(): name for name in self.columns}
        wanted = (unicodedata.normalize("NFC", name.strip()).lower() for name in declared)
        return tuple(known[name] for name in wanted if name in known)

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


def import_extra(module: str, extra: str) -> ModuleType:
    """Import the library of a format that not every user needs."""
    try:
        return importlib.import_module(module)
    except ImportError:
        command = f"pip install '.[{extra}]'"
        raise MissingExtraError(f"it needs {module}; install LiDS with: {command}") from None


def damaged(error: BaseException) -> UnreadableFileError:
    """A library's message may go on to quote the content, which must not be stored."""
    unquoted = re.sub(r"(?s)['\"].*['\"]", "…", str(error))
    return UnreadableFileError(f"it is damaged: {unquoted.strip(' .')[:160]}")


@dataclass(kw_only=True)
class ArraysReader(TableReader):
    """A table whose format can only be read whole, and which is therefore in memory."""

    arrays: list[pa.Array | pa.ChunkedArray]

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        rows, step = max(map(len, self.arrays), default=0), rows_a_batch(len(self.columns))
        for start in range(0, rows, step):
            some = (array.slice(start, step) for array in self.arrays)
            yield Batch(min(step, rows - start), dict(zip(self.columns, some, strict=True)))
