"""JSON Lines: one object on each line."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec

from ...errors import UnreadableFileError
from .base import Batch, TableReader, check_width, unique_names
from .objects import to_array, to_text
from .text import Span, TextFile, without_mark

BLOCK_BYTES = 8 << 20  # Python objects take many times the room of their text
_MOST_CELLS = 50_000_000


@dataclass(kw_only=True)
class JsonLinesReader(TableReader):
    """Its columns show only in the batches, since any record may bring a new key."""

    file: TextFile

    def parts(self) -> Sequence[Span]:
        return self.file.split((0, None), lambda _: 0)

    def batches(self, part: Span | None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        for block, _ in self.file.blocks(part or (0, None), BLOCK_BYTES):
            notes = Counter[str]()
            yield records_to_batch([*map(parse, lines_of(self.file.to_utf8(block, notes)))], notes)


def records_to_batch(parsed: Sequence[Any], notes: Counter[str]) -> Batch:
    records = [record for record in parsed if isinstance(record, dict)]
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    check_width(len(keys))
    if len(keys) * len(records) > _MOST_CELLS:
        raise UnreadableFileError("its records share too few keys to form a table")
    arrays = (to_array([record.get(key) for record in records]) for key in keys)
    names, _ = unique_names(map(to_text, keys))
    notes["records that are no JSON object, left out"] += len(parsed) - len(records)
    return Batch(len(records), dict(zip(names, arrays, strict=True)), +notes)


def lines_of(block: bytes) -> list[bytes]:
    lines = without_mark(block).splitlines()
    return [line.rstrip(b", ") for line in lines if line.strip() and not line.startswith(b"```")]


def parse(text: bytes | msgspec.Raw) -> Any:
    """Return None for what is not JSON."""
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        pass  # Python's own writer emits NaN and Infinity, which only its own reader takes
    try:
        return json.loads(bytes(text), strict=False)
    except (ValueError, RecursionError):
        return None
