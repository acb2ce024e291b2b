"""`lids ingest` beside the commands that describe a CSV file in pandas, polars and DuckDB.

python benchmarks/ingest_peers.py [SHAPE...] [--gigabytes 0.8] [--runs 1] [--scratch FOLDER]
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from shapes import HELD_OUT, SHAPES, large_csv
from tabulate import tabulate
from timing import fresh_home, lids, measure

PEERS = {
    "pandas": "import pandas; t = pandas.read_csv(path); t.describe(); t.nunique()",
    "polars": "import polars; t = polars.read_csv(path, null_values='NA',"
    " infer_schema_length=10_000); t.describe(); t.select(polars.all().n_unique())",
    "DuckDB": "import duckdb; t = duckdb.read_csv(path, na_values=['', 'NA']);"
    " duckdb.sql('SUMMARIZE t').fetchall()",
}


def ingest(path):
    with fresh_home():
        return measure(lids("ingest", path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(HELD_OUT), help=", ".join(SHAPES))
    parser.add_argument("--gigabytes", type=float, default=0.8)
    parser.add_argument("--runs", type=int, default=1, help="the quickest of them counts")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()))
    options = parser.parse_args()
    lines = []
    for shape in options.shapes:
        path = large_csv(options.scratch, shape, options.gigabytes)
        ours = min((ingest(path) for _ in range(options.runs)), key=lambda run: run.wall)
        scripts = [f"import sys; path = sys.argv[1]; {PEERS[peer]}" for peer in options.peers]
        theirs = [
            min(measure([sys.executable, "-c", script, path]).wall for _ in range(options.runs))
            for script in scripts
        ]
        lines.append([shape, ours.wall, ours.peak_gb, *theirs, min(theirs, default=0) / ours.wall])
        print(f"{shape}: {ours}", file=sys.stderr, flush=True)
    print(tabulate(lines, ["", "LiDS, s", "GB", *options.peers, "times"], floatfmt=".2f"))
    if options.peers:
        print(f"Geometric mean: {statistics.geometric_mean(line[-1] for line in lines):.2f} times")


if __name__ == "__main__":
    main()
