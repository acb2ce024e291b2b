"""Delta tables, as their log has them now: rows that were overwritten or deleted are gone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import pyarrow as pa

from ...errors import UnreadableFileError
from ..location import Location
from ..shards import DELTA_LOG
from ..sources import Place, Remote
from .arrow import regroup, to_common_type
from .base import Batch, TableReader, damaged, import_extra

# On one thread and with the files in order, the rows come in the same order each time.
_SESSION = {
    "datafusion.execution.target_partitions": "1",
    "datafusion.optimizer.repartition_file_scans": "false",
}


@dataclass(kw_only=True)
class DeltaReader(TableReader):
    folder: Place
    version: int

    def batches(self, part: None = None, columns: Sequence[str] = ()) -> Iterator[Batch]:
        with _open(self.folder, self.version) as table:
            for rows in regroup(pa.RecordBatchReader.from_stream(table.scan(None, None, _SESSION))):
                arrays = map(to_common_type, rows.columns)
                yield Batch(len(rows), dict(zip(self.columns, arrays, strict=True)))


@contextmanager
def _open(folder: Place, version: int | None = None) -> Iterator[Any]:
    deltalake = import_extra("deltalake", "delta")
    try:
        options = folder.delta_options() if isinstance(folder, Remote) else None
        yield deltalake.DeltaTable(str(folder), version, options)
    except deltalake.exceptions.DeltaError as error:
        raise damaged(error) from error


def open_delta(location: Location) -> DeltaReader:
    if location.members or location.file.is_file():
        raise UnreadableFileError(
            "a Delta or Iceberg table cannot be read in an archive; unpack it"
        )
    if not (location.file / DELTA_LOG).is_dir():
        raise UnreadableFileError("it is an Iceberg table, which LiDS does not read")
    folder = location.file.absolute()
    with _open(folder) as table:
        # A log may name any file or address, and reading a folder must not lead elsewhere.
        paths = pa.table(table.get_add_actions(flatten=True))["path"].to_pylist()
        if any(map(_leads_outside, paths)):
            raise UnreadableFileError("its log names files outside its folder")
        fields = table.schema().fields
        comments = {field.name: field.metadata.get("comment") for field in fields}
        return DeltaReader(
            columns=[field.name for field in fields],
            descriptions={name: str(text) for name, text in comments.items() if text},
            folder=folder,
            version=table.version(),
        )


def _leads_outside(path: str) -> bool:
    first, *_ = steps = unquote(path).split("/")
    return not first or ".." in steps or (":" in first and "=" not in first.partition(":")[0])
