"""Check where features and their SQL may go, and write the SQL."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import LidsError
from ..outputs import is_marked, make_folder, writing
from ..tables.writing import separator_for


def check_destinations(out: Path | None, sql: Path | None) -> None:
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


def write_sql(sql: str, out: Path, sources: Sequence[str | None]) -> None:
    make_folder(out.parent)
    with writing(out, sources) as draft:
        draft.write_text(sql, "utf-8")
