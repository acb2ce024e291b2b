"""Score tours against the analysts' sessions of A-EDA.

python benchmarks/explore_gold.py SHARED [--seeds 5]

SHARED holds data/eda and tools/eda_yardstick.py, which needs zss.
"""

import argparse
import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

import lids

# The focal attributes of the ATENA paper, and the steps that its analysts had.
FOCUS = {"cyber": ["ip_src", "ip_dst"], "flights": ["departure_delay"]}
LIMITS = {"operators": ("==", "!=", "contains"), "aggregates": ("count",)}


class Yardstick:
    def __init__(self, shared: Path):
        self._tool = SimpleNamespace(**runpy.run_path(str(shared / "tools" / "eda_yardstick.py")))
        self.cases = {}
        for gold in sorted((shared / "data" / "eda").glob("*.gold.json")):
            path = gold.with_name(gold.name.replace(".gold.json", ".tsv"))
            self.cases[path] = self._tool.Table(path), json.loads(gold.read_bytes())

    def score(self, explore, seeds):
        """`explore` takes a path, the focus and a seed, and returns steps. A row for each seed."""
        rows = []
        for seed in range(seeds):
            runs = [
                (table, gold, explore(path, FOCUS[path.name.partition("-")[0]], seed))
                for path, (table, gold) in self.cases.items()
            ]
            flawed = sum(bool(self._tool.flaws(table, steps)) for table, _, steps in runs)
            rows.append(self._tool.score_all(runs) | {"Flawed": flawed})
        return pd.DataFrame(rows)


def explore(path, focus, seed):
    return lids.explore_table(path, focus, seed=seed, **LIMITS).steps


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    scores = Yardstick(arguments.shared).score(explore, arguments.seeds)
    print(scores.agg(["mean", "min", "max"]).round(3).to_string())


if __name__ == "__main__":
    main()
