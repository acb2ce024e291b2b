"""Recognise the files that LiDS wrote, which an ingest passes over."""

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from ..errors import LidsError
from ..outputs import (
    EXPLORATION_DIGEST,
    EXPLORATION_SUFFIXES,
    MARK_BYTES,
    digest_cells,
    is_mark_of,
    mark_name,
)
from ..tables.failures import ARCHIVE_ERRORS
from ..tables.location import Location, is_within
from ..tables.sources import Place
from .scan import Entry

OUTPUT, EXPLORATION = "LiDS wrote it; name it to have it read", "it is an exploration's file"
_LARGEST_RECORD_BYTES = 64 << 20
_RECORD_START = b'{\n "table": '  # which spares parsing any other JSON file
_HEADING = b'"# A first look at '  # the notebook's, for when the record has been deleted
# Missing, damaged or of another shape: then the file is not known to be LiDS's.
_NO_EVIDENCE = (OSError, LidsError, LookupError, ValueError, TypeError, RuntimeError)


def why_own(location: Location) -> str | None:
    """Say what shows a file to be LiDS's own, if anything does."""
    if location.is_in_database:
        return None
    with suppress(*_NO_EVIDENCE, *ARCHIVE_ERRORS):
        mark = _beside(location, mark_name(location.name)).head(MARK_BYTES)
        with location.open() if location.members else location.file.open("rb") as content:
            if is_mark_of(mark, content):
                return OUTPUT
    for suffix in EXPLORATION_SUFFIXES:
        stem = location.name.removesuffix(f".{suffix}")
        if stem != location.name and _is_explored(location, stem, suffix):
            return EXPLORATION
    return None


def asked_for(folder: Place, entries: Iterable[Entry], known: Collection[str]) -> list[str]:
    """To name a folder of nothing but outputs, such as repaired tables, is to name each of them."""
    if any(is_within(path, str(folder)) for path in known):
        return []  # where sources have been, they may be again
    paths = []
    for location in (entry.location for entry in entries if entry.kind == "tables"):
        if is_within(str(location), str(folder)):
            if location.file.parent != folder or why_own(location) != OUTPUT:
                return []
            paths.append(str(location))
    return paths


def _is_explored(location: Location, stem: str, suffix: str) -> bool:
    """Every release has written a record with a digest of the notebook, and the rows beside it."""
    record, notebook = (_beside(location, f"{stem}.{each}") for each in ("json", "ipynb"))
    with suppress(*_NO_EVIDENCE, *ARCHIVE_ERRORS):
        if record.head(len(_RECORD_START)) == _RECORD_START:
            digest = json.loads(record.read(_LARGEST_RECORD_BYTES))[EXPLORATION_DIGEST]
            if suffix != "ipynb":
                return True
            # A notebook that has been edited is the user's work.
            cells = json.loads(notebook.read(_LARGEST_RECORD_BYTES))["cells"]
            return bool(digest == digest_cells(cells))
    with suppress(*_NO_EVIDENCE, *ARCHIVE_ERRORS):
        return suffix == "data.parquet" and _HEADING in notebook.read(_LARGEST_RECORD_BYTES)
    return False


def _beside(location: Location, name: str) -> Location:
    if not location.members:
        return Location(location.file.with_name(name))
    return location.archive.inside(str(PurePosixPath(location.members[-1]).with_name(name)))
