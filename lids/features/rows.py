"""Read the rows that features are wanted for: the table's key, and the cut-off times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..catalog.resolve import open_table
from ..catalog.rows import gather, select_columns
from ..errors import LidsError, nearest
from ..sind.findings import Key
from ..sind.schema import Schema, Table
from ..tables.cells import parse_cells, to_series
from ..tables.opening import is_path, open_reader, wrap_read_errors
from ..tables.options import Types
from ..tables.readers import TableReader
from .engine import Engine
from .timing import not_a_time


def unique_keys(schema: Schema, table: Table, keys: Sequence[Key]) -> list[tuple[str, ...]]:
    """Return the columns by which a row can be named, the primary key first."""
    sides = [
        key.referenced or key.columns for key in sorted(keys, key=lambda k: bool(k.referenced))
    ]
    found = [
        tuple(schema.columns[number].name for number in side)
        for side in sides
        if schema.columns[side[0]].table == table
    ]
    found += [(column.name,) for column in schema.columns_of[table] if "unique" in column.flags]
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class GivenRows:
    source: Any
    reader: TableReader

    @classmethod
    def open(cls, source: Any) -> Self:
        return cls(source, open_reader(source))

    def find_key(self, table: Table, keys: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
        for key in keys:
            if set(key) <= set(self.reader.columns):
                return key
        if not keys:
            raise LidsError(
                f"{table.name} has no key for rows to hold; state one with confirm_key."
            )
        raise LidsError(f"rows must hold the key of {table.name}: {', '.join(keys[0])}.")


def read_rows(
    rows: GivenRows,
    schema: Schema,
    engine: Engine,
    table_name: str,
    key: Sequence[str],
    at: str | None,
    types: Types | None,
) -> pa.Table:
    """Hand the rows to the engine. Their key is read in the format of the table's own."""
    table, offered = schema.table(table_name), rows.reader.columns
    names = [name for name in dict.fromkeys([*key, at]) if name and name in offered]
    with wrap_read_errors(rows.source if is_path(rows.source) else "rows"):
        written = gather(select_columns(rows.reader, names), names)
    cells = {name: parse_cells(written[name], schema.column(table, name).format) for name in key}
    own = [column.name for column in schema.columns_of[table]]
    if at in written:
        cells[at] = _read_times(at, written[at], types)
    elif at is not None and at not in own:
        hint = nearest(at, [*offered, *own])
        raise LidsError(f"Neither rows nor {table.name} has a column {at!r}.{hint}")
    engine.set_rows(given := pa.table(cells))
    return given


def _read_times(name: str, cells: pa.Array, types: Types | None) -> pa.Array:
    """A year stands for its first moment."""
    if not (pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)) and len(cells):
        types = types or {}
        declared = types.get(name) or dict(types.get("") or {}).get(name)  # type: ignore[arg-type]
        opened = open_table(
            pd.DataFrame({name: to_series(cells)}), types={name: declared} if declared else None
        )
        (column,) = opened.columns
        cells = parse_cells(cells, column.format)
        if (
            column.type == "int"
            and column.filled
            and 1000 <= column.minimum <= column.maximum < 3000
        ):
            cells = pc.strptime(cells.cast(pa.string()), "%Y", "us")
        elif column.type != "date" or column.format.is_text:
            raise not_a_time(column, "rows")
    kind = pa.timestamp("us", getattr(cells.type, "tz", None))
    return cells.cast(kind, safe=False) if len(cells) else pa.array([], kind)
