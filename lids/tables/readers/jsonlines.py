"""JSON Lines: one object on each line."""

import codecs
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec

from ...errors import UnreadableFileError
from ..location import Location
from ..options import TextOptions
from . import text
from .base import Batch, NotATableError, TableReader, check_width, unique_names
from .objects import to_array, to_text

_BLOCK_BYTES = 8 << 20  # Python objects take many times the room of their text
_MOST_CELLS = 50_000_000


@dataclass(kw_only=True)
class JsonLinesReader(TableReader):
    """Its columns show only in the batches, since any record may bring a new key."""

    location: Location
    encoding: str | None

    def parts(self) -> Sequence[text.Span]:
        return text.split(self.location, 0, lambda _: 0, self.encoding)

    def batches(
        self, part: text.Span | None = None, columns: Sequence[str] = ()
    ) -> Iterator[Batch]:
        for block, _ in text.blocks(self.location, part or (0, None), _BLOCK_BYTES, self.encoding):
            parsed = [_parse(line) for line in _lines(block, self.encoding)]
            records = [record for record in parsed if record is not None]
            keys = list(dict.fromkeys(chain.from_iterable(records)))
            check_width(len(keys))
            if len(keys) * len(records) > _MOST_CELLS:
                raise UnreadableFileError("its records share too few keys to form a table")
            arrays = (to_array([record.get(key) for record in records]) for key in keys)
            names, _ = unique_names(map(to_text, keys))
            notes = Counter({"lines that are no JSON object, left out": len(parsed) - len(records)})
            yield Batch(len(records), dict(zip(names, arrays, strict=True)), +notes)


def _lines(block: bytes, encoding: str | None) -> list[bytes]:
    lines = text.to_utf8(block.removeprefix(codecs.BOM_UTF8), encoding).splitlines()
    return [line.rstrip(b", ") for line in lines if line.strip() and not line.startswith(b"```")]


def _parse(line: bytes) -> dict[str, Any] | None:
    # msgspec is faster, but Python's own writer emits NaN and Infinity, which it refuses.
    for decode in (msgspec.json.decode, json.loads):
        try:
            record = decode(line)
        except (ValueError, RecursionError):
            continue
        return record if isinstance(record, dict) else None
    return None


def open_json_lines(
    location: Location, options: TextOptions, *, is_doubtful: bool
) -> JsonLinesReader:
    head, _ = next(text.blocks(location, size=1 << 16, encoding=options.encoding))
    lines = _lines(head, options.encoding)[:20]
    objects = sum(_parse(line) is not None for line in lines)
    if is_doubtful and (len(lines) < 2 or objects < len(lines) - 1 or objects < 2):
        raise NotATableError("it is JSON, and not one record on each line")
    if not lines:
        raise UnreadableFileError("it is empty")
    if 2 * objects < len(lines):
        raise UnreadableFileError("its lines are not JSON objects, one record on each")
    return JsonLinesReader(columns=[], location=location, encoding=options.encoding)
