"""The pages. Each is made in a worker, from stored queries on the copy without sketches."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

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


def reader_of(copy: Copy) -> Reader:
    return Reader(view_of(copy), _shelf(copy))


def show(copy: Copy, graph: str, path: str, given: Given) -> str:
    reader = reader_of(copy)
    template, content = PAGES[path](reader, given)
    return render(template, graph=graph, asked=list(reader.asked), **content)


def prepare(copy: Copy) -> None:
    """Do ahead of time what the first visit of each kind of page would wait for."""
    _shelf(copy)
    gc.unfreeze()
    gc.collect()  # the last shelf refers to itself, and holds the last store open
    with suppress(LidsError):  # the page that needs it will say what is wrong
        show(copy, "", "/", {"q": "table"})
        for path in ("/", "/ontology"):
            show(copy, "", path, {})
        for entry in reader_of(copy).keep(listings.tables)[:1]:
            show(copy, "", "/table", {"id": entry.iri})
    gc.freeze()  # or now and then a page would wait for a walk over all the names


@lru_cache(maxsize=1)
def _shelf(copy: Copy) -> Shelf:
    return {}
