import random

import pandas as pd
import pytest

import lids


def shop_tables():
    draw = random.Random(0)
    cities = ["Lisbon", "Oslo", "Nairobi", "Lima", "Hanoi"]

    def staff(names):
        jobs = ["nurse", "baker", "welder", "teacher", "driver"]
        rows = [
            (draw.choice(jobs), draw.randrange(20, 65), draw.randrange(30, 90) * 1000)
            for _ in range(60)
        ]
        return pd.DataFrame(rows, columns=names)

    return {
        "shop/customers": pd.DataFrame({"id": range(1, 41), "city": draw.choices(cities, k=40)}),
        "shop/orders": pd.DataFrame(
            {
                "id": range(1, 201),
                "customer_id": draw.choices(range(1, 41), k=200),
                "article": [f"{draw.randrange(30):05d}" for _ in range(200)],
            }
        ),
        "shop/products": pd.DataFrame(
            {"sku": [f"{n:05d}" for n in range(50)], "weight": [n / 7 for n in range(50)]}
        ),
        "people/staff": staff(["occupation", "age", "salary"]),
        "people/workers": staff(["Job", "AgeYears", "Wage"]),
        "other/readings": pd.DataFrame(
            {
                "id": range(1, 41),
                "volts #1, Süd": [n / 3 for n in range(40)],
                "unit": "V",
                "note": None,
            }
        ),
        "other/nothing": pd.DataFrame(columns=["sku", "remark"]),
    }


@pytest.fixture(scope="module")
def shop_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    for name, frame in shop_tables().items():
        (folder / name).parent.mkdir(exist_ok=True)
        frame.to_csv(folder / f"{name}.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def shop(shop_folder, tmp_path_factory):
    """One graph for the tests that only read."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDS_HOME", str(tmp_path_factory.mktemp("home")))
        graph = lids.KnowledgeGraph("shop")
        graph.ingest(shop_folder, jobs=0)
    return graph
