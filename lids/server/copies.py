"""The store that is served: a copy of a snapshot from which the sketches were removed.

A guess at a cell can be checked against a sketch, and no filter on queries or results would hold
against all of SPARQL. The copy links to the snapshot's files, so it costs only the removals.
"""

import shutil
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

from pyoxigraph import Store

from .. import queries
from ..graph import View
from ..ontology.terms import SKETCHES
from .limits import RefusedError


@dataclass(frozen=True)
class Copy:
    store: str
    snapshot: str


def link_store(source: Path, target: Path) -> None:
    target.mkdir(parents=True)
    for file in source.iterdir():
        # RocksDB never changes a table file, and at most deletes the link to one.
        if file.suffix == ".sst":
            (target / file.name).symlink_to(file.resolve())
        elif file.is_file():
            shutil.copyfile(file, target / file.name)


def make(copy: Copy) -> None:
    try:
        link_store(Path(copy.snapshot, "store"), Path(copy.store))
        store = Store(copy.store)
        for sketch in SKETCHES:
            store.update(queries.text("pages/withhold", property=sketch))
        store.flush()
    except (OSError, RuntimeError) as error:
        raise RefusedError(
            HTTPStatus.SERVICE_UNAVAILABLE,
            f"The graph could not be prepared for serving, in {Path(copy.store).parent}: {error}",
        ) from None


@lru_cache(maxsize=1)
def view_of(copy: Copy) -> View:
    return View(Store.read_only(copy.store), Path(copy.snapshot))
