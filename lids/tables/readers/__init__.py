"""Find the tables in a file, whatever its format."""

import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError

from ...errors import UnreadableFileError
from ..failures import ARCHIVE_ERRORS, cause
from ..location import Location
from ..options import DETECT, TextOptions
from ..suffixes import (
    DATABASES,
    DOUBTFUL,
    JSON_LINES,
    PARQUET,
    PARQUET_MARK,
    SQLITE_MARK,
    WORKBOOK_MARKS,
    WORKBOOKS,
    partition_files,
)
from .base import ForeignKey, NotATableError, SplitError, TableReader
from .delimited import open_delimited
from .jsonlines import open_json_lines
from .sqlite import open_sqlite
from .workbook import open_workbook

__all__ = [
    "ForeignKey",
    "NotATableError",
    "SplitError",
    "TableReader",
    "open_tables",
    "wrap_library_errors",
]


def open_tables(
    source: Location | str | os.PathLike[str],
    files: Sequence[Location] = (),
    options: TextOptions = DETECT,
) -> list[TableReader]:
    """Return the tables of a file, or the one table of a partitioned Parquet folder.

    The first bytes decide the format before the name does, since files are often misnamed.
    """
    location = source if isinstance(source, Location) else Location(Path(source))
    with wrap_library_errors():
        if not files and not location.members and location.file.is_dir():
            files = [Location(path) for path in partition_files(location.file)]
            if not files:
                raise UnreadableFileError("it is a folder, and not one partitioned Parquet table")
        head = PARQUET_MARK if files else location.head(16)
        suffix = location.suffix
        is_doubtful = suffix in DOUBTFUL and not (options.sep or options.header)
        if head.startswith(PARQUET_MARK):
            from .parquet import open_parquet

            return [open_parquet(location, files)]
        if head.startswith(SQLITE_MARK):
            return open_sqlite(location)
        if head.startswith(WORKBOOK_MARKS) and not is_doubtful:
            return open_workbook(location, options)
        if head and suffix in PARQUET | DATABASES | (WORKBOOKS - {".xls"}):
            refusal = NotATableError if is_doubtful else UnreadableFileError
            raise refusal(f"its content is not that of a {suffix} file")
        if suffix in JSON_LINES or (is_doubtful and head.startswith(b'{"')):
            return [open_json_lines(location, options, is_doubtful=is_doubtful)]
        return [open_delimited(location, options, is_doubtful=is_doubtful)]


@contextmanager
def wrap_library_errors() -> Iterator[None]:
    """Turn the complaints of the format libraries into a cause that a user can read."""
    try:
        yield
    except ARCHIVE_ERRORS as error:
        raise UnreadableFileError(cause(error)) from error
    except NotImplementedError as error:
        raise UnreadableFileError(f"it uses a feature that cannot be read: {error}") from error
    except (CalamineError, sqlite3.Error, pa.ArrowException) as error:
        raise UnreadableFileError(_damage(error)) from error
    except OSError as error:
        if error.errno:
            raise  # the file system's fault, which may pass
        raise UnreadableFileError(_damage(error)) from error


def _damage(error: Exception) -> str:
    """A library's message may go on to quote the content, which must not be stored."""
    unquoted = re.sub(r"(?s)['\"].*['\"]", "…", str(error))
    return f"it is damaged: {unquoted.strip(' .')[:160]}"
