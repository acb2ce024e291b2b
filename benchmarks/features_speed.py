"""Time `build_features` beside featuretools, and on ten million child rows.

    python benchmarks/features_speed.py --peer PYTHON   # an interpreter that has featuretools
    python benchmarks/features_speed.py --orders 10000000

Both get the same customers, orders and cut-off times, and compute the same features, which are
compared. Featuretools 1.31 needs pandas 2, and so an environment of its own.
"""

import argparse
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

START = pd.Timestamp("2023-01-01")
# Featuretools' names, and ours.
SAME = {"COUNT(orders)": "count(orders)"} | {
    f"{aggregate.upper()}(orders.{column})": f"{aggregate}(orders.{column})"
    for aggregate in ("mean", "sum", "min", "max")
    for column in ("total", "weight")
}


def write_shop(folder, customers, orders, rows, cutoffs):
    draw = np.random.default_rng(0)
    (folder / "shop").mkdir(parents=True)
    pd.DataFrame(
        {"customer_id": np.arange(1, customers + 1), "budget": draw.gamma(2, 50, customers)}
    ).to_parquet(folder / "shop/customers.parquet")
    pd.DataFrame(
        {
            "order_id": np.arange(1, orders + 1),
            "customer_id": draw.integers(1, customers + 1, orders),
            "placed": START + pd.to_timedelta(draw.integers(0, 730 * 86400, orders), unit="s"),
            "total": draw.gamma(2, 20, orders).round(2),
            "weight": draw.gamma(3, 1, orders).round(3),
            "channel": pd.Categorical.from_codes(
                draw.integers(0, 3, orders), ["app", "web", "shop"]
            ),
        }
    ).to_parquet(folder / "shop/orders.parquet")
    times = pd.date_range(
        START + pd.Timedelta(days=180), periods=cutoffs, freq=f"{540 // cutoffs}D"
    )
    pd.DataFrame(
        {"customer_id": draw.integers(1, customers + 1, rows), "at": draw.choice(times, rows)}
    ).drop_duplicates().to_parquet(folder / "rows.parquet", index=False)


def with_featuretools(folder):
    import featuretools as ft

    started = time.process_time()
    customers, orders = (
        pd.read_parquet(folder / f"shop/{n}.parquet") for n in ("customers", "orders")
    )
    tables = ft.EntitySet(
        "shop",
        {"customers": (customers, "customer_id"), "orders": (orders, "order_id", "placed")},
        [("customers", "customer_id", "orders", "customer_id")],
    )
    features, _ = ft.dfs(
        entityset=tables,
        target_dataframe_name="customers",
        cutoff_time=pd.read_parquet(folder / "rows.parquet").rename(columns={"at": "time"}),
        include_cutoff_time=False,
        agg_primitives=["count", "mean", "sum", "min", "max"],
        trans_primitives=[],
        max_depth=1,
    )
    print(f"{features.shape[1]} features in {time.process_time() - started:.2f} CPU s")
    features.to_parquet(folder / "peer.parquet")


def with_lids(folder):
    import lids

    warnings.simplefilter("ignore", lids.LidsWarning)
    rows, started = pd.read_parquet(folder / "rows.parquet"), time.process_time()
    features = lids.build_features(folder / "shop", "customers", rows, "at", jobs=0)
    print(f"{features.shape[1] - 2} features in {time.process_time() - started:.2f} CPU s")
    features[list(SAME.values())].to_parquet(folder / "ours.parquet")


def with_a_plan(folder):
    """The peer's features alone, from a plan that holds just those."""
    from msgspec.structs import replace

    import lids

    warnings.simplefilter("ignore", lids.LidsWarning)
    rows = pd.read_parquet(folder / "rows.parquet")
    plan = lids.plan_features(folder / "shop", "customers", rows, "at", jobs=0)
    same = tuple(each for each in plan._plan.features if each.name in (*SAME.values(), "budget"))
    plan._plan, started = replace(plan._plan, features=same), time.process_time()
    features = plan.apply(rows)
    print(f"{features.shape[1] - 2} features in {time.process_time() - started:.2f} CPU s")
    features[list(SAME.values())].to_parquet(folder / "ours.parquet")


def run(label, builder, folder, python=sys.executable):
    from timing import measure

    done = measure([python, __file__, "--run", builder.__name__, str(folder)])
    print(f"  {label}: {done.output.splitlines()[-1]}; whole process {done}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--orders", type=int, default=100_000)
    parser.add_argument("--cutoffs", type=int, nargs="+", default=[12, 180, 540])
    parser.add_argument("--run", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.run:
        return globals()[options.run[0]](Path(options.run[1]))
    from timing import fresh_home

    for cutoffs in options.cutoffs:
        with fresh_home() as home:
            folder, customers, rows = home / ".work", options.orders // 50, options.orders // 20
            write_shop(folder, customers, options.orders, rows, cutoffs)
            print(f"{options.orders:,} orders, about {rows:,} rows, {cutoffs} cut-off times")
            run("first call, with the ingest and the keys", with_lids, folder)
            run("second call", with_lids, folder)
            if options.peer:
                run("the peer's features alone", with_a_plan, folder)
                run("featuretools", with_featuretools, folder, options.peer)
                ours, peer = (pd.read_parquet(folder / f"{n}.parquet") for n in ("ours", "peer"))
                np.testing.assert_allclose(ours, peer[list(SAME)].astype(float), rtol=1e-9)
                print("  the numbers are the same")
    return None


if __name__ == "__main__":
    main()
