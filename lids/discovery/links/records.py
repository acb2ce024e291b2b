"""Read tables out of a graph, into the arrays by which their columns are compared."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...catalog.table import Column, Table, load_columns, load_tables
from ...graph import View
from ...profiler.encoders.column_features import EMBEDDED_TYPES
from ...profiler.encoders.vocabulary import lookup_words
from ...profiler.meaning import EMBEDDING_SIZE, hash_words
from ...profiler.sketch import Sketch
from ...tables.location import split_suffix
from ...tables.roles import Role
from .forest import TREES, hash_vectors
from .names import is_count_name, is_key_name, name_words, subject
from .postings import Tokens

TYPES = (*EMBEDDED_TYPES, "boolean")
PROBES = 128
LABEL_SIZE = 256
SMALL_INTEGER = 1000
# The two highest bits of a word's token say where the word stands.
IN_CELLS, IN_NAME, WHOLE_NAME = range(3)
_PROSE_SKETCH = 1024  # nobody looks for a few codes in a column of reviews
_split_suffix = lru_cache(maxsize=1 << 16)(split_suffix)

RECORD = np.dtype(
    [
        ("type", "u1"),
        ("distinct", "<i8"),
        ("uniqueness", "<f8"),  # distinct values per filled cell
        ("minimum", "<f8"),  # of integers only, as is the maximum
        ("maximum", "<f8"),
        ("is_counting", "?"),  # integers that any other integers could match by chance
        ("is_key_name", "?"),
        ("is_quantity", "?"),
        ("subject", "<u4"),  # of its own name
        ("salt", "<u4"),  # what counting integers are filed under
        ("limit", "<u4"),  # of the sketch that is filed
        ("probe_count", "u1"),
        ("probes", "<u4", PROBES),  # the smallest hashes of its values
        *(
            field
            for kind, size in (("label", LABEL_SIZE), ("content", EMBEDDING_SIZE))
            for field in (
                (kind, "i1", size),
                (f"{kind}_length", "<f4"),  # 0 without a vector
                (f"{kind}_digest", "<u4"),
                (f"{kind}_codes", "<u4", TREES),
            )
        ),
    ]
)


class TableEntry(msgspec.Struct, frozen=True, array_like=True):
    iri: str
    graph: str
    name: str
    path: str | None
    member: str | None
    dataset: str | None
    rows: int
    columns: list[str]


@dataclass(frozen=True)
class Described:
    """A table, with one record and two sets of tokens for each of its columns."""

    entry: TableEntry
    records: NDArray[np.void]
    values: list[Tokens]  # the hashes of join keys, without salt
    words: list[Tokens]  # those of the cells, and those of the name

    def filed_values(self) -> list[Tokens]:
        """Return the values as the index holds them. Numbers that count nothing are left out."""
        salts, are_counting = self.records["salt"], self.records["is_counting"]
        return [
            values ^ salt if salt or not is_counting else values[:0]
            for values, salt, is_counting in zip(self.values, salts, are_counting, strict=True)
        ]


def read_tables(
    view: View, graph: str, versions: Sequence[str] | None = None, only: str | None = None
) -> list[Described]:
    """Read the tables of one named graph, leaving out those that other models described."""
    return [
        describe(table, columns)
        for table in load_tables(view, graph)
        if only in (None, table.iri)
        and (versions is None or list(table.models) == sorted(versions))
        if (columns := load_columns(view, [table]))
    ]


def table_stem(entry: TableEntry) -> str:
    """Return the name of a sheet or SQL table, or that of a file without its suffixes."""
    return entry.member or _split_suffix(entry.name)[0]


def word_tokens(hashes: Tokens, place: int) -> Tokens:
    return (hashes >> 2 | place << 30).astype(np.uint32)


def place_of(tokens: Tokens) -> NDArray[np.integer]:
    return tokens >> 30


@lru_cache(maxsize=1 << 14)
def _name_tokens(name: str) -> Tokens:
    words = name_words(name)
    each, whole = hash_words([*words, *lookup_words(name)]), hash_words(["".join(words)])
    return np.concatenate([word_tokens(each, IN_NAME), word_tokens(whole, WHOLE_NAME)])


def describe(table: Table, columns: list[Column]) -> Described:
    place = table.path or None, table.member, table.dataset or None
    entry = TableEntry(
        table.iri, table.graph, table.name, *place, table.rows, [c.name for c in columns]
    )
    records = np.zeros(len(columns), RECORD)
    records["type"] = [TYPES.index(column.type) for column in columns]
    records["distinct"] = [column.distinct for column in columns]
    records["uniqueness"] = [c.uniqueness for c in columns]
    records["is_key_name"] = [is_key_name(column.name) for column in columns]
    records["is_quantity"] = [column.role == Role.QUANTITY for column in columns]
    records["subject"] = [
        0 if c.role == Role.QUANTITY and is_count_name(c.name) else subject(c.name) for c in columns
    ]
    values, words = [], []
    for record, column in zip(records, columns, strict=True):
        values.append(_add_values(record, column, entry))
        in_cells = word_tokens(np.frombuffer(column.word_sketch or b"", "<u4"), IN_CELLS)
        words.append(np.concatenate([in_cells, _name_tokens(column.name)]))
    _add_vectors(records, "label", [_floats(column.label_embedding) for column in columns], 0)
    _add_vectors(records, "content", list(map(_content, columns)), records["type"])
    return Described(entry, records, values, words)


def _add_values(record: np.void, column: Column, table: TableEntry) -> Tokens:
    if not column.stored_sketch or column.distinct < 2 or column.type in ("float", "boolean"):
        return np.zeros(0, np.uint32)
    sketch = Sketch.from_bytes(column.stored_sketch)
    if column.type == "natural_language_text":
        sketch = sketch.smallest(_PROSE_SKETCH)
    probes = sketch.hashes[:PROBES]
    record["limit"], record["probe_count"] = sketch.limit, len(probes)
    record["probes"][: len(probes)] = probes
    is_counting = column.is_run  # all that is known of integers whose extremes are withheld
    if column.type == "int" and column.iqr is not None:
        record["minimum"], record["maximum"] = column.minimum, column.maximum
        # Half of the values lie within the interquartile range.
        is_counting = column.iqr < 2 * column.distinct or abs(column.median) < SMALL_INTEGER
    if is_counting:
        record["is_counting"] = True
        # The `id` of `customers` is what others call `customer_id`.
        is_own_key = record["is_key_name"] and record["uniqueness"] == 1
        record["salt"] = record["subject"] or (subject(table_stem(table)) if is_own_key else 0)
    return sketch.hashes


def _floats(stored: bytes | None) -> NDArray[Any] | None:
    return np.frombuffer(stored, "<f2") if stored else None


def _content(column: Column) -> NDArray[Any] | None:
    if column.distinct < 2:
        return None
    if column.true_ratio is None:
        return _floats(column.embedding)
    # The cosine of two such vectors is 1 less the gap between their ratios, as in KGLiDS.
    return np.where(np.arange(EMBEDDING_SIZE) < column.true_ratio * EMBEDDING_SIZE / 2, -1, 1)


def _add_vectors(
    records: NDArray[np.void], kind: str, vectors: list[NDArray[Any] | None], groups: Any
) -> None:
    """Round to bytes, whose dot products are exact in float32 whatever the order of adding."""
    matrix = np.zeros(records[kind].shape, np.float32)
    for row, vector in zip(matrix, vectors, strict=True):
        if vector is not None:
            row[: len(vector)] = vector[: len(row)]
    matrix = np.rint(matrix * (127 / np.maximum(np.abs(matrix).max(1, keepdims=True), 1e-9)))
    records[kind] = matrix
    records[f"{kind}_length"] = np.sqrt((matrix * matrix).sum(1))
    records[f"{kind}_codes"] = hash_vectors(matrix, groups)
    records[f"{kind}_digest"] = [zlib.crc32(row.tobytes()) for row in records[kind]]
