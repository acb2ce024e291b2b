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
    return f"{column}={level}"
