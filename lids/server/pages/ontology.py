"""The reference of the ontology, made from its source, with what each term finds in the graph."""

from collections import defaultdict
from functools import cache

from pyoxigraph import NamedNode

from ... import queries
from ...graph import View
from ...ontology.terms import PREFIXES, SKETCHES
from ...queries.entailment import ontology_view, premises
from .reading import Facts, Given, Page, Reader, Row
from .wording import short_name

MOST_COUNTED = 1000  # to count all would mean reading the whole graph
_GROUPS = {
    "owl:Class": "Classes",
    "owl:ObjectProperty": "Object properties",
    "owl:DatatypeProperty": "Datatype properties",
    "owl:NamedIndividual": "Individuals",
}


def page(reader: Reader, given: Given) -> Page:
    groups, asked = read_terms()
    reader.asked |= asked
    properties = defaultdict(list)
    for terms in groups.values():
        for term, facts in terms.items():
            for domain in facts["rdfs:domain"]:
                properties[domain].append(term)
    return "ontology", {
        "groups": groups,
        "properties": properties,
        "uses": reader.keep(_uses),
        "most": MOST_COUNTED,
        "prefixes": PREFIXES,
    }


@cache
def read_terms() -> tuple[dict[str, dict[str, Facts]], dict[str, None]]:
    """Return the terms of each group, and the query that read them."""
    reader = Reader(ontology_view())
    groups: dict[str, dict[str, Facts]] = {title: {} for title in _GROUPS.values()}
    for row in reader.ask("pages/terms"):
        facts = groups[_GROUPS[short_name(row.kind)]].setdefault(row.term, defaultdict(list))
        facts[short_name(row.property)].append(row.value)
    return groups, reader.asked


def _uses(reader: Reader) -> dict[str, Row]:
    """Count what each term's query would find, without making the copy that it runs on."""
    view, uses = View(reader.store), {}
    for title, terms in read_terms()[0].items():
        shape = {"Classes": "class", "Individuals": "individual"}.get(title, "property")
        for term in terms:
            node, narrower = NamedNode(term), premises().get(term, {})
            ((count,),) = queries.run(
                view,
                f"pages/count_{shape}",
                terms=[node, *narrower.get("classes", ()), *narrower.get("properties", ())],
                pointers=narrower.get("pointers", ()),
                most=MOST_COUNTED + 1,
            )
            query = queries.text(f"pages/list_{shape}", term=node)
            uses[term] = Row(count=None if node in SKETCHES else count, query=query)
    return uses
