import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def people():
    """Mixed types with gaps, an identifier, a target, and an index that is out of order."""
    random, rows = np.random.default_rng(0), 300
    height = random.normal(170, 10, rows)
    frame = pd.DataFrame(
        {
            "person_id": np.arange(rows) + 1000.0,
            "height": height,
            "weight": height - 100 + random.normal(0, 2, rows),
            "balance": random.lognormal(5, 2, rows).round() * random.choice([-1, 0, 1, 1], rows),
            "children": pd.array(random.poisson(2, rows), "Int64"),
            "smokes": random.integers(0, 2, rows).astype(float),
            "job": random.choice(["cook", "pilot", "nurse"], rows),
            "region": pd.Categorical(random.choice(["north", "south"], rows)),
            "born": pd.Timestamp("1980") + pd.to_timedelta(random.integers(0, 9000, rows), "D"),
            "tall": (height > 170).astype(float),
        }
    )
    frame = frame.mask(random.random(frame.shape) < 0.1)
    return frame.set_axis(random.integers(0, 200, rows))
