"""The index of all columns, which the linker keeps and searches read.

It is made from the graph alone. Columns are numbered by shard, table IRI and position, so their
order does not depend on when they arrived.
"""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ... import queries
from ...graph import View, Writer
from .forest import PLANES, Vectors, sort_trees
from .postings import Positions, Postings, Tokens, columns_of, find, tokens_of
from .records import IN_NAME, Described, read_tables
from .shard import FOLDER, Shard

# Raise it when the files or the links would now come out differently, and all is linked again.
_VERSION = 6
_SHARDS = 16
_MANIFEST = f"{FOLDER}/manifest.json"


class Manifest(msgspec.Struct, frozen=True):
    version: int = _VERSION
    models: list[str] = []
    stamps: dict[str, str] = {}  # of each named graph that has been read


@dataclass(frozen=True)
class Change:
    moved: Positions  # each earlier column's number now, or -1
    came: Postings  # the values of the new columns
    went: Postings  # those of the columns that have gone, under their earlier numbers


class Index:
    def __init__(self, manifest: Manifest, shards: Sequence[Shard]) -> None:
        self.manifest, self.shards = manifest, shards
        self.tables = [table for shard in shards for table in shard.tables]
        self.widths = np.array([len(table.columns) for table in self.tables], np.int64)
        self.starts = np.cumsum(self.widths) - self.widths
        self.table_of = np.repeat(np.arange(len(self.tables)), self.widths)
        self._firsts = np.cumsum([0, *(len(shard.records) for shard in shards)])
        self._fields: dict[str, NDArray[Any]] = {}

    @classmethod
    def load(cls, view: View) -> Self:
        """Return the stored index, or an empty one if other models or another release made it."""
        models = [version for (version,) in queries.run(view, "discovery/model_versions")]
        if path := view.file(_MANIFEST):
            manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
            if (manifest.version, manifest.models) == (_VERSION, models):
                return cls(manifest, [Shard.load(view, number) for number in range(_SHARDS)])
        return cls(Manifest(models=models), [Shard()] * _SHARDS)

    @classmethod
    def of(cls, tables: Sequence[Described]) -> Self:
        """Index tables that are in no graph. They are numbered in the order of their IRIs."""
        return cls(Manifest(), [Shard().updated((), tables)[0]])

    def save(self, writer: Writer, before: "Index") -> None:
        for number, shard in enumerate(self.shards):
            if shard is not before.shards[number] or not before.manifest.stamps:
                shard.save(writer, number)
        writer.write_file(_MANIFEST, msgspec.json.encode(self.manifest))

    def updated(
        self, view: View, stamps: Mapping[str, str], on_read: Callable[[], object] = lambda: None
    ) -> tuple["Index", Change]:
        """Return the index of the named graphs in `stamps`, reading only those that changed."""
        seen, models = self.manifest.stamps, self.manifest.models
        changed: list[set[str]] = [set() for _ in self.shards]
        for graph, _ in seen.items() ^ stamps.items():
            changed[zlib.crc32(graph.encode()) % _SHARDS].add(graph)
        shards, moves, first = [], [], 0
        came, went = [np.zeros(0, np.uint64)], [np.zeros(0, np.uint64)]
        for shard, graphs, earlier in zip(self.shards, changed, self._firsts, strict=False):
            moved = np.arange(len(shard.records))
            if graphs:
                added = []
                for graph in graphs & stamps.keys():
                    added += read_tables(view, graph, models)
                    on_read()
                shard, moved, new, old = shard.updated(graphs, added)
                if len(self):  # in a first index all is new, and no copy need say so
                    came.append(new + first)
                    went.append(old + int(earlier))
            shards.append(shard)
            moves.append(np.where(moved < 0, -1, moved + first))
            first += len(shard.records)
        index = Index(Manifest(models=models, stamps=dict(stamps)), shards)
        return index, Change(*map(np.concatenate, (moves, came, went)))

    def __len__(self) -> int:
        return len(self.table_of)

    def __getitem__(self, field: str) -> NDArray[Any]:
        """Return one field of every column's record."""
        if field not in self._fields:
            self._fields[field] = np.concatenate([shard.records[field] for shard in self.shards])
        return self._fields[field]

    def fields(self, columns: Positions) -> Callable[[str], NDArray[Any]]:
        return lambda field: self[field][columns]

    @cached_property
    def names(self) -> list[str]:
        return [name for table in self.tables for name in table.columns]

    def vectors(self, kind: str) -> Vectors:
        groups = self[f"{kind}_codes"][:, 0] >> PLANES
        return Vectors(self[kind], self[f"{kind}_length"], groups, self.table_of, self.trees(kind))

    def trees(self, kind: str) -> list[Positions]:
        return sort_trees(*(self[f"{kind}_{part}"] for part in ("length", "digest", "codes")))

    def all_words(self) -> tuple[Tokens, Positions]:
        """Return every word's token, ascending, beside a column that holds it."""
        parts = zip(self.shards, self._firsts.tolist(), strict=False)
        postings = np.sort(np.concatenate([shard.words + first for shard, first in parts]))
        return tokens_of(postings), columns_of(postings)

    def count_cell_words(self) -> Positions:
        """Return how many words of its cells each column has filed."""
        first_name = np.uint64(IN_NAME << 62)
        counts = [
            np.bincount(
                columns_of(s.words[: s.words.searchsorted(first_name)]), None, len(s.records)
            )
            for s in self.shards
        ]
        return np.concatenate(counts)

    def find(self, kind: Literal["values", "words"], tokens: Tokens) -> tuple[Positions, Positions]:
        """Return each match as the place of its token in `tokens`, and a column that holds it."""
        found = [find(getattr(shard, kind), tokens) for shard in self.shards]
        columns = [each + first for (_, each), first in zip(found, self._firsts, strict=False)]
        return np.concatenate([places for places, _ in found]), np.concatenate(columns)
