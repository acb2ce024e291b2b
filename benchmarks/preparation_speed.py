"""Time recommending, applying and `Preparer.fit`. See docs/figures.md."""

import argparse
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from timing import lids as command
from timing import measure

import lids

RECOMMEND_AND_APPLY = """
import sys, pandas as pd, lids
table = pd.read_csv(sys.argv[1])
row = lids.recommend_cleaning_operations(table).loc[0].copy()
row["Cleaning Operation"] = sys.argv[2]
table = lids.apply_cleaning_operations(row, table)
assert not table.isna().any(axis=None)
lids.apply_transformation_operations(lids.recommend_transformation_operations(table), table)
"""


def make_table(rows, numbers):
    """Correlated numbers, half of them skewed, and two categories, with 10% gaps."""
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 4)) @ random.normal(size=(4, numbers)) / 2
    values += random.normal(size=values.shape) / 2
    values[:, ::2] = np.exp(values[:, ::2])
    frame = pd.DataFrame(values.round(4)).add_prefix("x")
    frame["town"] = pd.Series(random.integers(0, 300, rows)).map("town {}".format)
    frame["plan"] = random.choice(["free", "basic", "full"], rows)
    return frame.mask(random.random(frame.shape) < 0.1)


def median_seconds(call, runs):
    def once():
        started = time.perf_counter()
        call()
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(runs))


def recommend():
    lids.recommend_cleaning_operations(make_table(100, 8))
    for rows in (1000, 100_000, 1_000_000):
        table = make_table(rows, 10)
        calls = lids.recommend_cleaning_operations, lids.recommend_transformation_operations
        seconds = [f"{median_seconds(partial(call, table), 3):.3f} s" for call in calls]
        print(f"{rows:,} rows, cleaning and transformation:", *seconds)


def large():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        pyarrow.csv.write_csv(pa.Table.from_pandas(make_table(787_000, 28)), path)
        print(f"{path.stat().st_size / 1e6:.0f} MB")
        for operation in ("IterativeImputer", "KNNImputer"):
            print(operation, measure([sys.executable, "-c", RECOMMEND_AND_APPLY, path, operation]))
        print("lids prepare", measure(command("prepare", path, "--out", Path(folder, "out.csv"))))


def fit():
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression

    lids.Preparer().fit(make_table(100, 8))
    for numbers in (20, 240):
        table = make_table(2000, numbers)
        y = pd.qcut(table.pop("x1").fillna(0).rank(method="first"), 4, labels=False)
        for estimator in (None, LogisticRegression(), RandomForestClassifier()):
            seconds = median_seconds(partial(lids.Preparer(estimator).fit, table, y), 1)
            print(f"2,000 rows of {table.shape[1]} columns, {estimator}: {seconds:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recommend, large, fit)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    for name in parser.parse_args().parts:
        parts[name]()
