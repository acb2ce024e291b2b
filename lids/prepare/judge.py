"""The models that recipes are tried with, and the folds that they are tried on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn import ensemble, linear_model, neighbors
from sklearn.base import clone, is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline

from ..gnn.operations import FAMILIES

_ROWS, _ROWS_IF_WIDE, _WIDE = 2000, 1300, 100
_ROWS_FOR_THREE_FOLDS, _LEAST_ROWS, _TREES = 600, 10, 25
_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
_BOOSTED = ("gradientboosting", "xgboost", "lightgbm", "catboost")
# What stands in for a boosted model in trials, at about a twentieth of its cost.
_BRIEF_BOOSTING = {"max_iter": 12, "learning_rate": 0.4, "max_leaf_nodes": 8, "max_bins": 32}
_FAMILIES = {
    "linear": ("linear_model", "discriminant_analysis", "LinearSV"),
    "neighbours": ("neighbors", "svm", "gaussian_process", "kernel_ridge"),
    "trees": ("tree", "forest", "boost", "_gb", "lightgbm"),
}


@dataclass(frozen=True)
class Judge:
    models: Sequence[Any]
    family: str | None  # None if it is not known, or the models are of all three
    is_boosted: bool = False

    @classmethod
    def for_estimator(cls, estimator: Any) -> Self:
        model = clone(estimator)
        last = model[-1] if isinstance(model, Pipeline) else model
        if isinstance(last, _FORESTS):  # a small forest ranks recipes as a large one does
            last.set_params(n_estimators=min(last.n_estimators, _TREES), oob_score=False)
        seeds = (name for name, seed in model.get_params().items() if seed is None)
        model.set_params(**{name: 0 for name in seeds if name.endswith("random_state")})
        home = f"{type(last).__module__}.{type(last).__name__}"
        if last is model and any(word in home.lower() for word in _BOOSTED):
            classifies = is_classifier(model)
            kind = HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor
            return cls([kind(**_BRIEF_BOOSTING)], "trees", is_boosted=True)
        known = (family for family, words in _FAMILIES.items() if any(w in home for w in words))
        return cls([model], next(known, None))

    @classmethod
    def for_family(cls, classifies: bool, family: str | None = None) -> Self:
        """With no family, a model of each judges."""
        if classifies:
            linear = linear_model.LogisticRegression(max_iter=50)
            near, forest = neighbors.KNeighborsClassifier, ensemble.RandomForestClassifier
        else:
            linear = linear_model.Ridge()
            near, forest = neighbors.KNeighborsRegressor, ensemble.RandomForestRegressor
        trees = forest(n_estimators=12, max_features="sqrt", random_state=0)
        models = [linear, near(algorithm="brute"), trees]
        return cls([models[FAMILIES.index(family)]] if family else models, family)

    def predict(self, train: Any, y: Any, test: Any) -> Any:
        return np.array([clone(model).fit(train, y).predict(test) for model in self.models])


def make_splits(
    cv: Any, y: Any, known: Any, groups: Any, classifies: bool, width: int
) -> list[tuple[Any, Any]]:
    """Split all rows, which respects groups and order; then thin each fold's `known` rows."""
    if cv is None or isinstance(cv, int):
        is_large = known.sum() >= _ROWS_FOR_THREE_FOLDS or width > _WIDE
        folds = (3 if is_large else 5) if cv is None else cv
        is_stratified = classifies and np.bincount(y[known]).max() >= folds
        cv = (StratifiedKFold if is_stratified else KFold)(folds, shuffle=True, random_state=0)
        if groups is not None:
            cv = GroupKFold(min(folds, len(np.unique(groups))))
    splits = list(check_cv(cv).split(np.empty((len(y), 1)), y, groups))
    random = np.random.default_rng(0)

    def thin(rows: Any, most: int) -> Any:
        rows = np.arange(len(y))[rows][known[rows]]
        return np.sort(random.choice(rows, most, replace=False)) if len(rows) > most else rows

    rows = _ROWS if width <= _WIDE else _ROWS_IF_WIDE
    most = -(-rows // max(len(splits), 3))
    thinned = [(thin(train, rows - most), thin(test, most)) for train, test in splits]
    return [(train, test) for train, test in thinned if _can_judge(y[train], y[test])]


def _can_judge(train: Any, test: Any) -> bool:
    return len(test) > 0 and len(train) >= _LEAST_ROWS and len(np.unique(train)) > 1
