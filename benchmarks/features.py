"""Score `build_features` on prediction tasks, beside the entity's own columns.

    python benchmarks/features.py              # tasks on other databases, to develop with
    python benchmarks/features.py --training   # the yardstick's training periods alone
    python benchmarks/features.py --test       # the yardstick's test periods
    python benchmarks/features.py --shuffle    # whether shuffling the future changes a feature

Each task's rows are split by time, and scored by the yardstick's forest.
"""

import argparse
import dataclasses
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from timing import fresh_home

import lids

sys.path.append(str(Path(__file__).resolve().parents[2] / "shared" / "tools"))
import feature_yardstick as yardstick
from feature_yardstick import Task, ahead


def read(folder, name):
    return pd.read_parquet(folder / f"{name}.parquet")


def baseball(work):
    folder, test_from = yardstick._copy("lahman", work), pd.Timestamp("2008-01-01")
    years = pd.date_range("1990-01-01", "2016-01-01", freq="2YS")

    def seasons(name, label):
        table = read(folder, name)
        midseason = pd.to_datetime(table["yearID"], format="%Y") + pd.Timedelta(days=180)
        return table.assign(date=midseason, label=label(table))

    for name, events, how in (
        ("home-runs", seasons("Batting", lambda t: t["HR"]), "sum"),
        ("games-started", seasons("Pitching", lambda t: (t["GS"] >= 20) * 1), "max"),
    ):
        rows = ahead(events, "playerID", years, 365, how)
        yield Task(name, folder, "People", rows, test_from, is_regression=how == "sum")


def airports(work):
    """Another entity and label in one of the yardstick's databases, before its test period."""
    folder = yardstick._copy("nycflights13", work)
    flights = read(folder, "flights")
    flights = flights[flights["dest"].isin(read(folder, "airports")["faa"])]
    events = flights.assign(
        faa=flights["dest"],
        date=pd.to_datetime(flights[["year", "month", "day"]]),
        label=flights["arr_delay"],
    ).dropna(subset="label")
    rows = ahead(events, "faa", pd.date_range("2013-02-01", "2013-09-20", freq="7D"), 7, "mean")
    yield Task("airport-delay", folder, "airports", rows, pd.Timestamp("2013-08-01"), True)


def shops(work):
    folder = yardstick._copy("sakila", work)
    rentals = read(folder, "rental").merge(read(folder, "inventory"), on="inventory_id")
    events = rentals.assign(date=naive(rentals["rental_date"]), label=1)
    times = pd.to_datetime(["2005-06-14", "2005-07-05", "2005-07-26", "2005-08-16"])
    rows = ahead(events, "film_id", times, 10, "sum")
    yield Task("film-rentals", folder, "film", rows, times[-1], is_regression=True)

    folder = yardstick._copy("northwind", work)
    orders = read(folder, "orders")
    events = orders.assign(date=naive(orders["order_date"]), label=orders["freight"])
    times = pd.date_range("1996-10-01", "1998-03-01", freq="MS")
    rows = ahead(events, "customer_id", times, 60, "mean")
    yield Task("freight", folder, "customers", rows, times[-5], is_regression=True)


def naive(times):
    return pd.to_datetime(times, utc=True, format="mixed").dt.tz_localize(None)


def development_tasks(work):
    for some in (baseball, airports, shops):
        yield from some(work)


def training_periods(work):
    """Leave out the test rows, and score on the last 30% of the rows before them."""
    for task in yardstick.tasks(work):
        rows = task.rows[task.rows["at"] < task.test_from].reset_index(drop=True)
        yield dataclasses.replace(task, rows=rows, test_from=rows["at"].quantile(0.7))


def report(task):
    rows = task.rows.drop(columns="label")
    started = time.process_time()
    features = lids.build_features(task.folder, task.entity, rows, "at", jobs=0)
    seconds = time.process_time() - started
    plain = yardstick.score(task, yardstick.own_columns(task.folder, task.entity, rows))
    print(
        f"{task.name}, {'MAE' if task.is_regression else 'AUROC'}: "
        f"{yardstick.score(task, features):.2f}; own columns {plain:.2f}; "
        f"{features.shape[1] - 2} features of {len(rows):,} rows in {seconds:.1f} CPU s",
        flush=True,
    )


def shuffle():
    """Shuffle each column of Formula 1 from 2000 on by itself, and let the keys be found anew."""
    time, draw = pd.Timestamp("2000-01-01"), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        folders = [yardstick._copy("ergast_f1", Path(work)) for work in (one, other)]
        races = read(folders[1], "races")
        later = races["raceId"][pd.to_datetime(races["date"]) >= time]
        for path in folders[1].glob("*.parquet"):
            if "raceId" in (table := pd.read_parquet(path)):
                rows = np.flatnonzero(table["raceId"].isin(later))
                for place in range(table.shape[1]):
                    table.iloc[rows, place] = table.iloc[draw.permutation(rows), place].array
                table.to_parquet(path)
        drivers = read(folders[0], "drivers")[["driverId"]]
        rows = pd.concat([drivers.assign(at=at) for at in (time - pd.Timedelta(days=2000), time)])
        before, after = (
            lids.build_features(each, "drivers", rows, "at", jobs=0) for each in folders
        )
    pd.testing.assert_frame_equal(before, after, rtol=1e-12)
    print(f"The same {before.shape[1] - 2} features, with the same values.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--training", dest="tasks", action="store_const", const=training_periods)
    parser.add_argument("--test", dest="tasks", action="store_const", const=yardstick.tasks)
    parser.add_argument("--shuffle", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore", lids.LidsWarning)
    with fresh_home(), tempfile.TemporaryDirectory() as work:
        if options.shuffle:
            shuffle()
        else:
            for task in (options.tasks or development_tasks)(Path(work)):
                report(task)


if __name__ == "__main__":
    main()
