"""Describe a recipe for people."""

import pandas as pd

from .recipe import Builder, Recipe


def describe_plan(builder: Builder, recipe: Recipe) -> pd.DataFrame:
    """Return each group of columns with its steps, in order, and the columns that are dropped."""
    rows, used = [], set()
    for column, decider in builder.deciders.items():
        rows.append(("decided", [f"fill from {decider.name}"], [column.name]))
    for name, step, columns in builder.branches(recipe):
        steps = [each for _, each in getattr(step, "steps", [(name, step)])]
        rows.append((name, [_name(each) for each in steps], [c.name for c in columns]))
        used.update(columns)
    if recipe.features:
        rows.append(("all of these", [recipe.features], []))
    if dropped := [c.name for c in builder.described.table.columns if c not in used]:
        rows.append(("identifiers, empty columns and the target", ["drop"], dropped))
    return pd.DataFrame(rows, columns=["group", "steps", "columns"])


def _name(step: object) -> str:
    if function := getattr(step, "func", None):
        arguments = getattr(step, "kw_args", None) or {}
        name = arguments.get("function", function).__name__
        detail = arguments.get("columns") or arguments.get("placeholders")
        return f"{name} {detail}" if detail else name
    name = type(getattr(step, "imputer", step)).__name__
    return f"{name} ({strategy})" if (strategy := getattr(step, "strategy", None)) else name
