"""Describe a plan for people."""

import pandas as pd

from .cells import name_formula
from .planning import Plan


def describe_plan(plan: Plan) -> pd.DataFrame:
    """Return each group of columns with its steps, in order, and the columns that are dropped."""
    builder, recipe, rows, used = plan.builder, plan.recipe, [], set(plan.leaks)
    for column, decider in builder.deciders.items():
        rows.append(("decided", [f"fill from {decider.name}"], [column.name]))
    for name, step, columns in builder.branches(recipe):
        steps = [each for _, each in getattr(step, "steps", [(name, step)])]
        rows.append((name, [_name(each) for each in steps], [c.name for c in columns]))
        used.update(columns)
    if recipe.features:
        rows.append(("all of these", [recipe.features], []))
    if plan.leaks:
        rows.append(("leaks", ["drop"], [column.name for column in plan.leaks]))
    if dropped := [c.name for c in builder.described.table.columns if c not in used]:
        rows.append(("identifiers, empty columns and the target", ["drop"], dropped))
    return pd.DataFrame(rows, columns=["group", "steps", "columns"])


def describe_trials(plan: Plan) -> pd.DataFrame:
    """A step is chosen if it won, or if the winner was built on it."""
    rows = [
        (each.name, plan.expected[each.name], each.gain, each.error, each.name in plan.steps)
        for each in plan.attempts
    ]
    trials = pd.DataFrame(rows, columns=["recipe", "expected", "gain", "error", "chosen"])
    return trials.astype({"chosen": bool})


def describe_leaks(plan: Plan) -> pd.DataFrame:
    rows = [(column.name, reason) for column, reason in plan.leaks.items()]
    return pd.DataFrame(rows, columns=["column", "reason"])


def _name(step: object) -> str:
    if formulas := getattr(step, "formulas", None):
        return "; ".join(name_formula(*formula) for formula in formulas)
    if function := getattr(step, "func", None):
        arguments = getattr(step, "kw_args", None) or {}
        name = arguments.get("function", function).__name__
        detail = arguments.get("columns") or arguments.get("placeholders")
        return f"{name} {detail}" if detail else name
    name = type(getattr(step, "imputer", step)).__name__
    strategy = getattr(step, "strategy", None)
    return f"{name} ({getattr(strategy, '__name__', strategy)})" if strategy else name
