import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from lids.quality.leaks import find_leaks

ROWS = 1000


def leaking(frame):
    return {leak.column for leak in find_leaks(pd.DataFrame(frame), "y")}


def test_leaks_of_a_class():
    rng = np.random.default_rng(0)
    debt = rng.random(ROWS)
    y = rng.random(ROWS) < debt**2
    frame = {
        "y": y,
        "debt": debt,
        "name": [f"n{i}" for i in range(ROWS)],
        "status": np.where(y, rng.choice(["lost", "sued"], ROWS), "paid"),
        "refund": np.where(y, rng.uniform(1, 9, ROWS), 0),
        "closed": np.where(y & (rng.random(ROWS) < 0.5), rng.random(ROWS), np.nan),
    }
    assert leaking(frame) == {"status", "refund", "closed"}


def test_two_good_measurements_are_an_easy_task():
    assert leaking(load_iris(as_frame=True).frame.rename(columns={"target": "y"})) == set()


def test_leaks_of_an_amount():
    rng = np.random.default_rng(0)
    size = rng.normal(size=ROWS)
    y = size + rng.normal(0, 0.3, ROWS)
    assert leaking({"y": y, "size": size, "tax": np.exp(y).round(3)}) == {"tax"}


def test_rows_sorted_by_the_target_make_no_leak():
    assert leaking({"y": np.arange(ROWS) < 500, "coin": np.arange(ROWS) % 2, "one": 1}) == set()
