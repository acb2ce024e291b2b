"""Write features and their SQL to files."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..errors import LidsError
from ..outputs import is_marked, make_folder, writing
from ..spreadsheet import for_spreadsheet

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_destinations(out: Path | None, sql: Path | None) -> None:
    """A file that is not as LiDS wrote it may be a source or a user's work."""
    if out and out.suffix.lower() not in (*_SEPARATORS, ".parquet"):
        raise LidsError(f"Cannot tell how to write {out}; end it in .csv, .tsv or .parquet.")
    if out and sql and os.path.realpath(out) == os.path.realpath(sql):
        raise LidsError("The features and the SQL need a file each.")
    for path in filter(None, (out, sql)):
        try:
            if path.exists() and not is_marked(path):
                raise LidsError(f"{path} is not as LiDS left it. Give another name, or delete it.")
        except OSError as error:
            raise LidsError(f"Cannot write {path}: {error.strerror}.") from error


def write_features(frame: pd.DataFrame, out: Path, sources: Sequence[str | None]) -> None:
    make_folder(out.parent)
    with writing(out, sources) as draft:
        if separator := _SEPARATORS.get(out.suffix.lower()):
            texts = frame.select_dtypes(["object", "string"]).columns
            safe = frame.assign(**{name: frame[name].map(for_spreadsheet) for name in texts})
            safe.rename(columns=for_spreadsheet).to_csv(draft, sep=separator, index=False)
        else:
            frame.to_parquet(draft, index=False)


def write_sql(sql: str, out: Path, sources: Sequence[str | None]) -> None:
    make_folder(out.parent)
    with writing(out, sources) as draft:
        draft.write_text(sql, "utf-8")
