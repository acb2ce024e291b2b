import re
from html import unescape
from urllib.parse import parse_qs

import pytest


@pytest.mark.parametrize(
    ("broad", "stored"),
    [
        ("?x a data:Key", "{ ?x a data:PrimaryKey } UNION { ?x a data:ForeignKey }"),
        (
            "?x a/rdfs:subClassOf* data:Key",
            "{ ?x a data:PrimaryKey } UNION { ?x a data:ForeignKey }",
        ),
        ("?x a <http://kglids.org/ontology/pipeline/Argument>", "[] pipeline:hasArgument ?x"),
        ("?x a pipeline:ControlFlow", "[] pipeline:inControlFlow ?x"),
        (
            "GRAPH ?g { ?x pipeline:callsAPI|pipeline:callsClass ?y }",
            "GRAPH ?g { ?x pipeline:callsAPI|pipeline:callsClass ?y }",
        ),
        ("?x a data:Link", "?x data:linksTo []"),
        (
            "GRAPH ?g { ?x pipeline:callsAPI ?y }",
            "GRAPH ?g { ?x ?p ?y FILTER CONTAINS(STR(?p), '/calls') }",
        ),
    ],
)
def test_a_broad_term_finds_each_of_its_members_once(site, broad, stored):
    names = "?g ?x ?y" if "?g" in broad else "?x"
    expected = site.graph.view().query(f"SELECT DISTINCT {names} {{ {stored} }}").rows
    assert expected
    assert sorted(site.rows(query := f"SELECT {names} {{ {broad} }}")) == sorted(expected)
    assert sorted(map(tuple, site.graph.query(query).to_numpy())) == sorted(expected)


def test_an_extended_copy_has_no_sketch_and_changes_no_other_answer(site):
    everything = "SELECT (COUNT(*) AS ?n) { ?s ?p ?o }"
    before = site.rows(everything)
    for term in ("data:hasSketch", "data:hasValueSketch"):
        assert site.rows(f"SELECT ?o {{ ?s {term} ?o FILTER EXISTS {{ [] a data:Key }} }}") == []
    assert site.rows(everything) == before


def test_a_terms_count_is_what_its_query_finds(site):
    found = re.findall(r'id="(\S+)">\n.*\n.*href="/query\?(.*?)">(\w+) in', site.page("/ontology"))
    terms = {term: (parse_qs(unescape(link))["query"][0], count) for term, link, count in found}
    assert len(terms) > 200
    for term in ("data:Key", "kglids:PipelineItem", "pipeline:reads", "kglids:Table", "loop"):
        query, count = terms[term]
        assert len(site.rows(query)) == int(count) > 0
