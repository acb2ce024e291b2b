"""The triples that name a thing."""

from pyoxigraph import Literal, NamedNode

from ..ontology.terms import RDFS, SCHEMA
from ..ontology.triples import Triples, storable
from ..tables.words import split_words


def add_named(
    triples: Triples, node: NamedNode, kind: NamedNode, name: str, label: str | None = None
) -> None:
    """Give a thing its class, its exact name, and a label of the words in `label` or the name."""
    triples.add_type(node, kind)
    triples.add(node, SCHEMA.name, name)
    words = " ".join(split_words(storable(label or name)))
    triples.add(node, RDFS.label, Literal(words or storable(name), language="en"))
