"""Find the tables in a file, whatever its format."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError

from ...errors import UnreadableFileError
from ..failures import ARCHIVE_ERRORS, cause
from ..location import Location
from ..options import DETECT, TextOptions
from ..shards import logged_folder, table_files
from ..sources import Remote
from ..startup import start_arrow
from ..suffixes import (
    BINARY_TABLES,
    DOUBTFUL,
    JSON_LINES,
    MARK_BYTES,
    TABLES,
    format_by_mark,
)
from .arff import is_arff, open_arff
from .base import ForeignKey, NotATableError, SplitError, TableReader, damaged
from .json_tables import is_json, open_json
from .sharded import join_shards
from .text import open_text, without_mark
from .text_tables import open_text_tables

__all__ = [
    "ForeignKey",
    "NotATableError",
    "SplitError",
    "TableReader",
    "open_tables",
    "wrap_library_errors",
]

# Each binary format's module has `open_<format>(location, options)`, and loads only when needed.
_MODULES = {
    "parquet": "parquet",
    "arrow": "arrow",
    "orc": "arrow",
    "workbook": "workbook",
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    **dict.fromkeys(("dta", "sav", "por", "sas7bdat", "xpt"), "statistical"),
}
# These have no mark that text could not start with, and nor has Stata before version 13.
_UNMARKED = {".dta": "dta", ".por": "por", ".orc": "orc"}
_TEXT_HEAD_BYTES = 1 << 16


def open_tables(
    source: Location | str | os.PathLike[str],
    files: Sequence[Location] = (),
    options: TextOptions = DETECT,
    *,
    is_named: bool = False,
) -> list[TableReader]:
    """Return the tables of a file, or of a folder of shards, which are its `files`.

    The first bytes decide the format before the name does, since files are often misnamed.
    Unless it `is_named` by the user, a file with an unknown suffix has to look like a table.
    """
    location = source if isinstance(source, Location) else Location(Path(source))
    if isinstance(location.file, Remote) or files:
        start_arrow(needs_pandas=True)
    if isinstance(location.file, Remote) and (tables := location.file.tables()) is not None:
        return tables
    with wrap_library_errors():
        if not files and not location.members and location.file.is_dir():
            files = [Location(path) for path in table_files(location.file)]
            if not files:
                raise UnreadableFileError("it is a folder, and not one table in several files")
        if any(logged_folder(Path(str(file)).parts) for file in files):
            from .delta import open_delta

            return [open_delta(location)]
        if files:
            return join_shards(location, {f: _open_file(f, options, False) for f in files})
        suffix = location.suffix
        is_doubtful = suffix in DOUBTFUL or not (is_named or suffix in TABLES)
        is_doubtful &= not (options.sep or options.header)
        try:
            return _open_file(location, options, is_doubtful)
        except NotATableError as error:
            if is_doubtful:
                raise
            raise UnreadableFileError(str(error)) from None


def _open_file(location: Location, options: TextOptions, is_doubtful: bool) -> list[TableReader]:
    head, suffix = location.head(MARK_BYTES), location.suffix
    name = format_by_mark(head) or _UNMARKED.get(suffix)
    if name == "workbook" and is_doubtful:
        raise NotATableError("it is an archive or a document")
    start_arrow(needs_pandas=name is not None)
    if name and head:
        module = import_module(f".{_MODULES[name]}", __name__)
        return getattr(module, f"open_{name}")(location, options)
    # Programs that export "to Excel" often write text.
    if head and suffix in BINARY_TABLES - {".xls"}:
        raise NotATableError(f"its content is not that of a {suffix} file")
    file = open_text(location, options.encoding, options.sep)
    start = without_mark(file.head(_TEXT_HEAD_BYTES)[0])
    if suffix == ".arff" or is_arff(start):
        return [open_arff(file)]
    if suffix in JSON_LINES or (not options.sep and (suffix == ".json" or is_json(start))):
        return open_json(file, options, is_doubtful=is_doubtful)
    return open_text_tables(file, options, is_doubtful=is_doubtful)


@contextmanager
def wrap_library_errors() -> Iterator[None]:
    """Turn the complaints of the format libraries into a cause that a user can read."""
    try:
        yield
    except ARCHIVE_ERRORS as error:
        raise UnreadableFileError(cause(error)) from error
    except NotImplementedError as error:
        raise UnreadableFileError(f"it uses a feature that cannot be read: {error}") from error
    except (CalamineError, sqlite3.Error, pa.ArrowException, UnicodeError) as error:
        raise damaged(error) from error
    except OSError as error:
        if error.errno:
            raise  # the file system's fault, which may pass
        raise damaged(error) from error
