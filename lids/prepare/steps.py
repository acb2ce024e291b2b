"""Steps built of scikit-learn's. Exported code quotes them."""

import warnings

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, StandardScaler
from sklearn.utils.validation import validate_data

from ..tables.cells import find_strays, from_series, parse_series
from .cells import decided_rows, parse_text_columns

# mypy: allow-untyped-defs, allow-subclassing-any


class ParseColumns(TransformerMixin, BaseEstimator):
    """Read each column by the format that it had when the plan was made, and drop the others."""

    def __init__(self, formats):
        self.formats = formats

    def fit(self, X, y=None):
        # pandas reads the code 007 as 7, so the codes are remembered by their numbers.
        self.codes_ = {}
        for name in (name for name, format in self.formats.items() if format.is_text):
            cells = X[name]
            if isinstance(cells.dtype, pd.StringDtype):  # most hold no number, which is soon seen
                is_number = pc.match_substring_regex(from_series(cells), "^[^A-Za-z]+$")
                if not is_number.true_count:
                    continue
                cells = cells[is_number.fill_null(False).to_numpy(zero_copy_only=False)]
            texts = parse_series(cells, self.formats[name]).dropna().drop_duplicates()
            texts = texts[texts.astype(str).str.fullmatch(r"[-+]?[0-9.]+")] if len(texts) else texts
            codes = texts.set_axis(pd.to_numeric(texts, errors="coerce").astype(float))
            self.codes_[name] = codes[~codes.index.duplicated(keep=False) & codes.index.notna()]
        return self

    def transform(self, X):
        rows = X[list(self.formats)].reset_index(drop=True)
        columns = parse_text_columns(rows, self.formats)
        for name, cells in rows.drop(columns=list(columns)).items():
            format = self.formats[name]
            if (values := parse_series(cells, format)) is cells:
                continue  # typed columns stay in one block, which later steps read at once
            columns[name] = values
            if not format.is_text and (lost := values.isna() & cells.notna()).any():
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
        parts = rows.drop(columns=list(columns)), pd.DataFrame(columns, rows.index, copy=False)
        return pd.concat(parts, axis=1)[rows.columns].set_axis(X.index)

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


class FillOutside(TransformerMixin, BaseEstimator):
    """Put missing numbers below all others, and in a second column above them.

    A tree can then send them down either branch of any split, as if they had stayed missing.
    """

    def fit(self, X, y=None):
        X = pd.DataFrame(validate_data(self, X, dtype=float, ensure_all_finite="allow-nan"))
        low, high = X.min().fillna(0).to_numpy(), X.max().fillna(0).to_numpy()
        self.incomplete_, margin = X.isna().any().to_numpy(), np.where(high > low, high - low, 1)
        self.below_ = np.where(self.incomplete_, low - margin, X.median())
        self.above_ = (high + margin)[self.incomplete_]
        return self

    def transform(self, X):
        X = np.asarray(X, float)
        again = X[:, self.incomplete_]
        filled = (
            np.where(np.isnan(X), self.below_, X),
            np.where(np.isnan(again), self.above_, again),
        )
        return np.hstack(filled)

    def get_feature_names_out(self, input_features=None):
        again = [f"{name}.missing_last" for name in self.feature_names_in_[self.incomplete_]]
        return np.array([*self.feature_names_in_, *again], object)


class CommonScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Centre columns of one unit, and divide all by one spread, so that narrow ones stay narrow."""

    def fit(self, X, y=None):
        X = validate_data(self, X, dtype=float)
        self.mean_, self.scale_ = X.mean(axis=0), np.sqrt(X.var(axis=0).mean()) or 1
        return self

    def transform(self, X):
        return (np.asarray(X, float) - self.mean_) / self.scale_
