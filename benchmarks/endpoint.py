"""Time `lids serve` on a graph: a small query, the example questions, and the pages.

    python benchmarks/endpoint.py NAME [latency] [throughput] [pages] [--peer oxigraph]

The peer is `oxigraph serve-read-only` on the same snapshot, from `pip install oxigraph`.
"""

import argparse
import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import pairwise
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

import psutil
from pyoxigraph import QueryResultsFormat
from timing import lids

from lids.graph import GraphFolder
from lids.ontology.terms import PREFIXES
from lids.server.pages.editor import examples
from lids.server.pages.wording import address

HEADERS = {"content-type": "application/sparql-query", "accept": "application/sparql-results+json"}
EXTREMES = {
    "widest table": ("table", "?x data:hasColumnCount ?n"),
    "widest advised table": ("table", "?x data:hasColumnCount ?n FILTER(?n <= 100)"),
    "most read table": (
        "table",
        "SELECT ?x (COUNT(*) AS ?n) { ?s pipeline:readsTable ?x } GROUP BY ?x",
    ),
    "longest notebook": (
        "notebook",
        "SELECT ?x (COUNT(*) AS ?n) { GRAPH ?x { ?s a kglids:Statement } } GROUP BY ?x",
    ),
    "largest dataset": (
        "dataset",
        "SELECT ?x (COUNT(*) AS ?n) { ?x a kglids:Dataset . ?s kglids:isPartOf ?x } GROUP BY ?x",
    ),
}


def with_prefixes(query):
    return "".join(f"PREFIX {p}: <{i}>\n" for p, i in PREFIXES.items() if f"{p}:" in query) + query


class Client:
    def __init__(self, url):
        self.url = urlsplit(url)
        self.connection = HTTPConnection(self.url.hostname, self.url.port, timeout=300)

    def ask(self, query):
        self.connection.request("POST", self.url.path, query.encode(), HEADERS)
        response = self.connection.getresponse()
        return response.status, response.read()

    def rows(self, query):
        status, body = self.ask(query)
        assert status == 200, body
        return json.loads(body)["results"]["bindings"]

    def get(self, path):
        self.connection.request("GET", path)
        response = self.connection.getresponse()
        body = response.read().decode()
        assert response.status == 200, path
        return body


@contextmanager
def serving(name, *options):
    started = time.perf_counter()
    with subprocess.Popen(
        lids("serve", name, "--port", 0, *options), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1] + "sparql"
            print(f"Ready after {time.perf_counter() - started:.1f} s")
            yield url, server
        finally:
            server.terminate()


@contextmanager
def serving_peer(program, view):
    with socket.create_server(("127.0.0.1", 0)) as free:
        place = f"127.0.0.1:{free.getsockname()[1]}"
    options = ["--location", view.folder / "store", "--bind", place, "--union-default-graph"]
    with subprocess.Popen([program, "serve-read-only", *options]) as peer:
        try:
            while peer.poll() is None:
                with suppress(OSError):
                    Client(f"http://{place}/query").ask("ASK {}")
                    break
                time.sleep(0.1)
            yield f"http://{place}/query"
        finally:
            peer.terminate()


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def latency(url, view):
    def in_process(query):
        view.store.query(query, use_default_graph_as_union=True).serialize(
            format=QueryResultsFormat.JSON
        )

    tables = view.select("SELECT ?t { ?t a kglids:Table } LIMIT 20")
    small = [
        with_prefixes(f"SELECT ?c ?n {{ ?c kglids:isPartOf <{t}> ; schema:name ?n }}")
        for (t,) in tables
    ]
    client, chosen = Client(url), (small * 500)[:500]
    ways = {"a kept connection": client.rows, "a new connection": lambda q: Client(url).rows(q)}
    print(
        f"A small query, in process: {1000 * median(seconds(in_process, q) for q in chosen):.2f} ms"
    )
    for way, ask in ways.items():
        extra = [1000 * (seconds(ask, query) - seconds(in_process, query)) for query in chosen]
        print(f"  on {way}: {median(extra):.2f} ms more; p99 {quantiles(extra, n=100)[-1]:.2f}")


def throughput(url, peer_url, clients=4, rounds=3):
    questions = [with_prefixes(query) for query in examples()]
    ours, theirs = Client(url), Client(peer_url)
    assert all(ours.rows(query) == theirs.rows(query) for query in questions)
    passes = max(int(0.5 / seconds(lambda: [theirs.ask(query) for query in questions])), 1)

    def rate(target):
        def work(first):
            client = Client(target)
            for query in (questions[first:] + questions[:first]) * passes:
                assert client.ask(query)[0] == 200

        with ThreadPoolExecutor(clients) as threads:
            taken = seconds(lambda: list(threads.map(work, range(0, 3 * clients, 3))))
        return clients * passes * len(questions) / taken

    rates = [(rate(url), rate(peer_url)) for _ in range(rounds + 1)][1:]
    ours, theirs = (median(each) for each in zip(*rates, strict=True))
    print(
        f"{clients} clients: {ours:.1f} queries/s; the peer {theirs:.1f}; ratio {ours / theirs:.2f}"
    )


def pages(url, view, server):
    def processor_seconds():
        own = psutil.Process(server.pid)
        return sum(sum(each.cpu_times()[:2]) for each in [own, *own.children()])

    def visit(path):
        before, elapsed = processor_seconds(), seconds(client.get, path)
        return 1000 * elapsed, 1000 * (processor_seconds() - before)

    def top(pattern, order="DESC(?n)", limit=1):
        return [
            x for (x,) in view.select(f"SELECT ?x {{ {pattern} }} ORDER BY {order} LIMIT {limit}")
        ]

    searches = ["passenger age", "house price", "custmer", "germany", "a", "e t"]
    groups = {
        "front page": ["/"],
        "search": [f"/?{urlencode({'q': words})}" for words in searches],
        "editor": ["/query"],
        "ontology": ["/ontology"],
    }
    for kind in ("Table", "Column", "Dataset", "Pipeline"):
        drawn = top(f"?x a kglids:{kind}", "MD5(STR(?x))", 50)
        groups[f"{len(drawn)} of kglids:{kind}"] = [address(iri) for iri in drawn]
    ends = top("?x a kglids:Table", "MD5(STR(?x))", 20)
    groups["chains of joins"] = [address(a, "join", to=b) for a, b in pairwise(ends)]
    for label, (kind, pattern) in EXTREMES.items():
        groups[label] = [address(iri, kind) for iri in top(pattern)]
    client = Client(url)
    for label, paths in groups.items():
        for clock, times in zip(
            ("elapsed", "CPU"), zip(*map(visit, paths), strict=True), strict=False
        ):
            print(f"{label}, {clock}: median {median(times):.0f} ms, most {max(times):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("parts", nargs="*", default=["latency", "throughput", "pages"])
    parser.add_argument("--peer", default="oxigraph")
    given = parser.parse_args()
    view = GraphFolder(given.name).view()
    with serving(given.name) as (url, server):
        if "pages" in given.parts:
            pages(url, view, server)
        if "latency" in given.parts:
            latency(url, view)
        if "throughput" in given.parts:
            with serving_peer(given.peer, view) as peer_url:
                throughput(url, peer_url)


if __name__ == "__main__":
    main()
