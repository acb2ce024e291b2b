"""The speed of ingesting and profiling, beside skrub.

python benchmarks/ingest.py memory small cold profile corpus --prep FOLDER --corpus FOLDER
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd
from ingest_peers import ingest
from shapes import large_csv, orders
from timing import lids, measure

import lids as package


def memory(options):
    print(f"3 GB CSV: lids ingest {ingest(large_csv(options.scratch, 'orders', 3))}")


def small(options):
    with tempfile.TemporaryDirectory() as folder:
        for path in options.prep.rglob("*.csv.gz"):
            shutil.copy(path, folder)
        run = ingest(folder)
    print(f"{run}: {run.output.splitlines()[-1]}")
    seconds = median_seconds(lambda: measure(lids("--help")))
    print(f"lids --help: {seconds:.2f} s")


def cold(options):
    from faker import Faker

    Faker.seed(0)
    fake, path = Faker(), options.scratch / "people.csv"
    names = [(fake.name(), fake.city(), fake.company()) for _ in range(1000)]
    people = pd.DataFrame(names, columns=["name", "town", "company"])
    orders(1000).join(people).to_csv(path, index=False)
    ours = statistics.median(measure(lids("profile", path)).wall for _ in range(7))
    bare = statistics.median(
        measure([sys.executable, "-c", "import pandas"]).wall for _ in range(7)
    )
    print(f"1,000 rows with names: lids profile {ours:.2f} s; importing pandas {bare:.2f} s")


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
    parts = {part.__name__: part for part in (memory, small, cold, profile, corpus, whole)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--prep", type=Path, default=Path("../shared/data/prep"))
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--scratch", type=Path, default=Path(tempfile.gettempdir()))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts:
        parts[name](arguments)
