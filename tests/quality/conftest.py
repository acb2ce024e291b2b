import numpy as np
import pandas as pd
import pytest

CITIES = {"Lyon": "FR", "Paris": "FR", "Hamburg": "DE", "Munich": "DE", "Valencia": "ES"}


@pytest.fixture
def orders():
    """Return a maker of sound orders, with every cell as a CSV file has it."""

    def make(rows=400, seed=0):
        rng = np.random.default_rng(seed)
        city = rng.choice(list(CITIES), rows)
        placed = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D")
        price, quantity = rng.uniform(5, 60, rows).round(2), rng.integers(1, 9, rows)
        table = {
            "order_id": np.arange(rows) + 1000,
            "city": city,
            "country": [CITIES[each] for each in city],
            "status": rng.choice(["delivered", "returned", "cancelled"], rows),
            "sku": [f"{rng.choice(['AB', 'CD'])}-{n:04}" for n in rng.integers(0, 9999, rows)],
            "placed": placed,
            "shipped": placed + pd.to_timedelta(rng.integers(1, 9, rows), "D"),
            "price": price,
            "quantity": quantity,
            "total": (price * quantity).round(2),
            "age": rng.integers(18, 80, rows),
            "grams": rng.normal(500, 50, rows).round().astype(int),
            "paid": rng.choice(["yes", "no"], rows),
        }
        return pd.DataFrame(table).astype(str)

    return make


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="orders.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        frame.to_csv(path, index=False)
        return path

    return save
