"""The page of a notebook: how its data flows from the tables to the models, and its code."""

from collections import defaultdict

from ...ontology.terms import KGLIDS
from . import lineage
from .flow_diagram import draw_flow
from .reading import Given, Page, Reader, item_of
from .steps import read_steps, statement_number

_MOST_LISTED = 3000


def page(reader: Reader, given: Given) -> Page:
    notebook = item_of(given)
    facts = reader.facts(notebook, KGLIDS.Pipeline)
    statements = sorted(
        (statement_number(row.iri), (row.leading or "") + row.text)
        for row in reader.ask("pages/statements", notebook=notebook)
    )
    sources = defaultdict[int, list[int]](list)
    for flow in reader.ask("pages/flows", notebook=notebook):
        sources[statement_number(flow.target)].append(statement_number(flow.source))
    steps = read_steps(reader, notebook, sources)
    written = (row.table for row in reader.ask("pages/written", notebook=notebook))
    return "notebook", {
        "iri": notebook.value,
        "facts": facts,
        "homes": reader.ask("pages/homes", item=notebook),
        "count": len(statements),
        "statements": statements[:_MOST_LISTED],
        "sources": sources,
        "steps": steps,
        "flows": [flow for flow in lineage.sources(reader, written) if flow.code == notebook.value],
        "diagram": draw_flow(steps, sources) if steps else None,
    }
