"""The speed of ingesting and profiling, beside pandas and skrub.

python benchmarks/ingest.py large memory small profile corpus --prep FOLDER --corpus FOLDER
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from timing import fresh_home, lids, measure

import lids as package

PANDAS = "import pandas, sys; t = pandas.read_csv(sys.argv[1]); t.describe(); t.nunique()"


def orders(rows, start=0):
    """Ten columns of the kinds that exports have: keys, amounts, dates, labels and addresses."""
    rng = np.random.default_rng(start)
    people = rng.integers(0, 2_000_000, rows)
    seconds = rng.integers(1_500_000_000, 1_700_000_000, rows)
    return pd.DataFrame(
        {
            "order_id": np.arange(start, start + rows),
            "customer_id": people,
            "quantity": rng.integers(1, 50, rows),
            "price": rng.lognormal(3, 1, rows).round(2),
            "score": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows).round(8)),
            "ordered": seconds.astype("datetime64[s]"),
            "paid": rng.random(rows) < 0.8,
            "city": rng.choice(["Berlin", "Lagos", "Lima", "Osaka", "Toronto"], rows),
            "sku": "K-" + pd.Series(rng.integers(0, 50_000, rows)).astype(str),
            "email": "user" + pd.Series(people).astype(str) + "@example.org",
        }
    )


def large_csv(scratch, gigabytes):
    path = scratch / f"orders-{gigabytes}.csv"
    if not path.exists():
        with path.open("wb") as stream:
            start = 0
            while stream.tell() < gigabytes * 1e9:
                options = pyarrow.csv.WriteOptions(include_header=not start, quoting_style="none")
                pyarrow.csv.write_csv(pa.table(orders(200_000, start)), stream, options)
                start += 200_000
    return path


def ingest(path):
    with fresh_home():
        return measure(lids("ingest", path))


def large(options):
    path = large_csv(options.scratch, 1)
    ours, theirs = ingest(path), measure([sys.executable, "-c", PANDAS, path])
    print(f"1 GB CSV: lids ingest {ours}; pandas {theirs}; {theirs.wall / ours.wall:.1f} times")
    print(f"1 GB CSV: lids profile {measure(lids('profile', path))}")


def memory(options):
    print(f"3 GB CSV: lids ingest {ingest(large_csv(options.scratch, 3))}")


def small(options):
    with tempfile.TemporaryDirectory() as folder:
        for path in options.prep.rglob("*.csv.gz"):
            shutil.copy(path, folder)
        run = ingest(folder)
    print(f"{run}: {run.output.splitlines()[-1]}")
    seconds = median_seconds(lambda: measure(lids("--help")))
    print(f"lids --help: {seconds:.2f} s")


def median_seconds(work, times=5):
    work()
    seconds = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def profile(_options):
    from skrub import TableReport

    def report(frame):
        # The report is lazy until it is asked for.
        TableReport(frame, plot_distributions=False, compute_associations=False, verbose=0).json()

    for rows in (1000, 100_000, 1_000_000):
        frame = orders(rows)
        ours = median_seconds(lambda frame=frame: package.profile(frame))
        theirs = median_seconds(lambda frame=frame: report(frame))
        print(f"{rows:,} rows: lids {ours:.3f} s; skrub {theirs:.3f} s; {theirs / ours:.1f} times")


def corpus(options):
    with tempfile.TemporaryDirectory() as folder:
        found = [path for path in options.corpus.rglob("*.ipynb") if path.is_file()]
        for number, path in enumerate(found):
            Path(folder, f"{number}.ipynb").symlink_to(path.resolve())
        run = ingest(folder)
    print(f"notebooks alone, {len(found) / run.wall:.0f} a second: {run}")
    print(run.output.splitlines()[-1])


def whole(options):
    run = ingest(options.corpus)
    print(f"the whole corpus: {run}\n{run.output.splitlines()[-1]}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, memory, small, profile, corpus, whole)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--prep", type=Path, default=Path("../shared/data/prep"))
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts:
        parts[name](arguments)
