"""Time `get_sIND` on ten times the columns, and on ten times the tables.

    python benchmarks/sind_growth.py

Times are CPU seconds after a first call has loaded the libraries. The ingest is timed apart.
"""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

import lids


def survey(size, draw):
    """One table with `size` questions, each answered from 1 to 7."""
    answers = {f"q{n}": draw.integers(1, 8, 1000) for n in range(size)}
    return {"survey": {"id": range(1, 1001)} | answers}


def counters(size, draw):
    """`size` tables whose ids all count from 1. Each refers to the one before, and has a rating."""
    names = ["".join(draw.choice(list("bcdfghklmnprt"), 7)) for _ in range(size)]
    lengths = draw.integers(100, 500, size)
    return {
        name: {
            "id": range(1, lengths[at] + 1),
            f"{names[at - 1]}_id": draw.integers(1, lengths[at - 1] + 1, lengths[at]),
            "rating": draw.integers(1, draw.integers(5, 60), lengths[at]),
            "price": draw.random(lengths[at]).round(3),
        }
        for at, name in enumerate(names)
    }


def measure(make, size):
    with tempfile.TemporaryDirectory() as work:
        os.environ["LIDS_HOME"], folder = f"{work}/home", Path(work, "db")
        folder.mkdir()
        for name, columns in make(size, np.random.default_rng(0)).items():
            pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)
        started = time.process_time()
        lids.KnowledgeGraph("db").ingest(folder, jobs=0)
        ingested = time.process_time()
        found = lids.get_sIND(folder, jobs=0)
        searched = time.process_time()
        return (
            ingested - started,
            searched - ingested,
            len(found),
            len(lids.get_foreign_keys(folder)),
        )


if __name__ == "__main__":
    measure(counters, 3)
    rows = []
    for make, size in ((survey, 50), (counters, 30)):
        small, large = measure(make, size), measure(make, 10 * size)
        rows.append([f"{make.__name__}, {size}", *small])
        ratios = large[1] / small[1], sum(large[:2]) / sum(small[:2])
        rows.append([f"{make.__name__}, {10 * size}", *large, *ratios])
    headers = ["", "Ingest", "Search", "Inclusions", "Keys", "Search, ratio", "Both, ratio"]
    print(tabulate(rows, headers, "github", floatfmt=".2f"))
