"""Hold a table to an earlier delivery: another table, or one that a graph describes."""

from collections.abc import Sequence

from ..catalog.table import Column, Table, load_columns, load_tables
from ..graph import View
from ..ontology.triples import Triples
from .checks.expectations import CATEGORY_RULES, MOST_CATEGORIES, categories_rule
from .running import run_checks
from .storage import describe_rules, load_rejected, load_rules
from .table import CheckedTable

_LEAST_OVERLAP = 0.5  # of the columns of two tables, for one to be a delivery of the other


def hold_to_table(checked: CheckedTable, earlier: CheckedTable) -> None:
    """The earlier table's rules pass through a graph in memory, as those of a stored one do."""
    run_checks([earlier])
    view = View.in_memory([describe_rules(Triples(earlier.table.node), earlier)])
    rules = load_rules(view, earlier.table)
    # In memory even the rarest category may be known.
    for rule in rules:
        if rule.name in CATEGORY_RULES and (column := earlier.column(rule.columns[0])):
            known = column.texts.filter(~column.is_missing).to_pylist()
            rule = categories_rule(
                column.name, [(text, earlier.size) for text in known], len(set(known))
            )
        checked.held.append(rule)
    checked.earlier = earlier.profiles


def hold_to_stored(checked: CheckedTable, view: View, earlier: Table) -> None:
    checked.earlier = load_columns(view, [earlier])
    checked.held += load_rules(view, earlier)
    checked.rejected |= load_rejected(view, earlier)
    listed = {rule.columns[0] for rule in checked.held if rule.name in CATEGORY_RULES}
    for column in checked.earlier:  # a table that was never checked has its profile at least
        if column.name not in listed and _lists_categories(column):
            checked.held.append(
                categories_rule(column.name, list(column.frequent), column.distinct)
            )


def _lists_categories(column: Column) -> bool:
    covered = sum(count for _, count in column.frequent)
    return column.is_text and column.distinct <= MOST_CATEGORIES and covered > 0.98 * column.filled


def find_earlier(checked: CheckedTable, view: View, among: Sequence[Table] = ()) -> Table | None:
    """Return the table of the same path or name, or else the one with most of the same columns."""
    tables, own = list(among or load_tables(view)), checked.table
    same = [t for t in tables if own.path and (t.path, t.member) == (own.path, own.member)]
    named = same or [table for table in tables if table.stem == own.stem]
    if len(named) == 1:
        return named[0]
    names = {column.name for column in checked.profiles}

    def overlap(table: Table) -> float:
        theirs = {column.name for column in load_columns(view, [table])}
        return len(names & theirs) / max(len(names | theirs), 1)

    # Of equals the last is taken, since deliveries are mostly named by their dates.
    scored = [(overlap(table), table.path, at) for at, table in enumerate(named or tables)]
    score, _, at = max(scored, default=(0, "", 0))
    return (named or tables)[at] if score >= _LEAST_OVERLAP else None
