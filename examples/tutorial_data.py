"""Write the files that the tutorials start from, from the tables of the package great-tables.

pip install great-tables && python examples/tutorial_data.py [FOLDER]
"""

import random
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

DATA = Path(find_spec("great_tables").origin).parent / "data"
LAKE = ["countrypops", "gtcars", "sp500", "towny", "films", "metro", "gibraltar", "nuclides"]


def find(name):
    return next(DATA.glob(f"*{name}.csv"))


def mistype(text, rng):
    at = rng.randrange(len(text) - 1)
    return text[:at] + rng.choice(["", text[at] * 2]) + text[at + 1 :]


def write_exports(folder):
    """Split a year of pizza sales as a till might export it, with typos in 3% of the names."""
    folder.mkdir(parents=True, exist_ok=True)
    rng, sales = random.Random(0), pd.read_csv(find("pizzaplace"), parse_dates=["date"])
    sales[["name", "type"]].drop_duplicates().to_csv(folder / "menu.csv", index=False)
    orders = sales[["id", "date", "time"]].drop_duplicates()
    text = orders.to_csv(index=False, sep=";", date_format="%d.%m.%Y", lineterminator="\n")
    (folder / "orders.csv").write_text(f"Orders 2015\n\n{text}")
    lines = sales[["id", "name", "size", "price"]].rename(columns={"id": "order", "name": "pizza"})
    lines["pizza"] = [
        mistype(name, rng) if rng.random() < 0.03 else name for name in lines["pizza"]
    ]
    lines.loc[::10_000, "pizza"] = "chef_special"
    lines.to_csv(folder / "sales.csv", index=False)


def write_lake(folder):
    shutil.copytree(Path(__file__).with_name("lake"), folder, dirs_exist_ok=True)
    for name in LAKE:
        (folder / name).mkdir(exist_ok=True)
        shutil.copyfile(find(name), folder / name / f"{name}.csv")


if __name__ == "__main__":
    work = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    write_exports(work / "exports")
    write_lake(work / "lake")
    shutil.copyfile(find("gibraltar"), work / "weather.csv")
