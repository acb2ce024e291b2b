"""Try steps in a short cross-validation, and leave the plain recipe only on clear evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import joblib
import numpy as np
from sklearn.pipeline import Pipeline

from ..gnn.operations import KERNEL, SPLINES, STEPS
from .candidates import Change
from .judge import Judge
from .recipe import BY_TARGET, Builder, Recipe
from .scoring import macro_f1, r2, resamples

# A gain is clear if it is this many points, and standard errors, above nothing. Kernel features
# need fewer, since they nearly always hold what they promise, and are fitted in earnest later.
_POINTS, _ERRORS, _ERRORS_FOR_KERNEL = 0.3, 2.0, 0.75
_POINTS_FOR_BOOSTING = 1.0  # its stand-in is a weaker model, which gains more
_ROWS_TO_GIVE_UP = 400

Split = tuple[Any, Any]


@dataclass(frozen=True)
class Attempt:
    steps: tuple[str, ...]  # those that it was built on, and its own
    recipe: Recipe
    gain: float  # over the plain recipe, in points of macro F1 or R²
    error: float
    is_complete: bool  # a recipe that starts badly is given up

    @property
    def name(self) -> str:
        return self.steps[-1]

    @property
    def surely(self) -> float:
        errors = _ERRORS_FOR_KERNEL if self.recipe.features == KERNEL else _ERRORS
        return self.gain - errors * self.error if self.is_complete else -np.inf


class Search:
    """Steps that use no target are fitted once, on the rows of all folds; the others in each."""

    def __init__(
        self, builder: Builder, judge: Judge, y: Any, splits: Sequence[Split], groups: Any = None
    ) -> None:
        self._builder, self._judge = builder, judge
        self.plain = Recipe(for_boosting=judge.is_boosted)
        rows = np.unique(np.concatenate([rows for split in splits for rows in split]))
        self._splits: list[Split] = [
            (rows.searchsorted(train), rows.searchsorted(test)) for train, test in splits
        ]
        self._y, units = y[rows], rows if groups is None else np.asarray(groups)[rows]
        self._units = np.concatenate([units[test] for _, test in self._splits])
        first = Pipeline(builder.first_steps())
        self._frame = first.fit_transform(builder.described.frame.iloc[rows])
        self._blocks: dict[tuple[Any, ...], Any] = {}
        self._columns: dict[Recipe, list[Any]] = {}
        self._predictions: dict[tuple[Recipe, int], Any] = {}

    def run(self, steps: Mapping[str, Change]) -> tuple[Attempt, list[Attempt]]:
        """Settle how the columns are prepared, a step at a time, and then what is made of them.

        Return the winner, which has no steps if it is the plain recipe, and all attempts.
        """
        start = plain = Attempt((), self.plain, 0, 0, is_complete=True)
        attempts = []
        for name in sorted(steps, key=STEPS.index):
            recipe = steps[name](start.recipe)
            # Splines give way to features that are made of all columns.
            earlier = (each for each in start.steps if each != SPLINES or recipe.splines)
            if not (attempt := self._try((*earlier, name), recipe)):
                continue
            attempts.append(attempt)
            # Some evidence is enough to build on, since the whole is judged again.
            is_hopeful = attempt.is_complete and attempt.gain > start.gain + attempt.error
            if is_hopeful and not recipe.features:
                start = attempt
        least = _POINTS_FOR_BOOSTING if self._judge.is_boosted else _POINTS
        clear = [each for each in attempts if each.surely > 0 and each.gain > least]
        winners = (each for each in clear if self._beats_guessing(each.recipe))
        return max(winners, key=lambda each: each.gain, default=plain), attempts

    def scores(self, recipe: Recipe, models: slice = slice(None)) -> list[float]:
        """Return the points that some of the judge's models reach on all folds."""
        judge = replace(self._judge, models=self._judge.models[models])
        predictions = [self._predict(recipe, fold, judge) for fold in range(len(self._splits))]
        weights = np.ones((1, len(self._units)))
        return self._points(predictions, weights)[:, 0].tolist()

    def _try(self, steps: tuple[str, ...], recipe: Recipe) -> Attempt | None:
        seen = 0
        for folds, (_, test) in enumerate(self._splits, 1):
            self._remembered(self.plain, folds - 1)
            try:
                self._remembered(recipe, folds - 1)
            except ValueError:
                return None  # the estimator refuses this form, as naive Bayes does negative numbers
            seen += len(test)
            if seen >= _ROWS_TO_GIVE_UP and self._gains(recipe, folds, np.ones((1, seen)))[0] <= 0:
                break
        gain, *drawn = self._gains(recipe, folds, resamples(self._units[:seen]))
        return Attempt(steps, recipe, gain, float(np.std(drawn)), folds == len(self._splits))

    def _beats_guessing(self, recipe: Recipe) -> bool:
        """On a target that cannot be learnt, a recipe gains just by guessing rare classes more."""
        predictions = [self._remembered(recipe, fold) for fold in range(len(self._splits))]
        points = self._points(predictions, resamples(self._units))
        guessing = 100 / len(np.unique(self._y)) if self._builder.classifies else 0
        return bool((points[:, 0] - points.std(axis=1) > guessing).any())

    def _gains(self, recipe: Recipe, folds: int, weights: Any) -> Any:
        """Score the same rows, drawn in the same ways, with the recipe and with the plain one."""
        ours, plain = (
            self._points([self._remembered(each, fold) for fold in range(folds)], weights)
            for each in (recipe, self.plain)
        )
        return np.mean(ours - plain, axis=0)

    def _points(self, predictions: Sequence[Any], weights: Any) -> Any:
        score = macro_f1 if self._builder.classifies else r2
        truth = np.concatenate([self._y[test] for _, test in self._splits[: len(predictions)]])
        return 100 * np.array([score(truth, each, weights) for each in np.hstack(predictions)])

    def _remembered(self, recipe: Recipe, fold: int) -> Any:
        if (recipe, fold) not in self._predictions:
            self._predictions[recipe, fold] = self._predict(recipe, fold, self._judge)
        return self._predictions[recipe, fold]

    def _predict(self, recipe: Recipe, fold: int, judge: Judge) -> Any:
        """Return one row of predictions for each of the judge's models."""
        (train_rows, test_rows), blocks = self._splits[fold], self._prepared(recipe)
        parts = [b[fold] if isinstance(b, list) else (b[train_rows], b[test_rows]) for b in blocks]
        (train, test), y = map(np.hstack, zip(*parts, strict=True)), self._y[train_rows]
        if recipe.features:
            step = self._builder.features(recipe.features, for_trial=True)
            train, test = step.fit_transform(train, y), step.transform(test)
        return judge.predict(train, y, test)

    def _prepared(self, recipe: Recipe) -> list[Any]:
        """Return what each branch makes of all rows, or else of each fold's two parts."""
        if (recipe := replace(recipe, features=None)) not in self._columns:
            self._columns[recipe] = [
                self._block(*b) for b in self._builder.labelled_branches(recipe)
            ]
        return self._columns[recipe]

    def _block(self, name: str, step: Any, labels: list[Any]) -> Any:
        if (key := (joblib.hash(step), *labels)) not in self._blocks:
            step, rows = step.set_output(transform="pandas"), self._frame[labels]
            self._blocks[key] = (
                [self._cross_fit(step, rows, *split) for split in self._splits]
                if name == BY_TARGET
                else step.fit_transform(rows).to_numpy(float)
            )
        return self._blocks[key]

    def _cross_fit(self, step: Any, rows: Any, train: Any, test: Any) -> tuple[Any, Any]:
        fitted = step.fit_transform(rows.iloc[train], self._y[train])
        return fitted.to_numpy(float), step.transform(rows.iloc[test]).to_numpy(float)
