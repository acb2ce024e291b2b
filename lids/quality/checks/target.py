"""Columns that give the target away."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...tables.roles import Role
from ..arrays import sample
from ..issues import Issue, Kind, Rule
from ..leaks import find_leaks
from ..severity import WARNING
from ..table import CheckedTable

_MOST_ROWS = 50_000
_ADVICE = "Drop it before you train, unless it is known when you predict."


def check(table: CheckedTable) -> Iterator[Issue]:
    if table.target is None:
        return
    rows, frame = sample(np.arange(table.size), _MOST_ROWS), dict[str, Any]()
    for column in table.columns:
        if column.is_text:
            keys = column.keys()[rows]
            frame[column.name] = pd.Series(keys).where(keys >= 0).astype("category")
        else:
            frame[column.name] = pd.Series(column.row_values(rows))
    reasons = {str(name): why for name, _, why in find_leaks(pd.DataFrame(frame), table.target)}
    for rule in table.rules.values():
        if rule.name in ("sum", "product") and table.target in rule.columns:
            for name in rule.columns:
                reasons.setdefault(name, f"gives the target through {rule.text}")
    for column in table.columns:
        if column.name in reasons and column.name != table.target:
            what = f"Leaks {table.target}: it {reasons[column.name]}"
            is_numbering = column.profile.role == Role.IDENTIFIER and not column.profile.missing
            if is_numbering and column.profile.uniqueness == 1:
                what = f"Leaks {table.target}, by which the rows were numbered"
            rule = Rule("no leak", (column.name, table.target))
            yield Issue(
                Kind.LEAK, WARNING, rule, column, what, _ADVICE, count=column.profile.filled
            )
