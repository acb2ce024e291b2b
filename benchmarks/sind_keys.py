"""Score foreign keys on databases that no model has seen, beside a rule on names and containment.

    python benchmarks/sind_keys.py development|held-out [DATABASES]

Each set is halved by taking every second database by name. DATABASES is a folder of further ones,
laid out as the relational test set is; they are scored clean and with 5% typos. Only public calls
are used, so this also runs on an earlier release.
"""

import json
import sys
import tarfile
import tempfile
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from tabulate import tabulate

import lids

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "tools"))

import keys_yardstick  # noqa: E402
import sind_yardstick  # noqa: E402

HALVES = {"development": 0, "held-out": 1}
FINDERS = {"LiDS": keys_yardstick.with_lids, "baseline": keys_yardstick.baseline}
BANDS = [0, 0.5, 0.7, 0.85, 0.95, 1.01]


def show(rows):
    print(tabulate(pd.DataFrame(rows).T, "keys", "github", floatfmt=".3g"), end="\n\n")


def half_of(folder, half):
    return sorted(path for path in folder.iterdir() if path.is_dir())[HALVES[half] :: 2]


def score_yardsticks(half):
    rows = {}
    for name in ("powerbi", "spider", "unrelated"):
        whole = SHARED / "data" / "keys" / name / "tables.tar.xz"
        with tempfile.TemporaryDirectory() as work, keys_yardstick.unpacked(whole) as root:
            with tarfile.open(part := Path(work, "half.tar"), "w") as archive:
                for database in half_of(root, half):
                    archive.add(database, database.name)
            for finder, find in FINDERS.items():
                if name == "unrelated":
                    scores = {"false keys": len(keys_yardstick.false_keys(part, find))}
                else:
                    scores = keys_yardstick.foreign_keys(part, find)
                rows[f"{name}, {finder}"] = scores
    show(rows)


def score_database(source, rate):
    """Return each finder's measures, and whether each key that LiDS lists is right, by score."""
    clean, true = sind_yardstick.load(source), sind_yardstick.declared_keys(source)
    primary = json.loads((source / "keys.json").read_bytes())["primary_keys"]
    with tempfile.TemporaryDirectory() as work, keys_yardstick.fresh_home():
        for table, rows in sind_yardstick.dirty(clean, rate).items():
            rows.write_csv(Path(work, f"{table}.csv"))
        found = lids.get_foreign_keys(work, jobs=0)
        ids = lids.get_primary_keys(work).set_index("table")["columns"].map(set)
        plain = {(*a, *b) for key in keys_yardstick.baseline(Path(work)) for a, b in key}
    pairs = list(found[sind_yardstick.PAIR].itertuples(index=False, name=None))
    measures = {
        finder: sind_yardstick.score(clean, true, each, keys=True)
        for finder, each in (("LiDS", set(pairs)), ("baseline", plain))
    }
    measures["LiDS"]["primary"] = np.mean([ids.get(t) == set(key) for t, key in primary.items()])
    return measures, list(zip(found.score, (pair in true for pair in pairs), strict=True))


def score_databases(folder, half):
    rows, listed = {}, []
    for rate in (0, 0.05):
        results = [score_database(source, rate) for source in half_of(folder, half)]
        listed += [key for _, keys in results for key in keys]
        for finder in FINDERS:
            each = pd.DataFrame([measures[finder] for measures, _ in results])
            rows[f"{rate:.0%} typos, {finder}"] = {
                "mean F1": each.f1.mean(),
                "pooled F1": 2 * each.correct.sum() / (each.found.sum() + each.wanted.sum()),
                "precision": each.correct.sum() / each.found.sum(),
                "recall": each.correct.sum() / each.wanted.sum(),
                "primary keys right": each.get("primary", pd.Series([np.nan])).mean(),
            }
    show(rows)
    keys = pd.DataFrame(listed, columns=["score", "right"])
    bands = {band: keys[keys.score.between(*band, "left")] for band in pairwise(BANDS)}
    show({f"{a} to {b}": {"keys": len(some), **some.mean()} for (a, b), some in bands.items()})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    score_yardsticks(sys.argv[1])
    if len(sys.argv) > 2:
        score_databases(Path(sys.argv[2]), sys.argv[1])
