"""Choose SQL types that hold every cell, and that are the same at both ends of a key."""

from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from ...catalog.table import Column

BIGINT, DOUBLE, TEXT = "BIGINT", "DOUBLE PRECISION", "TEXT"
_GREATEST_BIGINT = 2**63 - 1  # in all three engines
_GREATEST_EXACT_DOUBLE = 2**53  # IEEE 754


def type_from_profile(column: Column) -> str:
    """Go by the graph alone. Integers whose range it does not give may be of any length."""
    if column.format.is_text or column.strays:
        return "BYTEA" if "binary" in column.flags else TEXT
    if column.type == "int":
        ends = column.minimum, column.maximum
        fits = all(end is not None and abs(end) <= _GREATEST_BIGINT for end in ends)
        return BIGINT if fits else TEXT
    if column.type == "boolean":
        return "BOOLEAN" if column.format.truth_words else BIGINT
    return DOUBLE if column.type == "float" else "TIMESTAMP"


def type_from_values(values: pa.Array) -> str:
    """Integers beyond 64 bits are text, since SQLite would round a DECIMAL."""
    kind = values.type
    if pa.types.is_integer(kind):
        return BIGINT if _greatest(values) <= _GREATEST_BIGINT else TEXT
    if pa.types.is_timestamp(kind):
        return "TIMESTAMP WITH TIME ZONE" if kind.tz else "TIMESTAMP"
    if pa.types.is_floating(kind):
        return DOUBLE
    if pa.types.is_boolean(kind):
        return "BOOLEAN"
    if pa.types.is_duration(kind):
        return "INTERVAL"
    return "BYTEA" if "binary" in str(kind) and not pa.types.is_nested(kind) else TEXT


def common_type(types: Iterable[str]) -> str:
    distinct = set(types)
    if distinct == {BIGINT, DOUBLE}:
        return DOUBLE
    return distinct.pop() if len(distinct) == 1 else TEXT


def unify(
    types: Mapping[Column, str],
    pairs: Iterable[tuple[Column, Column]],
    values: Mapping[Column, pa.Array],
) -> dict[Column, str]:
    """Give one type to all the columns that keys connect. An empty column has no say."""
    groups: dict[Column, set[Column]] = {}
    for pair in pairs:
        smaller, group = sorted((groups.setdefault(column, {column}) for column in pair), key=len)
        group |= smaller
        groups |= dict.fromkeys(smaller, group)
    unified = dict(types)
    for group in {id(group): group for group in groups.values()}.values():
        kind = common_type(types[column] for column in group if column.filled)
        integers = (values[c] for c in group if c in values and types[c] == BIGINT)
        if kind == DOUBLE and any(_greatest(each) > _GREATEST_EXACT_DOUBLE for each in integers):
            kind = TEXT
        unified |= dict.fromkeys(group, kind)
    return unified


def _greatest(integers: pa.Array) -> int:
    return max(abs(end or 0) for end in pc.min_max(integers).as_py().values())
