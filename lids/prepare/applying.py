"""Apply recommended operations to a frame. The result is a new frame, with the same rows."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..catalog.table import Column
from ..gnn.operations import FROM_OTHERS, INTERPOLATE, MEDIAN
from ..tables.cells import find_strays, from_series
from ..tables.readers.base import unique_names
from ..tables.roles import Role
from .cells import FUNCTIONS, decided_rows, interpolate
from .deciding import find_deciders
from .described import Described

MISSING_LEVEL = "missing"


def clean(described: Described, chosen: Mapping[Column, str]) -> pd.DataFrame:
    """Fill each quantity by its operation. Nothing else is guessed, and known values are copied."""
    changed = {}
    numbers = [
        c for c in chosen if c.role == Role.QUANTITY and described.cells(c).dtype.kind in "iuf"
    ]
    for operation in dict.fromkeys(chosen[column] for column in numbers):
        columns = [column for column in numbers if chosen[column] == operation]
        for column, guesses in _guess(described, operation, columns):
            changed[column.position] = _with_numbers(
                described.cells(column), np.round(guesses) if column.type == "int" else guesses
            )
    for column in numbers:
        if (own := described.frame.iloc[:, column.position]).dtype.kind == "m":
            guessed = pd.to_timedelta(changed[column.position].astype(float), "s").astype(own.dtype)
            changed[column.position] = own.reset_index(drop=True).fillna(guessed)
    others = [column for column in chosen if column.role != Role.QUANTITY]
    deciders = find_deciders(described, [c for c in others if c.role != Role.TEXT])
    for column in others:
        changed[column.position] = _without_guessing(described, column, deciders.get(column))
    return _with_strays(_with_columns(described.frame, changed), described, numbers)


def transform(described: Described, steps: Sequence[Mapping[Column, str]]) -> pd.DataFrame:
    """Apply a function or scaler to each column of each step. Missing and infinite values stay."""
    changed, columns = {}, list(dict.fromkeys(column for step in steps for column in step))
    for column in columns:
        cells = described.cells(column)
        values = _finite(cells)
        for operation in (step[column] for step in steps if column in step):
            values = FUNCTIONS.get(operation, partial(_scale, operation))(values)
        if cells.dtype.kind == "f":
            before = cells.to_numpy(float, na_value=np.nan)
            values = np.where(np.isinf(before), before, values)
        changed[column.position] = pd.Series(values, copy=False)
    return _with_strays(_with_columns(described.frame, changed), described, columns)


def _finite(cells: "pd.Series[Any]") -> Any:
    numbers = cells.astype(float).to_numpy()
    return np.where(np.isinf(numbers), np.nan, numbers)


def _scale(scaler: str, values: Any) -> Any:
    """As scikit-learn's scalers do, which take a second to import and a millisecond a column."""
    if not len(known := values[~np.isnan(values)]):
        return values
    unit = 2.0 ** min(np.frexp(np.abs(known).max())[1], 1023)  # squares of huge numbers overflow
    known /= unit
    if scaler == "RobustScaler":
        low, centre, high = np.quantile(known, [0.25, 0.5, 0.75])
        spread = high - low
    elif scaler == "MinMaxScaler" or not np.ptp(known):
        centre, spread = known.min(), np.ptp(known)
    else:
        centre, spread = known.mean(), known.std()
    return (values / unit - centre) / spread if spread else values - centre * unit


@contextmanager
def quietly() -> Iterator[None]:
    """Fits here are cut short on purpose, and constant columns are expected."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        for category in (UserWarning, RuntimeWarning):
            warnings.simplefilter("ignore", category)
        yield


def _with_columns(frame: pd.DataFrame, changed: Mapping[int, Any]) -> pd.DataFrame:
    """Copy only the columns that stay, so that a large frame is not held a third time."""
    columns = {
        at: changed[at] if at in changed else cells.reset_index(drop=True).copy()
        for at, (_, cells) in enumerate(frame.items())
    }
    result = pd.DataFrame(columns, pd.RangeIndex(len(frame)), copy=False)
    result.index, result.columns, result.attrs = frame.index, frame.columns, frame.attrs
    return result


def _guess(
    described: Described, operation: str, columns: Sequence[Column]
) -> Iterator[tuple[Column, Any]]:
    """Yield for each column one value, or one for every row."""
    if operation not in FROM_OTHERS:
        for column in columns:
            known = pd.Series(_finite(described.cells(column)), copy=False)
            if operation == INTERPOLATE:
                yield column, interpolate(known).to_numpy()
            elif operation == "SimpleImputer" and known.count():
                yield column, known.mode().iloc[0]
            else:
                yield column, known.median() if operation == MEDIAN else known.mean()
        return
    from .estimators import make_imputer

    table = described.table
    inputs = [*{*columns, *table.quantities, *table.numeric_flags}]
    inputs.sort(key=lambda column: column.position)
    matrix = np.empty((len(described.frame), len(inputs)), order="F")
    for at, column in enumerate(inputs):
        matrix[:, at] = _finite(described.cells(column))
    with quietly():
        filled = make_imputer(operation, *matrix.shape).fit_transform(matrix)
    yield from ((column, filled[:, inputs.index(column)]) for column in columns)


def _with_numbers(cells: "pd.Series[Any]", guesses: Any) -> Any:
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = cells.astype(cells.dtype.subtype)
    is_missing, filled = cells.isna().to_numpy(), cells.array.copy()
    guesses = np.broadcast_to(guesses, len(cells))[is_missing]
    filled[is_missing] = pd.array(
        guesses.round() if cells.dtype.kind in "iu" else guesses, filled.dtype
    )
    return pd.Series(filled, copy=False)


def takes_missing_level(column: Column) -> bool:
    """Whether its missing values become a level of their own."""
    is_words = column.is_text or column.format.truth_words not in (None, ("False", "True"))
    return is_words and not column.is_opaque


def _without_guessing(described: Described, column: Column, decider: Column | None) -> Any:
    """Copy what another column decides. Other missing texts become a level; the rest stay."""
    cells = described.frame.iloc[:, column.position].reset_index(drop=True)
    values = described.cells(column).reset_index(drop=True)
    is_missing = values.isna().to_numpy(copy=True)
    is_missing[_strays(described, column)[0]] = False
    if decider:
        keys = described.cells(decider).reset_index(drop=True)
        donors = keys.map(decided_rows(keys, values)).to_numpy(float, na_value=np.nan)
        is_decided = is_missing & ~np.isnan(donors)
        rows = np.where(is_decided, donors, np.arange(len(cells))).astype(int)
        cells, is_missing = cells.take(rows).reset_index(drop=True), is_missing & ~is_decided
    if not takes_missing_level(column) or cells.dtype.kind != "O" or not is_missing.any():
        return cells
    level, known = MISSING_LEVEL, set(values.dropna().unique())
    while level in known:
        level = f"({level})"
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.cat.add_categories([level])
    return cells.mask(is_missing, level)


def _strays(described: Described, column: Column) -> tuple[Any, Any]:
    cells = described.frame.iloc[:, column.position]
    return find_strays(from_series(cells if column.strays else cells[:0]), column.format)


def _with_strays(frame: pd.DataFrame, described: Described, changed: Sequence[Column]) -> Any:
    """Keep the stray cells of the columns that became numbers, each in one more column."""
    for column in sorted((c for c in changed if c.strays), key=lambda column: column.position):
        rows, cells = _strays(described, column)
        if len(rows):
            name = unique_names([*map(str, frame.columns), f"{column.name}._stray"])[0][-1]
            frame[name] = cells.to_pandas().set_axis(rows).reindex(range(len(frame))).array
    return frame
