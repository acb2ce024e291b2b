"""Plain missing values, which are a note."""

from collections.abc import Iterator

from ..issues import Issue, Kind, Rule
from ..severity import NOTE
from ..table import CheckedTable


def check(table: CheckedTable) -> Iterator[Issue]:
    for column in table.columns:
        if count := int(column.counts[column.is_missing].sum()):
            share = count / table.size
            part = "under 1%" if share < 0.01 else f"{min(share, 0.99):.0%}"
            what = "Is empty" if share == 1 else f"Has missing values ({part})"
            advice = "Drop the column." if share == 1 else "`lids prepare` says how to fill them."
            rule = Rule("missing values", (column.name,))
            yield Issue(Kind.MISSING, NOTE, rule, column, what, advice, count=count)
