import csv
import io
import json
import shutil
import socket
import subprocess

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, URLENCODED, SPARQLWrapper
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed

from lids.server.formats import FOR_ROWS, FOR_TRIPLES, negotiate
from lids.server.pages.editor import examples

PEOPLE = "http://kglids.org/resource/lake/club/people.csv"
ROWS = f"SELECT ?rows {{ <{PEOPLE}> data:hasRowCount ?rows }}"
TRIPLES = f"CONSTRUCT WHERE {{ <{PEOPLE}> data:hasRowCount ?rows }}"
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")


@pytest.mark.parametrize(
    ("method", "how"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)]
)
def test_sparqlwrapper(site, method, how):
    client = SPARQLWrapper(site.endpoint)
    client.setMethod(method)
    client.setRequestMethod(how)
    client.setQuery(TRIPLES)
    assert [value.toPython() for value in client.queryAndConvert().objects()] == [90]
    client.setQuery(ROWS)
    assert client.queryAndConvert().getElementsByTagName("literal")[0].firstChild.data == "90"
    client.setReturnFormat(JSON)
    assert client.queryAndConvert()["results"]["bindings"][0]["rows"]["value"] == "90"
    client.setReturnFormat(CSV)
    assert client.queryAndConvert() == b"rows\r\n90\r\n"
    client.setQuery("SELECT {")
    with pytest.raises(QueryBadFormed):
        client.query()


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflib(site, method):
    store, table = SPARQLStore(site.endpoint, method=method), rdflib.URIRef(PEOPLE)
    union = rdflib.Graph(store, identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
    assert union.value(table, rdflib.URIRef("http://schema.org/name")) == rdflib.Literal(
        "people.csv"
    )
    assert [row.rows.toPython() for row in union.query(ROWS)] == [90]
    assert len(union.query(TRIPLES).graph) == 1
    assert table in {
        graph.identifier if hasattr(graph, "identifier") else graph for graph in store.contexts()
    }
    assert 0 < len(rdflib.Graph(store, identifier=table)) < len(union)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl: apt-get install curl")
@pytest.mark.parametrize(
    "arguments",
    [
        ["-G", "--data-urlencode", f"query={ROWS}"],
        ["--data-urlencode", f"query={ROWS}"],
        ["-H", "Content-Type: application/sparql-query", "-H", "Expect: 100-continue", "-d", ROWS],
    ],
)
def test_curl(site, arguments):
    output = subprocess.check_output(["curl", "-sf", "--noproxy", "*", *arguments, site.endpoint])
    assert json.loads(output)["results"]["bindings"][0]["rows"]["value"] == "90"


def test_every_format_parses_to_the_same_answer(site):
    for media_type, chosen in FOR_TRIPLES.items():
        response = site.ask(TRIPLES, media_type)
        assert response.headers["content-type"].partition(";")[0] == media_type
        parsed = rdflib.Dataset().parse(data=response.text, format=chosen.media_type)
        assert [value.toPython() for value in parsed.objects()] == [90], media_type
    for media_type, chosen in FOR_ROWS.items():
        body = io.BytesIO(site.ask(ROWS, media_type).content)
        kind = {"srj": "json", "srx": "xml"}.get(chosen.file_extension, chosen.file_extension)
        assert [str(row[0]) for row in rdflib.query.Result.parse(body, format=kind)] == ["90"]
    assert site.ask(TRIPLES).headers["content-type"].startswith("text/turtle")
    assert site.ask(ROWS, "text/turtle").status_code == 406


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("", "application/sparql-results+json"),
        ("*/*, text/csv", "text/csv"),
        ("text/*", "text/csv"),
        ("TEXT/CSV;charset=utf-8;q=0.2, application/xml; q=0.9", "application/xml"),
        ("application/sparql-results+json;q=0, */*", "application/sparql-results+xml"),
        ("text/html, image/gif, *; q=.2, */*; q=.2", "application/sparql-results+json"),
        ("text/csv;q=nan", "text/csv"),
        ("text/csv;q=0", None),
        ("image/png", None),
    ],
)
def test_negotiation(accept, chosen):
    assert negotiate(accept, *FOR_ROWS) == chosen


def test_the_service_describes_itself_and_sends_a_browser_to_the_editor(site):
    described = rdflib.Graph().parse(data=site.client.get("/sparql").text, format="turtle")
    service = described.value(None, SD.endpoint, rdflib.URIRef(site.endpoint))
    assert (service, SD.feature, SD.UnionDefaultGraph) in described
    formats = {*FOR_ROWS.values(), *FOR_TRIPLES.values()}
    assert len(set(described.objects(service, SD.resultFormat))) == len(formats)
    response = site.client.get("/sparql", headers={"accept": "text/html,*/*;q=0.8"})
    assert response.headers["location"] == "/query"


def test_the_dataset_is_the_union_unless_one_is_given(site):
    guests = PEOPLE.replace("people", "guests")
    query = (
        "SELECT ?n %s { { ?t data:hasRowCount ?n } UNION { GRAPH ?g { ?t data:hasRowCount ?n } } }"
    )
    assert len(site.rows(query % "")) == 20
    assert site.rows(query % f"FROM <{PEOPLE}>") == [("90",)]
    assert site.rows(query % f"FROM NAMED <{PEOPLE}>") == [("90",)]
    for name in ("default-graph-uri", "named-graph-uri"):
        for clause in ("", f"FROM <{PEOPLE}> FROM NAMED <{PEOPLE}>"):
            assert site.rows(query % clause, params={name: [guests, guests]}) == [("60",)]
    assert site.ask(ROWS, params={"default-graph-uri": "no iri"}).status_code == 400


def test_the_examples_answer_as_they_do_in_process(site):
    assert len(examples()) >= 10
    answered = 0
    for query in examples():
        answered += bool(rows := site.graph.view().query(query).rows)
        _, *served = csv.reader(io.StringIO(site.ask(query, "text/csv").text))
        assert [row[0] for row in served] == [row[0] for row in rows]
    assert answered >= 10


def test_a_malformed_query_is_placed(site):
    response = site.ask("SELECT * {\n ?s ?p")
    assert response.status_code == 400
    assert "line 2, column 7" in response.text


@pytest.mark.parametrize(
    ("content_type", "body", "status"),
    [
        ("application/sparql-update", b"CLEAR ALL", 403),
        ("application/x-www-form-urlencoded", b"update=CLEAR+ALL&query=ASK{}", 403),
        ("application/sparql-query", b"CLEAR ALL", 400),
        ("application/sparql-query", b"LOAD <file:///absent.ttl>", 400),
        ("application/sparql-query", b"ASK { SERVICE <urn:nowhere> {} }", 400),
        ("application/sparql-query", b"", 400),
        ("application/sparql-query", b"ASK { \xff }", 400),
        ("application/sparql-query", b"ASK { \0 }", 400),
        ("application/sparql-query", b"ASK " + b"{" * 100_000, 400),
        ("application/sparql-query", b"ASK {}" + b" " * 2_000_000, 413),
        ("application/sparql-query; charset=UTF-8", b"\xef\xbb\xbfASK {}", 200),
        ("application/x-www-form-urlencoded", b"query=%ff", 400),
        ("application/x-www-form-urlencoded", b"a&" * 100_000, 400),
        ("application/json", b"{}", 415),
    ],
    ids=range(14),
)
def test_status_codes(site, content_type, body, status):
    response = site.client.post("/sparql", content=body, headers={"content-type": content_type})
    assert response.status_code == status, response.text
    assert site.rows(ROWS) == [("90",)]


def test_a_file_is_only_the_name_of_a_graph(site, tmp_path):
    (path := tmp_path / "data.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    assert site.rows(f"SELECT * FROM <{path.as_uri()}> {{ ?s ?p ?o }}") == []
    assert site.rows("SELECT * { ?s ?p ?o }", params={"default-graph-uri": path.as_uri()}) == []


def test_xml_is_never_ill_formed_or_altered(site):
    assert site.ask('SELECT ("\\u001B" AS ?x) {}', "application/xml").status_code == 406
    body = io.BytesIO(site.ask('SELECT ("a\\r\\nb" AS ?x) {}', "application/xml").content)
    assert [str(row.x) for row in rdflib.query.Result.parse(body)] == ["a\r\nb"]


@pytest.mark.parametrize(
    "sent",
    [
        b"\x16\x03\x01 not HTTP\r\n\r\n",
        b"GET /sparql HTTP/1.0\r\n\r\n",
        b"GET /sparql?" + b"a" * 1_000_000,
        b"GET / HTTP/1.1\r\nHost: localhost\r\nX: " + b"a" * 1_000_000,
        b"GET /static/%00 HTTP/1.1\r\nHost: localhost\r\n\r\n",
        b"GET /static/../access.py HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ],
    ids=range(6),
)
def test_broken_requests_are_turned_away(site, sent):
    with socket.create_connection(
        (site.client.base_url.host, site.client.base_url.port), 20
    ) as link:
        try:
            link.sendall(sent)
            assert link.recv(10) in (b"HTTP/1.1 4", b"")
        except ConnectionError:
            pass  # it hung up before the end
    assert site.rows(ROWS) == [("90",)]
