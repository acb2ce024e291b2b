from pathlib import Path

import pytest

from lids import queries
from lids.errors import QueryError
from lids.graph import View
from lids.graph.syntax import named_iris

VIEW = View.in_memory([])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("FILTER(?r == 5)", r"\(3:11\)\. Write = for =="),
        ("FILTER(?r => 5)", r"\(3:11\)\. Write >= for"),
        ("FILTER(?r > 1 and ?r < 5)", r"\(3:15\)\. Write && for and"),
        ("FILTER(?r = drop)", r'\(3:13\)\. drop is no keyword. A text is "drop"'),
        ("?s ?p customer_service .", r"\(3:7\)\. customer_service is no keyword"),
        ("?s ?p service .", r"\(3:7\)\. service is no keyword"),
        ('?s ?p "open .', r"\(3:7\)\. This quote is never closed"),
        ("?s ?p “a” .", r'\(3:7\)\. Write " for “'),
        ("FILTER(STR(?r) = 1e5", r"\(3:7\)\. This \( is never closed"),
        ("FILTER(?r = 5))", r"\(3:15\)\. This \) closes nothing"),
        ("?s http://a/b ?o .", r"\(3:4\)\. An IRI goes in angle brackets"),
        ("OPTIONAL { ?s ?p ?o", r"The \{ on line 1 is never closed"),
    ],
)
def test_a_mistake_gets_its_real_cause_and_place(line, message):
    with pytest.raises(QueryError, match=message):
        VIEW.query(f'SELECT * {{\n?s ?p """a\\n== b""" . ?s ?p ?r . # x == y\n{line}\n?a ?b ?c\n}}')


@pytest.mark.parametrize(
    "update", ["PREFIX a: <urn:> # x\nINSERT DATA {a:a a:a 1}", "WITH <urn:g> DELETE {} WHERE {}"]
)
def test_an_update_is_named_as_the_cause(update):
    with pytest.raises(QueryError, match="only read"):
        VIEW.query(update)


def test_nothing_in_a_sound_query_is_taken_for_the_mistake():
    sound = [path.read_text() for path in Path(queries.__file__).parent.rglob("*.rq")]
    for query in (each for each in sound if "$" not in each):
        with pytest.raises(QueryError, match="at or before"):
            VIEW.query(f"{query}\n; ;")


def test_the_iris_that_a_query_names():
    query = 'PREFIX d: <urn:d/> ASK { ?s d:a <urn:b>, "data:c", xsd:int. } # data:e'
    assert named_iris(query) == {
        "urn:d/",
        "urn:d/a",
        "urn:b",
        "http://www.w3.org/2001/XMLSchema#int",
    }
