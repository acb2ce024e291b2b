"""One way of preparing a table for a model, and the scikit-learn pipeline that does it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from sklearn.compose import ColumnTransformer
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.feature_selection import SelectFromModel
from sklearn.impute import MissingIndicator
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    QuantileTransformer,
    SplineTransformer,
    StandardScaler,
    TargetEncoder,
)

from ..catalog.table import Column
from ..gnn.advice import Advice
from ..gnn.operations import CLEANING, FROM_OTHERS, INTERPOLATE, SCALING, UNARY
from ..quality.severity import ERROR, Severity
from ..tables.roles import Role
from . import cells
from .deciding import find_deciders
from .described import Described
from .estimators import FUNCTIONS, MEDIAN, SCALERS, make_imputer
from .steps import FillDecided, HashedWords, KernelScores, ParseColumns

QUANTILES = "QuantileTransformer"
SELECTION, KERNEL = "SelectFromModel", "KernelScores"
MANY_LEVELS, _MOST_LEVELS, _MOST_CODES = 10, 30, 12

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
    features: str | None = None

    def following(self, advice: Sequence[Advice], rank: int = 1) -> Self:
        """Take the cleaning and scaling of that rank, and each column's best function."""
        chosen = {each.kind: each.operation for each in advice if each.rank == rank}
        functions = (a for a in advice if a.kind == UNARY and a.rank == 1)
        return replace(
            self,
            cleaning=chosen.get(CLEANING, self.cleaning),
            scaling=chosen.get(SCALING, self.scaling),
            unary=tuple((a.operation, a.columns) for a in functions if a.operation in FUNCTIONS),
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
        label = self.described.label
        branches = [
            (name, step, [label(column) for column in columns])
            for name, step, columns in self.branches(recipe)
        ]
        whole = ColumnTransformer(branches, verbose_feature_names_out=False)
        return whole.set_output(transform="pandas")

    def features(self, name: str) -> Any:
        kind = ExtraTreesClassifier if self.classifies else ExtraTreesRegressor
        forest = kind(n_estimators=20, min_samples_leaf=3, max_features=0.4, random_state=0)
        if len(self.described.table.features) > 60:
            forest.set_params(max_features="sqrt")
        if name == KERNEL:
            return KernelScores(forest)
        return SelectFromModel(forest, threshold="0.75*mean")

    def branches(self, recipe: Recipe) -> Iterator[Branch]:
        return (branch for branch in self._branches(recipe) if branch[2])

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
        words = [c for c in table.categories if c not in complete]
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
        many = [c for c in words if recipe.encodes_by_target and c.distinct > MANY_LEVELS]
        few = [c for c in words if c not in many] + codes
        one_hot = OneHotEncoder(
            handle_unknown="ignore",
            max_categories=_MOST_LEVELS,
            sparse_output=False,
            feature_name_combiner=cells.name_level,
        )
        yield "categories", make_pipeline(_step(cells.as_levels), one_hot), few
        by_target = TargetEncoder(cv=KFold(shuffle=True, random_state=0))
        by_target.set_params(target_type="auto" if self.classifies else "continuous")
        steps = _step(cells.as_levels), by_target, StandardScaler()
        yield "many_levels", make_pipeline(*steps), many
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
        if recipe.cleaning == INTERPOLATE:
            steps += [_step(cells.interpolate), make_imputer(MEDIAN, rows, len(columns))]
        else:
            steps.append(make_imputer(recipe.cleaning, rows, len(inputs)))
        if len(inputs) > len(columns):
            kept = "kept", "passthrough", [self.described.label(column) for column in columns]
            steps.append(ColumnTransformer([kept], verbose_feature_names_out=False))
        for function, names in recipe.unary:
            labels = [self.described.label(column) for column in columns if column.name in names]
            steps.append(_step(cells.on_columns, function=FUNCTIONS[function], columns=labels))
        if recipe.splines:
            steps += [QuantileTransformer(n_quantiles=20, random_state=0), SplineTransformer(4, 2)]
        elif recipe.scaling == QUANTILES:
            steps += [QuantileTransformer(n_quantiles=20, random_state=0), StandardScaler()]
        else:
            steps.append(SCALERS[recipe.scaling]())
        return make_pipeline(*steps)


def _step(function: Any, /, **arguments: Any) -> FunctionTransformer:
    namers = {cells.date_parts: cells.name_date_parts, cells.mark_missing: cells.name_marks}
    names = namers.get(function, "one-to-one")
    return FunctionTransformer(function, feature_names_out=names, kw_args=arguments or None)
