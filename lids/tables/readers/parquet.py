"""Parquet files, and folders of them that form one table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from ..location import Location
from .base import Batch, TableReader, rows_a_batch, unique_names

_BATCHES_A_PART = 2
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"

Piece = tuple[int, list[int] | None]  # a file's index, and some of its row groups or all


@dataclass(kw_only=True)
class ParquetReader(TableReader):
    files: list[Location]
    pieces: list[list[Piece]]
    folder: str  # what lies below it in a file's path may name partition values

    def parts(self) -> Sequence[list[Piece]]:
        return self.pieces

    def batches(
        self, part: list[Piece] | None = None, columns: Sequence[str] = ()
    ) -> Iterator[Batch]:
        for index, groups in part or [(index, None) for index in range(len(self.files))]:
            location = self.files[index]
            partition = _partition(str(location).removeprefix(self.folder))
            with location.on_disk() as path, pq.ParquetFile(path) as file:
                stored = file.schema_arrow.names
                names, _ = unique_names(stored)
                step, kept = rows_a_batch(len(names)), None
                # Arrow takes a dot in a name for a step into a nested column.
                if columns and names == stored and not any("." in name for name in names):
                    kept = names = [name for name in names if name in columns] or names[:1]
                for rows in file.iter_batches(step, groups, kept):
                    cells = {key: pa.repeat(value, len(rows)) for key, value in partition.items()}
                    cells |= dict(zip(names, rows.columns, strict=True))
                    yield Batch(len(rows), {k: v for k, v in cells.items() if not _is_index(k)})


def _is_index(name: str) -> bool:
    """pandas saves unnamed row labels under such a name; they are no column of the table."""
    return name.startswith("__index_level_")


def _partition(relative: str) -> dict[str, str]:
    pairs = (folder.partition("=") for folder in Path(relative).parts[:-1] if "=" in folder)
    return {key: "" if value == _HIVE_NULL else unquote(value) for key, _, value in pairs}


def open_parquet(location: Location, files: Sequence[Location] = ()) -> ParquetReader:
    """Open one file, or the `files` that make up the folder at `location`."""
    files = list(files) or [location]
    names: list[str] = []
    pieces: list[list[Piece]] = [[]]
    rows = 0
    for index, each in enumerate(files):
        with each.on_disk() as path, pq.ParquetFile(path) as file:
            names = names or file.schema_arrow.names
            sizes = [file.metadata.row_group(n).num_rows for n in range(file.num_row_groups)]
        for group, size in enumerate(sizes):
            if rows >= _BATCHES_A_PART * rows_a_batch(len(names)) and each.is_plain():
                pieces.append([])
                rows = 0
            if not pieces[-1] or pieces[-1][-1][0] != index:
                pieces[-1].append((index, []))
            pieces[-1][-1][1].append(group)  # type: ignore[union-attr]
            rows += size
    columns = [name for name in names if not _is_index(name)]
    return ParquetReader(columns=columns, files=files, pieces=pieces, folder=str(location))
