"""Run `lids serve` as a user would."""

import os
import re
import subprocess
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html import unescape
from typing import Any

import httpx
import psutil
from pyoxigraph import NamedNode

from lids.graph import GraphFolder, Writer
from tests.support import command

EMAIL, KEY = "zq.planted@example.org", "sk-9fQ2x7LmZp4TbV8cR1yHn6WdK3sJe0Au"
HOSTILE = "'><script>alert(1)</script>"
PEOPLE_PAGE, SHOP_PAGE = "/table?id=lake/club/people.csv", "/dataset?id=lake/shop.db"

ONE = "SELECT ?o { ?s ?p ?o }"
_HUNDRED = " ".join(map(str, range(100)))
MANY_ROWS = " ".join(f"VALUES ?{name} {{ {_HUNDRED} }}" for name in "abcdef")
RUNAWAY = f"SELECT (COUNT(*) AS ?n) {{ {MANY_ROWS} }}"


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    client: httpx.Client
    graph: Any = None
    folder: Any = None  # with the lake and the home

    @property
    def endpoint(self):
        return f"{self.url}/sparql"

    def ask(self, query, accept="*/*", **options):
        return self.client.post(
            "/sparql", data={"query": query}, headers={"accept": accept}, **options
        )

    def rows(self, query, **options):
        response = self.ask(query, **options)
        assert response.status_code == 200, response.text
        names, found = response.json()["head"]["vars"], response.json()["results"]["bindings"]
        return [tuple(row[name]["value"] for name in names) for row in found]

    def page(self, path="/", **given):
        response = self.client.get(path, params=given or None, follow_redirects=True)
        assert response.status_code == 200, text_of(response.text)
        return response.text

    def workers(self):
        return psutil.Process(self.process.pid).children()


@contextmanager
def serving(name, *options, home=None, **variables):
    environment = os.environ | variables | ({"LIDS_HOME": str(home)} if home else {})
    with subprocess.Popen(
        command("serve", name, "--port", 0, *options),
        stdout=subprocess.PIPE,
        env=environment,
        text=True,
    ) as process:
        try:
            url = process.stdout.readline().split()[-1].rstrip("/")
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield Server(process, url, client)
        finally:
            process.terminate()


def text_of(html):
    body = html.partition("<main")[2].partition('<details class="asked">')[0]
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", body)).split())


def section(html, title):
    return text_of("<main" + html.partition(f"<h2>{title}")[2].partition("</section>")[0])


def store(name, graphs):
    """Make a graph hold these named graphs, given as {IRI: lines of N-Triples}."""
    with Writer(GraphFolder(name)) as writer:
        for iri, lines in graphs.items():
            quads = "".join(f"{line.rstrip(' .')} <{iri}> .\n" for line in lines)
            writer.replace(NamedNode(iri), quads.encode())
        writer.commit()


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def start_runaway(server, threads, **options):
    """Return the future of its response, and the worker that burns time on it."""
    before = {worker: worker.cpu_times().user for worker in server.workers()}
    future = threads.submit(server.ask, RUNAWAY, **options)
    return future, eventually(
        lambda: next((w for w in before if w.cpu_times().user > before[w] + 0.05), None)
    )
