"""Check where features or joined rows may go, and write them and their SQL."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from ..errors import LidsError
from ..outputs import is_marked, make_folder, writing
from ..tables.writing import separator_for, write_table


def check_destinations(out: Path | None, sql: Path | None = None) -> None:
    """A file that is not as LiDS wrote it may be a source or a user's work."""
    if out:
        separator_for(out)
    if out and sql and os.path.realpath(out) == os.path.realpath(sql):
        raise LidsError("The features and the SQL need a file each.")
    for path in filter(None, (out, sql)):
        try:
            if path.exists() and not is_marked(path):
                raise LidsError(f"{path} is not as LiDS left it. Give another name, or delete it.")
        except OSError as error:
            raise LidsError(f"Cannot write {path}: {error.strerror}.") from error


def write_frame(frame: pd.DataFrame, out: Path, sources: Sequence[str | None]) -> None:
    write_table(pa.Table.from_pandas(frame, preserve_index=False), out, sources)


def write_sql(sql: str, out: Path, sources: Sequence[str | None]) -> None:
    make_folder(out.parent)
    with writing(out, sources) as draft:
        draft.write_text(sql, "utf-8")
