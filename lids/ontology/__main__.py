"""Write the RDF/XML copy of the ontology, which Protégé and owlready2 load."""

from pyoxigraph import CanonicalizationAlgorithm, Dataset, RdfFormat, parse, serialize

from . import RDF_XML, SOURCE
from .terms import PREFIXES


def as_rdf_xml() -> bytes:
    """The same bytes for the same source, so that a stale copy shows."""
    quads = Dataset(parse(path=SOURCE))
    quads.canonicalize(CanonicalizationAlgorithm.RDFC_1_0)
    triples = sorted((quad.triple for quad in quads), key=str)
    return serialize(triples, format=RdfFormat.RDF_XML, prefixes=PREFIXES) or b""


if __name__ == "__main__":
    RDF_XML.write_bytes(as_rdf_xml())
