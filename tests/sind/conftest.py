import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

CITIES = [
    *("Berlin", "Hamburg", "Munich", "Cologne", "Frankfurt", "Stuttgart"),
    *("Leipzig", "Dortmund", "Bremen", "Dresden", "Hanover", "Nuremberg"),
]


def shop_tables():
    """Customers live in cities and place orders, whose lines are shipped."""
    draw = random.Random(0)
    customers = pd.DataFrame(
        {
            "customer_id": range(101, 221),
            "email": [f"{draw.getrandbits(40):x}@example.org" for _ in range(120)],
            "city": CITIES * 10,
        }
    )
    customers.loc[[0, 12], "city"] = "Berln"
    customers.loc[5, "city"] = "Stutgart"
    customers.loc[7, "city"] = "Reykjavik"
    orders = pd.DataFrame(
        {
            "order_id": range(1, 301),
            "customer_id": [draw.randrange(101, 221) for _ in range(300)],
            "total": [draw.randrange(100, 99999) / 100 for _ in range(300)],
            "placed": [
                f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}" for _ in range(300)
            ],
        }
    )
    lines = [(o, n, draw.randint(1, 9)) for o in range(1, 301) for n in range(1, 2 + o % 4)]
    shipped = [draw.choice(lines)[:2] for _ in range(900)]
    return {
        "cities": pd.DataFrame({"name": CITIES, "founded": range(800, 1400, 50)}),
        "customers": customers,
        "orders": orders,
        "order_lines": pd.DataFrame(lines, columns=["order_id", "line_no", "quantity"]),
        "shipments": pd.DataFrame(
            [(f"S{n:05}", *line) for n, line in enumerate(shipped)],
            columns=["shipment_id", "order_id", "line_no"],
        ),
    }


@pytest.fixture
def tables():
    return shop_tables()


@pytest.fixture
def folder_of(lake):
    def write(tables, folder="db"):
        return lake({f"{n}.csv": t.to_csv(index=False) for n, t in tables.items()}, folder)

    return write


@pytest.fixture
def shop(tables, folder_of):
    return folder_of(tables)


@pytest.fixture
def sqlite_of(tmp_path):
    def write(schema, tables, name="shop.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(schema)
            for table, rows in tables.items():
                rows.to_sql(table, database, if_exists="append", index=False)
        return tmp_path / name

    return write
