"""The published operations, as scikit-learn's estimators."""

from typing import Any

from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from ..gnn.operations import MEDIAN
from .cells import median
from .steps import FillFromOthers

try:
    from sklearn.impute import IterativeImputer
except ImportError:  # it is experimental before scikit-learn 1.10, which warns of this import
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer

_STRATEGIES = {MEDIAN: median, "Fillna": "mean", "SimpleImputer": "most_frequent"}
SCALERS = {scaler.__name__: scaler for scaler in (StandardScaler, MinMaxScaler, RobustScaler)}

_ROWS_TO_COMPARE_ALL = 3000
_SAMPLE, _PREDICTORS, _COORDINATES = 10_000, 30, 4


def make_imputer(operation: str, rows: int, columns: int) -> Any:
    """Return an imputer for numbers whose time grows no faster than a table of this shape."""
    if operation in _STRATEGIES:
        return SimpleImputer(strategy=_STRATEGIES[operation], keep_empty_features=True)
    if operation == "KNNImputer" and rows <= _ROWS_TO_COMPARE_ALL:
        return FillFromOthers(KNNImputer(), rows)
    imputer = IterativeImputer(max_iter=3, skip_complete=True, random_state=0)
    if columns > _PREDICTORS:
        imputer.set_params(n_nearest_features=_PREDICTORS)
    if operation == "KNNImputer":
        # Comparing all pairs of rows would take hours; a tree over a few columns finds neighbours.
        closest = SelectKBest(f_regression, k=min(_COORDINATES, max(columns - 1, 1)))
        imputer.set_params(estimator=make_pipeline(closest, KNeighborsRegressor()), max_iter=1)
    return FillFromOthers(imputer, _SAMPLE)
