"""The media types of results, and the choice among them by an Accept header."""

import re
from functools import lru_cache

from pyoxigraph import QueryResultsFormat, RdfFormat

# The first of each is the default, and the order settles ties.
FOR_ROWS = {
    "application/sparql-results+json": QueryResultsFormat.JSON,
    "application/sparql-results+xml": QueryResultsFormat.XML,
    "text/csv": QueryResultsFormat.CSV,
    "text/tab-separated-values": QueryResultsFormat.TSV,
    "application/json": QueryResultsFormat.JSON,
    "application/xml": QueryResultsFormat.XML,
    "text/xml": QueryResultsFormat.XML,
}
FOR_TRIPLES = {
    "text/turtle": RdfFormat.TURTLE,
    "application/n-triples": RdfFormat.N_TRIPLES,
    "application/rdf+xml": RdfFormat.RDF_XML,
    "application/ld+json": RdfFormat.JSON_LD,
    "application/n-quads": RdfFormat.N_QUADS,
    "application/trig": RdfFormat.TRIG,
    "text/n3": RdfFormat.N3,
    "application/x-turtle": RdfFormat.TURTLE,
    "text/plain": RdfFormat.N_TRIPLES,
    "application/json": RdfFormat.JSON_LD,
    "application/xml": RdfFormat.RDF_XML,
    "text/xml": RdfFormat.RDF_XML,
}

_QUALITY = re.compile(r";\s*q\s*=\s*(\d+\.?\d*|\.\d+)")


@lru_cache(maxsize=32)
def negotiate(accept: str, *offers: str) -> str | None:
    """Return the offer that the client likes best; a named type outranks a wildcard."""
    wishes = {
        wish.partition(";")[0].strip(): float(found[1]) if (found := _QUALITY.search(wish)) else 1
        for wish in (accept.lower().strip() or "*/*").split(",")
    }
    best, chosen = (0.0, 0), None
    for offer in offers:
        for vagueness, wish in enumerate((offer, f"{offer.partition('/')[0]}/*", "*/*")):
            if wish in wishes:
                if (rank := (wishes[wish], -vagueness)) > best:
                    best, chosen = rank, offer
                break
    return chosen
