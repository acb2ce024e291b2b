"""Apply recommended operations to a frame. The result is a new frame, with the same rows."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from ..catalog.table import Column
from ..gnn.operations import INTERPOLATE, MEDIAN
from ..tables.cells import find_strays, from_series
from ..tables.readers.base import unique_names
from ..tables.roles import Role
from .cells import as_numbers, decided_rows, interpolate
from .deciding import find_deciders
from .described import Described
from .estimators import FUNCTIONS, SCALERS, STRATEGIES, make_imputer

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
        cells, values = described.cells(column), read_numbers(described, [column])
        for operation in (step[column] for step in steps if column in step):
            if operation in FUNCTIONS:
                values = FUNCTIONS[operation](values)
            elif not np.isnan(values).all():
                # Squares of huge numbers overflow, and no scaler minds a change of unit.
                values = SCALERS[operation]().fit_transform(values / _unit(values))
        values = values[:, 0]
        if cells.dtype.kind == "f":
            before = cells.to_numpy(float, na_value=np.nan)
            values = np.where(np.isinf(before), before, values)
        changed[column.position] = pd.Series(values, copy=False)
    return _with_strays(_with_columns(described.frame, changed), described, columns)


def read_numbers(described: Described, columns: Sequence[Column]) -> Any:
    matrix = np.empty((len(described.frame), len(columns)), order="F")
    for at, column in enumerate(columns):
        matrix[:, at] = as_numbers(described.cells(column).to_frame()).to_numpy()[:, 0]
    return matrix


@contextmanager
def quietly() -> Iterator[None]:
    """Fits here are cut short on purpose, and constant columns are expected."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        for category in (ConvergenceWarning, UserWarning, RuntimeWarning):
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


def _unit(values: Any) -> float:
    return float(2.0 ** np.frexp(np.nanmax(np.abs(values)))[1].clip(max=1023))


def _guess(
    described: Described, operation: str, columns: Sequence[Column]
) -> Iterator[tuple[Column, Any]]:
    """Yield for each column one value, or one for every row."""
    if operation in STRATEGIES or operation == INTERPOLATE:
        for column in columns:
            known = pd.Series(read_numbers(described, [column])[:, 0])
            if operation == INTERPOLATE:
                yield column, interpolate(known.to_frame()).to_numpy()[:, 0]
            elif operation == "SimpleImputer" and known.count():
                yield column, known.mode().iloc[0]
            else:
                yield column, known.median() if operation == MEDIAN else known.mean()
        return
    table = described.table
    inputs = [*{*columns, *table.quantities, *table.numeric_flags}]
    inputs.sort(key=lambda column: column.position)
    matrix = read_numbers(described, inputs)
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
    is_words = column.is_text or column.format.truth_words not in (None, ("False", "True"))
    if not is_words or column.is_opaque or cells.dtype.kind != "O" or not is_missing.any():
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
    for column in sorted(changed, key=lambda column: column.position):
        rows, cells = _strays(described, column)
        if len(rows):
            name = unique_names([*map(str, frame.columns), f"{column.name}._stray"])[0][-1]
            frame[name] = cells.to_pandas().set_axis(rows).reindex(range(len(frame))).array
    return frame
