"""Score `lids.check` beside plain rules. See docs/figures.md.

python benchmarks/check_errors.py SHARED planted|published|other [development|held-out] [SEED]

SHARED holds tools/check_yardstick.py and its data. `planted` and `published` are the yardstick's
scores. `other` injects the kinds of error in check_injections.py, which the yardstick lacks.
"""

import random
import sys
import warnings
from pathlib import Path

import pandas as pd
from check_injections import inject_errors

SHARED, TASK, *REST = sys.argv[1:]
sys.path.insert(0, str(Path(SHARED, "tools")))
import check_yardstick as yardstick  # noqa: E402

OTHER_TABLES = {
    "development": "classicmodels/products northwind/customers chinook/Invoice sakila/film "
    "oracle_hr/employees world/city ergast_f1/races nycflights13/planes",
    "held-out": "classicmodels/customers chinook/Track nycflights13/airports nycflights13/weather "
    "ergast_f1/drivers lahman/Salaries adventureworks/Employee classicmodels/payments",
}


def plain_rules(path):
    """Text among numbers, values three interquartile ranges out, rare categories, repeated rows."""
    table = yardstick.read_text(path)
    found = [(row, None) for row in table.index[table.duplicated()]]
    for name in table:
        cells = table[name][~yardstick.is_missing(table[name])]
        numbers = pd.to_numeric(cells, errors="coerce")
        if numbers.notna().mean() > 0.8:
            low, high = numbers.quantile([0.25, 0.75])
            is_odd = ~numbers.between(low - 3 * (high - low), high + 3 * (high - low))
        else:
            counts = cells.map(cells.value_counts())
            is_odd = (counts <= 2) & (cells.nunique() < 0.1 * len(cells))
        found += [(row, name) for row in cells.index[is_odd]]
    return pd.DataFrame(found, columns=["row", "column"]).assign(suggestion=None)


def score_other(detect, tables, seed):
    """As the yardstick's: precision leaves out what is flagged in the untouched table too."""
    counts, false_alarms = [], 0
    for name, frame in tables.items():
        table = yardstick.as_text(frame.iloc[:: len(frame) // 1000 + 1])
        before = set(yardstick.ask(detect, table).index)
        for dirty, errors in inject_errors(table, random.Random(f"{seed} {name}")):
            found = yardstick.ask(detect, dirty)
            flagged, offers = set(found.index), found["suggestion"].dropna().to_dict()
            false_alarms += len(flagged.difference(before, *(error.cells for error in errors)))
            for error in errors:
                offered = [cell for cell in error.cells if cell in offers and error.is_in_place]
                good = sum(yardstick.restores(offers[cell], table.at[cell]) for cell in offered)
                counts.append((error.kind, bool(error.cells & flagged), len(offered), good))
    kinds = pd.DataFrame(counts, columns=["kind", "recall", "offered", "good"])
    hits = kinds["recall"].sum()
    figures = kinds.groupby("kind").agg({"recall": "mean", "offered": "sum", "good": "sum"})
    total = {
        "recall": figures["recall"].mean(),
        "precision": hits / (hits + false_alarms),
        "right": figures["good"].sum() / max(figures["offered"].sum(), 1),
    }
    return figures, pd.DataFrame([total])


def score(detect, part="held-out", seed=0):
    if TASK == "published":
        return [yardstick.published(detect)]
    if TASK == "planted":
        tables = list(yardstick.shared_tables().items())[part == "development" :: 2]
        return yardstick.planted(detect, dict(tables), seed)
    folder, names = yardstick.DATA / "relational", OTHER_TABLES[part].split()
    return score_other(detect, {n: pd.read_parquet(folder / f"{n}.parquet") for n in names}, seed)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for detector in (yardstick.with_lids, plain_rules):
        print(detector.__name__)
        for figures in score(detector, *REST):
            print(figures.round(3).to_string(), end="\n\n", flush=True)
