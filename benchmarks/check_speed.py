"""Time `lids.check` on four shapes of CSV file, at one and ten times the size, beside reading it.

python benchmarks/check_speed.py [long|wide|numeric|textual]...
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import lids
from lids.profiler.encoders import load_encoders


def orders(rows):
    """Orders with keys, dependencies and a product, and one cell in 1,000 wrong in five columns."""
    rng = np.random.default_rng(0)

    def named(prefix, numbers):
        return (prefix + pd.Series(numbers).astype(str).str.zfill(7)).to_numpy()

    customer, product = rng.integers(0, rows // 20, rows), rng.integers(0, 2000, rows)
    placed = np.datetime64("2020-01-01") + rng.integers(0, 1500, rows)
    price, quantity = rng.uniform(2, 90, 2000).round(2)[product], rng.integers(1, 9, rows)
    table = {
        "order_id": np.arange(rows),
        "reference": named("OR-", rng.permutation(rows)),
        "customer": named("C", customer),
        "city": named("City ", customer % 500),
        "region": np.array(["north", "south", "east", "west"])[customer % 4],
        "product": named("P-", product),
        "status": rng.choice(["delivered", "returned", "cancelled"], rows),
        "channel": rng.choice(["website", "telephone", "store"], rows),
        "paid": rng.choice(["yes", "no"], rows),
        "placed": placed,
        "shipped": placed + rng.integers(1, 9, rows),
        "seen": placed + rng.integers(0, 86_400, rows).astype("timedelta64[s]"),
        "price": price,
        "quantity": quantity,
        "total": (price * quantity).round(2),
        "age": rng.integers(18, 80, rows),
        "grams": rng.normal(500, 50, rows).round(1),
        "income": rng.lognormal(10, 1, rows).round(),
        "score": rng.random(rows).round(6),
        "visits": rng.poisson(4, rows),
    }
    wrong = {"status": "delivred", "region": "east", "total": 77.77, "age": 138, "grams": -999}
    for name, value in wrong.items():
        table[name][rng.integers(0, rows, rows // 1000)] = value
    return table


def measurements(rows, columns=10):
    rng = np.random.default_rng(0)
    return {f"x{n}": rng.lognormal(n % 4, 0.5, rows).round(6) for n in range(columns)}


def survey(columns, rows=2000):
    """Scores, counts, measurements and answers, in turn."""
    rng = np.random.default_rng(0)
    kinds = [
        lambda: rng.integers(1, 8, rows),
        lambda: rng.poisson(30, rows),
        lambda: rng.normal(100, 15, rows).round(2),
        lambda: rng.choice(["never", "seldom", "often", "always"], rows),
    ]
    return {f"q{n}": kinds[n % 4]() for n in range(columns)}


def tickets(rows):
    """Titles, comments, addresses, codes and labels, from the commonest English words."""
    rng = np.random.default_rng(0)
    words = np.array([w for w in load_encoders().words.vocabulary.row_of if w.isalpha()][:5000])

    def phrases(length, count=rows):
        return np.array([" ".join(row) for row in rng.choice(words, (count, length)).tolist()])

    return {
        "title": phrases(4),
        "comment": phrases(15),
        "product": rng.choice(phrases(2, rows // 10), rows),
        "topic": rng.choice(phrases(1, 300), rows),
        "email": [f"{word}{n}@example.org" for n, word in enumerate(phrases(1))],
        "code": [f"TK-{n:08}" for n in rng.permutation(rows)],
    }


SHAPES = {
    "long": (orders, 100_000),
    "wide": (survey, 100),
    "numeric": (measurements, 100_000),
    "textual": (tickets, 30_000),
}


def cpu_seconds(call, path):
    start = time.process_time()
    call(path)
    return time.process_time() - start


if __name__ == "__main__":
    lids.check(pd.DataFrame(tickets(100)))  # imports and models are left out of the times
    for shape in sys.argv[1:] or SHAPES:
        make, size = SHAPES[shape]
        times = []
        for table in (pa.table(make(factor * size)) for factor in (1, 10)):
            with tempfile.TemporaryDirectory() as folder:
                pyarrow.csv.write_csv(table, path := Path(folder, "table.csv"))
                reading = cpu_seconds(lids.read_table, path)
                times.append(cpu_seconds(lambda path: lids.check(path).cells, path))
            print(
                f"{shape}, {table.num_rows:,} rows of {table.num_columns:,} columns: "
                f"{times[-1]:.1f} CPU s, where read_table takes {reading:.1f}",
                flush=True,
            )
        print(f"{shape}: {times[1] / times[0]:.1f} times the time")
