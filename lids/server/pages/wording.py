"""How shares, names and addresses are written on the pages."""

from urllib.parse import quote, unquote_plus, urlencode

from ...ontology.iris import RESOURCE
from ...ontology.terms import PREFIXES

_LONGEST_FIRST = sorted(PREFIXES.items(), key=lambda prefix: -len(prefix[1]))
_OWN_TERMS = ("kglids:", "data:", "pipeline:", "schema:", "dcat:", "dcterms:", "prov:")


def short_name(iri: str) -> str:
    if iri.startswith(RESOURCE):
        return unquote_plus(iri.removeprefix(RESOURCE))
    for prefix, namespace in _LONGEST_FIRST:
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return iri


def id_of(iri: str) -> str:
    return iri.removeprefix(RESOURCE)


def address(iri: str, kind: str = "item", **more: object) -> str:
    given = urlencode({"id": id_of(iri), **more}, safe="/@", quote_via=quote)
    return f"/{kind}?{given}"


def link_of(iri: str) -> str | None:
    """Only the graph's own things are linked, so that no value can lead a visitor elsewhere."""
    if iri.startswith(RESOURCE):
        return address(iri)
    return f"/ontology#{name}" if (name := short_name(iri)).startswith(_OWN_TERMS) else None


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
