"""Run `Preparer`'s search on a table that holds its target, and say what came of it as advice."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from ..gnn import operations
from ..gnn.advice import Advice
from ..gnn.features import FeatureTable
from ..gnn.network import load_network
from ..gnn.operations import CLEANING, NO_UNARY, OPERATIONS, SCALING, STEP, UNARY
from ..gnn.reasons import explain
from ..quality.severity import Severity
from ..tables.roles import Role
from .cells import name_formula
from .described import Described, find_labels
from .judge import Judge
from .planning import ROWS_TO_SEARCH, Plan, Task, plan_by_trials, to_target
from .recipe import Recipe

# The others recode columns or learn from the target, which a table for people must not do.
_IN_THE_TABLE = (operations.RECOMMENDED, operations.PLACEHOLDERS, operations.DERIVED)
_ROWS_A_CLASS = 2  # a target with fewer names its rows


def validate(
    described: Described,
    advice: list[Advice],
    family: str | None,
    models: str | os.PathLike[str] | None,
    trials: int | None,
    keep: Collection[str],
) -> tuple[Described, list[Advice], Plan | None]:
    """Return the table without its leaks, and the advice with the winner's operations first.

    With too few rows, or a target that no model could learn, the advice stands as it is.
    """
    kept = find_labels(described.frame, list(keep))
    (column,) = (c for c in described.table.columns if c.name in described.table.left_out)
    labels, is_amount = described.cells(column), column.role == Role.QUANTITY
    has_classes = column.distinct * _ROWS_A_CLASS <= column.filled and not column.is_opaque
    is_learnable = column.role != Role.TIME and column.distinct > 1 and (is_amount or has_classes)
    if not is_learnable or labels.count() < ROWS_TO_SEARCH or not described.table.features:
        return described, advice, None
    target = to_target(labels, None if is_amount else True)
    # A trial's rows are a sample, which do not lie side by side.
    described = described.with_table(replace(described.table, may_interpolate=False))
    task = Task.measure(described, target, list(map(str, kept)))
    judge = Judge.for_family(target.classifies, family)
    plan = plan_by_trials(task, load_network(models), judge, trials)
    described = plan.builder.described
    if plan.recipe.doubts_extremes:
        described = described.with_placeholders(*Severity)
    return described, _with_winner_first(advice, described.table, plan.recipe), plan


def report_steps(plan: Plan) -> list[Advice]:
    """Return a row for each leak, and one for each step in the order in which it was tried."""
    rows = [
        Advice("leak", 1, "drop", (column.name,), None, f"It {reason}.")
        for column, reason in plan.leaks.items()
    ]
    for rank, attempt in enumerate(plan.attempts, 1):
        formulas = attempt.recipe.formulas if attempt.name == operations.DERIVED else ()
        names = tuple(name_formula(f.operation, f.left.name, f.right.name) for f in formulas)
        reason = f"{attempt.gain:+.1f} ± {attempt.error:.1f} points"
        reason += f" with {'; '.join(names)}" * bool(names)
        reason += f", on top of {' and '.join(attempt.steps[:-1])}" * (len(attempt.steps) > 1)
        if attempt.name in plan.steps:
            reason += ". Chosen" + ", in the code only" * (attempt.name not in _IN_THE_TABLE)
        gain = round(float(attempt.gain), 2)
        rows.append(Advice(STEP, rank, attempt.name, names, None, f"{reason}.", gain))
    return rows


def _with_winner_first(
    advice: Sequence[Advice], table: FeatureTable, recipe: Recipe
) -> list[Advice]:
    """The recommendations keep their order behind the recipe's own operations."""
    by_name = {column.name: column for column in table.features}
    functions = {name: function for function, names in recipe.unary for name in names}
    scaler = recipe.scaling if recipe.scaling in OPERATIONS[SCALING] else Recipe().scaling
    subjects = [(CLEANING, c.name, recipe.cleaning) for c in table.columns_with_missing]
    subjects += [(SCALING, c.name, scaler) for c in table.quantities]
    subjects += [(UNARY, c.name, functions.get(c.name, NO_UNARY)) for c in table.quantities]
    offered: dict[tuple[str, str], dict[str, Advice]] = {}
    for each in advice:
        for name in each.columns:
            offered.setdefault((each.kind, name), {})[each.operation] = each
    groups: dict[tuple[int, str, str], list[str]] = {}
    for kind, name, winner in subjects:
        ranked = list(dict.fromkeys([winner, *offered.get((kind, name), ())]))[:3]
        for rank, operation in enumerate(ranked, 1):
            groups.setdefault((rank, kind, operation), []).append(name)
    rows = []
    for (rank, kind, operation), names in sorted(groups.items(), key=lambda pair: pair[0][0]):
        reason = explain(operation, table, [by_name[name] for name in names], is_habit=False)
        before = offered.get((kind, names[0]), {}).get(operation)
        confidence, gain = (before.confidence, before.gain) if before else (None, 0.0)
        rows.append(Advice(kind, rank, operation, tuple(names), confidence, reason, gain))
    return rows
