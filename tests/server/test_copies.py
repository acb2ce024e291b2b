from base64 import b64decode

import pytest
from pyoxigraph import NamedNode

import lids
from lids.graph import GraphFolder, Writer
from lids.ontology.terms import SKETCHES
from tests.server.running import eventually, serving, store

COLUMN = "<http://kglids.org/resource/lake/club/people.csv/email>"
NAMES = "SELECT ?name { ?table a kglids:Table ; schema:name ?name } ORDER BY ?name"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { ?s data:hasValueSketch ?o }",
        f"SELECT * {{ GRAPH ?g {{ {COLUMN} ?p ?o }} }}",
        f"SELECT * {{ {COLUMN} !rdf:type ?o }}",
        f"SELECT * {{ {COLUMN} (data:hasValueSketch|data:hasWordSketch)+ ?o }}",
        f"SELECT (SUBSTR(STR(?o), 1, 24) AS ?part) {{ {COLUMN} ?p ?o }}",
        f"DESCRIBE {COLUMN}",
    ],
)
def test_no_query_reaches_a_sketch(site, query):
    view = site.graph.view()
    (sketch,) = view.query(f"SELECT (STR(?o) AS ?t) {{ {COLUMN} data:hasValueSketch ?o }}").rows[0]
    cells = [cell for row in view.query(query) for cell in row]
    assert b64decode(sketch) in cells or sketch[:24] in cells, "in process, this must reach it"
    response = site.ask(query)
    assert response.status_code == 200
    assert sketch[:24] not in response.text
    assert "Sketch" not in response.text
    assert site.ask(f'ASK {{ ?s ?p ?o FILTER(STR(?o) = "{sketch}") }}').json()["boolean"] is False


def test_all_but_the_sketches_is_served_and_the_graph_keeps_them(site):
    query = "SELECT ?p (STR(COUNT(*)) AS ?n) { ?s ?p ?o } GROUP BY ?p"
    withheld = set(site.graph.view().query(query)) - (served := set(site.rows(query)))
    assert len(withheld) >= 2
    assert {NamedNode(iri) for iri, _ in withheld} <= SKETCHES
    assert not {NamedNode(iri) for iri, _ in served} & SKETCHES


def test_it_follows_ingests_and_frees_old_snapshots(lake, tmp_path):
    graph = lids.KnowledgeGraph("lake")
    graph.ingest(lake({"a.csv": "x\n1\n"}), jobs=0)
    with serving("lake", TMPDIR=str(tmp_path)) as server:
        assert server.rows(NAMES) == [("a.csv",)]
        graph.ingest(lake({"b.csv": "y\n2\n"}), jobs=0)
        assert server.rows(NAMES) == [("a.csv",), ("b.csv",)]
        assert server.rows("SELECT ?o { ?s data:hasValueSketch ?o }") == []
        assert "b.csv" in server.client.get("/").text

        with Writer(GraphFolder("lake")) as writer:
            writer.replace(NamedNode("http://kglids.org/resource/lake/lake/a.csv"))
            assert len(server.rows(NAMES)) == 2
            writer.commit()
            eventually(lambda: server.rows(NAMES) == [("b.csv",)])
        eventually(lambda: len(list(tmp_path.glob("lids-serve-*/*"))) == 1)

        graph.remove()
        response = server.ask(NAMES)
        assert (response.status_code, "no graph called" in response.text) == (503, True)
        store("lake", {"urn:g": ["<urn:s> <urn:p> <urn:o>"]})
        assert server.rows("SELECT ?o { ?s ?p ?o }") == [("urn:o",)]
