"""Make sense of what `Preparer` is given."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor

from ..errors import LidsError


class UnfitDataError(LidsError, ValueError):
    """The data is not of a shape that `Preparer` can take."""


@contextmanager
def clearly() -> Iterator[None]:
    """scikit-learn explains bad data well; its errors only have to be ours too."""
    try:
        yield
    except ValueError as error:
        raise UnfitDataError(str(error)) from error


def is_model(model: Any) -> bool:
    is_estimator = hasattr(model, "__sklearn_tags__") and not isinstance(model, type)
    return is_estimator and (is_classifier(model) or is_regressor(model))


def is_table(X: Any) -> bool:
    return hasattr(X, "columns") or isinstance(X, str | os.PathLike)


def one_target(y: Any) -> "pd.Series[Any] | None":
    """Several targets at once cannot guide the search."""
    values = np.asarray(y)
    if values.ndim == 0 or values.size != len(values):
        return None
    return pd.Series(values.ravel()).infer_objects()


def copy_of_target(frame: pd.DataFrame, y: Any) -> Any:
    """Return the label of the column that `y` was taken from, if it is still in the frame."""
    is_named = isinstance(y, pd.Series) and str(y.name) in frame
    return str(y.name) if is_named and y.array.equals(frame[str(y.name)].array) else None


def numeric_target(labels: "pd.Series[Any]") -> Any:
    with clearly():
        return labels.to_numpy(float, na_value=np.nan)
