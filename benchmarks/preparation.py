"""Score preparation on the yardstick's 26 tables. See docs/figures.md.

Scores are kept in a CSV file, so a run can be stopped and taken up again.
"""

import argparse
import runpy
import time
import warnings
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import lids

CONTENDERS = ("default", "first_choice", "with_estimator", "without_estimator", "skrub")


class WithoutLabels(TransformerMixin, BaseEstimator):
    def fit(self, x, y=None):
        self.preparer_ = lids.Preparer().fit(x)
        return self

    def transform(self, x):
        return self.preparer_.transform(x)


def raw_folds(yardstick, default, frame, target):
    """The yardstick's folds before any preparation. skrub leaves gaps for a forest to handle."""
    seen = []
    note = FunctionTransformer(lambda x: seen.append(x) or x)
    for _, y_train, _, y_test in yardstick.prepared_folds(
        lambda: make_pipeline(note, default()), frame, target
    ):
        yield seen[-2], y_train, seen[-1], y_test


def score(yardstick, contender, frame, target):
    """Yield each model's macro F1. Where the model has no say, the three share the folds."""
    default = yardstick.CHOICES["cleaning"]["median"]
    if contender == "with_estimator":
        for name, model in yardstick.MODELS.items():
            yield name, yardstick.score(partial(lids.Preparer, model), frame, target, name)
        return
    if contender == "skrub":
        from skrub import tabular_pipeline

        folds = list(raw_folds(yardstick, default, frame, target))
        for name, model in yardstick.MODELS.items():
            yield name, np.mean([yardstick.fold_score(f, tabular_pipeline(model)) for f in folds])
        return
    make = {"default": default, "first_choice": WithoutLabels}.get(contender, lids.Preparer)
    folds = list(yardstick.prepared_folds(make, frame, target))
    for name in yardstick.MODELS:
        yield name, np.mean([yardstick.fold_score(fold, name) for fold in folds])


def report(scores):
    by_model = scores.pivot(index=["table", "model"], columns="contender", values="macro_f1")
    gains = by_model.drop(columns="default").sub(by_model["default"], axis=0)
    by_table = gains.groupby("table").mean()
    print(by_table.round(2).to_string(), "\n")
    summary = by_table.agg(["mean", "sem", "min"])
    print(pd.concat([summary, gains.groupby("model").mean()]).round(2).to_string())
    print(f"The default scores {by_model['default'].mean():.2f}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yardstick", help="the file prep_yardstick.py")
    parser.add_argument("scores", type=Path)
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    yardstick, path = SimpleNamespace(**runpy.run_path(arguments.yardstick)), arguments.scores
    if not path.exists():
        path.write_text("contender,table,model,macro_f1,cpu_seconds\n")
    done = set(pd.read_csv(path)[["contender", "table"]].itertuples(index=False, name=None))
    tables = [each for task in yardstick.CHOICES for each in yardstick.datasets(task)]
    for contender in dict.fromkeys(["default", *arguments.contenders]):
        for name, frame, target in tables:
            if (contender, name) not in done:
                started = time.process_time()
                found = list(score(yardstick, contender, frame, target))
                spent = time.process_time() - started
                with path.open("a") as file:
                    file.writelines(
                        f"{contender},{name},{m},{f:.3f},{spent:.1f}\n" for m, f in found
                    )
    report(pd.read_csv(path))


if __name__ == "__main__":
    main()
