"""Mask every name in a piece of the model."""

from collections.abc import Callable
from typing import Any, TypeVar

from msgspec.structs import replace

from .model import Record

Conceal = Callable[[str], str]

_Piece = TypeVar("_Piece")
_NOT_FROM_THE_CODE = frozenset({"positions", "kind", "mode"})


def concealed(piece: _Piece, conceal: Conceal) -> _Piece:
    return _concealed(piece, conceal)


def _concealed(piece: Any, conceal: Conceal) -> Any:
    if isinstance(piece, str):
        return conceal(piece)
    if isinstance(piece, tuple):
        return tuple([_concealed(each, conceal) for each in piece])
    if not isinstance(piece, Record):
        return piece
    changes = {
        name: masked
        for name in piece.__struct_fields__
        if (value := getattr(piece, name))
        and name not in _NOT_FROM_THE_CODE
        and (masked := _concealed(value, conceal)) != value
    }
    return replace(piece, **changes) if changes else piece
