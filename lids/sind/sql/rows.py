"""Read a database once, to learn which types its rows need and which keys they break."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from ...catalog.rows import gather, read_batches
from ...catalog.table import Column
from ...tables.cells import find_missing, find_strays, parse_cells
from ...tables.texts import as_texts
from ...wording import counted
from ..schema import Schema
from .column_types import DOUBLE, TEXT, common_type, type_from_values


@dataclass
class RowFacts:
    types: dict[Column, str] = field(default_factory=dict)
    values: dict[Column, pa.Array] = field(default_factory=dict)  # of the keys' columns
    # Key columns in which some cells do not fit the type. Their values are the written texts.
    with_strays: set[Column] = field(default_factory=set)

    def read(self, schema: Schema, keyed: set[Column]) -> None:
        for table, columns in schema.columns_of.items():
            seen = {column: set[str]() for column in columns}
            kept = []
            for size, cells in read_batches(table, columns) if columns else ():
                for column in columns:
                    seen[column] |= _needed_types(cells[column.name], column)
                kept.append((size, {c.name: cells[c.name] for c in columns if c in keyed}))
            self.types |= {column: common_type(types) for column, types in seen.items()}
            written = gather(kept, [column.name for column in columns if column in keyed])
            for column in keyed.intersection(columns):
                self._keep(column, written[column.name])

    def _keep(self, column: Column, cells: pa.Array) -> None:
        values = parse_cells(cells, column.format)
        if len(find_strays(cells, column.format)[0]):
            self.with_strays.add(column)
            texts = as_texts(cells)
            values = pc.if_else(find_missing(texts, column.format), None, texts)
        self.values[column] = values

    def why_not_unique(self, columns: Sequence[Column], *, is_primary: bool) -> str | None:
        if any(column.is_opaque and self.types[column] == TEXT for column in columns):
            return "it holds lists"
        rows = self._complete_rows(columns)
        if is_primary and (lacking := len(self.values[columns[0]]) - len(rows)):
            return f"it is missing in {counted(lacking)}"
        if self.with_strays.intersection(columns):
            return "some of its cells are not of its type"
        repeats = len(rows) - len(rows.group_by(rows.column_names).aggregate([]))
        return f"it is repeated in {counted(repeats)}" if repeats else None

    def why_not_included(self, own: Sequence[Column], other: Sequence[Column]) -> str | None:
        """`types` must have been unified."""
        rows = self._complete_rows(own)
        if not len(rows):
            return None
        if not all(map(self._is_stored_as_compared, (*own, *other))):
            return "its two ends are of different types"
        parents = self._complete_rows(other)
        orphans = rows.join(parents, rows.column_names, join_type="left anti") if parents else rows
        return f"the parent lacks the value of {counted(len(orphans))}" if orphans else None

    def _is_stored_as_compared(self, column: Column) -> bool:
        """Each engine has its own way to turn a fraction, a date or a truth into text."""
        kind = self.values[column].type
        return self.types[column] != TEXT or pa.types.is_integer(kind) or "string" in str(kind)

    def _complete_rows(self, columns: Sequence[Column]) -> pa.Table:
        return pa.table({str(at): self._compared(c) for at, c in enumerate(columns)}).drop_null()

    def _compared(self, column: Column) -> pa.Array:
        values = self.values[column]
        if values.null_count == len(values):
            return pa.nulls(len(values))
        if self.types[column] == DOUBLE:
            return pc.add(values.cast(pa.float64()), 0.0)  # which turns -0 into 0
        if pa.types.is_timestamp(values.type):
            return values.cast(pa.timestamp("us", values.type.tz), safe=False).cast(pa.int64())
        if self.types[column] == TEXT and not column.is_opaque:
            return values.cast(pa.large_string())
        return values.cast(pa.large_binary()) if "binary" in str(values.type) else values


def _needed_types(cells: pa.Array, column: Column) -> set[str]:
    if column.format.is_text and "string" in str(cells.type):
        return {TEXT}
    values = parse_cells(cells, column.format)
    if len(find_strays(cells, column.format)[0]):
        return {TEXT}
    return {type_from_values(values)} if values.null_count < len(values) else set()
