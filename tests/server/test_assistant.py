"""`lids mcp`, as the official client sees it over standard input and output."""

import json
import os
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from lids.server.assistant.shortening import LONGEST_ANSWER, to_json
from tests.server.running import EMAIL, KEY, MANY_ROWS, RUNAWAY, eventually
from tests.support import command, run_lids

mcp = pytest.importorskip("mcp", reason="pip install '.[mcp]'")


@pytest.fixture(scope="module")
def assistant(site, tmp_path_factory):
    from anyio.from_thread import start_blocking_portal

    scratch = tmp_path_factory.mktemp("scratch")
    program, *arguments = command("mcp", "lake", "--timeout", 3)
    variables = {**os.environ, "LIDS_HOME": str(site.folder / "home"), "TMPDIR": str(scratch)}
    server = mcp.StdioServerParameters(command=program, args=arguments, env=variables)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(mcp.Client(server)) as client,
    ):

        def call(tool, is_refused=False, **given):
            result = portal.call(client.call_tool, tool, given)
            assert result.is_error == is_refused, result.content
            return result.content[0].text if is_refused else json.loads(result.content[0].text)

        yield SimpleNamespace(call=call, client=client, run=portal.call)
    eventually(lambda: not list(scratch.glob("lids-mcp-*")))


def test_the_tools_say_that_they_only_read(assistant):
    tools = assistant.run(assistant.client.list_tools).tools
    assert {tool.name: tool.input_schema["required"] for tool in tools} == {
        "search": ["text"],
        "describe_table": ["table"],
        "join_path": ["source", "target"],
        "lineage": ["table"],
        "sparql": ["query"],
    }
    assert all(tool.annotations.read_only_hint for tool in tools)


def test_search_leads_to_a_description(assistant):
    best = assistant.call("search", text="which tables have the cost of calls?")["tables"][0]
    assert any("cost" in reason for reason in best["why"])
    table = assistant.call("describe_table", table=best["id"])
    assert [column["name"] for column in table["columns"]] == ["caller", "duration", "cost"]
    assert table["joins"][0]["refers_to"] == "lake/shop.db/customers"
    assert ("duration", "type") in [(each.get("column"), each["kind"]) for each in table["issues"]]
    orders = assistant.call("describe_table", table="Orders")
    assert orders["primary_key"] == {"columns": ["order_id"], "origin": "declared"}
    assert "nearest are: orders" in assistant.call("describe_table", True, table="ordres")


def test_the_sql_of_a_path_runs(assistant, site):
    path = assistant.call("join_path", source="customers", target="products")
    assert [join["from"].rpartition("/")[2] for join in path["joins"]] == ["customers", "orders"]
    with closing(sqlite3.connect(site.folder / "lake/shop.db")) as shop:
        assert len(shop.execute(path["sql"]).fetchall()) == 200
    assert "No chain" in assistant.call("join_path", source="orders", target="wide")["note"]


def test_lineage_is_that_of_the_python_call(assistant, site):
    flows = assistant.call("lineage", table="best", column="points")["derived_from"]
    found = [
        [flow["table"], column, flow["source_table"], source]
        for flow in flows
        for column, sources in flow["columns"]
        for source in sources
    ]
    assert found == site.graph.get_lineage("best", "points").iloc[:, :4].to_numpy().tolist()
    assert len(found) == 2
    assert assistant.call("lineage", table="orders")["feeds"][0]["table"] == "spend"


def test_the_resources_teach_queries_that_run(assistant):
    ontology, examples = (
        assistant.run(assistant.client.read_resource, f"lids://{name}").contents[0].text
        for name in ("ontology", "examples")
    )
    assert "data:hasRowCount (kglids:Table -> xsd:integer). The number of rows." in ontology
    assert assistant.call("sparql", query=re.split(r"\n\n# ", examples)[1].partition("\n")[2])[
        "rows"
    ]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("DROP ALL", "only read"),
        ("INSERT DATA { <urn:a> <urn:b> <urn:c> }", "only read"),
        ("ASK { SERVICE <urn:nowhere> {} }", "SERVICE is not allowed"),
        (RUNAWAY, "time limit of 3 s"),
    ],
    ids=["drop", "insert", "service", "runaway"],
)
def test_updates_and_runaways_are_refused(assistant, query, reason):
    assert reason in assistant.call("sparql", True, query=query)
    asked = "ASK { ?t a kglids:Table FILTER NOT EXISTS { <urn:a> ?p ?o } }"
    assert assistant.call("sparql", query=asked)["rows"] == [[True]]


def test_long_answers_say_that_they_were_cut(assistant):
    endless = assistant.call("sparql", query=f"SELECT * {{ {MANY_ROWS} }}")
    assert len(endless["rows"]) == 100
    assert "over 100 rows" in endless["cut"][0]
    assert "cut" not in assistant.call("sparql", query=f"SELECT * {{ {MANY_ROWS} }} LIMIT 100")
    assert "first 2 of" in assistant.call("search", text="", limit=2)["cut"][0]
    text = to_json({"rows": [["é" * 9000, float("nan")]] * 500})
    assert len(text) <= LONGEST_ANSWER
    assert f"first {len(json.loads(text)['rows'])}." in json.loads(text)["cut"][1]


def test_it_reveals_no_more_than_the_endpoint(assistant, site):
    assert assistant.call("sparql", query="SELECT * { ?s data:hasValueSketch ?o }")["rows"] == []
    people = assistant.call("describe_table", table="people")
    assert people["columns"][-1]["sensitivity"] == "personal"
    code = assistant.call("sparql", query="SELECT ?t { ?s pipeline:hasText ?t }")
    assert not re.search(rf"example\.org|{KEY[3:]}", json.dumps([people, code]))
    found, missed = (assistant.call("search", text=t) for t in (EMAIL, EMAIL.replace("zq", "qz")))
    assert found == missed
    there, absent = (str(site.folder / "lake/sales" / n) for n in ("revenue.sql", "revenue.sqm"))
    for path in (there, absent):
        assert "There is no table" in assistant.call("describe_table", True, table=path)


def test_an_unknown_graph_is_refused_before_any_message():
    result = run_lids("mcp", "absent", input="")
    assert (result.returncode, result.stdout) == (1, "")
    assert "no graph called" in result.stderr
