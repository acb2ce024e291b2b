import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pyoxigraph import Store

from lids.errors import QueryError
from lids.graph import View

VIEW = View.in_memory(
    [b'<urn:service> <urn:p> "SERVICE <urn:x> {}" <urn:a> .\n<urn:s> <urn:p> "b" <urn:b> .\n']
)


@pytest.fixture(scope="module")
def mock_endpoint():
    """A server on loopback that only counts its callers."""
    calls = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            calls.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", calls
        server.shutdown()


@pytest.mark.parametrize(
    "query",
    [
        "ASK { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { sErViCe SILENT <URL> { ?s ?p ?o } }",
        "ASK{SERVICE#\r<URL>{?s ?p ?o}}",
        "PREFIX e: <URL> ASK { SERVICEe:q { ?s ?p ?o } }",
        "PREFIX e: <URL> ASK { SERVICESILENTe:q { ?s ?p ?o } }",
        "ASK { VALUES ?u { <URL> } LATERAL { SERVICE ?u { ?s ?p ?o } } }",
        "ASK { FILTER EXISTS { SELECT * { SERVICE <URL> { ?s ?p ?o } } } }",
        "PREFIX e: <URL> ASK { BIND(e:a\\# AS ?x) SERVICE e:q { ?s ?p ?o } }",
        "ASK { FILTER(1<2&&'>'!='') SERVICE <URL> { ?s ?p ?o } FILTER('a'!='') }",
        "PREFIX e: <URL> PREFIX trueSBBBBBEe: <urn:> ASK { ?s ?p trueSERVICEe:q { ?a ?b ?c } }",
    ],
)
def test_no_spelling_of_service_calls_out(mock_endpoint, query):
    url, calls = mock_endpoint
    query = query.replace("URL", url)
    bare = Store()
    bare.update("INSERT DATA { <urn:s> <urn:p> true }")
    with suppress(OSError, RuntimeError):
        bare.query(query)
    assert calls, "without the guard, this query must call the mock"
    calls.clear()
    with pytest.raises(QueryError):
        VIEW.query(query)
    assert not calls


def test_service_is_named_as_the_cause_and_escapes_do_not_hide_it(mock_endpoint):
    url, calls = mock_endpoint
    with pytest.raises(QueryError, match="SERVICE is not allowed"):
        VIEW.query(f"ASK {{ SERVICE <{url}> {{}} }}")
    for query in (f"ASK {{ \\u0053ERVICE <{url}> {{ ?s ?p ?o }} }}", f"LOAD <{url}>"):
        with pytest.raises(QueryError):
            VIEW.query(query)
    assert not calls


@pytest.mark.parametrize(
    "query",
    [
        'SELECT ?service { ?service ?p "SERVICE <urn:x> {}" } # SERVICE',
        "PREFIX service: <urn:> SELECT ?s { ?s ?p ?o FILTER(?s = service:service) }",
        "SELECT ?service FROM <urn:a> { ?service ?p ?o BIND(1 AS ?SERVICE) BIND(2 AS ?sbbbbbe) }",
        "SELECT ?s { ?s ?p ?o FILTER(?o != '''it's\nfrom''' && ?o != 'b' && ?p != rdf:a.from) }",
    ],
)
def test_the_words_service_and_from_may_stand_in_names_and_texts(query):
    assert VIEW.query(query).rows == [("urn:service",)]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * {\n  ?s ?p ?o", r"line 2, column 11 .*near '\?s \?p \?o'"),
        ("SELECT ?service {\n  ?s ?p ?o", "line 2, column 11"),
        ("SELECT * { ?s foaf:name ?o }", "line 1.*The prefix foaf: is not declared"),
        ("SELECT ?x { ?a ?b ?c } GROUP BY ?a", "variable that is unbound"),
        ("", "line 1, column 1"),
        ("SELECT (<urn:f>(1) AS ?x) {}", "not supported"),
        ("ASK { FILTER(1<" + "(" * 9000 + "2" + ")" * 9000 + "&&3>2) }", "nests"),
        ("ASK { ?s ?p '\ud800' }", "failed"),
    ],
    ids=range(8),
)
def test_a_mistake_is_placed_and_explained(query, message):
    with pytest.raises(QueryError, match=message):
        VIEW.query(query)


@pytest.mark.parametrize("unit", ["a", "a:", "a.", '"\\', '"""\\', "<a", "'", "prefix", "service"])
def test_the_checks_take_linear_time(unit):
    start = time.process_time()
    with pytest.raises(QueryError):
        VIEW.query(unit * (200_000 // len(unit)))
    assert time.process_time() - start < 2
