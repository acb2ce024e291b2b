"""Keep 32 clients on `lids serve`, beside ingests and a runaway query, and check every answer.

    python benchmarks/endpoint_load.py FOLDER [--seconds 300] [--clients 32]

FOLDER is ingested first. Then tables are added one at a time, the nth with n rows, so that an
answer from a torn, stale or mixed-up snapshot shows.
"""

import argparse
import itertools
import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median, quantiles

import psutil
from endpoint import Client, serving
from timing import fresh_home, lids

from lids.graph import GraphFolder

ADDED = """SELECT (COUNT(*) AS ?tables) (SUM(?rows) AS ?total) {
  ?table kglids:isPartOf <http://kglids.org/resource/added/added> ; data:hasRowCount ?rows }"""
COLUMNS = "SELECT ?name {{ ?c kglids:isPartOf <{}> ; schema:name ?name }} ORDER BY ?name"
RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"


def ingest(folder):
    run = subprocess.run(lids("ingest", folder, "--name", "load", "--jobs", 1), capture_output=True)
    assert run.returncode in (0, 3), run.stderr.decode()


class Trial:
    def __init__(self, url, seconds):
        view = GraphFolder("load").view()
        queries = (
            COLUMNS.format(t) for (t,) in view.select("SELECT ?t { ?t a kglids:Table } LIMIT 200")
        )
        self.expected = {query: [name for (name,) in view.select(query)] for query in queries}
        self.url, self.end = url, time.monotonic() + seconds
        self.finished = 0  # ingests

    def is_on(self):
        return time.monotonic() < self.end

    def ask(self, seed):
        client, draw, seen = Client(self.url), random.Random(seed), 0
        outcomes, times, queries = Counter(), [], list(self.expected)
        while self.is_on():
            query, started = draw.choice([ADDED, draw.choice(queries)]), time.perf_counter()
            try:
                rows = client.rows(query)
            except (AssertionError, OSError) as error:
                outcomes[f"failed: {error}"] += 1
                client = Client(self.url)
                continue
            times.append(time.perf_counter() - started)
            if query == ADDED:
                tables, total = (int(rows[0][name]["value"]) for name in ("tables", "total"))
                is_right = (
                    seen <= tables <= self.finished + 1 and total == tables * (tables + 1) // 2
                )
                seen = tables
            else:
                is_right = [row["name"]["value"] for row in rows] == self.expected[query]
            outcomes["right" if is_right else "wrong"] += 1
        return outcomes, times

    def add_tables(self, folder):
        """Return after how many ingests the very next query lacked the new table."""
        folder.mkdir()
        stale = 0
        for number in itertools.takewhile(lambda _: self.is_on(), itertools.count(1)):
            (folder / f"t{number}.csv").write_text("id,size\n" + "1,2\n" * number)
            ingest(folder)
            self.finished = number
            stale += int(Client(self.url).rows(ADDED)[0]["tables"]["value"]) != number
        return stale

    def run_away(self):
        statuses = Counter()
        while self.is_on():
            statuses[Client(self.url).ask(RUNAWAY)[0]] += 1
        return statuses

    def watch_memory(self, server):
        samples = []
        while self.is_on():
            with suppress(psutil.Error):
                samples.append(sum(p.memory_info().rss for p in [server, *server.children()]) / 1e6)
            time.sleep(1)
        return samples


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clients", type=int, default=32)
    given = parser.parse_args()
    with fresh_home() as home:
        ingest(given.folder)
        with serving("load") as (url, server), ThreadPoolExecutor(given.clients + 2) as threads:
            trial = Trial(url, given.seconds)
            clients = [threads.submit(trial.ask, seed) for seed in range(given.clients)]
            stale, runaways = (
                threads.submit(trial.add_tables, home / "added"),
                threads.submit(trial.run_away),
            )
            memory = trial.watch_memory(psutil.Process(server.pid))
            outcomes, times = zip(*(client.result() for client in clients), strict=True)
            times = [1000 * each for some in times for each in some]
            print("Answers:", dict(sum(outcomes, Counter())))
            print(f"Median {median(times):.0f} ms, p99 {quantiles(times, n=100)[-1]:.0f} ms")
            print(f"Stale after {stale.result()} of {trial.finished} ingests")
            print("Statuses of the runaway:", dict(runaways.result()))
            fifths = [memory[len(memory) * n // 5 : len(memory) * (n + 1) // 5] for n in range(5)]
            print(
                "Median MB of all processes, by fifths:", [round(median(each)) for each in fifths]
            )
            print("Snapshots on disk:", len(list(home.glob("graphs/load/snapshots/*"))))


if __name__ == "__main__":
    main()
