"""The namespaces. `DATA.hasMinValue` is the term `data:hasMinValue`."""

from pyoxigraph import NamedNode

PREFIXES = {
    "kglids": "http://kglids.org/ontology/",
    "data": "http://kglids.org/ontology/data/",
    "pipeline": "http://kglids.org/ontology/pipeline/",
    "schema": "http://schema.org/",
    "dcat": "http://www.w3.org/ns/dcat#",
    "dcterms": "http://purl.org/dc/terms/",
    "prov": "http://www.w3.org/ns/prov#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}


class Namespace:
    def __init__(self, prefix: str) -> None:
        self._base = PREFIXES[prefix]

    def __getattr__(self, name: str) -> NamedNode:
        if name.startswith("_"):
            raise AttributeError(name)
        term = self.__dict__[name] = NamedNode(self._base + name)
        return term


KGLIDS = Namespace("kglids")
DATA = Namespace("data")
PIPELINE = Namespace("pipeline")
SCHEMA = Namespace("schema")
DCAT = Namespace("dcat")
DCTERMS = Namespace("dcterms")
PROV = Namespace("prov")
OWL = Namespace("owl")
RDF = Namespace("rdf")
RDFS = Namespace("rdfs")
XSD = Namespace("xsd")

# Hashes of cells can be guessed, so these stay out of the endpoint and of all exports but a backup.
SKETCHES = frozenset({DATA.hasSketch, DATA.hasValueSketch, DATA.hasWordSketch})
VECTORS = frozenset({DATA.hasVector, DATA.hasEmbedding, DATA.hasLabelEmbedding})
