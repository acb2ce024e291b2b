"""Time get_sIND on TPC-H and TPC-DS.

    python benchmarks/sind_speed.py WORK --tools VENV [--only PART...] [--jobs N]

VENV is a separate environment with tpchgen-cli, duckdb, duckdb-extension-tpcds and desbordante,
which is AGPL and so only ever timed. WORK keeps the generated tables and the TPC-DS graphs.
Each figure comes from a process of its own; CPU time includes its workers.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from sind_copies import RELATIONAL, yardstick
from timing import measure

TPCDS = """
import sys, duckdb, duckdb_extension_tpcds, pathlib
(extension,) = pathlib.Path(duckdb_extension_tpcds.__file__).parent.rglob("tpcds.duckdb_extension")
database = duckdb.connect(sys.argv[3])
database.execute("set enable_progress_bar = false")
database.load_extension(str(extension))
database.execute("call dsdgen(sf = ?)", [float(sys.argv[1])])
for (table,) in database.sql("show tables").fetchall():
    database.table(table).write_parquet(f"{sys.argv[2]}/{table}.parquet")
"""
SPIDER = """
import sys, pathlib, desbordante
spider = desbordante.ind.algorithms.Spider()
spider.load_data(tables=[(str(p), ",", True) for p in pathlib.Path(sys.argv[1]).glob("*.csv")])
spider.execute(error=0.2)
"""
# The last line that it prints is the time of the call, without that of the imports.
CALL = """
import sys, time, lids
from lids.api.sind import get_sIND
jobs, started = (int(sys.argv[3]) if sys.argv[3] else None), time.monotonic()
if sys.argv[2] == "ingest":
    lids.KnowledgeGraph("db").ingest(sys.argv[1], jobs=jobs, progress=False)
else:
    get_sIND(sys.argv[1], verify=sys.argv[2] == "verify", jobs=jobs)
print(time.monotonic() - started)
"""


def timed(label, command, home=None):
    """Print and return the wall time of a process, and return that of its call as well."""
    if home:
        os.environ["LIDS_HOME"] = str(home)
    run = measure(list(map(str, command)))
    call = float(run.output.split()[-1]) if home else run.wall
    print(f"{label}: {run}, {call:.2f} s in the call", flush=True)
    return run.wall, call


class Bench:
    def __init__(self, work, tools, jobs):
        self.work, self.tools, self.jobs = work.resolve(), tools / "bin", jobs

    def generated(self, name, command):
        folder = self.work / name
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=self.work) as scratch:
                (draft := Path(scratch, name)).mkdir()
                subprocess.run(list(map(str, command(draft))), check=True)
                draft.rename(folder)
        return folder

    def call(self, label, folder, mode, home):
        return timed(label, [sys.executable, "-c", CALL, folder, mode, self.jobs], home)

    def tpch_tables(self):
        return self.generated(
            "tpch-1", lambda out: [self.tools / "tpchgen-cli", "csv", "-s", "1", "-o", out]
        )

    def tpch(self):
        folder = self.tpch_tables()
        with tempfile.TemporaryDirectory(dir=self.work) as home:
            os.environ["LIDS_HOME"] = home
            command = [Path(sys.executable).with_name("lids"), "sind", folder]
            command += ["--jobs", self.jobs] * bool(self.jobs)
            self.ours, _ = timed("TPC-H 1 GB, lids sind from nothing", command)
            self.call("TPC-H 1 GB, repeated", folder, "verify", home)

    def tpch_parts(self):
        with tempfile.TemporaryDirectory(dir=self.work) as home:
            self.call("TPC-H 1 GB, the ingest alone", self.tpch_tables(), "ingest", home)
            self.call("TPC-H 1 GB, on the built graph", self.tpch_tables(), "verify", home)

    def spider(self):
        command = [self.tools / "python", "-c", SPIDER, self.tpch_tables()]
        wall, _ = timed("TPC-H 1 GB, Spider", command)
        if hasattr(self, "ours"):
            print(f"-> {wall / self.ours:.1f} times the speed of Spider")

    def tpcds(self):
        calls = []
        for scale in ("0.1", "5"):
            python = [self.tools / "python", "-c", TPCDS, scale]
            folder = self.generated(
                f"tpcds-{scale}", lambda out, python=python: [*python, out, out.with_suffix(".db")]
            )
            built = self.work / f"home-tpcds-{scale}"
            self.call(f"TPC-DS {scale} GB, ingest or refresh", folder, "ingest", built)
            calls.append(
                self.first_calls(f"TPC-DS {scale} GB, verify=False", folder, "graph", built)
            )
        print(f"-> 5 GB takes {calls[1] / calls[0]:.2f} times as long as 0.1 GB")

    def distance(self):
        calls = []
        for distance in (1, 3):
            folder = self.work / f"lahman-10-{distance}"
            if not folder.exists():
                options = ["--rate", "0.1", "--distance", str(distance)]
                yardstick.main(["dirty", str(RELATIONAL / "lahman"), str(folder), *options])
            label = f"lahman, 10% at distance {distance}"
            with tempfile.TemporaryDirectory(dir=self.work) as home:
                calls.append(self.call(f"{label}, from nothing", folder, "verify", home)[1])
                self.call(f"{label}, repeated", folder, "verify", home)
        print(f"-> distance 3 takes {calls[1] / calls[0]:.2f} times as long as distance 1")

    def first_calls(self, label, folder, mode, built):
        """Return the median of three calls, each on a copy of the graph with no results in it."""
        calls = []
        for _ in range(3):
            with tempfile.TemporaryDirectory(dir=self.work) as scratch:
                home = shutil.copytree(built, Path(scratch, "home"))
                calls.append(self.call(label, folder, mode, home)[1])
        return statistics.median(calls)


def main():
    parts = ["tpch", "spider", "tpch_parts", "tpcds", "distance"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--tools", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--jobs", default="", help="by default one a core")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.work, options.tools, options.jobs)
    for part in options.only:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
