"""One part of the index. A table always falls in the same part, so only that one is rewritten."""

import io
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...graph import View, Writer
from .postings import LOW, Positions, Postings, Tokens, columns_of, flatten, pack, spans
from .records import RECORD, Described, TableEntry

FOLDER = "columns"
_ARRAYS = ("records", "values", "words")


@dataclass(frozen=True)
class Shard:
    tables: list[TableEntry] = field(default_factory=list)  # by IRI
    records: NDArray[np.void] = field(default_factory=lambda: np.zeros(0, RECORD))
    values: Postings = field(default_factory=lambda: np.zeros(0, np.uint64))
    words: Postings = field(default_factory=lambda: np.zeros(0, np.uint64))

    @classmethod
    def load(cls, view: View, number: int) -> Self:
        if not (path := view.file(f"{FOLDER}/{number}-tables.json")):
            return cls()
        tables = msgspec.json.decode(path.read_bytes(), type=list[TableEntry])
        return cls(tables, *(load_array(view, f"{number}-{name}") for name in _ARRAYS))

    def save(self, writer: Writer, number: int) -> None:
        tables = msgspec.json.encode(self.tables) if self.tables else None
        writer.write_file(f"{FOLDER}/{number}-tables.json", tables)
        for name in _ARRAYS:
            save_array(writer, f"{number}-{name}", getattr(self, name) if tables else None)

    def updated(
        self, dropped: Collection[str], added: Sequence[Described]
    ) -> tuple[Self, Positions, Postings, Postings]:
        """Drop the tables of some named graphs, and add others.

        Return the new shard, each old column's number in it or -1, and the values that came
        and that went.
        """
        tables = [*self.tables, *(each.entry for each in added)]
        widths = np.array([len(table.columns) for table in tables], np.int64)
        kept = [n for n, t in enumerate(tables) if n >= len(self.tables) or t.graph not in dropped]
        kept.sort(key=lambda number: tables[number].iri)
        order = spans((np.cumsum(widths) - widths)[kept], widths[kept])
        moved = np.full(widths.sum(), -1)
        moved[order] = np.arange(len(order))
        old, new = np.split(moved, [len(self.records)])
        records = np.concatenate([self.records, *(each.records for each in added)])[order]
        values, came, went = _refile(
            self.values, old, [v for t in added for v in t.filed_values()], new
        )
        words, _, _ = _refile(self.words, old, [w for table in added for w in table.words], new)
        return (
            type(self)([tables[number] for number in kept], records, values, words),
            old,
            came,
            went,
        )


def _refile(
    postings: Postings, moved: Positions, added: list[Tokens], numbers: Positions
) -> tuple[Postings, Postings, Postings]:
    columns = moved[columns_of(postings)]
    kept = (postings & ~np.uint64(LOW) | columns.view(np.uint64))[columns >= 0]
    tokens, owners = flatten(added)
    came = np.sort(pack(tokens, numbers[owners]))
    # A stable sort merges two ascending runs in one pass.
    return np.sort(np.concatenate([kept, came]), kind="stable"), came, postings[columns < 0]


def load_array(view: View, name: str) -> NDArray[Any]:
    if not (path := view.file(f"{FOLDER}/{name}.npy")):
        raise FileNotFoundError(f"the index of columns lacks {name}.npy")
    return np.asarray(np.load(path, mmap_mode="r"))


def save_array(writer: Writer, name: str, array: NDArray[Any] | None) -> None:
    content = io.BytesIO()
    if array is not None:
        np.save(content, array, allow_pickle=False)
    writer.write_file(f"{FOLDER}/{name}.npy", content.getvalue() or None)
