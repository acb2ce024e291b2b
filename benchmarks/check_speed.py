"""Time `lids.check` on a CSV file of a million rows and 20 columns, beside reading it.

python benchmarks/check_speed.py [ROWS]
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

CALLS = {"lids.read_table": "lids.read_table(path)", "lids.check": "lids.check(path).cells"}


def write_orders(path, rows):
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
    pyarrow.csv.write_csv(pa.table(table), path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_orders(
            path := Path(folder, "orders.csv"), int(sys.argv[1]) if sys.argv[1:] else 10**6
        )
        for name, call in CALLS.items():  # the smaller first, since the peak is that of all so far
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            code = f"import sys, lids; path = sys.argv[1]; {call}"
            subprocess.run([sys.executable, "-c", code, path], check=True)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            print(f"{name}: {seconds:.1f} CPU seconds, {after.ru_maxrss / 2**20:.2f} GB")
