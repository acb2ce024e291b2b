"""`lids.Preparer`."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, is_classifier
from sklearn.utils import check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from ..catalog.rows import read_as_written
from ..errors import LidsWarning
from ..gnn.network import load_network
from ..prepare.applying import quietly
from ..prepare.arguments import (
    UnfitDataError,
    clearly,
    copy_of_target,
    is_model,
    is_table,
    one_target,
)
from ..prepare.described import Described, find_labels
from ..prepare.export import to_code
from ..prepare.judge import Judge
from ..prepare.plan import describe_leaks, describe_plan, describe_trials
from ..prepare.planning import (
    ROWS_TO_SEARCH,
    Plan,
    Task,
    plan_by_trials,
    plan_without_target,
    to_target,
)
from ..prepare.recipe import Builder, Recipe
from ..prepare.sample import Target
from ..tables.location import PathLike
from ..tables.opening import open_reader
from ..tables.options import DETECT, ReadOptions, Types
from ..tables.readers.base import unique_names


class Preparer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn a raw table into numbers that a model can learn from. It learns only in `fit`.

    Without `y` it follows the first recommendations. With `y` it leaves out the columns that leak
    the target, tries the most promising steps in a short cross-validation, and leaves the plain
    recipe only on clear evidence.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        The model that will follow. By default, recipes are judged by a linear model, nearest
        neighbours and a forest together.
    cv : int, splitter or iterable of splits, optional
        For grouped or time-ordered rows. Groups go to `fit`.
    models : path, optional
        The folder that `lids train` wrote.
    trials : int, optional
        How many steps to try, in the order of what the recommender expects of them. By default
        five, or three past 100 columns; before a boosted model, only the two that it cannot find.
    keep : list of column labels, optional
        Columns to use even if they seem to leak the target.
    types, member, sep, encoding, header : optional
        How to read a table, as in `read_table`. The columns' formats are settled in `fit`.

    Attributes
    ----------
    plan_ : DataFrame
        The steps, with their columns.
    trials_ : DataFrame
        Each step that was tried, with the gain expected of it, and the gain over the plain recipe
        that was measured, with its standard error.
    leaks_ : DataFrame
        The columns that were left out because they give the target away, with the reasons.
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
        trials: int | None = None,
        keep: Collection[Any] | None = None,
        types: Types | None = None,
        member: str | None = None,
        sep: str | None = None,
        encoding: str | None = None,
        header: int | bool | None = None,
    ):
        self.estimator, self.cv, self.models = estimator, cv, models
        self.trials, self.keep, self.types, self.member = trials, keep, types, member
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
        if self.trials is not None and not (isinstance(self.trials, Integral) and self.trials >= 0):
            raise UnfitDataError(f"trials must be a whole number from 0, not {self.trials!r}.")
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
        # Rows that come later need not lie side by side, so nothing is interpolated.
        described = described.with_table(replace(described.table, may_interpolate=False))
        with clearly():
            plan, target = self._plan(described, labels, groups, has_y=y is not None)
        self.leaks_, self.trials_ = describe_leaks(plan), describe_trials(plan)
        self.plan_, self.pipeline_ = describe_plan(plan), plan.builder.pipeline(plan.recipe)
        for name, reason in self.leaks_.itertuples(index=False):
            remedy = f"If it is known when you predict, pass keep=[{name!r}]."
            message = f"Left out {name!r}, which leaks the target: it {reason}. {remedy}"
            warnings.warn(message, LidsWarning, stacklevel=3)
        is_whole = target is None or target.known.all()
        with quietly(), clearly():
            rows = frame if target is None or is_whole else frame[target.known]
            prepared = self.pipeline_.fit_transform(rows, target and target.values[target.known])
        self._names_out = prepared.columns.to_numpy(object)
        return prepared if is_whole else None

    def _plan(
        self, described: Described, labels: "pd.Series[Any] | None", groups: Any, *, has_y: bool
    ) -> tuple[Plan, Target | None]:
        network, judge = load_network(self.models), None
        if self.estimator is not None:
            judge = Judge.for_estimator(self.estimator)
        if not has_y:
            return plan_without_target(described, network, judge.family if judge else None), None
        if labels is None or labels.count() < ROWS_TO_SEARCH:
            return Plan(Builder(described), Recipe()), None
        target = to_target(labels, is_classifier(self.estimator) if judge else None)
        wanted = list(self.keep) if isinstance(self.keep, tuple) else self.keep
        named = pd.DataFrame(columns=self._labels)
        kept = [self._names[self._labels.index(label)] for label in find_labels(named, wanted)]
        task = Task.measure(described, target, kept)
        judge = judge or Judge.for_family(target.classifies)
        return plan_by_trials(task, network, judge, self.trials, self.cv, groups), target

    def _reading(self) -> ReadOptions:
        return {name: getattr(self, name) for name in ReadOptions.__annotations__}  # type: ignore[return-value]

    def _is_renamed(self, frame: pd.DataFrame) -> bool:
        """A reader trims the names that pandas leaves as they were written."""
        return unique_names(map(str, frame.columns))[0] == self._names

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
        # A sum is finite only if all its terms are, and takes no copy.
        suspects = prepared.loc[:, ~np.isfinite(prepared.sum(skipna=False).to_numpy(float))]
        if len(broken := suspects.columns[~np.isfinite(suspects.to_numpy(float)).all(axis=0)]):
            raise UnfitDataError(f"Column {broken[0]!r} has numbers too large to scale.")
        return prepared.astype(float) if is_table(X) else prepared.to_numpy(float, copy=True)
