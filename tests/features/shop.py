"""A shop with times of every kind, whose keys are declared so that no test hangs on a model."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

START = pd.Timestamp("2024-01-01")
SCHEMA = """
CREATE TABLE regions (region_id INTEGER PRIMARY KEY, population INTEGER);
CREATE TABLE stores (store_id INTEGER PRIMARY KEY, area REAL, opened TEXT);
CREATE TABLE customers (
  customer_id INTEGER PRIMARY KEY, region_id INTEGER REFERENCES regions, plan TEXT, budget REAL,
  signed_up TEXT, last_login TEXT);
CREATE TABLE products (product_id INTEGER PRIMARY KEY, price REAL);
CREATE TABLE orders (
  order_id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
  store_id INTEGER REFERENCES stores, placed TEXT, total REAL, channel TEXT, coupon REAL,
  delivered TEXT, rating INTEGER, status TEXT);
CREATE TABLE lines (
  order_id INTEGER REFERENCES orders, product_id INTEGER REFERENCES products, quantity INTEGER);
CREATE TABLE audits (
  store_id INTEGER REFERENCES stores, year INTEGER, month INTEGER, score REAL);
"""


def make_shop(seed=0, orders=700):
    draw = np.random.default_rng(seed)

    def days(least, most, size):
        return pd.to_timedelta(draw.integers(least, most, size), unit="D")

    def amounts(size):
        return draw.integers(100, 9999, size) / 100

    placed = START + pd.to_timedelta(draw.integers(0, 360 * 24, orders), unit="h")
    customers = draw.integers(1, 29, orders)  # two have no order
    usual = np.where(draw.random(orders) < 0.85, customers % 6 + 1, draw.integers(1, 7, orders))
    is_delivered = draw.random(orders) < 0.8
    return {
        "regions": pd.DataFrame({"region_id": [1, 2, 3], "population": [500, 1700, 90]}),
        "stores": pd.DataFrame(
            {"store_id": range(1, 7), "area": amounts(6), "opened": START + days(-300, 300, 6)}
        ),
        "customers": pd.DataFrame(
            {
                "customer_id": range(1, 31),
                "region_id": draw.integers(1, 4, 30),
                "plan": draw.choice(["basic", "plus"], 30),
                "budget": amounts(30),
                "signed_up": START + days(-200, 200, 30),
                "last_login": START + days(0, 360, 30),
            }
        ),
        "products": pd.DataFrame({"product_id": range(1, 41), "price": amounts(40)}),
        "orders": pd.DataFrame(
            {
                "order_id": range(1, orders + 1),
                "customer_id": customers,
                "store_id": usual,
                "placed": placed,
                "total": amounts(orders),
                "channel": draw.choice(["web", "phone", "o'clock"], orders, p=[0.5, 0.3, 0.2]),
                "coupon": np.where(draw.random(orders) < 0.3, amounts(orders), np.nan),
                "delivered": (placed.normalize() + days(1, 40, orders)).where(is_delivered),
                "rating": np.where(is_delivered, draw.integers(1, 6, orders), np.nan),
                "status": np.where(
                    is_delivered, draw.choice(["kept", "sent back"], orders), "lost"
                ),
            }
        ),
        "lines": pd.DataFrame(
            {
                "order_id": draw.integers(1, orders + 1, 2 * orders),
                "product_id": draw.integers(1, 41, 2 * orders),
                "quantity": draw.integers(1, 9, 2 * orders),
            }
        ),
        "audits": pd.DataFrame(
            [(store, 2024, month) for store in range(1, 7) for month in range(1, 13)],
            columns=["store_id", "year", "month"],
        ).assign(score=amounts(72)),
    }


def write_database(path, tables, schema=SCHEMA):
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(schema)
        for name, rows in tables.items():
            rows.to_sql(name, database, if_exists="append", index=False)
    return path


def rows_at(*times):
    keys = pd.DataFrame({"customer_id": range(1, 31)})
    return pd.concat([keys.assign(at=pd.Timestamp(time)) for time in times], ignore_index=True)
