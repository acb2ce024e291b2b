"""Find the tables in a JSON file: records in an array or on lines, or what pandas writes."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from ...errors import UnreadableFileError
from ..options import TextOptions
from ..suffixes import JSON_LINES
from .base import ArraysReader, Batch, NotATableError, TableReader, rows_a_batch
from .json_lines import JsonLinesReader, lines_of, parse, records_to_batch
from .layout import HEAD_ROWS, find_layout
from .members import name_members
from .objects import to_array, to_text
from .text import TextFile, without_mark

LARGEST_DOCUMENT_BYTES = 256 << 20  # it is held in memory, where it takes several times that
_START = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_FENCE = re.compile(rb"\A\s*```\w*|```\s*\Z")
_PROBED_LINES, _PROBED_RECORDS, _DEEPEST = 20, 100, 3
_LEAST_SHARE = 0.5  # of the values in a file; less is a list inside settings or the like


@dataclass(kw_only=True)
class RecordsReader(TableReader):
    records: list[Any]
    notes: Counter[str]

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        step = rows_a_batch(len(self.records[0] or ())) // 4
        for start in range(0, len(self.records), step):
            notes = Counter() if start else self.notes.copy()
            yield records_to_batch(self.records[start : start + step], notes)


def is_json(start: bytes) -> bool:
    return _START.match(start) is not None


def open_json(file: TextFile, options: TextOptions, *, is_doubtful: bool) -> list[TableReader]:
    head, is_whole = file.head()
    lines = lines_of(file.to_utf8(head))[:_PROBED_LINES]
    if not lines:
        raise NotATableError("it is empty")
    are_objects = [line.lstrip().startswith(b"{") and bool(parse(line)) for line in lines]
    is_mostly = 2 * sum(are_objects) >= len(lines) and (are_objects[0] or not is_doubtful)
    is_lone = len(lines) == 1 and (is_whole or file.location.suffix == ".json")
    is_document = is_lone and (is_doubtful or file.location.suffix not in {".json", *JSON_LINES})
    if is_mostly and not lines[0].startswith(b"[") and not is_document:
        return [JsonLinesReader(columns=[], file=file)]
    notes = Counter[str]()
    document = _load(file, notes)
    found = dict(_find_tables(document, (), options, notes))
    sizes = {path: _count(_at(document, path)) for path in found}
    if not found or (is_doubtful and sum(sizes.values()) < _LEAST_SHARE * _count(document)):
        raise NotATableError("it is JSON, and holds no array of records")
    tables, keys = list(found.values()), [".".join(path) for path in found]
    name_members(tables, keys, list(sizes.values()), file.location.stem)
    return tables


def _load(file: TextFile, notes: Counter[str]) -> Any:
    blocks, size = [], 0
    for block, _ in file.blocks():
        blocks.append(file.to_utf8(block, notes))
        if (size := size + len(block)) > LARGEST_DOCUMENT_BYTES:
            limit = f"{LARGEST_DOCUMENT_BYTES >> 20} MB"
            raise UnreadableFileError(
                f"it is one JSON value of over {limit}; save it as JSON Lines"
            )
    text = without_mark(b"".join(blocks))
    text = _FENCE.sub(b"", text) if b"```" in text[:100] else text
    if (document := parse(text)) is not None:
        return document
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise NotATableError(f"it is not valid JSON at line {error.lineno}: {error.msg}") from None
    except (ValueError, RecursionError):
        raise NotATableError("it is JSON that is nested too deeply, or has a huge number") from None


def _at(document: Any, path: Sequence[str]) -> Any:
    for key in path:
        document = document[int(key) if isinstance(document, list) else key]
    return document


def _count(value: Any, depth: int = 2 * _DEEPEST) -> int:
    """Estimate the number of plain values, taking the items of a list to be like its last."""
    if depth and isinstance(value, dict):
        return sum(_count(each, depth - 1) for each in value.values())
    if depth and isinstance(value, list) and value:
        return len(value) * _count(value[-1], depth - 1)
    return 1


def _find_tables(
    value: Any, path: tuple[str, ...], options: TextOptions, notes: Counter[str]
) -> Iterator[tuple[tuple[str, ...], TableReader]]:
    if isinstance(value, list) and value:
        some = value[:_PROBED_RECORDS]
        if isinstance(value[0], dict) and 2 * sum(isinstance(r, dict) for r in some) > len(some):
            yield path, RecordsReader(columns=[], records=value, notes=notes)
        elif len(value) > 1 and _are_rows(value) and (not path or _is_headed(value)):
            yield path, _from_rows(value, options)
        elif not path and len(value) == 2:  # some services send details, and then the records
            yield from _find_tables(value[1], ("1",), options, notes)
    elif isinstance(value, dict) and value:
        if table := _from_pandas(value):
            yield path, table
        elif len(path) < _DEEPEST and len(value) <= _PROBED_RECORDS:
            for key, inner in value.items():
                # pandas' orient="table" describes its records in an array of its own.
                if not (key == "schema" and "data" in value):
                    yield from _find_tables(inner, (*path, key), options, notes)


def _are_rows(rows: Any) -> bool:
    is_list = isinstance(rows, list) and all(isinstance(row, list) for row in rows)
    return is_list and len(set(map(len, rows))) == 1 and bool(rows[0])


def _are_names(names: Any) -> bool:
    is_text = isinstance(names, list) and all(isinstance(name, str) for name in names)
    return is_text and len(set(names)) == len(names)


def _is_headed(rows: list[list[Any]]) -> bool:
    """Under a key, other arrays of rows are as likely coordinates or weights."""
    return _are_names(rows[0]) and find_layout(_first_texts(rows)).is_plain


def _first_texts(rows: list[list[Any]]) -> list[list[str]]:
    return [["" if cell is None else to_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]


def _held(names: Sequence[Any], columns: Any) -> ArraysReader:
    return ArraysReader(columns=[*map(to_text, names)], arrays=[*map(to_array, columns)])


def _from_rows(rows: list[list[Any]], options: TextOptions) -> ArraysReader:
    rows = rows[options.header - 1 :] if isinstance(options.header, int) else rows
    has_names = bool(rows) and all(isinstance(cell, str) for cell in rows[0])
    if has_names and find_layout(_first_texts(rows), options.header).header_rows:
        return _held(rows[0], [column[1:] for column in zip(*rows, strict=True)])
    columns = [*zip(*rows, strict=True)]
    table = _held([f"column_{n + 1}" for n in range(len(columns))], columns)
    table.warnings += [] if options.header else ["no header found; the columns are numbered"]
    return table


def _from_pandas(value: dict[str, Any]) -> ArraysReader | None:
    """Read the other orients of `to_json`, and an object of one list for each column."""
    names, rows, inner = value.get("columns"), value.get("data"), list(value.values())
    # Services call the list of names what they like.
    if names is None and len(lists := [each for each in inner if each and _are_names(each)]) == 1:
        names = lists[0]
    if isinstance(names, list) and _are_rows(rows) and rows and len(names) == len(rows[0]):
        return _held(names, zip_longest(*rows))
    if len(inner) < 2 or len({type(each) for each in inner}) > 1:
        return None
    if _are_rows(inner) and len(inner[0]) > 2:
        is_flat = not any(isinstance(column[0], dict) for column in inner)
        return _held(list(value), inner) if is_flat else None
    if not isinstance(inner[0], dict) or len(keys := list(inner[0])) < 2:
        return None
    if any(each.keys() != inner[0].keys() for each in inner):
        return None
    across = [[each[key] for each in inner] for key in keys]
    down = [[each[key] for key in keys] for each in inner]
    if all(isinstance(cell, dict | list) for cell in down[0]):
        return None
    # The columns lie along the axis whose cells keep their type; failing that, rows are numbered.
    mixed_across, mixed_down = (
        sum(len({type(cell) for cell in line} - {type(None)}) > 1 for line in lines) / len(lines)
        for lines in (across, down)
    )
    by_column = mixed_down, not _is_numbered(keys), -len(keys)
    if by_column <= (mixed_across, not _is_numbered(value), -len(value)):
        names, labels, columns = list(value), keys, down
    else:
        names, labels, columns = keys, list(value), across
    if labels == [str(number) for number in range(len(labels))]:
        return _held(names, columns)
    return _held(["", *names], [labels, *columns])


def _is_numbered(labels: Any) -> bool:
    return all(map(str.isdigit, labels))
