"""Learn what each column holds, and hold the next delivery to it: categories, ranges and shapes."""

from collections.abc import Iterator

import numpy as np

from ...tables.roles import Role
from ..column import CheckedColumn
from ..issues import Issue, Kind, Rule
from ..severity import ERROR, NOTE, WARNING
from ..table import CheckedTable
from .shapes import shapes_of

MOST_CATEGORIES = 50
STORED_FROM = 5  # rows; the graph keeps no text that is rarer
CATEGORY_RULES = ("categories", "common categories")
_FEWEST_ROWS = 20
_FEW_MISSING = 0.01  # of the rows
_ADVICE = "Ask the source what changed."


def check(table: CheckedTable) -> Iterator[Issue]:
    for rule, (column,) in table.held_rules(*CATEGORY_RULES, "range", "shape"):
        yield _hold(rule, column)
    for rule, (column,) in table.held_rules("filled") if table.earlier is None else ():
        if (count := int(column.counts[column.is_missing].sum())) > 0:
            severity = WARNING if count > _FEW_MISSING * table.size else NOTE
            what = "Has missing values, and had none"
            yield Issue(Kind.CHANGE, severity, rule, column, what, _ADVICE, count=count)
    listed = {rule.columns[0] for rule in table.held if rule.name in CATEGORY_RULES}
    for column in table.columns:
        live = column.live
        if live.sum() < _FEWEST_ROWS:
            continue
        if not column.counts[column.is_missing].any():
            table.learn(Rule("filled", (column.name,), text=f"{column.name} is never missing"))
        is_listed = (
            column.profile.role in (Role.CATEGORY, Role.CODE) and not column.profile.sensitivity
        )
        if is_listed and column.is_text and np.count_nonzero(live) <= MOST_CATEGORIES:
            _, texts, counts = column.live_texts()
            if sum(counts) >= STORED_FROM * len(counts) and column.name not in listed:
                pairs = list(zip(texts, counts, strict=True))
                table.learn(categories_rule(column.name, pairs, len(set(texts))))


def categories_rule(name: str, counts: list[tuple[str, int]], distinct: int) -> Rule:
    """Where rare categories had to be left out, only a frequent one is known to be new."""
    common = tuple(sorted({text for text, count in counts if count >= STORED_FROM}))
    if len(common) == distinct:
        return Rule("categories", (name,), common, f"{name} is one of {distinct} categories")
    text = f"{name} has {len(common)} common categories, and rare ones"
    return Rule("common categories", (name,), common, text)


def _hold(rule: Rule, column: CheckedColumn) -> Issue:
    live, severity = column.live, WARNING
    if rule.name == "range":
        low, high = map(float, rule.terms)
        is_wrong, severity = (column.values < low) | (column.values > high), ERROR
        what = f"Breaks the earlier rule that {rule.text}"
    elif rule.name == "shape":
        shapes, of_cell = shapes_of(column.texts)
        is_wrong = ~np.isin(shapes, rule.terms)[of_cell]
        what = f"Breaks the earlier rule that {rule.text}"
    else:
        is_wrong = ~np.isin(column.texts.to_numpy(zero_copy_only=False), rule.terms)
        if rule.name == "common categories":
            is_wrong &= live >= max(3 * STORED_FROM, 0.02 * live.sum())
        was = "absent" if rule.name == "categories" else "absent or rare"
        what = f"Is a category that was {was} before"
    rows = column.rows_of(is_wrong & (live > 0))
    return Issue(Kind.CHANGE, severity, rule, column, what, _ADVICE, rows)
