"""The pages. Each is made in a worker, from stored queries on the copy without sketches."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from ...errors import LidsError
from ..copies import Copy, view_of
from . import column, dataset, item, join, listings, notebook, ontology, search, table
from .reading import Given, Page, Reader, Shelf
from .rendering import render

PAGES: dict[str, Callable[[Reader, Given], Page]] = {
    "/": search.page,
    "/dataset": dataset.page,
    "/table": table.page,
    "/column": column.page,
    "/join": join.page,
    "/notebook": notebook.page,
    "/item": item.page,
    "/ontology": ontology.page,
}

# The likeliest first. A table's page is that of the longest table.
FIRST_VISITS: list[tuple[str, Given]] = [
    ("/", {}),
    *(("/", {"q": "table", "kind": kind}) for kind in listings.CONTENTS),
    ("/table", {}),
    ("/ontology", {}),
]


def reader_of(copy: Copy) -> Reader:
    return Reader(view_of(copy), _shelf(copy), _lasting())


def show(copy: Copy, graph: str, path: str, given: Given) -> str:
    reader = reader_of(copy)
    template, content = PAGES[path](reader, given)
    return render(template, graph=graph, asked=list(reader.asked), **content)


def prepare(copy: Copy, step: int) -> None:
    """Make one of the first visits ahead of time, so that no visitor waits for what it reads."""
    path, given = FIRST_VISITS[step]
    with suppress(LidsError):  # the page that needs it will say what is wrong
        if path == "/table":
            given = {"id": next((e.iri for e in reader_of(copy).keep(listings.tables)), "")}
        show(copy, "", path, given)
    if step == len(FIRST_VISITS) - 1:
        gc.unfreeze()
        gc.collect()  # the last shelf refers to itself, and holds the last store open
    gc.freeze()  # or now and then a page would wait for a walk over all the names


@lru_cache(maxsize=1)
def _shelf(copy: Copy) -> Shelf:
    return {}


@cache
def _lasting() -> dict[object, Any]:
    return {}
