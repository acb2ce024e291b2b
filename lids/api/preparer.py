"""`lids.Preparer`."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, is_classifier
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from ..catalog.rows import read_as_written
from ..errors import LidsWarning
from ..gnn.advice import Advice, advise_on
from ..gnn.network import load_networks
from ..prepare.applying import quietly
from ..prepare.arguments import (
    UnfitDataError,
    clearly,
    copy_of_target,
    is_model,
    is_table,
    numeric_target,
    one_target,
)
from ..prepare.described import Described
from ..prepare.export import to_code
from ..prepare.judge import Judge, make_splits
from ..prepare.plan import describe_plan
from ..prepare.recipe import Builder, Recipe
from ..prepare.search import Search
from ..tables.location import PathLike
from ..tables.opening import open_reader
from ..tables.options import DETECT, ReadOptions, Types
from ..tables.readers.base import unique_names

_ROWS_TO_SEARCH, _MOST_CLASSES = 40, 30


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn a raw table into numbers that a model can learn from. It learns only in `fit`.

    Without `y` it follows the first recommendations. With `y` it tries those and more in a short
    cross-validation, and leaves the plain recipe only on clear evidence.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        The model that will follow. By default, recipes are judged by a linear model, nearest
        neighbours and a forest together.
    cv : int, splitter or iterable of splits, optional
        For grouped or time-ordered rows. Groups go to `fit`.
    models : path, optional
        The folder that `lids train` wrote.
    types, member, sep, encoding, header : optional
        How to read a table, as in `read_table`. The columns' formats are settled in `fit`.

    Attributes
    ----------
    plan_ : DataFrame
        The steps, with their columns.
    trials_ : DataFrame
        Each recipe that was tried, with its gain over the plain one and the standard error.
    pipeline_ : Pipeline
        What does the work; `to_code` writes it out.

    Examples
    --------
    >>> people = pd.DataFrame({"id": [7, 8, 9], "age": [30, None, 50], "job": ["a", "b", "a"]})
    >>> list(Preparer().fit_transform(people))
    ['age', 'job=a', 'job=b']
    """

    _labels: list[Any]  # of the columns in `fit`
    _names: list[str]  # the same, as a reader gives them

    def __init__(
        self,
        estimator: Any = None,
        cv: Any = None,
        models: PathLike | None = None,
        *,
        types: Types | None = None,
        member: str | None = None,
        sep: str | None = None,
        encoding: str | None = None,
        header: int | bool | None = None,
    ):
        self.estimator, self.cv, self.models = estimator, cv, models
        self.types, self.member = types, member
        self.sep, self.encoding, self.header = sep, encoding, header

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        self._fit(X, y, groups)
        return self

    def fit_transform(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        """As with `TargetEncoder`, the result is cross-fitted where it is made from `y`."""
        prepared = self._fit(X, y, groups)
        return self.transform(X) if prepared is None else self._like(X, prepared)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        rows = X
        if is_table(X) and not isinstance(X, pd.DataFrame):
            reader = open_reader(X, self.member, DETECT.updated(self._reading()))
            rows = read_as_written(X, reader, self._names)
        frame = self._to_frame(rows, reset=False)
        with clearly(), warnings.catch_warnings(record=True, action="always") as unfit:
            parsed = self.pipeline_[0].transform(frame)
        for each in unfit:
            warnings.warn(str(each.message), LidsWarning, stacklevel=2)
        with quietly(), clearly():
            return self._like(X, self.pipeline_[1:].transform(parsed))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        if input_features is not None:
            if len(input_features) != self.n_features_in_:
                raise UnfitDataError("input_features should have length equal to n_features_in_.")
            if list(input_features) != list(getattr(self, "feature_names_in_", input_features)):
                raise UnfitDataError("input_features is not equal to feature_names_in_.")
        return self._names_out.copy()

    def to_code(self) -> str:
        """Return a Python module that builds the same pipeline, and needs nothing of LiDS."""
        check_is_fitted(self)
        return to_code(self.pipeline_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(self, X: Any, y: Any, groups: Any) -> pd.DataFrame | None:
        """Return the prepared rows, unless some had to be left out for lack of a label."""
        if self.estimator is not None and not is_model(self.estimator):
            raise UnfitDataError("estimator must be a scikit-learn classifier or regressor.")
        is_rows = isinstance(X, pd.DataFrame) or not is_table(X)
        described = Described.open(
            self._to_frame(X, reset=True) if is_rows else X, **self._reading()
        )
        frame = described.frame if is_rows else self._to_frame(described.frame, reset=True)
        self._names = [column.name for column in described.table.columns]
        with clearly():
            check_consistent_length(frame, y, groups)
        labels, copied = one_target(y), copy_of_target(frame, y)
        targets = [c.name for c in described.table.columns if described.label(c) == copied]
        described = replace(described, frame=frame, table=described.table.without(targets))
        described = described.with_placeholders()
        if not described.table.features:
            raise UnfitDataError("No column is left to prepare: all are empty or identify rows.")
        known = np.full(len(frame), True) if labels is None else labels.notna().to_numpy()
        if labels is None or known.sum() < _ROWS_TO_SEARCH:
            recipe = Recipe() if y is not None else Recipe().following(self._advise(described))
            builder, target, attempts, known = Builder(described), None, [], known | True
        else:
            builder = Builder(described, self._classifies(labels[known]))
            target = (
                pd.factorize(labels, sort=True)[0] if builder.classifies else numeric_target(labels)
            )
            recipe, attempts = self._search(builder, target, known, groups)
        self.pipeline_ = builder.pipeline(recipe)
        with quietly(), clearly():
            rows = frame if known.all() else frame[known]
            prepared = self.pipeline_.fit_transform(rows, None if target is None else target[known])
        self._names_out = prepared.columns.to_numpy(object)
        self.plan_ = describe_plan(builder, recipe)
        self.trials_ = pd.DataFrame(
            [(a.name, a.gain, a.error, a.recipe == recipe) for a in attempts],
            columns=["recipe", "gain", "error", "chosen"],
        )
        return prepared if known.all() else None

    def _reading(self) -> ReadOptions:
        return {name: getattr(self, name) for name in ReadOptions.__annotations__}  # type: ignore[return-value]

    def _is_renamed(self, frame: pd.DataFrame) -> bool:
        """A reader trims the names that pandas leaves as they were written."""
        return unique_names(map(str, frame.columns))[0] == self._names

    def _advise(self, described: Described) -> list[Advice]:
        family = None if self.estimator is None else Judge.for_estimator(self.estimator).family
        # Rows that come later need not lie side by side, so nothing is interpolated.
        table = replace(described.table, may_interpolate=False)
        return advise_on(table, load_networks(self.models), family=family)

    def _search(self, builder: Builder, y: Any, known: Any, groups: Any) -> Any:
        judge = Judge.for_any_model(builder.classifies)
        if self.estimator is not None:
            judge = Judge.for_estimator(self.estimator)
        # The folds are so small that threads only get in each other's way.
        with (
            quietly(),
            clearly(),
            threadpool_limits(1),
            config_context(transform_output="default"),
        ):
            width = len(builder.described.table.features)
            if not (splits := make_splits(self.cv, y, known, groups, builder.classifies, width)):
                return Recipe(), []
            search = Search(builder, judge, y, splits, groups)
            return search.run(self._advise(builder.described)), search.attempts

    def _classifies(self, labels: "pd.Series[Any]") -> bool:
        if self.estimator is not None:
            return is_classifier(self.estimator)
        if labels.dtype.kind not in "iuf":
            return True
        return bool((labels % 1 == 0).all()) and labels.nunique() <= _MOST_CLASSES

    def _to_frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        with clearly():
            if is_table(X):
                frame = X
                if not reset and self._is_renamed(frame):
                    frame = frame.set_axis(self._labels, axis=1)
                if not frame.size:
                    raise ValueError(f"The table is empty; its shape is {frame.shape}.")
                if any(isinstance(label, str) for label in frame.columns):
                    frame = frame.set_axis([str(label) for label in frame.columns], axis=1)
            else:
                frame = pd.DataFrame(check_array(X, dtype=None, ensure_all_finite=False))
            validate_data(self, frame, reset=reset, skip_check_array=True)
        if reset:
            self._labels = list(frame.columns)
        # scikit-learn compares only names that are text.
        elif (
            is_table(X)
            and list(frame.columns) != self._labels
            and not isinstance(frame.columns[0], str)
        ):
            raise UnfitDataError("The columns must be those that `fit` was given, in that order.")
        numbered = [f"x{at}" for at in range(frame.shape[1])]
        return frame.set_axis(getattr(self, "feature_names_in_", numbered), axis=1)

    @staticmethod
    def _like(X: Any, prepared: pd.DataFrame) -> Any:
        if len(broken := prepared.columns[~np.isfinite(prepared.to_numpy(float)).all(axis=0)]):
            raise UnfitDataError(f"Column {broken[0]!r} has numbers too large to scale.")
        return prepared.astype(float) if is_table(X) else prepared.to_numpy(float, copy=True)
