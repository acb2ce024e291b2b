"""Functions of typed cells. Exported code quotes them."""

import numpy as np
import pandas as pd

from ..tables.offsets import local_times

# mypy: allow-untyped-defs


def as_numbers(X):
    """Infinity counts as missing."""
    numbers = X.astype(float).to_numpy()
    return pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers), X.index, X.columns)


def as_levels(X):
    """Write each value as text, and 2.0 as 2, since one missing value makes floats of integers."""

    def write(value):
        is_whole = isinstance(value, float | np.floating) and value.is_integer()
        return str(int(value) if is_whole else value).strip() or np.nan

    texts = np.empty(X.shape, object)
    for at, (_, column) in enumerate(X.items()):
        codes, values = pd.factorize(
            column.map(write, na_action="ignore") if column.dtype == object else column
        )
        texts[:, at] = np.array([*map(write, values), np.nan], object)[codes]
    return pd.DataFrame(texts, X.index, X.columns, dtype=object)


def date_parts(X):
    """Split each local time into numbers. The year has a fraction, so that it shows a trend."""
    parts = []
    for name in X:
        at = local_times(X[name].reset_index(drop=True)).dt
        parts += [at.year + (at.day_of_year - 1) / 366, at.month, at.day, at.day_of_week, at.hour]
    return np.column_stack(parts).astype(float)


def name_date_parts(_step, names):
    parts = ("year", "month", "day", "weekday", "hour")
    return [f"{name}.{part}" for name in names for part in parts]


def blank(X, placeholders):
    """Turn the values that stand for "unknown" into missing ones."""
    return X.mask(X.isin(placeholders))


def blank_dates(X, placeholders):
    """The same for dates, which are given as text."""
    days = {name: pd.to_datetime(texts, format="ISO8601") for name, texts in placeholders.items()}
    return X.assign(**{name: X[name].mask(local_times(X[name]).isin(days[name])) for name in days})


def mark_missing(X):
    return X.isna().to_numpy(float)


def name_marks(_step, names):
    return [name_level(name, np.nan) for name in names]


def halfway(X):
    """A missing flag is neither 0 nor 1."""
    return np.where(np.isnan(X), 0.5, X)


def decided_rows(keys, values):
    """Return, by key, a row with the value that the key decides. Both are indexed from 0.

    Where most of a key's rows lack a value, lacking it means something, and nothing is decided.
    """
    groups = pd.Series(values.index, values.index).mask(values.isna()).groupby(keys)
    known = groups.count()
    is_single = values.groupby(keys).nunique() == 1
    return groups.first()[is_single & (known >= 2) & (2 * known > groups.size())].astype(int)


def interpolate(X):
    """Fill along a straight line between the rows around a missing value."""
    return X.interpolate(limit_direction="both")


def signed_log(X):
    """log(1 + |x|), with the sign of x."""
    return np.sign(X) * np.log1p(np.abs(X))


def signed_sqrt(X):
    """The square root of |x|, with the sign of x."""
    return np.sign(X) * np.sqrt(np.abs(X))


def on_columns(X, function, columns):
    """Apply `function` to some of the columns."""
    values, chosen = X.to_numpy(float, copy=True), X.columns.isin(columns)
    values[:, chosen] = function(values[:, chosen])
    return pd.DataFrame(values, X.index, X.columns)


def name_level(column, level):
    return f"{column}={'(missing)' if pd.isna(level) else level}"
