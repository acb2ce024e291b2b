"""One table that lies in many files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from ..location import Location
from ..shards import split_of
from .base import Batch, TableReader

_PART_BYTES = 16 << 20  # small files are read together, up to about this size
_HIVE_NULLS = ("__HIVE_DEFAULT_PARTITION__", "NULL")

Piece = tuple[int, Any]  # a shard's index, and one of its parts


@dataclass(frozen=True)
class Shard:
    table: TableReader
    partition: dict[str, str]  # the values that the names of its folders give
    size: int


@dataclass(kw_only=True)
class ShardedReader(TableReader):
    shards: list[Shard]

    def parts(self) -> Sequence[list[Piece]]:
        parts: list[list[Piece]] = [[]]
        size = 0.0
        for index, shard in enumerate(self.shards):
            for part in (own := shard.table.parts()):
                if size >= _PART_BYTES or (len(own) > 1 and parts[-1]):
                    parts.append([])
                    size = 0
                parts[-1].append((index, part))
                size += shard.size / len(own)
        return parts

    def batches(
        self, part: list[Piece] | None = None, columns: Sequence[str] = ()
    ) -> Iterator[Batch]:
        for index, own in part or [(index, None) for index in range(len(self.shards))]:
            shard = self.shards[index]
            for batch in shard.table.batches(own, columns):
                cells = {key: pa.repeat(text, batch.rows) for key, text in shard.partition.items()}
                yield replace(batch, columns=cells | dict(batch.columns))


def join_shards(
    folder: Location, files: Mapping[Location, Sequence[TableReader]]
) -> list[TableReader]:
    """Return the table of a folder's files, or one for each split, such as `train` and `test`."""
    splits = defaultdict[str | None, list[Shard]](list)
    for file, tables in files.items():
        relative = Path(str(file).removeprefix(str(folder.file.absolute())))
        pairs = (name.partition("=") for name in relative.parts[:-1] if "=" in name)
        partition = {key: "" if text in _HIVE_NULLS else unquote(text) for key, _, text in pairs}
        size = file.stored_bytes // len(files) if file.members else file.stored_bytes
        for table in tables:
            split = split_of(file.name)
            if splits[split] and not partition and not _may_continue(splits[split][0].table, table):
                split = file.stem
            splits[split].append(Shard(table, partition, size))
    return [
        ShardedReader(
            columns=list(dict.fromkeys(name for each in shards for name in each.table.columns)),
            member=split or (folder.stem if len(splits) > 1 else None),
            separator=shards[0].table.separator,
            warnings=list(dict.fromkeys(text for each in shards for text in each.table.warnings)),
            shards=shards,
        )
        for split, shards in splits.items()
    ]


def _may_continue(first: TableReader, other: TableReader) -> bool:
    """A later shard may add columns or lack some. One that does both is another table."""
    return set(first.columns) <= set(other.columns) or set(other.columns) <= set(first.columns)
