"""The page of anything in the graph, to which the results of queries lead."""

from ...ontology.terms import KGLIDS, PIPELINE, RDF
from . import column, dataset, lineage, notebook, table
from .editor import to_cell
from .reading import Given, Page, Pager, Reader, Row, item_of, not_found

_OWN_PAGES = {
    KGLIDS.Dataset: dataset.page,
    KGLIDS.Table: table.page,
    KGLIDS.Column: column.page,
    KGLIDS.Pipeline: notebook.page,
}
_PER_PAGE = 100
_LISTS = {
    "mentions": ("What points to it", ["Subject", "Property"]),
    "contents": ("The triples of this named graph", ["Subject", "Property", "Value"]),
}


def page(reader: Reader, given: Given) -> Page:
    item = item_of(given)
    facts = reader.terms("pages/facts", item=item)
    kinds = [value for said, value in facts if said == RDF.type]
    if "triples" not in given and (own := [kind for kind in kinds if kind in _OWN_PAGES]):
        return _OWN_PAGES[own[0]](reader, given)
    lists = []
    for name, (title, columns) in _LISTS.items():
        pager = Pager(given if given.get("list", "mentions") == name else {}, _PER_PAGE)
        ((pager.total,),) = (vars(r).values() for r in reader.ask(f"pages/count_{name}", item=item))
        if pager.total:
            rows = reader.terms(
                f"pages/{name}", item=item, size=_PER_PAGE, start=pager.window.start
            )
            cells = [[*map(to_cell, row)] for row in rows]
            lists.append(Row(name=name, title=title, columns=columns, rows=cells, pager=pager))
    if not (facts or lists or reader.store.contains_named_graph(item)):
        raise not_found()
    is_table = PIPELINE.CodeTable in kinds
    names = [value.value for said, value in facts if said == PIPELINE.hasTableName]
    return "item", {
        "iri": item.value,
        "kind": "Table that exists only in code" if is_table else "Resource",
        "name": names[0] if names else None,
        "owners": reader.ask("pages/owners", item=item),
        "is_statement": KGLIDS.Statement in kinds,
        "sources": lineage.sources(reader, [item.value]) if is_table else [],
        "uses": lineage.uses(reader, item.value) if is_table else [],
        "facts": [[*map(to_cell, row)] for row in facts],
        "lists": lists,
    }
