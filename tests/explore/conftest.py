import numpy as np
import pandas as pd
import pytest

from lids.api.explore import explore_table
from lids.catalog.resolve import open_table
from lids.explore.agent.policy import Policy
from lids.explore.subject import Subject, usable_columns
from lids.explore.table import ExploredTable


@pytest.fixture(scope="session")
def orders():
    """Orders wait longer in the north and when they are heavy, and express ones are late more."""
    rng, size = np.random.default_rng(0), 1500
    region = rng.choice(["north", "south", "east", "west"], size, p=[0.15, 0.4, 0.25, 0.2])
    service = rng.choice(["express", "standard", "saver"], size)
    weight = rng.gamma(2, 5, size).round(2)
    words = rng.choice(["fragile", "gift", "urgent", "plain"], size)
    return pd.DataFrame(
        {
            "order_id": np.arange(size),
            "store_id": rng.integers(100, 130, size),
            "placed": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, size), "D"),
            "region": pd.Series(region).mask(rng.random(size) < 0.03),
            "service": service,
            "items": pd.Series(rng.integers(1, 6, size), dtype="Int64").mask(
                rng.random(size) < 0.1
            ),
            "weight": weight,
            "note": [f"{word} parcel {number}" for number, word in enumerate(words)],
            "late": np.where(rng.random(size) < 0.2 + 0.3 * (service == "express"), "yes", "no"),
            "wait": (20 + 8 * (region == "north") + 0.4 * weight + rng.normal(0, 5, size)).round(1),
        }
    )


@pytest.fixture(scope="session")
def subject_of():
    meaning = Policy.load().meaning

    def choose(frame, *focus):
        source = ExploredTable.from_table(open_table(frame))
        return Subject.choose(source, usable_columns(source), meaning, focus)

    return choose


@pytest.fixture(scope="session")
def subject(subject_of, orders):
    return subject_of(orders, "wait")


@pytest.fixture(scope="session")
def tour(orders):
    return explore_table(orders, "wait")
