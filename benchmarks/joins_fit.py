"""Fit the shipped model of `fuzzy_join`, and print the weights of typos in `enrich`.

    python benchmarks/joins_fit.py CORPUS

CORPUS holds the repositories of the notebook corpus. Its columns of names are the only data. Every
fourth list is left out of the fit, as in `lids train`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from join_examples import make_misses, read_corpus_names
from sklearn.linear_model import LogisticRegression

from lids.models import SHIPPED
from lids.profiler.encoders import load_encoders
from lids.sind.joins.fuzzy import MODEL_FILE
from lids.sind.typos.difference import is_reformatted
from lids.sind.typos.edit_distance import find_nearest
from lids.sind.typos.likelihood import MOST_EDITS
from lids.sind.typos.posterior import Parent
from lids.training.names.examples import make_joins
from lids.training.names.fitting import fit_matcher
from lids.training.names.training import JOINS_OF_A_LIST, split_lists


def ship_matcher(lists):
    vectors = load_encoders().words
    joins = make_joins(lists, JOINS_OF_A_LIST * len(lists), vectors, seed=0)
    fit_matcher(joins, vectors, seed=0).save(SHIPPED / "names" / MODEL_FILE)


def fit_typos(lists):
    """Typos and real names are equally many, so the logit is the log of a likelihood ratio."""
    rows, labels = [], []
    for seed, names in enumerate(lists):
        held, texts, sources = make_misses(names, seed)
        parent, nearest = Parent(held, load_encoders().words.vocabulary), find_nearest(texts, held)
        leads = nearest.runner_up - nearest.distance
        for at in np.flatnonzero((nearest.distance <= MOST_EDITS) & (leads > 0)):
            text, match = texts[at], held[nearest.place[at]]
            if not is_reformatted(text, match) and (row := parent.describe(text, match, leads[at])):
                rows.append(row)
                labels.append(match == sources[at])
    table = pd.DataFrame(rows).astype(float)
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(table, labels)
    return dict(zip(table, model.coef_[0].round(2).tolist(), strict=True))


if __name__ == "__main__":
    fitted, _ = split_lists(read_corpus_names(Path(sys.argv[1])))
    print(f"{len(fitted)} lists of {sum(map(len, fitted)):,} names")
    ship_matcher(fitted)
    print("For lids/sind/typos/posterior.py: WEIGHTS =", fit_typos(fitted))
