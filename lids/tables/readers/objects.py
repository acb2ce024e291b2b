"""Columns of Python objects, whose types may vary from cell to cell."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from ...ontology.triples import storable

_NESTED = (list, dict, tuple, set, frozenset, np.ndarray)
_NATIVE: tuple[set[type], ...] = ({str}, {int}, {float}, {bool}, {bytes}, {int, float}, set())


def to_array(values: Sequence[Any]) -> pa.Array:
    """Convert without loss: where Arrow would coerce or refuse, the cells become text."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds in _NATIVE:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError, UnicodeError):
            pass  # integers beyond 64 bits, or broken characters
    texts = pa.array([None if v is None else to_text(v) for v in values], pa.large_string())
    if any(issubclass(kind, _NESTED) for kind in kinds):
        return pa.ExtensionArray.from_storage(pa.json_(pa.large_string()), texts)
    return texts


def to_text(value: Any) -> str:
    if isinstance(value, str):
        return value if value.isascii() else storable(value)
    if isinstance(value, _NESTED):
        try:
            return to_json(value.tolist() if isinstance(value, np.ndarray) else value)
        except (TypeError, ValueError):  # keys or characters that JSON cannot hold
            return ascii(value)
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time.min:
        return date.isoformat(value)
    return value.hex() if isinstance(value, bytes) else str(value)


def to_json(value: Any) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()
