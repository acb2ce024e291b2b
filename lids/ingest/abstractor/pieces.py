"""Put a string together from its pieces. An unknown piece leaves a hole."""

import posixpath
import re
from collections.abc import Iterable

from .values import HOLE, Text, Value

MAX_TEXT = 16_384  # enough for a long query
_MAX_ORIGINS = 50
_HOLES = re.compile(f"{HOLE}{HOLE}+")
_PADDING = re.compile(r"0?\d?d?")


def built(content: str, sources: Iterable[Value], *, is_path: bool = False) -> Text:
    text = Text(_HOLES.sub(HOLE, content) if len(content) <= MAX_TEXT else HOLE)
    origins = [
        origin for source in sources if isinstance(source, Text) for origin in source.origins
    ]
    text.origins, text.is_path = tuple(origins[:_MAX_ORIGINS]), is_path
    return text


def as_text(value: Value, spec: str = "") -> str:
    """Return `value` as it would appear in a formatted string."""
    if isinstance(value, str):
        return value
    if type(value) is int and abs(value) < 10**18 and _PADDING.fullmatch(spec):
        return format(value, spec)
    return HOLE


def concatenate(pieces: list[Value]) -> Text:
    return built("".join(as_text(piece)[: MAX_TEXT + 1] for piece in pieces), pieces)


def join_path(pieces: list[Value], *, is_path: bool = False) -> Text:
    return built(posixpath.join("", *map(as_text, pieces)), pieces, is_path=is_path)
