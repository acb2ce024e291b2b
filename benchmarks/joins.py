"""Measure `fuzzy_join`, and the typos that `enrich` follows. docs/figures.md has the results.

    python benchmarks/joins.py autofj development|held-out
    python benchmarks/joins.py typos
    python benchmarks/joins.py speed [ROWS]
    python benchmarks/joins.py growth [ROWS]

`autofj` and `typos` use public calls alone, so they also run on an earlier release.
"""

import os
import random
import resource
import sys
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from rapidfuzz import process
from rapidfuzz.distance import OSA
from tabulate import tabulate

import lids

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "tools"))

import fuzzy_yardstick as yardstick  # noqa: E402
import keys_yardstick  # noqa: E402

HALVES = {"development": 0, "held-out": 1}  # every second set, by name


def show(rows):
    print(tabulate(pd.DataFrame(rows).T, "keys", "github", floatfmt=".5g"), end="\n\n")


def autofj(half):
    whole = SHARED / "data" / "fuzzy" / "autofj" / "tables.tar.xz"
    with tempfile.TemporaryDirectory() as work, keys_yardstick.unpacked(whole) as root:
        part = Path(work, "half.tar")
        with tarfile.open(part, "w") as archive:
            for case in sorted(root.iterdir())[HALVES[half] :: 2]:
                archive.add(case, case.name)
        joiners = {"fuzzy_join": yardstick.with_fuzzy_join} if hasattr(lids, "fuzzy_join") else {}
        joiners["baseline"] = yardstick.baseline
        show({name: yardstick.score(part, join) for name, join in joiners.items()})
        joiners = {"enrich": yardstick.with_enrich, "baseline": yardstick.baseline}
        show({name: yardstick.inexact(part, join) for name, join in joiners.items()})


def relational_names():
    """Yield the longest column of names of each table of the relational test set."""
    for path in sorted((SHARED / "data" / "relational").glob("*/*.parquet")):
        texts = pd.read_parquet(path).head(20_000).select_dtypes("str")
        lists = [cells.dropna().str.strip().drop_duplicates() for _, cells in texts.items()]
        lists = [
            names[~names.str.lower().duplicated()].tolist()
            for names in lists
            if names.str.fullmatch(r"[^\W\d_][\w .,'&()-]{3,45}").mean() > 0.9
            and names.str.contains("[a-z]{3}").mean() > 0.9
        ]
        if len(names := max(lists, key=len, default=[])) >= 60:
            yield names


def mistype(text, draw):
    """Drop, add or change a letter, or swap two neighbours: not the typos that were fitted on."""
    at = draw.choice([at for at, char in enumerate(text[:-1]) if char.isalpha()])
    old, following, new = text[at], text[at + 1], draw.choice("abcdefghijklmnopqrstuvwxyz")
    typed = draw.choice([following, old + new + following, new + following, following + old])
    return text[:at] + typed + text[at + 2 :]


def nearest_within_two(texts, parent):
    distances = process.cdist(texts, parent, scorer=OSA.distance, processor=str.lower)
    first, second = np.sort(distances)[:, :2].T
    places = distances.argmin(axis=1)
    return [
        at if ok else None for at, ok in zip(places, (first <= 2) & (first < second), strict=True)
    ]


def typos():
    """A third of each list is taken out of the parent, and as many others get one typo."""
    joiners = {"enrich": yardstick.with_enrich, "baseline": nearest_within_two}
    counts, draw = {name: Counter() for name in joiners}, random.Random(0)
    for names in relational_names():
        names = draw.sample(names, min(len(names), 1500))
        size = len(names) // 3
        parent, held = names[size:], {name.lower() for name in names}
        meant = {mistype(parent[at], draw): at for at in range(size)}
        meant = {text: at for text, at in meant.items() if text.strip().lower() not in held}
        meant |= dict.fromkeys(names[:size])
        for name, join in joiners.items():
            found = join([*meant, *parent], parent)
            counts[name].update(lists=1, typos=len(meant) - size, absent=size)
            for got, wanted in zip(found, meant.values(), strict=False):
                if got is not None:
                    counts[name]["right" if got == wanted else "wrong"] += 1
    show(
        {
            name: dict(each)
            | {
                "followed": each["right"] / each["typos"],
                "precision": each["right"] / (each["right"] + each["wrong"]),
            }
            for name, each in counts.items()
        }
    )


def invented_names(rows):
    """People and firms."""
    from faker import Faker

    faker, draw, names = Faker(use_weighting=False), random.Random(0), {}
    faker.seed_instance(0)
    while len(names) < rows:
        names[draw.choice([faker.company, faker.name])()] = None
    return list(names)


def speed(rows=100_000):
    """Each left name has a typo, and a third have a word more."""
    names, draw = invented_names(int(rows)), random.Random(0)
    right = pd.DataFrame({"name": names})
    left = pd.DataFrame({"name": [mistype(n, draw) + draw.choice(["", "", " Ltd"]) for n in names]})
    started, cpu = time.perf_counter(), time.process_time()
    found = lids.fuzzy_join(left, right, on="name")["right.name"]
    is_right = found == right["name"]
    figures = {
        "wall s": time.perf_counter() - started,
        "CPU s": time.process_time() - cpu,
        "GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
        "precision": is_right.sum() / found.count(),
        "recall": is_right.mean(),
    }
    show({f"{len(left):,} by {len(right):,}": figures})


def time_enrich(rows):
    """Orders name their customers: one in fifty with a typo, and as many one who is absent."""
    names, draw = invented_names(rows // 10 + rows // 50), random.Random(0)
    names, absent = names[: rows // 10], names[rows // 10 :]
    meant = draw.choices(names, k=rows - len(absent))
    written = [mistype(name, draw) for name in meant[: len(absent)]] + meant[len(absent) :]
    customers = pd.DataFrame({"name": names, "credit": np.arange(len(names)) % 97})
    orders = pd.DataFrame({"order_id": range(rows), "customer": written + absent})
    with tempfile.TemporaryDirectory() as work:
        os.environ["LIDS_HOME"], folder = f"{work}/home", Path(work, "db")
        folder.mkdir()
        customers.to_csv(folder / "customers.csv", index=False)
        orders.to_csv(folder / "orders.csv", index=False)
        lids.confirm_key(folder, "orders", "customer", "customers", "name", jobs=0)
        lids.get_foreign_keys(folder)
        started, cpu = time.perf_counter(), time.process_time()
        found = lids.enrich(folder, "orders")
        times = {"wall s": time.perf_counter() - started, "CPU s": time.process_time() - cpu}
    is_followed = found["customers._match"] == "typo"
    is_right = found["customers.name"] == pd.Series(meant).reindex(found.index)
    right = (is_followed & is_right).sum()
    return times | {"precision": right / max(is_followed.sum(), 1), "followed": right / len(absent)}


def growth(rows=100_000):
    """Time `enrich`, once its keys are known, on so many orders and on ten times as many."""
    time_enrich(2000)  # loads the libraries
    show({f"{size:,} orders": time_enrich(size) for size in (int(rows), 10 * int(rows))})


if __name__ == "__main__":
    {call.__name__: call for call in (autofj, typos, speed, growth)}[sys.argv[1]](*sys.argv[2:])
