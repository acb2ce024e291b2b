import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import rdflib
from pyoxigraph import RdfFormat, serialize
from rdflib import OWL, RDF, RDFS

import lids
from lids import ontology
from lids.ontology.__main__ import as_rdf_xml
from lids.ontology.terms import PREFIXES
from tests.support import kaggle_dump

ONTOLOGY = rdflib.Graph().parse(ontology.SOURCE)
PROPERTIES = {
    s for k in (OWL.ObjectProperty, OWL.DatatypeProperty) for s in ONTOLOGY.subjects(RDF.type, k)
}
CLASSES = {s for s in ONTOLOGY.subjects(RDF.type, OWL.Class) if isinstance(s, rdflib.URIRef)}


@pytest.fixture
def ingested(graph_of, tmp_path):
    """A graph with some of everything."""
    (tmp_path / "lake").mkdir()
    with closing(sqlite3.connect(tmp_path / "lake" / "shop.db")) as database:
        database.executescript(
            """create table a (id primary key); create table b (a_id references a, at, paid);
            insert into a values (1), (2); insert into b values (1, '2024-01-02', 'yes')"""
        )
    graph = graph_of(kaggle_dump() | {"bad.csv": "", "x.R": "1", "twice.csv": "a,a\n1,inf\n"})
    triples = (quad.triple for quad in graph.view().store)
    return rdflib.Graph().parse(data=serialize(triples, format=RdfFormat.N_TRIPLES), format="nt")


def test_the_rdf_xml_copy_is_current():
    assert ontology.RDF_XML.read_bytes() == as_rdf_xml(), "run `make ontology`"
    assert len(rdflib.Graph().parse(ontology.RDF_XML, format="xml")) == len(ONTOLOGY)


def test_every_term_is_explained():
    for term in CLASSES | PROPERTIES:
        needed = [RDFS.label, RDFS.comment] + [RDFS.domain, RDFS.range] * (term in PROPERTIES)
        assert all(ONTOLOGY.value(term, each) for each in needed), term


def test_every_emitted_term_is_declared(ingested):
    assert set(ingested.predicates()) - {RDF.type, RDFS.label} <= PROPERTIES
    assert set(ingested.objects(None, RDF.type)) <= CLASSES


def test_every_term_in_the_code_and_queries_is_declared():
    package, own = Path(lids.__file__).parent, "kglids|data|pipeline|schema|dcat|dcterms|prov"
    used = set()
    for suffix, pattern in (("py", rf"\b({own.upper()})\.(\w+)"), ("rq", rf"\b({own}):(\w+)")):
        for path in package.rglob(f"*.{suffix}"):
            used |= {
                PREFIXES[p.lower()] + name for p, name in re.findall(pattern, path.read_text())
            }
    assert len(used) > 80
    assert used - set(map(str, ONTOLOGY.subjects(RDF.type))) == set()


def test_an_ingested_graph_passes_its_shapes_and_a_spoiled_one_does_not(ingested):
    from pyshacl import validate

    data = ingested + ONTOLOGY
    conforms, _, text = validate(data, shacl_graph=str(ontology.SHAPES))
    assert conforms, text
    data.remove((None, rdflib.URIRef(PREFIXES["data"] + "hasDataType"), None))
    assert not validate(data, shacl_graph=str(ontology.SHAPES), abort_on_first=True)[0]


@pytest.mark.skipif(not shutil.which("java"), reason="the reasoner needs Java: install a JRE")
def test_a_reasoner_finds_it_consistent_and_would_notice_otherwise(ingested, tmp_path):
    import owlready2

    def reason(graph):
        graph.serialize(tmp_path / "all.nt", format="nt", encoding="utf-8")
        world = owlready2.World()
        world.get_ontology((tmp_path / "all.nt").as_uri()).load(format="ntriples")
        owlready2.sync_reasoner_hermit(world, debug=0)
        return list(world.inconsistent_classes())

    data = ingested + ONTOLOGY
    assert reason(data) == []
    table, column = (rdflib.URIRef(PREFIXES["kglids"] + name) for name in ("Table", "Column"))
    data.add((data.value(None, RDF.type, table), RDF.type, column))
    with pytest.raises(owlready2.OwlReadyInconsistentOntologyError):
        reason(data)
