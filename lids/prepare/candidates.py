"""The steps that a table has a use for, each as a change to a recipe."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..gnn import operations as steps
from ..gnn.advice import Advice
from .recipe import MANY_LEVELS, Builder, Recipe
from .screening import Formula

Change = Callable[[Recipe], Recipe]

_MOST_TO_EXPAND = 40  # columns, for steps that make several of each
_MOST_CLASSES = 50  # for steps that add columns for each class
_FEWEST_ALIKE, _ALIKE = 4, 10  # quantities whose spreads lie within this factor may share a unit
_FEWEST_ROWS_FOR_COMPONENTS = 150


def candidate_steps(
    builder: Builder,
    advice: Sequence[Advice],
    formulas: Sequence[Formula] = (),
    family: str | None = None,
    classes: int = 0,
) -> dict[str, Change]:
    """Trees split alike after any rising function, so they are spared the steps that rescale."""
    table = builder.described.table
    numbers, rescales = table.quantities, family != "trees"
    incomplete = sum(bool(column.missing) for column in numbers)
    doubted = builder.placeholders(Recipe(doubts_extremes=True), numbers)
    has_many_levels = any(column.distinct > MANY_LEVELS for column in table.categories)
    is_long = len(builder.described.frame) >= _FEWEST_ROWS_FOR_COMPONENTS
    offers: dict[str, tuple[Any, Change]] = {
        steps.RECOMMENDED: (
            advice and numbers and (rescales or incomplete),
            lambda recipe: recipe.following(advice),
        ),
        steps.QUANTILES: (numbers and rescales, _set(scaling=steps.QUANTILES)),
        steps.COMMON_SCALE: (
            rescales and len(numbers) >= _FEWEST_ALIKE and 1.2 < table.spread_ratio < _ALIKE,
            _set(scaling=steps.COMMON_SCALE, unary=(), scales_flags=False),
        ),
        steps.SPLINES: (
            0 < len(numbers) <= _MOST_TO_EXPAND and family in ("linear", None),
            _set(splines=True),
        ),
        steps.PLACEHOLDERS: (
            doubted != builder.placeholders(Recipe(), numbers),
            _set(doubts_extremes=True),
        ),
        steps.MARKS: (0 < incomplete <= _MOST_TO_EXPAND, _set(marks_missing=True)),
        steps.CODES: (0 < len(builder.codes()) <= _MOST_TO_EXPAND, _set(encodes_integers=True)),
        steps.TARGET_ENCODING: (
            has_many_levels and classes <= _MOST_CLASSES,
            _set(encodes_by_target=True),
        ),
        steps.DERIVED: (formulas, _set(formulas=tuple(formulas))),
        steps.COMPONENTS: (
            len(numbers) > 1 and is_long and rescales,
            _set(features=steps.COMPONENTS, splines=False),
        ),
        steps.KERNEL: (classes <= _MOST_CLASSES, _set(features=steps.KERNEL, splines=False)),
        steps.SELECTION: (len(table.features) > 4, _set(features=steps.SELECTION)),
    }
    return {name: change for name, (is_of_use, change) in offers.items() if is_of_use}


def _set(**fields: Any) -> Change:
    return partial(replace, **fields)
