"""Functions of cells. Exported code quotes them, so they use nothing of LiDS."""

import numpy as np
import pandas as pd

# mypy: allow-untyped-defs


def as_numbers(X, decimal_commas=()):
    """Read numbers, also from text such as $1,200. Anything else, and infinity, is a gap."""
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "iufb" for dtype in X.dtypes):
        X = X.copy()
        for name, column in X.items():
            if not pd.api.types.is_numeric_dtype(column):
                mark = "," if name in decimal_commas else "."
                texts = column.astype(str).str.normalize("NFKC").str.replace("\u2212", "-")
                texts = texts.str.replace(r"\((.*)\)", r"-\1", regex=True)
                texts = texts.str.replace(rf"[^\w{mark}+-]", "", regex=True)
                column = pd.to_numeric(texts.str.replace(mark, "."), errors="coerce")
            X[name] = column.astype(float)
    numbers = X.to_numpy(float)
    return pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers), X.index, X.columns)


def as_texts(X):
    """Spell each value as text, and 2.0 as 2, since a new gap makes floats of whole numbers."""

    def spell(value):
        is_whole = isinstance(value, float | np.floating) and value.is_integer()
        return str(int(value) if is_whole else value).strip() or np.nan

    texts = np.empty(X.shape, object)
    for at, (_, column) in enumerate(X.items()):
        codes, values = pd.factorize(
            column.map(spell, na_action="ignore") if column.dtype == object else column
        )
        texts[:, at] = np.array([*map(spell, values), np.nan], object)[codes]
    return pd.DataFrame(texts, X.index, X.columns, dtype=object)


def as_dates(column, day_first):
    """Read dates, also from text. Those with a time zone are taken in UTC."""
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True)
    dates = pd.to_datetime(column.astype(str), format="ISO8601", errors="coerce", utc=True)
    others = column.astype(str).where(dates.isna())
    others = pd.to_datetime(others, format="mixed", dayfirst=day_first, errors="coerce", utc=True)
    return dates.dt.as_unit("s").fillna(others.dt.as_unit("s"))


def date_parts(X, day_first):
    """Split each date into numbers. The year has a fraction, so that it shows a trend."""
    parts = []
    for name in X:
        at = as_dates(X[name].reset_index(drop=True), day_first).dt
        parts += [at.year + (at.day_of_year - 1) / 366, at.month, at.day, at.day_of_week, at.hour]
    return np.column_stack(parts).astype(float)


def name_date_parts(_step, names):
    parts = ("year", "month", "day", "weekday", "hour")
    return [f"{name}.{part}" for name in names for part in parts]


def blank(X, placeholders):
    """Turn the values that stand for "unknown" into gaps."""
    return X.mask(X.isin(placeholders))


def interpolate(X):
    """Fill along a straight line between the rows around a gap."""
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
