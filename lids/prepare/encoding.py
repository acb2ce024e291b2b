"""Steps that turn categories, texts and formulas into numbers. Exported code quotes them."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import HashingVectorizer

from .cells import (
    ARITHMETIC,
    DAYS_BETWEEN,
    GROUP_MEAN,
    as_days,
    commonest_levels,
    find_levels,
    name_formula,
)

# mypy: allow-untyped-defs, allow-subclassing-any


class Dummies(TransformerMixin, BaseEstimator):
    """One column for each of the commonest levels, and one for the rest. An unseen level has none.

    A missing value is a level. On a million rows, `OneHotEncoder` takes ten times as long.
    """

    def __init__(self, most=30):
        self.most = most

    def fit(self, X, y=None):
        self.levels_, self.places_, self.names_ = [], [], list[str]()
        for name, cells in X.items():
            levels = commonest_levels(cells)
            kept = levels[: self.most - (len(levels) > self.most)].to_pylist()
            ordered = sorted(kept, key=lambda level: (not level, level))
            # Each level's column; and for an unseen one, the last, which is thrown away.
            places = np.append(np.full(len(levels), len(self.names_) + len(kept)), -1)
            places[: len(kept)] = [len(self.names_) + ordered.index(level) for level in kept]
            self.levels_.append(levels)
            self.places_.append(places)
            self.names_ += [f"{name}={level or '(missing)'}" for level in ordered]
            self.names_ += [f"{name}=infrequent_sklearn"] * (len(kept) < len(levels))
        return self

    def transform(self, X):
        dummies = np.zeros((len(X), len(self.names_) + 1), order="F")
        for (_, cells), levels, places in zip(X.items(), self.levels_, self.places_, strict=True):
            dummies[np.arange(len(X)), places[find_levels(cells, levels)]] = 1
        return dummies[:, :-1]

    def get_feature_names_out(self, input_features=None):
        return np.array(self.names_, object)


class LevelNumbers(TransformerMixin, BaseEstimator):
    """Number the levels of each category from the commonest. An unseen level is -1."""

    def __init__(self, suffix=""):
        self.suffix = suffix

    def fit(self, X, y=None):
        self.levels_ = {name: commonest_levels(cells) for name, cells in X.items()}
        return self

    def transform(self, X):
        numbers = [find_levels(X[name], levels) for name, levels in self.levels_.items()]
        return np.column_stack(numbers).astype(float)

    def get_feature_names_out(self, input_features=None):
        return np.array([f"{name}{self.suffix}" for name in self.levels_], object)


class Derive(TransformerMixin, BaseEstimator):
    """Compute formulas of two columns, each an operation and their names.

    A ratio has a long tail, so the results are held within the range of 99% of those in `fit`.
    """

    def __init__(self, formulas):
        self.formulas = formulas

    def fit(self, X, y=None):
        self.means_ = {}
        for operation, left, right in self.formulas:
            if operation != DAYS_BETWEEN and operation not in ARITHMETIC:
                levels = commonest_levels(X[right])
                values = pd.Series(X[left].to_numpy(float, na_value=np.nan))
                groups = values.where(np.isfinite(values)).groupby(find_levels(X[right], levels))
                self.means_[left, right] = levels, np.append(groups.mean(), np.nan)
        self.range_ = self._compute(X).quantile([0.005, 0.995]).to_numpy()
        return self

    def transform(self, X):
        return self._compute(X).to_numpy().clip(*self.range_)

    def get_feature_names_out(self, input_features=None):
        return np.array([name_formula(*formula) for formula in self.formulas], object)

    def _compute(self, X):
        with np.errstate(all="ignore"):
            values = np.column_stack([self._one(X, *formula) for formula in self.formulas])
        return pd.DataFrame(np.where(np.isfinite(values), values, np.nan))

    def _one(self, X, operation, left, right):
        if operation == DAYS_BETWEEN:
            return as_days(X[left]) - as_days(X[right])
        values = X[left].to_numpy(float, na_value=np.nan)
        if operation in ARITHMETIC:
            return ARITHMETIC[operation](values, X[right].to_numpy(float, na_value=np.nan))
        levels, means = self.means_[left, right]
        means = means[find_levels(X[right], levels)]
        return means if operation == GROUP_MEAN else values - means


class HashedWords(TransformerMixin, BaseEstimator):
    """Count the words of each text into a few columns. Nothing is learnt, so any word will do."""

    def __init__(self, size=64):
        self.size = size

    def fit(self, X, y=None):
        self.names_ = [f"{name}.words{at}" for name in X for at in range(self.size)]
        return self

    def transform(self, X):
        words = HashingVectorizer(n_features=self.size)
        texts = (pd.Series(X[name], dtype="string").fillna("") for name in X)
        return np.hstack([words.transform(each).toarray() for each in texts])

    def get_feature_names_out(self, input_features=None):
        return np.array(self.names_, object)
