"""What the graph says of a table, and the part that each column can play in a model."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import msgspec
from pyoxigraph import NamedNode

from .. import queries
from ..errors import UnknownTableError
from ..graph import View
from ..tables.words import split_words

NUMBER, FLAG, CATEGORY, DATE, TEXT = "number", "flag", "category", "date", "text"
IDENTIFIER, EMPTY = "identifier", "empty"

_ALWAYS_IDENTIFY = {"id", "uuid", "guid", "uid"}
_IDENTIFY_IF_DISTINCT = {"key", "index", "idx", "code", "number", "no", "nr", "num", "serial"}
_IDENTIFY_IF_DISTINCT |= {"phone", "account", "ref", "unnamed", "row", "ssn", "isbn", "sku"}
_ROWS_TO_JUDGE = 20  # in fewer, values differ by chance


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    iri: str
    name: str
    type: str
    total: int
    distinct: int
    missing: int
    minimum: Any
    maximum: Any
    mean: Any
    median: Any
    iqr: float | None
    deviation: float | None
    skew: float | None
    spelling: str | None
    serial: float | None  # how well each value foretells the next, where that has been measured
    frequent_json: str | None
    histogram_json: str | None
    content: bytes | None
    label: bytes | None

    @property
    def present(self) -> int:
        return self.total - self.missing

    @property
    def decimal(self) -> str:
        return "," if self.spelling == "decimal-comma" else "."

    @property
    def is_day_first(self) -> bool:
        return self.spelling != "month-first"

    @cached_property
    def frequent(self) -> list[tuple[Any, int]]:
        return msgspec.json.decode(self.frequent_json or "[]")

    @cached_property
    def histogram(self) -> list[int]:
        return msgspec.json.decode(self.histogram_json or "[]")

    @cached_property
    def role(self) -> str:
        if not self.present:
            return EMPTY
        if self.type in ("boolean", "date"):
            return FLAG if self.type == "boolean" else DATE
        if self._identifies():
            return IDENTIFIER
        if self.type in ("int", "float"):
            return NUMBER
        is_prose = self.type == "natural_language_text" and 2 * self.distinct > self.present
        return TEXT if is_prose and self.present >= _ROWS_TO_JUDGE else CATEGORY

    def _identifies(self) -> bool:
        if self.type == "float":
            return False
        words = [word for word in split_words(self.name) if not word.isdigit()] or [""]
        if _ALWAYS_IDENTIFY.intersection((words[0], words[-1])):
            return True
        is_distinct = self.distinct >= 0.9 * self.present
        if is_distinct and words[-1] in _IDENTIFY_IF_DISTINCT:
            return True
        if self.type == "natural_language_text" or self.present < _ROWS_TO_JUDGE:
            return False
        if self.type != "int":
            return self.distinct >= 0.97 * self.present
        # A counter, or long serial numbers under a name such as customerid.
        counts_rows = self.minimum in (0, 1) and self.maximum - self.minimum + 1 == self.total
        return (counts_rows and self.distinct == self.total) or (
            is_distinct and words[-1].endswith("id") and words[-1] not in ("paid", "bid", "acid")
        )


@dataclass(frozen=True)
class Table:
    iri: str
    rows: int
    columns: tuple[Column, ...]
    embedding: bytes | None
    is_in_time_order: bool
    versions: frozenset[str]  # of the encoders that made the embeddings
    left_out: frozenset[str] = frozenset()  # the names of targets
    may_interpolate: bool = True

    @cached_property
    def features(self) -> list[Column]:
        """The columns that may be changed, and that may be used to change others."""
        usable = (column for column in self.columns if column.role not in (IDENTIFIER, EMPTY))
        return [column for column in usable if column.name not in self.left_out]

    def without(self, targets: Collection[str]) -> Self:
        return replace(self, left_out=frozenset(targets))

    def columns_with_role(self, *roles: str) -> list[Column]:
        return [column for column in self.features if column.role in roles]

    @property
    def numeric_flags(self) -> list[Column]:
        """The flags that are written as 0 and 1, and not as words."""
        return [column for column in self.columns_with_role(FLAG) if column.spelling != "words"]

    @property
    def gapped(self) -> list[Column]:
        return [column for column in self.features if column.missing]

    @property
    def follows_order(self) -> bool:
        """Whether the numbers around a gap say much about it, and not through sorting by class."""
        serial = [column.serial or 0.0 for column in self.gapped if column.role == NUMBER]
        least = 0.6 if self.is_in_time_order else 0.96
        return self.may_interpolate and sum(serial) > least * len(serial)


def read_table(view: View, table: NamedNode) -> Table:
    found = queries.run(view, "preparation/table", table=table).rows
    if not found:
        raise UnknownTableError(f"There is no table {table.value} in the graph.")
    rows, embedding, is_in_time_order, _ = found[0]
    described = sorted(queries.run(view, "preparation/columns", table=table), key=lambda r: r[0])
    return Table(
        table.value,
        rows,
        tuple(Column(*row) for row in described),
        embedding,
        bool(is_in_time_order),
        frozenset(version for *_, version in found if version),
    )
