import os
import sqlite3
from contextlib import closing

import openpyxl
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
MODELS = """
import pandas as pd, seaborn as sns, statsmodels.api as sm, xgboost
from scipy import stats
from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.preprocessing import TargetEncoder
tips = sns.load_dataset("tips")
shops = pd.read_excel("../sales/stores.xlsx")
for model in [GradientBoostingRegressor(), RandomForestRegressor(), Ridge()]:
    if model:
        model.fit(shops[["latitude"]], shops["price"])
    else:
        stats.norm.fit(shops["price"])
TargetEncoder().fit(shops[["owner"]], shops["price"])
line = sm.OLS(shops["price"], shops[["latitude"]])
line.fit()
matrix = xgboost.DMatrix(shops[["latitude"]], label=shops["price"])
shops[["price"]].to_csv("prices.csv")
"""
REVENUE = """
create view spend as select customer_id as buyer, count(order_id) as n from orders group by 1;
create table best as select buyer, n * 2 as points from spend;
"""


def write_sales(folder):
    """A workbook with narrow ranges, a table with an issue, SQL, and damaged files."""
    folder.mkdir()
    book = openpyxl.Workbook()
    book.active.title = "Sheet1"
    book.active.append(["price", "latitude", "owner"])
    for n in range(50):
        owner = ("Müller", "Okafor")[n % 2]
        book.active.append([round(12345.01 + n * 0.02, 2), 40.7121 + n * 5e-6, owner])
    book.save(folder / "stores.xlsx")
    calls = [
        f"{'' if n % 10 == 0 else 700 + n % 40},{20 + n % 40},{'' if n % 7 == 0 else n * 1.5}\n"
        for n in range(200)
    ]
    calls[41] = "701,oops,2.5\n"
    (folder / "calls.csv").write_text("caller,duration,cost\n" + "".join(calls))
    (folder / "revenue.sql").write_text(REVENUE)
    (folder / "model.ipynb").write_text(notebook(MODELS))
    (folder / "broken.parquet").write_bytes(b"PAR1 and no more")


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
    write_sales(folder / "sales")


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
        lids.confirm_key("lake", "calls", "caller", "customers", "customer_id")
        lids.check(folder / "lake/sales/calls.csv", graph="lake")
        people, guests = (folder / "lake/club" / name for name in ("people.csv", "guests.csv"))
        lids.explore_table(people, steps=4).record("lake")
        lids.recommend_cleaning_operations(guests, graph="lake", save=True)
    with serving("lake", home=folder / "home") as server:
        server.graph, server.folder = graph, folder
        yield server
