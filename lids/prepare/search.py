"""Try recipes in a short cross-validation, and leave the default only on clear evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ..gnn.advice import Advice
from ..gnn.operations import FROM_OTHERS
from .judge import Judge
from .recipe import KERNEL, MANY_LEVELS, QUANTILES, SELECTION, Builder, Recipe
from .scoring import macro_f1, r2, resamples

# A gain is clear if it is this many points, and standard errors, above nothing. Kernel features
# need fewer, since on corpus tables they nearly always held what they promised.
_POINTS, _ERRORS, _ERRORS_FOR_KERNEL = 0.3, 2.0, 1.25
_ROWS_TO_GIVE_UP = 400
_MOST_TO_EXPAND, _MOST_CLASSES = 40, 50

Split = tuple[Any, Any]


@dataclass(frozen=True)
class Attempt:
    name: str
    recipe: Recipe
    gain: float  # over the default, in points of macro F1 or R²
    error: float
    is_complete: bool  # a recipe that starts badly is given up

    @property
    def surely(self) -> float:
        errors = _ERRORS_FOR_KERNEL if self.recipe.features == KERNEL else _ERRORS
        return self.gain - errors * self.error if self.is_complete else -np.inf


class Search:
    def __init__(
        self, builder: Builder, judge: Judge, y: Any, splits: Sequence[Split], groups: Any
    ) -> None:
        self._builder, self._judge, self._y, self._splits = builder, judge, y, splits
        units = np.arange(len(y)) if groups is None else np.asarray(groups)
        self._units = np.concatenate([units[test] for _, test in splits])
        # Only the rows of the folds are read, and once for all recipes.
        self._rows = np.unique(np.concatenate([rows for split in splits for rows in split]))
        first = Pipeline(builder.first_steps())
        self._frame = first.fit_transform(builder.described.frame.iloc[self._rows])
        self._columns: dict[tuple[Recipe, int], tuple[Any, Any]] = {}
        self._default = [self._predict(Recipe(), fold) for fold in range(len(splits))]
        self.attempts: list[Attempt] = []

    def run(self, advice: Sequence[Advice]) -> Recipe:
        """Settle how the columns are prepared, and then what is made of them."""
        for name, recipe in self._column_recipes(advice):
            self._try(name, recipe)
        # Some evidence is enough to build on, since the whole is judged again.
        hopeful = [each for each in self.attempts if each.is_complete and each.gain > each.error]
        start = max(hopeful, key=lambda each: each.surely).recipe if hopeful else Recipe()
        if self._has_few_outputs():
            self._try("kernel features", replace(start, features=KERNEL, splines=False))
        if self._prepared(start, 0)[0].shape[1] > 4:
            self._try("feature selection", replace(start, features=SELECTION))
        clear = [each for each in self.attempts if each.surely > 0 and each.gain > _POINTS]
        return max(clear, key=lambda each: each.gain).recipe if clear else Recipe()

    def _column_recipes(self, advice: Sequence[Advice]) -> Iterator[tuple[str, Recipe]]:
        builder, table, family = self._builder, self._builder.described.table, self._judge.family
        numbers = table.quantities
        incomplete = sum(bool(column.missing) for column in numbers)
        if (
            incomplete > _MOST_TO_EXPAND
        ):  # imputers that fit a model for each column would take minutes
            advice = [each for each in advice if each.operation not in FROM_OTHERS]
        if numbers and (family != "trees" or incomplete):
            yield "first recommendations", Recipe().following(advice)
            yield "second recommendations", Recipe().following(advice, 2)
        if numbers and family != "trees":
            yield "quantiles", Recipe(scaling=QUANTILES)
        if 0 < len(numbers) <= _MOST_TO_EXPAND and family == "linear":
            yield "splines", Recipe(splines=True)
        doubting = Recipe(doubts_extremes=True)
        if builder.placeholders(doubting, numbers) != builder.placeholders(Recipe(), numbers):
            yield "placeholders", doubting
        if 0 < incomplete <= _MOST_TO_EXPAND:
            yield "marked missing values", Recipe(marks_missing=True)
        if 0 < len(builder.codes()) <= _MOST_TO_EXPAND:
            yield "integers as categories", Recipe(encodes_integers=True)
        has_many = any(column.distinct > MANY_LEVELS for column in table.categories)
        if has_many and self._has_few_outputs():
            yield "target encoding", Recipe(encodes_by_target=True)

    def _has_few_outputs(self) -> bool:
        """Some steps add columns for each class."""
        return not self._builder.classifies or self._y.max() < _MOST_CLASSES

    def _try(self, name: str, recipe: Recipe) -> None:
        predictions = []
        for fold in range(len(self._splits)):
            try:
                predictions.append(self._predict(recipe, fold))
            except ValueError:
                return  # the estimator refuses this form, as naive Bayes does negative numbers
            seen = sum(each.shape[1] for each in predictions)
            if seen >= _ROWS_TO_GIVE_UP and self._gains(predictions, np.ones((1, seen)))[0] <= 0:
                break
        gain, *drawn = self._gains(predictions, resamples(self._units[:seen]))
        is_complete = len(predictions) == len(self._splits)
        self.attempts.append(Attempt(name, recipe, gain, float(np.std(drawn)), is_complete))

    def _gains(self, predictions: Sequence[Any], weights: Any) -> Any:
        """Score the same rows, drawn in the same ways, with the recipe and with the default."""
        folds, score = len(predictions), macro_f1 if self._builder.classifies else r2
        truth = np.concatenate([self._y[test] for _, test in self._splits[:folds]])
        ours, default = np.hstack(predictions), np.hstack(self._default[:folds])
        pairs = zip(ours, default, strict=True)
        gains = [score(truth, a, weights) - score(truth, b, weights) for a, b in pairs]
        return 100 * np.mean(gains, axis=0)

    def _predict(self, recipe: Recipe, fold: int) -> Any:
        """Return one row of predictions for each of the judge's models."""
        y = self._y[self._splits[fold][0]]
        train, test = self._prepared(replace(recipe, features=None), fold)
        if recipe.features:
            step = self._builder.features(recipe.features)
            train, test = step.fit_transform(train, y), step.transform(test)
        return self._judge.predict(train, y, test)

    def _prepared(self, recipe: Recipe, fold: int) -> tuple[Any, Any]:
        if (recipe, fold) not in self._columns:
            train, test = (
                self._frame.iloc[self._rows.searchsorted(rows)] for rows in self._splits[fold]
            )
            step = self._builder.columns(recipe)
            self._columns[recipe, fold] = (
                step.fit_transform(train, self._y[self._splits[fold][0]]).to_numpy(float),
                step.transform(test).to_numpy(float),
            )
        return self._columns[recipe, fold]
