"""Score ways of preparing one table, by cross-validation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from ...catalog.table import Column
from ...gnn.operations import INTERPOLATE
from ...prepare.applying import clean, quietly, read_numbers
from ...prepare.described import Described
from ...prepare.estimators import FUNCTIONS, MEDIAN, SCALERS
from ...prepare.scoring import macro_f1
from ...tables.roles import Role

_ROWS, _LEAST_ROWS, _FOLDS, _CLASSES, _LEVELS = 800, 80, 3, 15, 30


@dataclass(frozen=True)
class Choice:
    """One whole way of preparing a table. With no scaler, even flags are standardised."""

    cleaning: str = MEDIAN
    scaling: str | None = None
    unary: tuple[tuple[str, str], ...] = ()  # a column's name and its function


class Bench:
    """Score choices by macro F1 on the same rows and folds. A numeric target is cut in three."""

    def __init__(self, described: Described, target: Column, *, rows: int = _ROWS) -> None:
        self._described = replace(described, table=described.table.without([target.name]))
        self.table = self._described.table
        labels = described.cells(target).reset_index(drop=True).dropna()
        labels = labels.sample(min(rows, len(labels)), random_state=0)
        if target.role == Role.QUANTITY and target.distinct > _CLASSES:
            labels = pd.qcut(labels.astype(float), 3, labels=False, duplicates="drop")
        labels = labels[labels.map(labels.value_counts()).astype(float) >= 10]
        self._rows, self._y = labels.index.to_numpy(), pd.factorize(labels)[0]
        self._filled: dict[str, tuple[Any, Any, Any, float]] = {}
        self._scores: dict[Choice, tuple[float, ...]] = {}

    def is_informative(self) -> bool:
        """Whether there is something to learn, and something left to gain."""
        classes = self._y.max(initial=0) + 1
        if len(self._y) < _LEAST_ROWS or classes < 2 or not self.table.quantities:
            return False
        scores = self.score(Choice())
        return max(scores) > 100 / classes + 6 and min(scores) < 98

    def score(self, choice: Choice) -> tuple[float, ...]:
        if choice not in self._scores:
            with quietly(), config_context(skip_parameter_validation=True):
                self._scores[choice] = self._run(choice)
        return self._scores[choice]

    def _run(self, choice: Choice) -> tuple[float, ...]:
        numbers, flags, levels, trees = self._fill(choice.cleaning)
        numbers, names = (
            numbers.copy(),
            [column.name for column in self.table.quantities],
        )
        for name, function in choice.unary:
            numbers[:, names.index(name)] = FUNCTIONS[function](numbers[:, names.index(name)])
        if choice.scaling:
            numbers = np.hstack([SCALERS[choice.scaling]().fit_transform(numbers), flags])
        else:
            numbers = StandardScaler().fit_transform(np.hstack([numbers, flags]))
        x = np.hstack([numbers, levels])
        models = LogisticRegression(max_iter=100), KNeighborsClassifier(algorithm="brute")
        return (*(self._validate(model, x) for model in models), trees)

    def _fill(self, operation: str) -> tuple[Any, Any, Any, float]:
        """Trees split alike after any rising function, so one score serves all transformations."""
        if operation not in self._filled:
            table, rows, described = self.table, self._rows, self._described
            if operation != INTERPOLATE:
                described = replace(described, frame=described.frame.iloc[rows])
                rows = np.arange(len(rows))
            incomplete = [c for c in table.columns_with_missing if described.cells(c).notna().any()]
            frame = clean(described, dict.fromkeys(incomplete, operation)).iloc[rows]
            filled = replace(described, frame=frame)
            numbers, flags = (
                np.nan_to_num(read_numbers(filled, columns)).clip(-1e30, 1e30)
                for columns in (table.quantities, table.numeric_flags)
            )
            words = [c for c in table.categories if c not in table.numeric_flags]
            levels = np.hstack([numbers[:, :0], *(_one_hot(filled.cells(c)) for c in words)])
            forest = RandomForestClassifier(15, random_state=0)
            trees = self._validate(forest, np.hstack([numbers, flags, levels]))
            self._filled[operation] = numbers, flags, levels, trees
        return self._filled[operation]

    def _validate(self, model: Any, x: Any) -> float:
        predicted = np.empty_like(self._y)
        for train, test in StratifiedKFold(_FOLDS).split(x, self._y):
            predicted[test] = model.fit(x[train], self._y[train]).predict(x[test])
        return 100 * float(macro_f1(self._y, predicted))


def open_bench(described: Described, predicted: Mapping[str, int]) -> tuple[Bench, Column] | None:
    """Take the target that most notebooks predict, or else the last column that can be learnt."""
    usable = [
        column
        for column in reversed(described.table.features)
        if column.role == Role.QUANTITY
        or (column.role in (Role.CATEGORY, Role.CODE) and column.distinct <= _CLASSES)
        if column.distinct > 1 and described.cells(column).count() >= _LEAST_ROWS
    ]
    usable.sort(key=lambda column: -predicted.get(column.name, 0))
    for target in usable[:2]:
        if (bench := Bench(described, target)).is_informative():
            return bench, target
    return None


def _one_hot(cells: "pd.Series[Any]") -> Any:
    codes = pd.factorize(cells.astype(str), use_na_sentinel=False)[0]
    return (codes[:, None] == np.argsort(-np.bincount(codes))[:_LEVELS]).astype(float)
