"""Choose a table's recipe: by the network alone, or by trials in the network's order."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn import config_context
from threadpoolctl import ThreadpoolController

from ..catalog.table import Column
from ..gnn.advice import Advice, advise_on, expect_gains
from ..gnn.features import FeatureTable
from ..gnn.network import Network
from ..gnn.operations import COMMON_SCALE, COMPONENTS, DERIVED, FROM_OTHERS, PLACEHOLDERS
from ..tables.roles import Role
from .applying import quietly
from .arguments import numeric_target
from .candidates import Change, candidate_steps
from .dependence import with_dependences
from .described import Described
from .judge import Judge, make_splits
from .leaking import find_leaking
from .recipe import Builder, Recipe
from .sample import Sample, Target
from .screening import Formula, date_differences, find_formulas
from .search import Attempt, Search

ROWS_TO_SEARCH = 40
_MOST_CLASSES = 30  # a whole number with more values is an amount
_TRIALS, _TRIALS_IF_WIDE, _WIDE = 5, 3, 100
# Without a target nothing checks the network, so a step must promise this many points.
_WORTH_A_STEP = 0.15
# Past these, imputers that fit a model for each column, and components, would take minutes.
_MOST_TO_REGRESS, _MOST_ROWS_FOR_COMPONENTS = 40, 200_000
# A boosted model finds most of the rest by itself, and each trial costs a good part of its fit.
_FOR_BOOSTING = (DERIVED, PLACEHOLDERS)


@dataclass(frozen=True)
class Plan:
    builder: Builder
    recipe: Recipe
    steps: Sequence[str] = ()  # those that make the recipe of the plain one
    attempts: Sequence[Attempt] = ()
    expected: Mapping[str, float] = field(default_factory=dict)  # by the network, best first
    leaks: Mapping[Column, str] = field(default_factory=dict)

    def derive(self) -> pd.DataFrame:
        """Return the derived columns of all rows, filled and scaled."""
        _, step, columns = self.builder.derived(self.recipe)
        if not columns:
            return pd.DataFrame()
        described = self.builder.described
        cells = pd.DataFrame({described.label(c): described.cells(c) for c in columns})
        with quietly():
            return step.set_output(transform="pandas").fit_transform(cells)


def to_target(labels: "pd.Series[Any]", classifies: bool | None = None) -> Target:
    """Unless told, take anything for classes but fractions and many whole numbers."""
    known = labels.notna().to_numpy()
    if classifies is None:
        classifies = labels.dtype.kind not in "iuf" or bool(
            (labels[known] % 1 == 0).all() and labels.nunique() <= _MOST_CLASSES
        )
    values = pd.factorize(labels, sort=True)[0] if classifies else numeric_target(labels)
    return Target(values, known & np.isfinite(values), classifies)


def plan_without_target(described: Described, network: Network, family: str | None) -> Plan:
    builder = Builder(described)
    dates = described.table.columns_with_role(Role.TIME)
    recipe = Recipe(formulas=date_differences(dates))
    table = with_dependences(described.table, Sample.draw(described))
    advice = _affordable(advise_on(table, network, family=family), described)
    recipe, expected = recipe.following(advice), expect_gains(table, network, family)
    steps = candidate_steps(builder, advice, family=family)
    is_short = len(described.frame) <= _MOST_ROWS_FOR_COMPONENTS
    for name in (COMMON_SCALE, COMPONENTS)[: 1 + is_short]:
        if name in steps and expected[name] > _WORTH_A_STEP:
            recipe = steps[name](recipe)
    return Plan(builder, recipe, expected=expected)


@dataclass(frozen=True)
class Task:
    """A table without its leaks, and what its rows say of the target."""

    builder: Builder
    target: Target
    sample: Sample
    formulas: Sequence[Formula]
    leaks: Mapping[Column, str]

    @classmethod
    def measure(cls, described: Described, target: Target, keep: Collection[str] = ()) -> Self:
        """Leaks stay if they are to be kept, or if nothing else would be left."""
        table, sample = described.table, Sample.draw(described, target)
        found = find_leaking(described, target, sample)
        leaks = {column: reason for column, reason in found.items() if column.name not in keep}
        if leaks := leaks if len(leaks) < len(table.features) else {}:
            described = described.without([column.name for column in leaks])
            sample = Sample.draw(described, target)
        builder = Builder(described, target.classifies)
        return cls(builder, target, sample, find_formulas(sample), leaks)

    @cached_property
    def table(self) -> FeatureTable:
        table = self.builder.described.table
        return with_dependences(table, self.sample, self.target, self.formulas)

    def steps(self, advice: Sequence[Advice], family: str | None) -> dict[str, Change]:
        classes = self.target.values.max() + 1 if self.target.classifies else 0
        advice = _affordable(advice, self.builder.described)
        return candidate_steps(self.builder, advice, self.formulas, family, classes)

    def search(self, judge: Judge, cv: Any = None, groups: Any = None) -> Search | None:
        y, known, width = self.target.values, self.target.known, len(self.sample.columns)
        splits = make_splits(cv, y, known, groups, self.target.classifies, width)
        return Search(self.builder, judge, y, splits, groups) if splits else None


def plan_by_trials(
    task: Task,
    network: Network,
    judge: Judge,
    trials: int | None = None,
    cv: Any = None,
    groups: Any = None,
) -> Plan:
    """Try the `trials` steps of which the network expects most."""
    is_brief = judge.is_boosted and trials is None
    if trials is None:
        trials = _TRIALS if len(task.sample.columns) <= _WIDE else _TRIALS_IF_WIDE
    advice = [] if is_brief else advise_on(task.table, network, family=judge.family)
    steps = task.steps(advice, judge.family)
    steps = {name: steps[name] for name in steps if name in _FOR_BOOSTING or not is_brief}
    expected = expect_gains(task.table, network, judge.family) if steps else {}
    chosen = [name for name in expected if name in steps][:trials]
    with for_small_fits():
        # Wrong folds are refused even if there is nothing to try.
        search = task.search(judge, cv, groups) if chosen or cv is not None else None
        if not search:
            return Plan(task.builder, Recipe(for_boosting=judge.is_boosted), leaks=task.leaks)
        winner, attempts = search.run({name: steps[name] for name in chosen})
    return Plan(task.builder, winner.recipe, winner.steps, attempts, expected, task.leaks)


@contextmanager
def for_small_fits() -> Iterator[None]:
    """The folds are so small that threads only get in each other's way."""
    with quietly(), _thread_pools().limit(limits=1), config_context(transform_output="default"):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # finding the libraries takes 10 ms


def _affordable(advice: Sequence[Advice], described: Described) -> Sequence[Advice]:
    incomplete = sum(bool(column.missing) for column in described.table.quantities)
    if incomplete <= _MOST_TO_REGRESS:
        return advice
    return [each for each in advice if each.operation not in FROM_OTHERS]
