"""Time queries, searches, export and import on two graphs, through each interface.

    python benchmarks/graph_growth.py SMALL LARGE [FEATURE...]

The graphs may be those of a dump from make_dump.py and of its tenth. A command starts cold. A call
is timed the first time on a newly opened graph, with the libraries loaded, and again.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

from endpoint import Client, seconds, serving
from tabulate import tabulate
from timing import lids, measure

import lids as package

QUERIES = {
    "query": "SELECT ?name ?missing { [] data:hasMissingValueCount ?missing ; schema:name ?name }",
    "broad": "SELECT (COUNT(*) AS ?n) { [] data:hasColumnSimilarity [] }",
}
WORDS = "passenger age and fare"
FEATURES = [*QUERIES, "search", "pipelines", "union", "join", "export", "import"]
IMPORTED = "graph-growth-import"


def interfaces(feature, name, scratch):
    """Return the feature's command, its call on a graph, and its request, if it has them."""
    if query := QUERIES.get(feature):
        command = lids("query", name, query, "--format", "csv")
        return command, lambda graph: graph.query(query), f"/sparql?{urlencode({'query': query})}"
    if feature in ("search", "pipelines"):
        is_tables = feature == "search"
        return (
            lids("search", name, WORDS, "--kind", "tables" if is_tables else feature),
            lambda graph: (graph.search if is_tables else graph.search_pipelines)(WORDS),
            f"/?{urlencode({'q': WORDS, 'kind': 'tables' if is_tables else 'notebooks'})}",
        )
    if feature in ("union", "join"):
        method = f"recommend_k_{feature}able_tables"
        path = package.KnowledgeGraph(name).search(WORDS)["path"][0]
        script = f"import lids; lids.KnowledgeGraph({name!r}).{method}({path!r})"
        return [sys.executable, "-c", script], lambda graph: getattr(graph, method)(path), None
    # The calls are the same code, and too long for their start to matter.
    if feature == "export":
        return lids("export", name, scratch / "backup.nq", "--backup"), None, None
    return lids("import", scratch / "backup.nq", "--name", IMPORTED), None, None


def time_graph(name, features):
    times = {}
    with ExitStack() as stack:
        scratch, requests = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        for feature in features:
            command, call, requests[feature] = interfaces(feature, name, scratch)
            run = measure(command)
            times[feature, "command"], times[feature, "command, CPU"] = run.wall, run.cpu
            if feature == "import":
                package.KnowledgeGraph(IMPORTED).remove()
            if call:
                times[feature, "first call"] = seconds(call, graph := package.KnowledgeGraph(name))
                times[feature, "next call"] = seconds(call, graph)
        if any(requests.values()):
            client = Client(stack.enter_context(serving(name))[0])
            for feature, path in requests.items():
                if path:
                    first, *others = (seconds(client.get, path) for _ in range(4))
                    times[feature, "first request"] = first
                    times[feature, "next request"] = median(others)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("graphs", nargs=2)
    parser.add_argument("features", nargs="*", help=", ".join(FEATURES))
    given = parser.parse_args()
    wanted = {*given.features, *["export"] * ("import" in given.features)}
    features = [feature for feature in FEATURES if feature in wanted or not wanted]
    warm = package.KnowledgeGraph(given.graphs[0])
    warm.recommend_k_unionable_tables(warm.search(WORDS)["path"][0])  # loads libraries and models
    small, large = (time_graph(name, features) for name in given.graphs)
    keys = sorted(small, key=lambda key: features.index(key[0]))
    rows = [(*key, small[key], large[key], large[key] / small[key]) for key in keys]
    print(
        tabulate(rows, ["", "", *(f"{name}, s" for name in given.graphs), "grew"], floatfmt=".3g")
    )


if __name__ == "__main__":
    main()
