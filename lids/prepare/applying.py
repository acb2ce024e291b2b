"""Apply recommended operations to a frame. The result is a new frame, with the same rows."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from ..catalog.table import Column
from ..gnn.operations import INTERPOLATE
from ..tables.roles import Role
from .cells import as_numbers, interpolate
from .described import Described
from .estimators import FUNCTIONS, MEDIAN, SCALERS, STRATEGIES, make_imputer

NO_TEXT = "missing"


def clean(described: Described, chosen: Mapping[Column, str]) -> pd.DataFrame:
    """Fill each column by its operation. Known values are copied, never computed."""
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
    for column in chosen.keys() - numbers:
        changed[column.position] = _with_known_values(described, column, chosen[column])
    return _with_columns(described.frame, changed)


def transform(described: Described, steps: Sequence[Mapping[Column, str]]) -> pd.DataFrame:
    """Apply a function or scaler to each column of each step. Missing and infinite values stay."""
    changed = {}
    for column in {column for step in steps for column in step}:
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
    return _with_columns(described.frame, changed)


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


def _with_known_values(described: Described, column: Column, operation: str) -> Any:
    """Fill with a value that the column has: its neighbour's, the middle date or the commonest."""
    cells = described.frame.iloc[:, column.position].reset_index(drop=True)
    values = described.cells(column).reset_index(drop=True)
    is_missing = values.isna()
    known = np.flatnonzero(~is_missing.to_numpy())
    if operation == INTERPOLATE:
        donors = known[(known.searchsorted(np.arange(len(cells)), "right") - 1).clip(0)]
    elif column.role == Role.TEXT and pd.api.types.is_string_dtype(cells.dtype):
        return cells.mask(is_missing, NO_TEXT)  # another row's sentence would be an invention
    elif column.role == Role.TIME:
        donors = known[values.iloc[known].argsort().iloc[len(known) // 2]]
    else:
        values = values.iloc[known]
        codes = pd.factorize(values.astype(str) if values.dtype == object else values)[0]
        donors = known[(codes == np.bincount(codes).argmax()).argmax()]
    return cells.take(np.where(is_missing, donors, np.arange(len(cells)))).reset_index(drop=True)
