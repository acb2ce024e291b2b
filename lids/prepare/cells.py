"""Functions of typed cells. Exported code quotes them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..tables.cells import parse_series
from ..tables.format import Format
from ..tables.offsets import local_times
from ..tables.texts import flatten

# mypy: allow-untyped-defs

ARITHMETIC = {"/": np.divide, "*": np.multiply, "-": np.subtract, "+": np.add}
DAYS_BETWEEN, GROUP_MEAN, GROUP_OFFSET = "days between", "group mean", "offset from group mean"
_MOST_ROWS_TO_STACK = 10_000  # in a longer column, the cells cost more than the call


def as_numbers(X):
    """Infinity counts as missing."""
    numbers = X.astype(float).to_numpy()
    return pd.DataFrame(np.where(np.isinf(numbers), np.nan, numbers), X.index, X.columns)


def number_levels(cells):
    """Return each cell's place among the levels, and those as text. A missing value is "".

    2.0 is written as 2, since one missing value makes floats of integers.
    """

    def write(value):
        is_whole = isinstance(value, float | np.floating) and value.is_integer()
        return str(int(value) if is_whole else value).strip().encode(errors="replace").decode()

    if isinstance(cells.dtype, pd.StringDtype):
        texts = flatten(pa.array(cells)).cast(pa.large_string())
        levels = pc.utf8_trim_whitespace(texts).fill_null("").dictionary_encode()
        return levels.indices.to_numpy(), levels.dictionary
    hashable = cells.map(write, na_action="ignore") if cells.dtype == object else cells
    codes, values = pd.factorize(hashable)
    levels = pa.array([*map(write, values.tolist()), ""], pa.large_string()).dictionary_encode()
    return levels.indices.to_numpy()[codes], levels.dictionary


def commonest_levels(cells):
    """Return the levels that occur, from the commonest, and those of one count as they came."""
    codes, levels = number_levels(cells)
    counts = np.bincount(codes)
    return levels.take(np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)])


def find_levels(cells, known):
    """Return each cell's place among the `known` levels, or -1."""
    codes, levels = number_levels(cells)
    return pc.index_in(levels, known).fill_null(-1).to_numpy()[codes]


def as_days(times):
    """The local times, in days since 1970."""
    return (local_times(times).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def name_formula(operation, left, right):
    mean = f"mean({left}) by {right}"
    special = {
        DAYS_BETWEEN: f"days from {right} to {left}",
        GROUP_MEAN: mean,
        GROUP_OFFSET: f"{left} - {mean}",
    }
    return special.get(operation, f"{left} {operation} {right}")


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
    return [f"{name}=(missing)" for name in names]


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


def median(known):
    """`SimpleImputer`'s own sorts a masked array, which takes ten times as long."""
    return np.median(known) if len(known) else 0


def interpolate(X):
    """Fill along a straight line between the rows around a missing value."""
    return X.interpolate(limit_direction="both")


def signed_log(X):
    """log(1 + |x|), with the sign of x."""
    return np.sign(X) * np.log1p(np.abs(X))


def signed_sqrt(X):
    """The square root of |x|, with the sign of x."""
    return np.sign(X) * np.sqrt(np.abs(X))


FUNCTIONS = {"Log": signed_log, "Sqrt": signed_sqrt}


def on_columns(X, function, columns):
    """Apply `function` to some of the columns."""
    values, chosen = X.to_numpy(float, copy=True), X.columns.isin(columns)
    values[:, chosen] = function(values[:, chosen])
    return pd.DataFrame(values, X.index, X.columns)


def parse_text_columns(X: pd.DataFrame, formats: dict[Any, Format]) -> dict[Any, Any]:
    """Parse the short text columns of each format in one call, and return their arrays by name."""
    groups, rows = dict[tuple[Format, object], list[Any]](), len(X)
    parsed = dict[Any, Any]()
    for name, dtype in X.dtypes.items() if rows <= _MOST_ROWS_TO_STACK else ():
        if name in formats and formats[name].is_text and isinstance(dtype, pd.StringDtype):
            groups.setdefault((formats[name], dtype), []).append(name)
    for (format, _), names in groups.items():
        stacked = pd.concat([cells for _, cells in X[names].items()], ignore_index=True)
        values = parse_series(stacked, format).array
        parsed |= {name: values[at * rows : (at + 1) * rows] for at, name in enumerate(names)}
    return parsed
