import os
import sqlite3
from contextlib import closing

import pytest

import lids
from tests.server.running import EMAIL, HOSTILE, KEY, serving
from tests.support import notebook

MODEL = """
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
people = pd.read_csv('people.csv')
people['age'] = people['age'].fillna(0)
print(people.shape)
model = make_pipeline(StandardScaler(), RandomForestClassifier())
model.fit(people[['age']], people['won'])
"""


def write_lake(folder):
    (club := folder / "club").mkdir(parents=True)
    cities = ["Lisbon", "Oslo", "Quito"]
    rows = [
        f"{5000 + n},{'' if n % 9 == 0 else 20 + n * 7 % 40},{cities[n % 3]},{n % 2},"
        f"{EMAIL if n == 7 else f'member{n}@example.org'}\n"
        for n in range(90)
    ]
    (club / "people.csv").write_text("person_id,age,city,won,email\n" + "".join(rows))
    (club / "guests.csv").write_text("person_id,age,city,won,email\n" + "".join(rows[30:]))
    (club / "model.ipynb").write_text(notebook(MODEL, f"API_KEY = '{KEY}'\nmail('{EMAIL}')"))
    (odd := folder / "<b>odd & 100%").mkdir()
    (odd / "<img src=x>#?.csv").write_text(
        f'"{HOSTILE}",=1+1,loss\n' + f'"{HOSTILE}",@SUM(A1),-5\n' * 6
    )
    (odd / "<i>.py").write_text(f'x = "</pre>{HOSTILE}"\ny = "\x1b"')
    (odd / "empty.csv").write_text("a,b\n")
    names = [f"c{n}" for n in range(60)]
    (odd / "wide.csv").write_text(",".join(names) + "\n" + ",".join("1" * 60) + "\n")
    write_shop(folder / "shop.db")


def write_shop(path):
    with closing(sqlite3.connect(path)) as shop, shop:
        shop.executescript(
            """create table customers (customer_id integer primary key, tier);
            create table products (product_code, price);
            create table orders (order_id integer primary key,
              customer_id references customers, product_code)"""
        )
        shop.executemany("insert into customers values (?, 'a')", [(700 + n,) for n in range(40)])
        codes = [f"P-{n * 37:04}-X" for n in range(30)]
        shop.executemany("insert into products values (?, 2.5)", [(code,) for code in codes])
        orders = [(10_000 + n, 700 + n * 7 % 40, codes[n * 11 % 30]) for n in range(200)]
        shop.executemany("insert into orders values (?, ?, ?)", orders)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server for all tests that only read, on a graph with saved results and secrets."""
    folder = tmp_path_factory.mktemp("site")
    write_lake(folder / "lake")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDS_HOME", os.fspath(folder / "home"))
        graph = lids.KnowledgeGraph("lake")
        graph.ingest(folder / "lake", jobs=0, progress=False)
        lids.get_foreign_keys("lake", dataset="shop.db", jobs=0)
        people, guests = (folder / "lake/club" / name for name in ("people.csv", "guests.csv"))
        lids.explore_table(people, steps=4).record("lake")
        lids.recommend_cleaning_operations(guests, graph="lake", save=True)
    with serving("lake", home=folder / "home") as server:
        server.graph = graph
        yield server
