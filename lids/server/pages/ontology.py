"""The reference of the ontology, made from its source."""

from collections import defaultdict
from functools import cache

from pyoxigraph import NamedNode, Store

from ...graph import View
from ...ontology import SOURCE
from ...ontology.terms import PREFIXES
from .reading import Facts, Given, Page, Reader
from .wording import short_name

_GROUPS = {
    "owl:Class": "Classes",
    "owl:ObjectProperty": "Object properties",
    "owl:DatatypeProperty": "Datatype properties",
    "owl:NamedIndividual": "Individuals",
}


def page(reader: Reader, given: Given) -> Page:
    groups, asked = _read_terms()
    reader.asked |= asked
    properties = defaultdict(list)
    for terms in groups.values():
        for term, facts in terms.items():
            for domain in facts["rdfs:domain"]:
                properties[domain].append(term)
    known = {term for terms in groups.values() for term in terms}
    return "ontology", {
        "groups": groups,
        "properties": properties,
        "known": known,
        "prefixes": PREFIXES,
    }


@cache
def _read_terms() -> tuple[dict[str, dict[str, Facts]], dict[str, None]]:
    store = Store()
    store.load(path=SOURCE, to_graph=NamedNode(PREFIXES["kglids"]))
    reader = Reader(View(store))
    groups: dict[str, dict[str, Facts]] = {title: {} for title in _GROUPS.values()}
    for row in reader.ask("pages/terms"):
        facts = groups[_GROUPS[short_name(row.kind)]].setdefault(row.term, defaultdict(list))
        facts[short_name(row.property)].append(row.value)
    return groups, reader.asked
