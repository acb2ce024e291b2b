"""Link 100,000 columns, check the links against brute force, and time searches on that graph.

    python benchmarks/linking.py CORPUS WORK [--columns 100000] [--only link|recall|add|search ...]

The lake is made of runs of at most 1,000 lines, drawn at random from the CSV files of CORPUS, so
most tables have a few relatives with other rows. WORK keeps it and its profiles for later runs.
"""

import argparse
import csv
import os
import random
import resource
import sys
import time
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from timing import lids as command
from timing import measure

import lids
from lids.catalog.settings import Settings
from lids.discovery.links.best import LINKS_PER_COLUMN, least_score
from lids.discovery.links.index import Index
from lids.discovery.links.linker import link_columns
from lids.discovery.links.overlap import asks_by_value
from lids.discovery.links.records import TYPES, read_tables
from lids.discovery.links.shard import load_array
from lids.discovery.links.triples import KINDS
from lids.graph import Writer
from lids.graph.ledger import Ledger

LINES, WIDEST, SAMPLE = 1000, 200, 1000
WORDS = ["salary", "passenger age", "house price", "custmer", "germany", "blood pressure"]


def draw_tables(corpus, seed):
    """Yield the lines of a table and its width, for ever."""
    draw, files = random.Random(seed), sorted(p for p in corpus.rglob("*.csv") if p.is_file())
    while True:
        with draw.choice(files).open(encoding="utf-8", errors="replace") as stream:
            header, *lines = [*islice(stream, 10 * LINES), ""]
        width = len(next(csv.reader([header[:100_000].replace("\0", "")]), []))
        if 1 < width <= WIDEST and len(lines) > 10:
            size = min(LINES, int(len(lines) * draw.uniform(0.5, 1)))
            first = draw.randrange(len(lines) - size)
            yield "".join([header, *lines[first : first + size]]), width


def make_graph(graph, corpus, lake, columns):
    for number, (text, width) in enumerate(draw_tables(corpus, 0)):
        (folder := lake / f"d{number // 3}").mkdir(parents=True, exist_ok=True)
        (folder / f"t{number}.csv").write_text(text, encoding="utf-8")
        if (columns := columns - width) < 0:
            break
    with patch("lids.ingest.links.link_columns"):
        print(graph.ingest(lake, jobs=0))


@contextmanager
def timed(label):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{label}: {time.perf_counter() - wall:.2f} s ({time.process_time() - cpu:.2f} CPU s)")


def link(graph):
    with timed("linking, loading the links and committing"), Writer(graph.folder) as writer:
        if writer.file("columns"):
            sys.exit("The graph is linked already; leave out `link`, or use a new WORK.")
        link_columns(writer, Ledger.from_graph(writer), Settings(), progress=False)
        writer.commit()
    index = Index.load(graph.view())
    links = [int((load_array(graph.view(), kind.name)[0] >= 0).sum()) for kind in KINDS]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{len(index):,} columns of {len(index.tables):,} tables: {links} links, {peak:.2f} GB")


def recall(graph):
    """A link counts if its true score is that of one of the true best: ties are interchangeable."""
    view = graph.view()
    index = Index.load(view)
    sample = np.random.default_rng(0).choice(len(index), SAMPLE, replace=False)
    for kind in KINDS:
        targets, least = load_array(view, kind.name)[0], least_score(kind.default_threshold)
        exact = exact_overlaps if kind.name == "overlap" else exact_cosines
        found = wanted = 0
        for column, scores in zip(sample, exact(view, index, sample, kind.name), strict=True):
            scores[index.table_of == index.table_of[column]] = 0
            best = np.partition(scores, -LINKS_PER_COLUMN)[-LINKS_PER_COLUMN:]
            if len(best := best[best >= least]):
                linked = scores[targets[column][targets[column] >= 0]]
                found, wanted = found + (linked >= best.min()).sum(), wanted + len(best)
        print(
            f"{kind.name}: {found / wanted:.3f} of the {wanted:,} best links of {SAMPLE:,} columns"
        )


def exact_cosines(view, index, sample, kind):
    vectors = index.vectors(kind)
    present = np.flatnonzero(vectors.lengths)
    for some in np.array_split(sample, 10):
        with np.errstate(invalid="ignore"):
            cosines = np.nan_to_num(vectors.cosines(some, present))
        for column, row in zip(some, cosines, strict=True):
            scores = np.zeros(len(index))
            scores[present] = row * (vectors.groups[present] == vectors.groups[column])
            yield scores


def exact_overlaps(view, index, sample, kind):
    """Compare whole sketches with every column that shares a value, with no probes or windows."""
    for column in sample:
        entry = index.tables[index.table_of[column]]
        (table,) = read_tables(view, entry.graph, only=entry.iri)
        hashes = table.values[column - index.starts[index.table_of[column]]]
        subject = index["subject"][column] if index["type"][column] == TYPES.index("int") else 0
        salts = {0, int(subject)} - (set() if asks_by_value(index, column) else {0})
        tokens = np.concatenate([hashes[:0], *(hashes ^ salt for salt in salts)])
        hits = np.bincount(index.find("values", tokens)[1], minlength=len(index))
        yield np.rint(1000 * hits / max(len(hashes), 1)) * (hits >= 2)


def add(graph, corpus, lake):
    def timed_link(*arguments, **options):
        arguments[0].flush()
        with timed("  the linker's part"):
            link_columns(*arguments, **options)
            arguments[0].flush()

    with patch("lids.ingest.links.link_columns", timed_link):
        for text, width in islice(draw_tables(corpus, 1), 5):
            print(f"adding and then removing a table of {width} columns")
            (lake / "added.csv").write_text(text, encoding="utf-8")
            graph.ingest(lake, jobs=0, progress=False)
            (lake / "added.csv").unlink()
            graph.ingest(lake, jobs=0, progress=False)


def search(graph, lake):
    tables = random.Random(0).sample(sorted(lake.rglob("*.csv")), 40)
    calls = {
        graph.recommend_k_unionable_tables: tables,
        graph.recommend_k_joinable_tables: tables,
        graph.search: WORDS,
        graph.search_tables_on: [word.split() for word in WORDS],
    }
    for call, arguments in calls.items():
        with timed(f"{call.__name__}, the first call"):
            call(arguments[0])
        times = []
        for argument in arguments[1:]:
            wall, cpu = time.perf_counter(), time.process_time()
            call(argument)
            times.append((time.perf_counter() - wall, time.process_time() - cpu))
        for label, (wall, cpu) in {"median": np.median(times, 0), "most": np.max(times, 0)}.items():
            print(f"  {label}: {1000 * wall:.0f} ms ({1000 * cpu:.0f} CPU ms)")
    print("lids search:", measure(command("search", graph.name, "passenger", "age")))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--columns", type=int, default=100_000)
    parser.add_argument("--only", nargs="+", default=["link", "recall", "add", "search"])
    arguments = parser.parse_args()
    os.environ["LIDS_HOME"] = str(arguments.work / "home")
    graph, corpus, lake = lids.KnowledgeGraph("lake"), arguments.corpus, arguments.work / "lake"
    if not graph.folder.exists():
        make_graph(graph, corpus, lake, arguments.columns)
        print("The lake is profiled. Run this again to measure in a fresh process.")
        return
    steps = {"link": [], "recall": [], "add": [corpus, lake], "search": [lake]}
    for step in (link, recall, add, search):
        if step.__name__ in arguments.only:
            step(graph, *steps[step.__name__])


if __name__ == "__main__":
    main()
