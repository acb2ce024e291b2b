"""The page of anything in the graph, to which the results of queries lead."""

from ...ontology import iris
from ...ontology.terms import KGLIDS, RDF
from . import dataset, notebook, table
from .editor import to_cell
from .reading import Given, Page, Reader, item_of, not_found

_OWN_PAGES = {
    KGLIDS.Dataset: dataset.page,
    KGLIDS.Table: table.page,
    KGLIDS.Pipeline: notebook.page,
}


def page(reader: Reader, given: Given) -> Page:
    item = item_of(given)
    if reader.store.contains_named_graph(item) and not reader.terms("pages/facts", item=item):
        item = iris.aside(item, "file")  # the graph of a database's file is no thing of its own
    facts, mentions = (reader.terms(f"pages/{name}", item=item) for name in ("facts", "mentions"))
    for said, value in facts:
        if said == RDF.type and value in _OWN_PAGES:
            return _OWN_PAGES[value](reader, given)
    if not (facts or mentions):
        raise not_found()
    return "item", {
        "iri": item.value,
        "facts": [[*map(to_cell, row)] for row in facts],
        "mentions": [[*map(to_cell, row)] for row in mentions],
    }
