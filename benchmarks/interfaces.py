"""Time each feature as a cold command and as a warm call, and again on ten times the input.

python benchmarks/interfaces.py [FEATURE...] [--shapes small long wide]

Beside each stands the time that pandas takes only to read the same file.
"""

import argparse
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from ingest import orders
from tabulate import tabulate
from timing import fresh_home, lids, measure

import lids as package

SHAPES = {
    "small": [(1000, 10)],
    "long": [(100_000, 10), (1_000_000, 10)],
    "wide": [(500, 200), (500, 2000)],
}
QUERY = "SELECT ?name ?gaps { [] data:hasMissingValueCount ?gaps ; schema:name ?name }"


def write_database(folder, rows, columns):
    """The orders of `ingest.py`, with a table of products that they refer to."""
    rng, frame = np.random.default_rng(0), orders(rows)
    more = {
        f"reading_{n}": rng.lognormal(n % 7, 1, rows).round(3)
        if n % 4
        else rng.choice(["low", "mid", "high", f"level {n}"], rows)
        for n in range(columns - frame.shape[1])
    }
    folder.mkdir()
    frame.join(pd.DataFrame(more)).to_csv(folder / "orders.csv", index=False)
    skus = frame["sku"].unique()
    products = pd.DataFrame({"sku": skus, "weight": rng.random(len(skus)).round(3)})
    products.to_csv(folder / "products.csv", index=False)


def features(folder):
    """Each as a command and a call. A graph that is `new` is removed before every run."""
    file, graph, out = folder / "orders.csv", package.KnowledgeGraph("kept"), folder.parent

    def prepare():
        frame = pd.read_csv(file)
        return package.Preparer().fit_transform(frame.drop(columns="paid"), frame["paid"])

    return {
        "read": (
            [sys.executable, "-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", file],
            lambda: pd.read_csv(file),
        ),
        "profile": (lids("profile", file), lambda: package.profile(file)),
        "ingest": (
            lids("ingest", folder, "--name", "new"),
            lambda: package.KnowledgeGraph("new").ingest(folder, progress=False),
        ),
        "query": (lids("query", "kept", QUERY), lambda: graph.query(QUERY)),
        "search": (lids("search", "kept", "price"), lambda: graph.search("price")),
        "sind": (lids("sind", "new"), lambda: package.get_sIND("new")),
        "prepare": (lids("prepare", file, "--target", "paid", "--out", out / "new.csv"), prepare),
        "explore": (
            lids("explore", file, "--focus", "price", "--out", out / "tour"),
            lambda: package.explore_table(file, focus=["price"]),
        ),
        "export": (lids("export", "kept", out / "new.nq"), lambda: graph.export(out / "new.nq")),
        "import": (
            lids("import", out / "kept.nq", "--name", "new"),
            lambda: package.import_graph(out / "kept.nq", "new"),
        ),
    }


def start_afresh(feature, folder):
    if (new := package.KnowledgeGraph("new")).folder.exists():
        new.remove()
    for path in folder.parent.glob("new.*"):
        path.unlink()
    if feature == "sind":
        package.import_graph(folder.parent / "kept.nq", "new").ingest(jobs=0, progress=False)


def time_shape(rows, columns, wanted):
    """Yield each feature's name, cold run and warm seconds."""
    with tempfile.TemporaryDirectory() as scratch, fresh_home():
        write_database(folder := Path(scratch, "shop"), rows, columns)
        graph = package.KnowledgeGraph("kept")
        graph.ingest(folder, jobs=0, progress=False)
        graph.export(Path(scratch, "kept.nq"), backup=True)
        for name, (command, call) in features(folder).items():
            if wanted and name not in (*wanted, "read"):
                continue
            start_afresh(name, folder)
            cold, warm = measure(command), []
            while len(warm) < 4 and sum(warm) < 2:
                start_afresh(name, folder)
                started = time.perf_counter()
                call()
                warm.append(time.perf_counter() - started)
            yield name, cold, statistics.median(warm[1:] or warm)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("features", nargs="*")
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("import lids:", measure([sys.executable, "-c", "import lids"]))
    for shape in options.shapes:
        earlier = {}
        for rows, columns in SHAPES[shape]:
            lines, now = [], {}
            for name, cold, warm in time_shape(rows, columns, options.features):
                now[name] = np.array([cold.wall, warm])
                growth = now[name] / earlier[name] if earlier else []
                lines.append([name, cold.wall, cold.peak_gb, warm, *growth])
            headers = ["", "command, s", "GB", "warm call, s", "command grew", "call grew"]
            print(f"\n{rows:,} rows, {columns:,} columns")
            print(tabulate(lines, headers[: len(lines[0])], floatfmt=".3g"), flush=True)
            earlier = now


if __name__ == "__main__":
    main()
