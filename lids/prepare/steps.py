"""Steps built of scikit-learn's. Exported code quotes them."""

import warnings

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone, is_classifier
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler, label_binarize
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import validate_data

from ..tables.cells import find_strays, from_series, parse_series
from .cells import decided_rows

# mypy: allow-untyped-defs, allow-subclassing-any


class ParseColumns(TransformerMixin, BaseEstimator):
    """Read each column by the format that it had when the plan was made, and drop the others."""

    def __init__(self, formats):
        self.formats = formats

    def fit(self, X, y=None):
        # pandas reads the code 007 as 7, so the codes are remembered by their numbers.
        self.codes_ = {}
        for name in (name for name, format in self.formats.items() if format.is_text):
            texts = parse_series(X[name], self.formats[name]).dropna().drop_duplicates()
            texts = texts[texts.astype(str).str.fullmatch(r"[-+]?[0-9.]+")] if len(texts) else texts
            codes = texts.set_axis(pd.to_numeric(texts, errors="coerce").astype(float))
            self.codes_[name] = codes[~codes.index.duplicated(keep=False) & codes.index.notna()]
        return self

    def transform(self, X):
        columns = {}
        for name, format in self.formats.items():
            columns[name] = parse_series(cells := X[name].reset_index(drop=True), format)
            if not format.is_text and (lost := columns[name].isna() & cells.notna()).any():
                strays = find_strays(from_series(cells[lost]), format)[1]
                if len(strays):
                    some = ", ".join(map(repr, strays.unique()[:5].to_pylist()))
                    message = (
                        f"column {name!r}: counted as missing, since they do not fit its format"
                    )
                    warnings.warn(f"{message}: {some} ({len(strays):,} in all)", stacklevel=2)
            if name in self.codes_ and cells.dtype.kind in "iuf":
                known = cells.astype(float).map(self.codes_[name]).astype(object)
                columns[name] = known.where(known.notna(), columns[name])
        return pd.DataFrame(columns, copy=False).set_axis(X.index)

    def get_feature_names_out(self, input_features=None):
        return np.array(list(self.formats), object)


class FillDecided(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill a category where another column decides it, as a postcode does the town."""

    def __init__(self, deciders):
        self.deciders = deciders

    def fit(self, X, y=None):
        X, self.values_ = validate_data(self, X, skip_check_array=True).reset_index(drop=True), {}
        for name, key in self.deciders.items():
            rows = decided_rows(X[key], X[name])
            self.values_[name] = X[name].iloc[rows].set_axis(rows.index)
        return self

    def transform(self, X):
        rows = X.reset_index(drop=True)
        filled = {
            name: rows[name].astype(object).fillna(rows[key].map(self.values_[name]))
            for name, key in self.deciders.items()
        }
        return rows.assign(**filled).set_axis(X.index)


class FillFromOthers(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Run `imputer` on standardised columns, fitted on a sample, and stay in the known range."""

    def __init__(self, imputer, rows):
        self.imputer = imputer
        self.rows = rows

    def fit(self, X, y=None):
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        is_missing = np.isnan(X)
        drawn = np.random.default_rng(0).permutation(len(X))[: self.rows]
        # However rare a column's missing or known values are, the sample has one of each.
        sample = X[np.unique([*drawn, *is_missing.argmax(axis=0), *is_missing.argmin(axis=0)])]
        sample[:, is_missing.all(axis=0)] = 0
        self.range_ = np.nanmin(sample, axis=0), np.nanmax(sample, axis=0)
        self.scaler_ = make_pipeline(MaxAbsScaler(), StandardScaler())  # squares could overflow
        self.scaler_.set_output(transform="default").fit(sample)
        self.imputer_ = clone(self.imputer).fit(self.scaler_.transform(sample))
        return self

    def transform(self, X):
        X = np.array(X, float)
        incomplete = np.flatnonzero(np.isnan(X).any(axis=1))
        for start in range(0, len(incomplete), 10_000):
            rows = incomplete[start : start + 10_000]
            guesses = self.imputer_.transform(self.scaler_.transform(X[rows]))
            guesses = self.scaler_.inverse_transform(guesses).clip(*self.range_)
            X[rows] = np.where(np.isnan(X[rows]), guesses, X[rows])
        return X


class KernelScores(TransformerMixin, BaseEstimator):
    """Weight columns by a forest's importances, and add the scores of a kernel ridge regression.

    Neighbours then lie close in what matters, and a linear model can follow a curve.
    """

    def __init__(self, forest, landmarks=400, rows=20_000):
        self.forest = forest
        self.landmarks = landmarks
        self.rows = rows

    def fit(self, X, y):
        X, y = validate_data(self, X, y, dtype=float)
        drawn = np.random.default_rng(0).permutation(len(X))[: self.rows]
        X, y, row_weights = X[drawn], y[drawn], None
        importances = clone(self.forest).fit(X, y).feature_importances_
        # The weighted columns vary as much in all as the given ones, and the scores twice as much.
        self.centre_, spread, total = X.mean(axis=0), X.std(axis=0), X.var(axis=0).sum() or 1
        self.weights_ = np.sqrt(importances * total) / np.where(spread > 0, spread, 1)
        if is_classifier(self.forest):
            row_weights = compute_sample_weight("balanced", y) ** 0.5
            y = label_binarize(y, classes=np.unique(y))
        self.kernel_ = Nystroem(gamma=0.5 / total, n_components=min(self.landmarks, len(X)))
        self.kernel_.set_params(random_state=0).set_output(transform="default")
        mapped = self.kernel_.fit_transform((X - self.centre_) * self.weights_)
        self.ridge_ = RidgeCV(np.logspace(-3, 1, 5)).fit(mapped, y, row_weights)
        scores = self.ridge_.predict(mapped).reshape(len(X), -1)
        self.offsets_ = scores.mean(axis=0)
        self.scale_ = np.sqrt(2 * total / (scores.var(axis=0).sum() or 1))
        return self

    def transform(self, X):
        X = (np.asarray(X, float) - self.centre_) * self.weights_
        parts = np.array_split(X, 1 + len(X) // self.rows)
        scores = np.concatenate([self.ridge_.predict(self.kernel_.transform(p)) for p in parts])
        return np.hstack([X, (scores.reshape(len(X), -1) - self.offsets_) * self.scale_])

    def get_feature_names_out(self, input_features=None):
        scores = [f"kernel_score.{at}" for at in range(len(self.offsets_))]
        return np.array([*self.feature_names_in_, *scores], object)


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
