"""One way of preparing a table for a model, and the scikit-learn pipeline that does it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.feature_selection import SelectFromModel
from sklearn.impute import MissingIndicator
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
    TargetEncoder,
)

from ..catalog.table import Column
from ..gnn.advice import Advice
from ..gnn.operations import (
    CLEANING,
    COMMON_SCALE,
    COMPONENTS,
    FROM_OTHERS,
    INTERPOLATE,
    KERNEL,
    MEDIAN,
    QUANTILES,
    SCALING,
    UNARY,
)
from ..quality.severity import ERROR, Severity
from ..tables.roles import Role
from . import cells
from .deciding import find_deciders
from .described import Described
from .encoding import Derive, Dummies, HashedWords, LevelNumbers
from .estimators import SCALERS, make_imputer
from .kernels import Components, KernelScores
from .screening import Formula
from .steps import CommonScaler, FillDecided, FillOutside, ParseColumns

MANY_LEVELS, _MOST_CODES = 10, 12
BY_TARGET = "many_levels"  # the branch that learns from the target
# Kernel features compare each row with every landmark, and pass it down every tree. These bound
# the counts of both, and their products with the number of rows.
_LANDMARKS, _COMPARISONS, _TRIAL_LANDMARKS = (100, 800), 1e8, 150
_TREES, _DESCENTS, _TRIAL_TREES = (8, 100), 1e7, 20
_ROWS_TO_SELECT = 10_000  # for each tree; on a million rows the forest would take minutes
_WIDE = 40  # columns; a tree then looks at fewer for each split

Branch = tuple[str, Any, list[Column]]


@dataclass(frozen=True)
class Recipe:
    """The defaults are the plain recipe, which anything else has to beat."""

    cleaning: str = MEDIAN
    unary: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each function, and its columns' names
    scaling: str = "StandardScaler"
    scales_flags: bool = True
    doubts_extremes: bool = False  # also take a suspect 0 or -1 for a missing value
    marks_missing: bool = False  # of numbers; other columns always show it
    encodes_integers: bool = False
    encodes_by_target: bool = False
    splines: bool = False
    formulas: tuple[Formula, ...] = ()
    features: str | None = None
    for_boosting: bool = False  # keep to what a boosted model would make of the raw columns

    def following(self, advice: Sequence[Advice], rank: int = 1) -> Self:
        """Take the cleaning and scaling of that rank, and each column's best function."""
        chosen = {each.kind: each.operation for each in advice if each.rank == rank}
        functions = (a for a in advice if a.kind == UNARY and a.rank == 1)
        return replace(
            self,
            cleaning=chosen.get(CLEANING, self.cleaning),
            scaling=chosen.get(SCALING, self.scaling),
            unary=tuple(
                (a.operation, a.columns) for a in functions if a.operation in cells.FUNCTIONS
            ),
            scales_flags=False,
        )


@dataclass(frozen=True)
class Builder:
    described: Described
    classifies: bool = True

    def pipeline(self, recipe: Recipe) -> Pipeline:
        steps = [*self.first_steps(), ("columns", self.columns(recipe))]
        if recipe.features:
            steps.append(("features", self.features(recipe.features)))
        return Pipeline(steps).set_output(transform="pandas")

    def first_steps(self) -> list[tuple[str, Any]]:
        """What every recipe begins with."""
        label, features = self.described.label, self.described.table.features
        steps: list[tuple[str, Any]] = [
            ("parse", ParseColumns({label(c): c.format for c in features}))
        ]
        if self.deciders:
            steps.append(
                ("fill", FillDecided({label(a): label(b) for a, b in self.deciders.items()}))
            )
        return steps

    @cached_property
    def deciders(self) -> dict[Column, Column]:
        return find_deciders(
            self.described, [c for c in self.described.table.categories if c.missing]
        )

    def columns(self, recipe: Recipe) -> ColumnTransformer:
        whole = ColumnTransformer(self.labelled_branches(recipe), verbose_feature_names_out=False)
        return whole.set_output(transform="pandas")

    def features(self, name: str, *, for_trial: bool = False) -> Any:
        if name == COMPONENTS:
            return Components(landmarks=_TRIAL_LANDMARKS) if for_trial else Components()
        kind = ExtraTreesClassifier if self.classifies else ExtraTreesRegressor
        is_wide, rows = len(self.described.table.features) > _WIDE, len(self.described.frame)
        forest = kind(_TRIAL_TREES, max_features="sqrt" if is_wide else 0.4, random_state=0)
        if name != KERNEL:
            if rows > _ROWS_TO_SELECT and not for_trial:
                forest.set_params(bootstrap=True, max_samples=_ROWS_TO_SELECT / rows)
            return SelectFromModel(forest.set_params(min_samples_leaf=3), threshold="0.75*mean")
        forest.set_params(min_samples_leaf=1 if self.classifies else 2)
        if for_trial:
            return KernelScores(forest, _TRIAL_LANDMARKS)
        forest.set_params(n_estimators=int(np.clip(_DESCENTS / rows, *_TREES)))
        return KernelScores(forest, int(np.clip(_COMPARISONS / rows, *_LANDMARKS)))

    def branches(self, recipe: Recipe) -> Iterator[Branch]:
        return (branch for branch in self._branches(recipe) if branch[2])

    def labelled_branches(self, recipe: Recipe) -> list[tuple[str, Any, list[Any]]]:
        label, branches = self.described.label, self.branches(recipe)
        return [(name, step, [*map(label, columns)]) for name, step, columns in branches]

    def codes(self) -> list[Column]:
        """The whole numbers that may stand for categories."""
        numbers = self.described.table.quantities
        return [c for c in numbers if c.type == "int" and 2 < c.distinct <= _MOST_CODES]

    def placeholders(self, recipe: Recipe, columns: Sequence[Column]) -> dict[Any, list[Any]]:
        severities = list(Severity) if recipe.doubts_extremes else [ERROR]
        found = {
            self.described.label(column): self.described.find_placeholders(column, *severities)
            for column in columns
            if column.role in (Role.QUANTITY, Role.TIME)
        }
        return {label: values for label, values in found.items() if values}

    def _branches(self, recipe: Recipe) -> Iterator[Branch]:
        table = self.described.table
        codes = self.codes() if recipe.encodes_integers else []
        flags = table.numeric_flags
        numbers = [c for c in table.quantities if c not in codes]
        # A flag that may be missing has three levels.
        complete = [column for column in flags if not column.missing]
        words = [c for c in table.categories if c.missing or c not in flags]
        if recipe.scales_flags:
            numbers = sorted(numbers + complete, key=lambda column: column.position)
        else:
            yield "flags", make_pipeline(_step(cells.as_numbers), _step(cells.halfway)), complete
        # As in `apply_cleaning_operations`, flags help to fill the numbers.
        is_helped = numbers and not recipe.scales_flags and recipe.cleaning in FROM_OTHERS
        inputs = sorted(numbers + flags * bool(is_helped), key=lambda column: column.position)
        yield "numbers", self._numbers(recipe, inputs, numbers), inputs
        if recipe.marks_missing:
            marked = [c for c in numbers if c.missing or self.placeholders(recipe, [c])]
            marks = MissingIndicator(features="all")
            yield "missing", make_pipeline(*self._read_numbers(recipe, marked), marks), marked
        yield from self._categories(recipe, words, codes)
        dates = table.columns_with_role(Role.TIME)
        steps = _step(cells.date_parts), make_imputer(MEDIAN, 0, 0), StandardScaler()
        yield "dates", make_pipeline(*self._read_dates(dates), *steps), dates
        marked = [c for c in dates if c.missing or self.placeholders(Recipe(), [c])]
        yield (
            "missing_dates",
            make_pipeline(*self._read_dates(marked), _step(cells.mark_missing)),
            marked,
        )
        yield "texts", HashedWords(), table.columns_with_role(Role.TEXT)
        yield self.derived(recipe)

    def _categories(
        self, recipe: Recipe, words: list[Column], codes: list[Column]
    ) -> Iterator[Branch]:
        by_target = recipe.encodes_by_target
        many = [c for c in words if c.distinct > MANY_LEVELS and (by_target or recipe.for_boosting)]
        yield "categories", Dummies(), [c for c in words if c not in many] + codes
        if recipe.for_boosting:
            yield "ranked_levels", LevelNumbers(".rank"), many
        encoder = TargetEncoder(cv=KFold(shuffle=True, random_state=0))
        encoder.set_params(target_type="auto" if self.classifies else "continuous")
        yield (
            BY_TARGET,
            make_pipeline(LevelNumbers(), encoder, StandardScaler()),
            many if by_target else [],
        )

    def derived(self, recipe: Recipe) -> Branch:
        """A formula whose name a column has already is taken to be that column."""
        label, taken = self.described.label, set(self.described.frame.columns)
        named = {(f.operation, label(f.left), label(f.right)): f for f in recipe.formulas}
        named = {key: f for key, f in named.items() if cells.name_formula(*key) not in taken}
        columns = list(dict.fromkeys(c for f in named.values() for c in (f.left, f.right)))
        steps = [*self._read_dates([c for c in columns if c.role == Role.TIME])]
        if found := self.placeholders(recipe, [c for c in columns if c.role == Role.QUANTITY]):
            steps.append(_step(cells.blank, placeholders=found))
        steps += [Derive(list(named)), make_imputer(MEDIAN, 0, 0), StandardScaler()]
        return "derived", make_pipeline(*steps), columns

    def _read_numbers(self, recipe: Recipe, columns: Sequence[Column]) -> Iterator[Any]:
        yield _step(cells.as_numbers)
        if placeholders := self.placeholders(recipe, columns):
            yield _step(cells.blank, placeholders=placeholders)

    def _read_dates(self, columns: Sequence[Column]) -> Iterator[Any]:
        if found := self.placeholders(Recipe(), columns):
            texts = {label: [*map(str, days)] for label, days in found.items()}
            yield _step(cells.blank_dates, placeholders=texts)

    def _numbers(
        self, recipe: Recipe, inputs: Sequence[Column], columns: Sequence[Column]
    ) -> Pipeline:
        steps, rows = [*self._read_numbers(recipe, inputs)], len(self.described.frame)
        if flags := [self.described.label(c) for c in columns if c.type == "boolean"]:
            steps.append(_step(cells.on_columns, function=cells.halfway, columns=flags))
        if recipe.for_boosting and recipe.cleaning == MEDIAN:
            return make_pipeline(*steps, FillOutside())
        if recipe.cleaning == INTERPOLATE:
            steps += [_step(cells.interpolate), make_imputer(MEDIAN, rows, len(columns))]
        else:
            steps.append(make_imputer(recipe.cleaning, rows, len(inputs)))
        if len(inputs) > len(columns):
            kept = "kept", "passthrough", [self.described.label(column) for column in columns]
            steps.append(ColumnTransformer([kept], verbose_feature_names_out=False))
        for function, names in recipe.unary:
            chosen = set(names)
            labels = [self.described.label(column) for column in columns if column.name in chosen]
            steps.append(
                _step(cells.on_columns, function=cells.FUNCTIONS[function], columns=labels)
            )
        if recipe.splines:
            steps += [QuantileTransformer(n_quantiles=20, random_state=0), SplineTransformer(4, 2)]
        elif recipe.scaling == QUANTILES:
            steps += [QuantileTransformer(n_quantiles=20, random_state=0), StandardScaler()]
        elif recipe.scaling == COMMON_SCALE:
            steps.append(CommonScaler())
        else:
            steps.append(SCALERS[recipe.scaling]())
        return make_pipeline(*steps)


def _step(function: Any, /, **arguments: Any) -> FunctionTransformer:
    namers = {cells.date_parts: cells.name_date_parts, cells.mark_missing: cells.name_marks}
    names = namers.get(function, "one-to-one")
    return FunctionTransformer(function, feature_names_out=names, kw_args=arguments or None)
