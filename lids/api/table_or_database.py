"""For the calls that take either one table or a whole database."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from ..catalog.resolve import OpenTable, open_table
from ..catalog.settings import Settings
from ..catalog.stored import find_table
from ..errors import LidsError, LidsWarning, UnknownTableError, UnreadableFileError
from ..graph import graph_names
from ..ingest.migrations import open_graph
from ..sind.database import is_graph
from ..tables.opening import is_path, is_remote, open_reader
from ..tables.options import DETECT, ReadOptions
from ..tables.sources import to_place
from .sind import DatabaseOptions

_ABOUT_STRAYS = "(?s).*(counted as missing|mixed with other text)"


def is_database(source: Any, reading: ReadOptions) -> bool:
    """Whether it is a graph or its name, a folder of tables, or a file of several."""
    if is_graph(source):
        return True
    if not is_path(source) or reading.get("member"):
        return False
    path = os.path.expanduser(source)  # noqa: PTH111 - these never raise
    if not os.path.exists(path) and os.fspath(source) in graph_names():  # noqa: PTH110
        return True
    if os.path.isfile(path) and Path(path).suffix.lower() in (".csv", ".tsv", ".parquet"):  # noqa: PTH113
        return False
    try:
        open_reader(source, None, DETECT.updated(reading))
    except UnknownTableError:
        return True
    except UnreadableFileError:
        if is_remote(source) and to_place(source).is_dir():
            return True
        if os.path.isdir(path) or path.lower().endswith(".zip"):  # noqa: PTH112
            return True
        raise
    return False


def open_one_table(source: Any, graph: str | None, options: DatabaseOptions) -> OpenTable:
    if options.get("dataset") is not None:
        raise LidsError("`dataset` picks a database out of a graph, and this is one table.")
    reading, models = only_reading(options), options.get("models")
    settings = Settings(models=None if models is None else str(Path(models).expanduser()))
    if graph is None:
        return open_table(source, None, settings, **reading)
    if not is_path(source):
        raise LidsError("A frame is in no graph; give a table's path or name with `graph`.")
    view = open_graph(graph).view()
    find_table(view, source, reading.get("member"))  # one that it lacks is a mistake here
    return open_table(source, view, settings, **reading)


def only_reading(options: DatabaseOptions) -> ReadOptions:
    if unknown := options.keys() - DatabaseOptions.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}.")
    return cast(ReadOptions, {k: v for k, v in options.items() if k in ReadOptions.__annotations__})


@contextmanager
def ignoring_stray_cells() -> Iterator[None]:
    """Silence the warnings about cells that do not fit their column: a check says it better."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _ABOUT_STRAYS, LidsWarning)
        yield
