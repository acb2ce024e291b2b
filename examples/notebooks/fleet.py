"""How old and how large are the planes?"""

from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path("..", "data")


def fill_with_median(frame, column):
    frame[column] = frame[column].fillna(frame[column].median())
    return frame


planes = fill_with_median(pd.read_csv(DATA / "planes.csv"), "year")
planes["seats"] = np.sqrt(planes["seats"])
print(planes.groupby("manufacturer")[["year", "seats"]].mean())
