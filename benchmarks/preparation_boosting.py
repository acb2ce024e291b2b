"""Put `Preparer` and skrub before HistGradientBoosting, and compare scores and CPU seconds.

    python benchmarks/preparation_boosting.py ../shared/tools/prep_yardstick.py
    python benchmarks/preparation_boosting.py ../shared/tools/prep_yardstick.py FILE:TARGET...

Without files it takes the yardstick's 26 tables. Each has three folds of at most 3,000 rows.
"""

import argparse
import runpy
import time
import warnings

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from skrub import tabular_pipeline

import lids

ROWS, FOLDS, MOST_CLASSES = 3000, 3, 30


def compare(frame, target):
    rows = frame.dropna(subset=[target]).sample(frac=1, random_state=0).head(ROWS)
    model, folds, scoring = HistGradientBoostingRegressor(random_state=0), KFold(FOLDS), "r2"
    if rows[target].nunique() <= MOST_CLASSES:
        rows = rows[rows.groupby(target)[target].transform("size") >= 5]
        model = HistGradientBoostingClassifier(random_state=0)
        folds, scoring = StratifiedKFold(FOLDS), "f1_macro"
    x, y, found = rows.drop(columns=target), rows[target], {}
    pipelines = {
        "LiDS": make_pipeline(lids.Preparer(model), model),
        "skrub": tabular_pipeline(model),
    }
    for name, pipeline in pipelines.items():
        started = time.process_time()
        scores = cross_val_score(pipeline, x, y, cv=folds, scoring=scoring, error_score="raise")
        found |= {name: 100 * scores.mean(), f"{name} seconds": time.process_time() - started}
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", help="the file prep_yardstick.py")
    parser.add_argument("files", nargs="*", metavar="FILE:TARGET")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    yardstick, named = (
        runpy.run_path(arguments.yardstick),
        (f.rsplit(":", 1) for f in arguments.files),
    )
    tables = [(path[-30:], pd.read_csv(path), target) for path, target in named]
    tables = tables or [
        each for task in yardstick["CHOICES"] for each in yardstick["datasets"](task)
    ]
    compare(pd.DataFrame({"x": range(60), "town": ["a", "b"] * 30, "y": [0, 0, 1] * 20}), "y")
    found = pd.DataFrame({name: compare(frame, target) for name, frame, target in tables}).T
    found["lead"] = found["LiDS"] - found["skrub"]
    found["time ratio"] = found["LiDS seconds"] / found["skrub seconds"]
    summary = found[["lead", "time ratio"]].agg(["mean", "sem", "min", "max"])
    print(found.round(2).to_string(), summary.round(2).to_string(), sep="\n\n")


if __name__ == "__main__":
    main()
