"""The W3C's cases for the protocol and the result formats, against the running server."""

import csv
import io
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
import rdflib
from pyoxigraph import RdfFormat, parse
from rdflib.collection import Collection

from tests.server.running import serving, store

MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
QT = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
HT = rdflib.Namespace("http://www.w3.org/2011/http#")
CNT = rdflib.Namespace("http://www.w3.org/2011/content#")
UT = rdflib.Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
FORMATS = {
    ".csv": ("text/csv", "csv"),
    ".tsv": ("text/tab-separated-values", "tsv"),
    ".srj": ("application/sparql-results+json", "json"),
}


@pytest.fixture
def cases(shared):
    def read(folder):
        manifest = rdflib.Graph().parse(shared(f"data/formats/w3c-sparql11/{folder}/manifest.ttl"))
        entries = Collection(manifest, next(manifest.objects(None, MF.entries)))
        return {entry.fragment: manifest.resource(entry) for entry in entries}

    return read


def path_of(resource):
    return Path(unquote(resource.identifier.removeprefix("file://")))


def lines_of(resource):
    return [str(quad.triple) for quad in parse(path=path_of(resource), format=RdfFormat.TURTLE)]


def send(server, request):
    body, headers = request.value(HT.body), request.value(HT.headers)
    return server.client.request(
        str(request.value(HT.methodName)),
        str(request.value(HT.absolutePath)),
        content=body and str(body.value(CNT.chars)).encode(body.value(CNT.characterEncoding)),
        headers={
            str(header.value(HT.fieldName)): str(header.value(HT.fieldValue))
            for header in (headers.items() if headers else ())
        },
    )


def test_the_protocol(cases):
    listed = cases("protocol")
    data = [each for case in listed.values() for each in case.objects(UT.graphData)]
    store("w3c", {str(d.value(rdflib.RDFS.label)): lines_of(d.value(UT.graph)) for d in data})
    updates = [name for name in listed if name.startswith("update_")]
    assert (len(listed), len(updates)) == (34, 7)
    with serving("w3c") as server:
        for name, case in listed.items():
            request, *_ = case.value(MF.action).value(HT.requests).items()
            response, expected = send(server, request), request.value(HT.resp)
            if name in updates:  # they need a writable endpoint
                assert response.status_code == 403, name
                continue
            statuses = {each.identifier[-3] for each in expected.objects(MF.expectedStatus)}
            assert str(response.status_code)[0] in statuses, name
            kind = str(expected.value(MF.expectedFormat))
            if kind == "RDF":
                rdflib.Graph().parse(
                    data=response.text, format=response.headers["content-type"].split(";")[0]
                )
            elif kind != "None":
                assert {"boolean": "boolean", "tabular": "results"}[kind] in response.json(), name
            if (answer := expected.value(MF.expectedBoolean)) is not None:
                assert response.json()["boolean"] is answer.toPython(), name


def comparable(content, kind):
    """Blank nodes may have any label, and the store keeps a number's value, not its spelling."""

    def plain(cell):
        if kind == "csv":
            return (
                "_:"
                if cell.startswith("_:")
                else float(cell)
                if re.fullmatch(r"-?[\d.E]+", cell)
                else cell
            )
        if isinstance(cell, rdflib.BNode):
            return "_:"
        is_number = isinstance(cell, rdflib.Literal) and isinstance(cell.value, int | float)
        return cell.value if is_number else cell

    if kind == "csv":
        rows = csv.DictReader(io.StringIO(content.decode()))
    elif (result := rdflib.query.Result.parse(io.BytesIO(content), format=kind)).type == "ASK":
        return result.askAnswer
    else:
        rows = result.bindings
    return [{str(name): plain(cell) for name, cell in row.items()} for row in rows]


def test_the_result_formats(cases):
    listed = cases("csv-tsv-res") | cases("json-res")
    assert len(listed) == 10
    actions = {name: case.value(MF.action) for name, case in listed.items()}
    store("w3c", {f"urn:{name}": lines_of(each.value(QT.data)) for name, each in actions.items()})
    with serving("w3c") as server:
        for name, case in listed.items():
            expected = path_of(case.value(MF.result))
            accept, kind = FORMATS[expected.suffix]
            query = path_of(actions[name].value(QT.query)).read_text()
            response = server.ask(query, accept, params={"default-graph-uri": f"urn:{name}"})
            assert comparable(response.content, kind) == comparable(expected.read_bytes(), kind), (
                name
            )
